"""Whether a model's stored entries are there, and are read, where the tune references apply a rule.

Usage: memory_reads.py MODEL, after jobs/prepare_en.py. With a SENTENCE after the model, it shows instead what
each token of the free search's output reads, and what the memory adds to that token's log-probability.
"""

import sys
from collections import Counter, defaultdict
from pathlib import Path

import torch

from simp_core.model.controls import request
from simp_core.model.folder import read_model
from simp_core.model.inspection import reads
from simp_core.pairs.files import read_aligned_pairs
from simp_core.rules.matching import find_applications, match_rules
from simp_core.search.beam import beam_search
from simp_core.search.torch_engine import TorchEngine
from simp_core.training.examples import make_example

TUNE = Path("runs/en-data/tune")


def show_sentence(name: str, text: str) -> None:
    """The share of a read that no rule gets goes to the null slot."""
    model = read_model(name).assemble()
    sentence = model.language.spaced(text)
    source = model.source(sentence, request(model.description.levels["medium"], sentence))
    [[best, *_]] = beam_search(TorchEngine(model), [source], 1, [model.description.max_tokens])
    read = reads(model, source, best.tokens)
    owners = [match.rule for match in source.matches for _ in model.slots(match.id)]
    print("| Token | Nats added | Rule read most | Its share |\n|---|---|---|---|")
    for token, gain, shares in zip(best.tokens, read.gains.tolist(), read.shares.tolist(), strict=True):
        by_rule: defaultdict[str, float] = defaultdict(float)
        for owner, share in zip(owners, shares, strict=True):
            by_rule[str(owner)] += share
        rule, share = max(by_rule.items(), key=lambda item: item[1], default=("", 0))
        print(f"| {model.tokenizer.decode([token])} | {gain:+.2f} | {rule} | {share:.0%} |")


def count_reads(name: str) -> None:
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
    if len(sys.argv) > 2:
        show_sentence(*sys.argv[1:])
    else:
        count_reads(*sys.argv[1:])
