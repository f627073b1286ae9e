"""How often rules that the model never saw reach the output, with `--rules` and without.

Usage: new_rules.py MODEL SOURCE REFERENCE... Each sentence gets one rule: the replacement of a rarer phrase
that most of its references made, if the model's own table lacks it. All rules go into one list. The free
search and the model's default are both measured, with the guard off.
"""

import sys
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path

from simp_core.evaluation.testset import TestSet
from simp_core.languages.registry import get_language
from simp_core.languages.tokens import words
from simp_core.model.folder import read_model
from simp_core.rules.mining import is_simpler, replacements
from simp_core.simplifier import Simplifier


def has(text: str | None, phrase: str) -> bool:
    return f" {phrase} " in f" {' '.join(words(text or ''))} "


def withheld_rules(model: str, test: TestSet) -> dict[str, tuple[str, str]]:
    known = read_model(model).rules
    seen = {known[index][:2] for index in range(len(known))}
    chosen = {}
    for source, references in zip(test.sources, test.references, strict=True):
        made = Counter(sides for reference in references for sides in replacements(source, reference))
        new = [
            s
            for s, _ in made.most_common()
            if s not in seen and is_simpler(*s, get_language("en")) and not has(source, s[1])
        ]
        if new:
            chosen[source] = new[0]
    return chosen


def applied(simplifier: Simplifier, chosen: dict[str, tuple[str, str]]) -> float:
    """Gives the share of outputs that hold the simple side of their sentence's rule."""
    results = zip(simplifier.simplify(chosen), chosen.values(), strict=True)
    return sum(has(result.text, simple) for result, (_, simple) in results) / len(chosen)


def main(model: str, source: str, *references: str) -> None:
    chosen = withheld_rules(model, TestSet.read(source, references))
    if not chosen:
        sys.exit(f"the references apply no rule that {model} lacks")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rules.tsv")
        path.write_text("hard\tsimple\n" + "".join("\t".join(rule) + "\n" for rule in chosen.values()))
        for name, least in [("free search", 0), ("default", None)]:
            load = partial(Simplifier.load, model, guard=False, min_confidence=least)
            without, given = applied(load(), chosen), applied(load(rules=str(path)), chosen)
            print(f"{name}, {len(chosen)} sentences: {without:.1%} without the rules, {given:.1%} with them")


if __name__ == "__main__":
    main(*sys.argv[1:])
