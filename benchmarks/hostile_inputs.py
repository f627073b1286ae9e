"""Times inputs of hostile shapes at two sizes, and long lists. Usage: hostile_inputs.py [BYTES [TERMS]]

Each shape is read from a JSON Lines file and goes through `copy` with a glossary and a keep list, at BYTES
(100,000 by default) and at ten times that. Times are CPU time, the best of three, and the two sizes take
turns. The exit status is 1 if a shape misses a limit.
"""

import gc
import json
import random
import string
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from simp_core import Result, Simplifier
from simp_core.corpus.cursor import Cursor
from simp_core.corpus.inputs import open_corpus
from simp_core.corpus.listing import select
from simp_core.corpus.plan import plan_shards
from simp_core.corpus.tasks import in_turn
from simp_core.pipeline.prose import MAX_TEXT_BYTES
from simp_core.rules.edits import find_edits

MOST_GROWTH, MOST_SECONDS, MOST_SLOWING = 15, 5, 1.1
# A shorter time is mostly noise, so no growth is measured from it.
LEAST_SECONDS = 0.02
ROUNDS = 3
GLOSSARY = ["commence,begin", "automobile,car", "書籍,本"]
KEEP = ["Right to Buy", "顕微鏡"]
TEXTS = {
    "one sentence": "we commence the work and the work goes on and ",
    "spaces": " ",
    "backticks": "`",
    "backticks and words": "`` a ` ",
    "one word": "a",
    "one line of Japanese": "彼は書籍を購入し、",
    "Japanese without a mark": "書籍",
    "sentences": "We commence work on an automobile. ",
    "kept terms": "Right to Buy ",
}
FILES = {
    "quotes that never close": ("a.csv", "id,text\n", 'a","b\n'),
    "one cell of quotes": ("a.csv", 'id,text\n1,"', '""'),
    "a row of commas": ("a.csv", "id,text\n1,a", ","),
    "brackets": ("a.json", "", "["),
    "types that clash": ("a.jsonl", "", '{"text": "", "n": 1}\n' * 9 + '{"text": "", "n": "1"}\n'),
}


def seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def repeated(unit: str, size: int) -> str:
    return unit * max(1, size // len(unit.encode()))


def write(path: Path, lines: list[str]) -> str:
    path.write_text("\n".join(lines), encoding="utf-8")
    return str(path)


def read(path: str) -> list[str]:
    corpus = open_corpus(select(path).files(), "text", None, in_turn)
    cursor = Cursor(corpus.schema, corpus.columns)
    return [
        text
        for shard in plan_shards(corpus, None, "")
        for text in cursor.rows(shard).table["text"].to_pylist()
    ]


def time_text(simplifier: Simplifier, folder: Path, unit: str, size: int) -> float:
    """The text stays just under the size past which it would be passed through unread."""
    text = f"We commence {repeated(unit, size - 20)} now."
    path = write(folder / "a.jsonl", [json.dumps({"text": text}, ensure_ascii=False)])
    results: list[Result] = []
    taken = seconds(lambda: results.extend(simplifier.simplify(read(path))))
    if size <= MAX_TEXT_BYTES and "We begin" not in (results[0].text or ""):
        raise SystemExit(f"the glossary was not applied to a text of {unit!r}: {results[0].status}")
    return taken


def time_file(folder: Path, name: str, start: str, unit: str, size: int) -> float:
    path = write(folder / name, [start + repeated(unit, size)])
    return seconds(lambda: read(path))


def time_edits(size: int) -> float:
    source = repeated("we commence the work and ", size)
    return seconds(lambda: find_edits(source, source.replace("commence", "begin")))


def best_times(run: Callable[[int], float], sizes: list[int]) -> list[float]:
    """Each run starts after a full collection, so that none pays for the garbage of another."""
    best = dict.fromkeys(sizes, float("inf"))
    for size in sizes * ROUNDS:
        gc.collect()
        best[size] = min(best[size], run(size))
    return list(best.values())


def shapes_keep_in_step(simplifier: Simplifier, folder: Path, size: int) -> bool:
    shapes: dict[str, Callable[[int], float]] = {"find_edits on one sentence": time_edits}
    shapes |= {name: partial(time_text, simplifier, folder, unit) for name, unit in TEXTS.items()}
    shapes |= {name: partial(time_file, folder, *parts) for name, parts in FILES.items()}
    print(f"| Shape | {size:,} bytes, s | {10 * size:,} bytes, s | Growth |\n|---|---|---|---|")
    met = True
    for name, run in shapes.items():
        run(100)  # This loads any dictionary.
        small, large = best_times(run, [size, 10 * size])
        within = large <= min(MOST_SECONDS, MOST_GROWTH * max(small, LEAST_SECONDS))
        growth = f"{large / small:.1f}" + ("" if within else ", missed")
        print(f"| {name} | {small:.3f} | {large:.3f} | {growth} |", flush=True)
        met = met and within
    return met


def load(folder: Path, extra: list[str]) -> Simplifier:
    """Each of the `extra` terms is added to both lists."""
    glossary = write(folder / "glossary.csv", [*GLOSSARY, *(f"{term},plain word" for term in extra)])
    return Simplifier.load("copy", glossary=glossary, keep=write(folder / "keep.txt", [*KEEP, *extra]))


def lists_cost_little(short: Simplifier, folder: Path, terms: int) -> bool:
    """The added terms start with the sentences' words but match none, so both runs make the same edits."""
    generator = random.Random(0)
    words = [
        "we",
        "commence",
        "the",
        "work",
        "on",
        "an",
        "automobile",
        "under",
        "a",
        "Right",
        "to",
        "Buy",
        "and",
        "pay",
        "for",
        "it",
        "in",
        "May",
    ]
    sentences = [" ".join(generator.choices(words, k=20)).capitalize() + "." for _ in range(terms // 10)]
    made_up = ["".join(generator.choices(string.ascii_lowercase, k=8)) for _ in range(terms)]
    extra = [*made_up[::2], *(f"{generator.choice(words)} {word}" for word in made_up[1::2])]
    started = time.process_time()
    long = load(folder, extra)
    gc.collect()  # The first full collection after loading belongs to the loading.
    loading = time.process_time() - started
    # The two take turns on small batches, so that a busy machine slows both alike. Each goes first as often.
    times = {short: 0.0, long: 0.0}
    for turn, start in enumerate(range(0, len(sentences), 50)):
        for each in (long, short) if turn % 2 else (short, long):
            times[each] += seconds(partial(each.simplify, sentences[start : start + 50]))
    before, after = times.values()
    print(f"\nWith {terms:,} more terms in each list, {len(sentences):,} sentences take {after / before:.2f}")
    print(f"times as long ({before:.2f} s and {after:.2f} s). The lists load in {loading:.1f} s.")
    return after <= MOST_SLOWING * before


def main(size: int = 100_000, terms: int = 50_000) -> bool:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        simplifier = load(folder, [])
        return all(
            [shapes_keep_in_step(simplifier, folder, size), lists_cost_little(simplifier, folder, terms)]
        )


if __name__ == "__main__":
    sys.exit(0 if main(*map(int, sys.argv[1:])) else 1)
