"""Distils the English tagger from spaCy's en_core_web_sm (MIT), over the training prose and our own pairs.

Its argument is JSON Lines from `jobs/parse_with_spacy.py`. A second one names the file to write.
"""

import json
import random
import sys
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import torch
import torch.nn.functional as F
from safetensors.torch import save_file
from torch import Tensor, nn

from simp_core.languages.en import tagger
from simp_core.languages.tokens import tokens

WORDS, EMBEDDING, WIDTH = 10_000, 32, 96
EPOCHS, BATCH, HELD_OUT = 5, 48, 0.03
# A word is sometimes hidden, so that the network learns what to do with one that it does not know.
WORD_DROPOUT = 0.08
PADDING = -100


class Example(NamedTuple):
    words: list[str]
    tags: list[str]
    roles: list[str]


def read_example(line: str) -> Example:
    """Where spaCy has several tokens for one of ours, ours takes the labels of their head."""
    parsed = json.loads(line)
    example = Example([], [], [])
    for token in tokens(parsed["text"]):
        inside = [i for i, own in enumerate(parsed["tokens"]) if own[0] < token.end and token.start < own[1]]
        head = next((i for i in inside if parsed["tokens"][i][4] not in inside), inside[0])
        _, _, tag, role, governor = parsed["tokens"][head]
        # Splitting needs to tell the main clause's own subject and conjunction from those of others.
        if role in ("nsubj", "nsubjpass", "expl", "cc", "mark", "conj"):
            governing = parsed["tokens"][governor][3]
            role = role.replace("nsubjpass", "nsubj").replace("expl", "nsubj")
            role += "-main" if governing == "ROOT" else ""
        example.words.append(token.text)
        example.tags.append(tag)
        example.roles.append(role)
    return example


class Network(nn.Module):
    def __init__(self, rows: int, labels: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(rows, EMBEDDING)
        nn.init.normal_(self.embedding.weight, std=0.1)
        self.input = nn.Linear(EMBEDDING, WIDTH, bias=False)
        self.layers = nn.ModuleList(nn.Linear(3 * WIDTH, WIDTH) for _ in tagger.DILATIONS)
        self.scales = nn.Parameter(torch.tensor([1.0, -1.0]).repeat(len(tagger.DILATIONS), WIDTH // 2))
        self.output = nn.Linear(WIDTH, labels)

    def forward(self, rows: Tensor, real: Tensor) -> Tensor:
        """rows [sentences, tokens, features], real [sentences, tokens, 1] -> [sentences, tokens, labels]"""
        state = self.input(self.embedding(rows).sum(2)) * real
        for layer, scale, step in zip(self.layers, self.scales, tagger.DILATIONS, strict=True):
            padded = F.pad(state, (0, 0, step, step))
            window = torch.cat([padded[:, : -2 * step], state, padded[:, 2 * step :]], dim=-1)
            state = state + layer(window).relu() * scale * real
        logits: Tensor = self.output(state)
        return logits

    def stored(self) -> dict[str, Tensor]:
        weights = {
            "embedding": self.embedding.weight,
            "input": self.input.weight.T,
            "output": self.output.weight.T,
            "output_bias": self.output.bias,
        }
        for index, scale in enumerate(self.scales):
            weights[f"layer.{index}"] = self.get_parameter(f"layers.{index}.weight").T
            weights[f"bias.{index}"] = self.get_parameter(f"layers.{index}.bias")
            weights[f"scale.{index}"] = scale
        return {name: weight.detach().half().contiguous() for name, weight in weights.items()}


def main(parsed: str, output: str = str(tagger.WEIGHTS)) -> None:
    torch.manual_seed(0)
    generator = random.Random(0)
    examples = [read_example(line) for line in Path(parsed).read_text().splitlines()]
    counts = Counter(word.lower().replace("’", "'") for example in examples for word in example.words)
    words = {word: row for row, (word, _) in enumerate(counts.most_common(WORDS), 1)}
    tags = sorted({tag for example in examples for tag in example.tags})
    roles = sorted({role for example in examples for role in example.roles})
    rows = {
        text: tagger.feature_rows(text, words) for text in {w for example in examples for w in example.words}
    }

    def batch(group: list[Example]) -> tuple[Tensor, Tensor]:
        features = [torch.tensor([rows[word] for word in example.words]) for example in group]
        labels = [
            torch.tensor([[*map(tags.index, example.tags)], [*map(roles.index, example.roles)]]).T
            for example in group
        ]
        return nn.utils.rnn.pad_sequence(features, True), nn.utils.rnn.pad_sequence(labels, True, PADDING)

    examples.sort(key=lambda example: (len(example.words), generator.random()))
    batches = [batch(examples[start : start + BATCH]) for start in range(0, len(examples), BATCH)]
    generator.shuffle(batches)
    held = 1 + int(HELD_OUT * len(batches))
    held_out, batches = batches[:held], batches[held:]

    network = Network(1 + len(words) + tagger.BUCKETS, len(tags) + len(roles))
    optimizer = torch.optim.AdamW(network.parameters(), fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, 6e-3, total_steps=EPOCHS * len(batches), pct_start=0.1
    )

    def predict(features: Tensor, labels: Tensor) -> tuple[Tensor, ...]:
        logits = network(features, labels[..., :1] != PADDING)
        return tuple(logits.flatten(0, 1).split([len(tags), len(roles)], dim=-1))

    for _ in range(EPOCHS):
        for features, labels in generator.sample(batches, len(batches)):
            features = features.clone()
            features[..., 0] *= torch.rand(features.shape[:2]) > WORD_DROPOUT
            losses = map(F.cross_entropy, predict(features, labels), labels.flatten(0, 1).T)
            optimizer.zero_grad()
            torch.stack(list(losses)).sum().backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimizer.step()
            schedule.step()

    right, total = torch.zeros(2), 0
    for features, labels in held_out:
        guesses = torch.stack([logits.argmax(-1) for logits in predict(features, labels)], dim=-1)
        right += (guesses == labels.flatten(0, 1)).sum(0)
        total += int((labels[..., 0] != PADDING).sum())
    print(f"Held-out agreement with spaCy: tags {right[0] / total:.3f}, roles {right[1] / total:.3f}")
    names = {"format_version": tagger.FORMAT_VERSION, "words": list(words), "tags": tags, "roles": roles}
    save_file(network.stored(), output, {key: json.dumps(value) for key, value in names.items()})


if __name__ == "__main__":
    main(*sys.argv[1:])
