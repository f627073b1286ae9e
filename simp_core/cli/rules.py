"""`simp rules`: mine, import, vocabulary and show."""

import json

from simp_core.cli.console import Count, Json, Share, refuse_overwriting, show, show_table
from simp_core.errors import InputError


def mine(*pairs: str, output: str, min_support: Count = 2, as_json: Json = False) -> None:
    """Mine weighted word and phrase rules from aligned pairs.

    Args:
        pairs: Files from `simp prepare`.
        output: The Parquet rule table to write.
        min_support: The fewest distinct sources that must show a rule.
    """
    from simp_core.pairs.files import read_pairs
    from simp_core.rules.mining import mine_rules

    if not pairs:
        raise InputError("give at least one file of pairs")
    refuse_overwriting(output, pairs)
    read = [pair for path in pairs for pair in read_pairs(path)]
    table = mine_rules(read, min_support)
    table.write(output)
    show({"pairs": len(read), "rules": len(table)}, as_json)


def import_(
    file: str,
    /,
    *,
    output: str,
    min_weight: Share = 0,
    min_paraphrase_score: float = 0,
    as_json: Json = False,
) -> None:
    """Make a rule table from Simple PPDB, SimplePPDB++ or a list of your own.

    Args:
        file: A published file, or CSV or TSV of hard phrase, simple phrase and perhaps a weight.
        output: The Parquet rule table to write.
        min_weight: The least simplification score or weight.
        min_paraphrase_score: The least PPDB score, from 1 to 5.
    """
    from simp_core.rules.importing import import_rules

    refuse_overwriting(output, [file])
    table, counts = import_rules(file, min_weight, min_paraphrase_score)
    table.write(output)
    show(counts, as_json)


def vocabulary(*pairs: str, output: str, size: Count = 2000, as_json: Json = False) -> None:
    """Derive a core vocabulary from the simple side of aligned pairs.

    Args:
        pairs: Files from `simp prepare`.
        output: The word list to write.
        size: How many base forms it gets.
    """
    from simp_core.languages.registry import detect_language
    from simp_core.lexicon.vocabulary import Vocabulary
    from simp_core.metrics.readability import simplicity
    from simp_core.pairs.files import read_pairs

    refuse_overwriting(output, pairs)
    read = [pair for path in pairs for pair in read_pairs(path)]
    if not (targets := [pair.target for pair in read]):
        raise InputError("give at least one file of pairs")
    language = detect_language(targets, pairs[0])
    derived = Vocabulary.derive(read, language, size)
    derived.write(output)
    show({"words": len(derived.words), **simplicity(targets, derived, language).scores()}, as_json)


def show_(word: str, /, *, model: str = "en", limit: Count = 30, as_json: Json = False) -> None:
    """Show a model's rules for a word: those of its lexicon, and those that its memory holds.

    Args:
        word: A word or phrase of the rules' hard side.
        model: A bundled model's name, or a model folder.
        limit: The most rules to show.
    """
    from simp_core.model.folder import read_model
    from simp_core.model.inspection import holdings, lexicon_rules
    from simp_core.rules.lexicon import as_line

    found = holdings(read_model(model).assemble(), word, limit)
    written = lexicon_rules(model, word)[:limit]
    if as_json:
        rules = [{**rule._asdict(), "entries": entries, "reads_as": reads} for rule, entries, reads in found]
        print(json.dumps({"rules": rules, "lexicon": [rule._asdict() for rule in written]}))
        return
    if written:
        print(*map(as_line, written), sep="\n", end="\n\n" if found else "\n")
    if found:
        rows = [
            [str(r), f"{r.weight:.3f}", str(r.support), str(n), ", ".join(reads)] for r, n, reads in found
        ]
        show_table(["rule in memory", "weight", "support", "entries", "reads as"], rows)
    if not written and not found:
        print(f"{model} has no rule for '{word}'")
