"""Runs any model in plain torch, on any device. In float32 it is the reference."""

import math
from collections.abc import Mapping, Sequence

import torch
import torch.nn.functional as F
from torch import nn

from simp_core.model.backbones.adapters import AdaptedLinear
from simp_core.model.backbones.t5 import T5
from simp_core.model.backbones.transformer import Transformer
from simp_core.model.network import Model
from simp_core.model.reader import Source
from simp_core.search.steps import Beam, Continuation, Steps, Target

_BATCH_TOKENS = {"cpu": 4096, "cuda": 65536}
# Rows times steps in one call that scores targets.
_SCORED_TOKENS = {"cpu": 1536, "cuda": 65536}


class TorchEngine:
    def __init__(self, model: Model) -> None:
        self.reader = model
        self.batch_tokens = _BATCH_TOKENS[model.device.type]

    def start(self, sources: Sequence[Source]) -> Steps:
        return TorchSteps(self.reader, sources)

    def score(
        self, sources: Sequence[Source], targets: Sequence[Sequence[Target]]
    ) -> list[list[list[float]]]:
        """A source is encoded once. Sources with as many rows are fed together, the longest first."""
        rows = [_longest([target.tokens for target in own]) for own in targets]
        by_count: dict[int, list[int]] = {}
        for index in sorted(range(len(sources)), key=lambda index: -len(rows[index][0])):
            by_count.setdefault(len(rows[index]), []).append(index)
        scores: list[list[list[float]]] = [[] for _ in sources]
        for count, indices in by_count.items():
            while indices:
                size = max(1, _SCORED_TOKENS[self.reader.device.type] // (count * len(rows[indices[0]][0])))
                batch, indices = indices[:size], indices[size:]
                found = self._log_probabilities([sources[i] for i in batch], [rows[i] for i in batch])
                for index, own in zip(batch, found, strict=True):
                    scores[index] = [
                        own[_row_of(tokens, rows[index])][first : len(tokens)]
                        for tokens, first in targets[index]
                    ]
        return scores

    @torch.inference_mode()
    def _log_probabilities(
        self, sources: Sequence[Source], rows: Sequence[list[list[int]]]
    ) -> list[list[list[float]]]:
        """Gives [sources][rows][tokens, padded]."""
        model, count = self.reader, len(rows[0])
        tokens = model.pad([row for own in rows for row in own], model.end_token)
        fed = F.pad(tokens[:, :-1], (1, 0), value=model.start_token)
        with precision_of(model):
            run = model.start(sources)
            run.keep(torch.arange(len(sources), device=model.device).repeat_interleave(count), None)
            scores = run.advance(fed).log_probabilities
        columns = run.shortlist.columns(tokens.view(len(sources), -1)).view_as(tokens)
        return scores.gather(2, columns[..., None]).view(len(sources), count, -1).tolist()


def _longest(targets: list[list[int]]) -> list[list[int]]:
    """Gives the targets that are not the beginning of another, the longest first."""
    rows: list[list[int]] = []
    for tokens in sorted(targets, key=len, reverse=True):
        if not any(row[: len(tokens)] == tokens for row in rows):
            rows.append(tokens)
    return rows


def _row_of(tokens: list[int], rows: list[list[int]]) -> int:
    return next(place for place, row in enumerate(rows) if row[: len(tokens)] == tokens)


class TorchSteps:
    """Every sentence has the same number of rows. The host waits for the device once a step."""

    def __init__(self, model: Model, sources: Sequence[Source]) -> None:
        self._device = model.device
        self._precision = precision_of(model)
        with torch.inference_mode(), self._precision:
            self._run = model.start(sources)
        self._places = {index: index for index in range(len(sources))}
        self._width = 1

    @torch.inference_mode()
    def advance(self, beams: Mapping[int, Sequence[Beam]], count: int) -> list[list[Continuation]]:
        width = max(map(len, beams.values()))
        rows = []
        for index, own in beams.items():
            place = self._places[index]
            rows += [(place, place * self._width + beam.parent, beam.token, beam.total) for beam in own]
            rows += [(*rows[-1][:-1], -math.inf)] * (width - len(own))
        # Float32 holds such integers exactly, so one transfer each way carries everything.
        sent = torch.tensor(rows, dtype=torch.float32).to(self._device, non_blocking=True)
        places, parents, tokens = sent[:, :3].long().T
        some_left = len(beams) < len(self._places)
        if some_left or max(width, self._width) > 1:
            self._run.keep(parents, places[::width] if some_left else None)
        self._places, self._width = {index: place for place, index in enumerate(beams)}, width

        with self._precision:
            scores = self._run.advance(tokens[:, None]).log_probabilities.view(len(beams), width, -1)
        count = min(count, scores.shape[-1])
        scores, columns = scores.topk(count)
        best, chosen = (scores + sent[:, 3].view(-1, width, 1)).flatten(1).topk(count)
        following = self._run.shortlist.tokens(columns.flatten(1).gather(1, chosen))
        found = torch.stack([best, chosen // count, following], dim=-1).tolist()
        return [[(total, int(beam), int(token)) for total, beam, token in own] for own in found]


def on_best_device(model: Model) -> Model:
    if not torch.cuda.is_available():
        return model
    model = model.to("cuda")
    return in_bfloat16(model) if torch.cuda.is_bf16_supported(including_emulation=False) else model


def in_bfloat16(model: Model) -> Model:
    """Halves only a Transformer's matrices: the sums between its layers stay in float32. A T5 overflows in
    float16."""
    if isinstance(model.backbone, T5 | Transformer):
        for module in model.backbone.modules():
            if isinstance(module, AdaptedLinear | nn.Linear):
                module.to(torch.bfloat16)
    return model


def precision_of(model: Model) -> torch.autocast:
    halved = any(value.dtype == torch.bfloat16 for value in model.parameters())
    return torch.autocast(model.device.type, torch.bfloat16, enabled=halved)
