"""Writes a model's edits one at a time, by band of confidence, for `simp ratings export --verdicts`.

Usage: confidence.py MODEL SAMPLE FOLDER. FOLDER/source.txt has a line for each edit. Each band's file has its
own edits made on their lines, and copies the other lines, so a band is scored as if it were a system.
"""

import sys
from collections import defaultdict
from collections.abc import Iterator

from simp_core.io import storage
from simp_core.results import Edit, Result
from simp_core.rules.edits import apply_edits
from simp_core.simplifier import Simplifier

BANDS = (0.95, 0.9, 0.8, 0.5)


def single_edits(source: str, result: Result) -> Iterator[tuple[str, float]]:
    """Gives each output and its band. A rule's edits stay together, as a noun is replaced everywhere."""
    groups: defaultdict[object, list[Edit]] = defaultdict(list)
    for edit in result.edits:
        if edit.confidence is not None:
            groups[edit.rule or edit.start].append(edit)
    for edits in groups.values():
        confidence = min(edit.confidence or 0.0 for edit in edits)
        yield apply_edits(source, edits), max(band for band in BANDS if band <= confidence)


def main(model: str, sample: str, folder: str) -> None:
    sources = storage.read_lines(sample)
    results = Simplifier.load(model, min_confidence=BANDS[-1]).simplify(sources)
    rows = [
        (source, *own)
        for source, result in zip(sources, results, strict=True)
        for own in single_edits(source, result)
    ]
    files = {"source": [source for source, _, _ in rows]}
    for band in BANDS:
        files[f"from-{band}"] = [output if own == band else source for source, output, own in rows]
        print(f"from {band}: {sum(own == band for _, _, own in rows)} edits")
    for name, lines in files.items():
        storage.write_bytes(
            storage.join(folder, f"{name}.txt"), "".join(f"{line}\n" for line in lines).encode()
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
