"""After prepare_en.py: keeps the pairs that are true to their source, and adds those of jobs/pairs/en/.

It also holds out news articles, and medical and official sentences, to check the model on such prose.
"""

import os
import sys
from pathlib import Path

from simp_core.checks.guard import Guard
from simp_core.documents.sentences import sentence_spans
from simp_core.io.storage import read_lines
from simp_core.languages.analysis import Analysis
from simp_core.languages.registry import get_language
from simp_core.lexicon.vocabulary import Vocabulary
from simp_core.metrics.meaning import EntailmentModel
from simp_core.pairs.files import Pair, read_pairs, write_pairs
from simp_core.pairs.leaks import HeldOut
from simp_core.pairs.prepare import prepare
from simp_core.rules.mining import mine_rules

PUBLIC, OUTPUT, WRITTEN = Path("runs/en-data"), Path("runs/en-data/refined"), Path("jobs/pairs/en")
# Not the model that scores meaning in `simp evaluate`, which would then find its own taste confirmed.
JUDGE = "cross-encoder/nli-deberta-v3-xsmall"
HELD_OUT_STRIDE = 20
CORE_WORDS = 2000


def hold_out(name: str, sources: list[str]) -> HeldOut:
    (OUTPUT / f"{name}.txt").write_text("\n".join(sources) + "\n", encoding="utf-8")
    return HeldOut(sources)


def sentences(articles: list[Path]) -> list[str]:
    lines = [line for path in articles for line in read_lines(str(path))]
    return [line[start:end] for line in lines for start, end in sentence_spans(line)]


def guarded(pairs: list[Pair]) -> list[Pair]:
    english = get_language("en")
    return [pair for pair in pairs if not any(Guard(Analysis(pair.source, english)).faults(pair.target))]


def refine_public(data: Path) -> None:
    names = ("turkcorpus", "onestop", "wikipedia", "medical", "wikisplit")
    corpora = {name: read_pairs(str(PUBLIC / f"{name}.parquet")) for name in names}

    # A pair does not name its article, so it must be found in one that is trained on.
    articles = sorted(data.glob("onestopenglish/articles/*.txt"))
    held = articles[::HELD_OUT_STRIDE]
    news, others = hold_out("news", sentences(held)), HeldOut(sentences(sorted({*articles} - {*held})))
    corpora["onestop"] = [pair for pair in corpora["onestop"] if others.matches(pair.source)]
    medical = hold_out("medical", sorted({pair.source for pair in corpora["medical"]})[::HELD_OUT_STRIDE])

    judge = EntailmentModel(JUDGE)
    for name, pairs in corpora.items():
        kept = guarded([p for p in pairs if not (news.matches(p.source) or medical.matches(p.source))])
        if name in ("wikipedia", "medical"):  # These were aligned automatically.
            kept = [pair for pair, true in zip(kept, judge.entails(kept), strict=True) if true]
        write_pairs(str(OUTPUT / f"{name}.parquet"), kept)
        print(name, len(kept), "of", len(pairs), flush=True)


def add_written(data: Path) -> None:
    files = {path.stem: read_pairs(str(path)) for path in sorted(WRITTEN.glob("*.tsv"))}
    hold_out("official", [pair.source for pair in files["official"][::HELD_OUT_STRIDE]])
    held_out = [data / "asset/asset.test.orig", PUBLIC / "tune/asset.orig"]
    held_out += [OUTPUT / f"{name}.txt" for name in ("news", "medical", "official")]
    lines = [line for path in held_out for line in read_lines(str(path))]
    for style in ("formal", "plain"):
        own = [pairs for name, pairs in files.items() if name.endswith("-plain") == (style == "plain")]
        prepared = prepare([pair for pairs in own for pair in pairs], lines, min_overlap=0)
        prepared.narrow("guard", guarded(prepared.pairs))
        write_pairs(str(OUTPUT / f"{style}.parquet"), prepared.pairs)
        print(style, prepared.counts())


def write_rules_and_vocabulary() -> None:
    names = ("formal", "plain", "turkcorpus", "onestop", "wikipedia", "medical")
    pairs = [pair for name in names for pair in read_pairs(str(OUTPUT / f"{name}.parquet"))]
    rules = mine_rules(pairs)
    rules.write(str(OUTPUT / "rules.parquet"))
    print("rules", len(rules))
    Vocabulary.derive(pairs, get_language("en"), CORE_WORDS).write(str(OUTPUT / "core.txt"))


if __name__ == "__main__":
    if "SIMP_DATA" not in os.environ:
        sys.exit("Set SIMP_DATA to the folder of public corpora; see docs/training.md.")
    OUTPUT.mkdir(exist_ok=True)
    refine_public(Path(os.environ["SIMP_DATA"]))
    add_written(Path(os.environ["SIMP_DATA"]))
    write_rules_and_vocabulary()
