"""Whether a model's stored entries are there, and are read, where the tune references apply a rule.

Usage: memory_reads.py MODEL, after jobs/prepare_en.py.
"""

import sys
from collections import Counter
from pathlib import Path

import torch

from simp_core.model.folder import read_model
from simp_core.model.inspection import reads
from simp_core.pairs.files import read_aligned_pairs
from simp_core.rules.matching import find_applications, match_rules
from simp_core.training.examples import make_example

TUNE = Path("runs/en-data/tune")


def main(name: str) -> None:
    model = read_model(name).assemble()
    if not (memory := model.memory):
        sys.exit(f"{name} has no memory")
    counts: Counter[str] = Counter()
    attention, gains = [], []
    for pair in read_aligned_pairs(str(TUNE / "turkcorpus.orig"), [str(TUNE / "turkcorpus.0")]):
        offered = {found.id for found in match_rules(model.rules, pair.source, model.description.candidates)}
        for use in find_applications(*pair, match_rules(model.rules, pair.source)):
            counts["applied"] += 1
            counts["among the candidates"] += use.match.id in offered
            counts["and stored"] += use.match.id in offered and any(
                memory.filled[slot] for slot in model.slots(use.match.id)
            )
        example = make_example(model, pair)
        if not example or not example.writes:
            continue
        read = reads(model, example.source, example.target)
        for position, slot in example.writes:
            if memory.filled[slot] and slot in example.source.slots:
                attention.append(read.shares[position, example.source.slots.index(slot)])
                gains.append(read.gains[position])
    print(dict(counts))
    print(f"the right entry gets {torch.stack(attention).mean():.0%} of the read, at {len(attention)} tokens")
    print(f"the read adds {torch.stack(gains).mean():+.2f} nats to the right token")


if __name__ == "__main__":
    main(*sys.argv[1:])
