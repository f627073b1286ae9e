"""Imports a generated file of Simple PPDB's size and form, opens it in an actor, and times matching.

Usage: rule_table.py FOLDER SENTENCES, a scratch folder and a file of real sentences. Phrases are drawn
from these sentences and from common words, so that a sentence matches thousands of rules. The sentences are
then simplified with those rules, by the free search.
"""

import random
import resource
import subprocess
import sys
import time
from pathlib import Path

import ray
from wordfreq import top_n_list

from simp_core.cluster.session import ray_session
from simp_core.io.storage import read_lines
from simp_core.languages.tokens import words
from simp_core.rules.matching import match_rules
from simp_core.rules.table import RuleTable
from simp_core.simplifier import Simplifier

LINES = 4_505_888
CATEGORIES = ["X"] * 6 + ["NP", "VP", "NN", "NNS", "JJ", "VBN", "VP/NP"]


def generate(path: Path, sentences: list[str]) -> None:
    generator, common = random.Random(0), top_n_list("en", 50_000)
    real = [word for sentence in sentences for word in words(sentence)]

    def phrase() -> str:
        start, length = generator.randrange(len(real)), generator.choice((1, 2, 2, 3, 3, 4, 5, 6))
        drawn = (
            real[start : start + length] if generator.random() < 0.1 else generator.choices(common, k=length)
        )
        return " ".join(drawn)

    with path.open("w") as file:
        for _ in range(LINES):
            scores = f"{generator.uniform(1, 5):.5f}\t{generator.uniform(0.5, 1):.5f}"
            file.write(f"{scores}\t[{generator.choice(CATEGORIES)}]\t{phrase()}\t{phrase()}\n")


class Matcher:
    def measure(self, shared: "list[ray.ObjectRef[RuleTable]]", sentences: list[str]) -> tuple[float, float]:
        started = time.monotonic()
        table = ray.get(shared[0])
        opened = time.monotonic()
        for sentence in sentences:
            match_rules(table, sentence, 15)
        return opened - started, time.monotonic() - opened


def main(folder: str, sentences_path: str) -> None:
    sentences, source, output = read_lines(sentences_path), Path(folder, "ppdb"), f"{folder}/rules.parquet"
    generate(source, sentences)
    started = time.monotonic()
    command = [sys.executable, "-m", "simp_core", "rules", "import", str(source), "--output", output]
    subprocess.run(command, check=True)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024
    print(f"import: {time.monotonic() - started:.0f} s, {peak / 1e9:.2f} GB")
    with ray_session():
        actor = ray.remote(Matcher).remote()
        opening, matching = ray.get(actor.measure.remote([ray.put(RuleTable.read(output))], sentences))  # type: ignore[attr-defined]
    simplifier = Simplifier.load(rules=output, guard=False, min_confidence=0)
    started = time.monotonic()
    simplifier.simplify(sentences)
    decoding = time.monotonic() - started
    print(f"opening in an actor: {opening:.2f} s; matching: {matching:.2f} s; simplifying: {decoding:.1f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
