"""The real prose in $SIMP_DATA, as sentences, split by document into `train`, `tune` and `test`.

Rules are written and judges trained on `train`, confidence is calibrated and levels are chosen on `tune`, and
`test` is for final figures alone. As a script it prints a part's sentences: `prose.py en train`.
"""

import gzip
import hashlib
import json
import os
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from simp_core.documents.sentences import sentence_spans

PARTS = ("train", "tune", "test")


def part_of(document: str) -> str:
    number = int.from_bytes(hashlib.sha256(document.encode()).digest()[:4]) % 100
    return PARTS[(number >= 70) + (number >= 82)]


def sentence_key(sentence: str) -> str:
    """Labels name a sentence by this, since its text is not ours to store."""
    return hashlib.sha256(sentence.encode()).hexdigest()[:12]


def paragraphs(language: str) -> Iterator[tuple[str, str, str]]:
    """Gives the set, the document and the text of each paragraph."""
    data = Path(os.environ["SIMP_DATA"])
    for path in sorted(data.glob(f"prose/{language}-*.jsonl.gz")):
        with gzip.open(path, "rt", encoding="utf-8") as file:
            for row in map(json.loads, file):
                yield path.name.partition(".")[0], row["document"], row["text"]
    if language == "en":
        for path in sorted(data.glob("onestopenglish/articles/*")):
            yield "en-news", path.name, path.read_text("utf-8-sig", errors="replace")


@cache
def prose(language: str) -> dict[str, dict[str, list[str]]]:
    """Gives each part's distinct sentences by set. One that several parts have stays in the earliest."""
    found: dict[str, list[tuple[str, str]]] = {part: [] for part in PARTS}
    for name, document, text in paragraphs(language):
        sentences = (" ".join(text[start:end].split()) for start, end in sentence_spans(text))
        found[part_of(document)] += [(name, sentence) for sentence in sentences]
    seen: set[str] = set()
    parts: dict[str, dict[str, list[str]]] = {part: {} for part in PARTS}
    for part, sentences_of_part in found.items():
        for name, sentence in sentences_of_part:
            if sentence not in seen:
                seen.add(sentence)
                parts[part].setdefault(name, []).append(sentence)
    return parts


def own_sentences(language: str) -> list[str]:
    """Gives the project's own model-written sentences, among them the sources of its pairs."""
    jobs = Path(__file__).parent
    files = sorted([*jobs.glob(f"pairs/{language}/*.tsv"), *jobs.glob(f"sentences/{language}-*.txt")])
    return [line.partition("\t")[0] for path in files for line in path.read_text("utf-8").splitlines()]


def sentences_of(language: str, part: str) -> list[str]:
    sentences = [sentence for own in prose(language)[part].values() for sentence in own]
    return sentences + own_sentences(language) * (part == "train")


if __name__ == "__main__":
    print(*sentences_of(*sys.argv[1:]), sep="\n")
