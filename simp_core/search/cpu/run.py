"""A batch of sentences in an 8-bit T5, with the rule memory and the output layer.

It gives what `model.network.Run` gives, but a sentence may have any number of rows, nothing is padded, and no
digit depends on the batch.
"""

from collections.abc import Mapping, Sequence
from itertools import accumulate, chain

import numpy as np

from simp_core.model.controls import ramps
from simp_core.model.memory.entries import SCORING, UNUSABLE
from simp_core.model.parts import ModelParts
from simp_core.model.reader import Reader, Source
from simp_core.model.tokenizer import Tokenizer
from simp_core.search.cpu import output_kernels as kernels
from simp_core.search.cpu.kernels import Floats, Indices
from simp_core.search.cpu.t5 import Int8T5
from simp_core.search.steps import Beam, Continuation, Steps, Target

# Source tokens in one call that scores targets, so few that they stay in the processor's cache.
_SCORED_TOKENS = 768


class Int8Engine:
    """Takes parts whose arrays are packed, and uses those without copying."""

    batch_tokens = 2560

    def __init__(self, parts: ModelParts) -> None:
        shape, arrays = parts.shape, parts.arrays
        assert shape
        self.backbone = Int8T5(shape, arrays)
        self.reader = Reader(
            parts.description,
            Tokenizer(parts.tokenizer),
            parts.rules,
            arrays["first_slots"],
            shape.start_token,
            shape.end_token,
        )
        self.reader.seen, self.reader.shortlist = parts.seen, arrays.get("shortlist")

    def start(self, sources: Sequence[Source]) -> Steps:
        return Int8Steps(self, sources)

    def score(
        self, sources: Sequence[Source], targets: Sequence[Sequence[Target]]
    ) -> list[list[list[float]]]:
        scores, start, tokens = [], 0, 0
        for stop, source in enumerate(sources, 1):
            tokens += len(source.tokens)
            if tokens >= _SCORED_TOKENS or stop == len(sources):
                scores += score_targets(self, sources[start:stop], targets[start:stop])
                start, tokens = stop, 0
        return scores


def _indices(values: Sequence[int]) -> Indices:
    return np.array(values, np.int64)


def _starts(lists: Sequence[Sequence[object]]) -> Indices:
    return _indices([0, *accumulate(map(len, lists))])


def _joined(lists: Sequence[Sequence[int]]) -> tuple[Indices, Indices]:
    """Gives where each list starts, and all their items."""
    return _starts(lists), np.fromiter(chain.from_iterable(lists), np.int64)


class _Batch:
    """The encoded sentences. A sentence's columns are the shortlist's tokens, and then its own."""

    def __init__(self, engine: Int8Engine, sources: Sequence[Source]) -> None:
        self._backbone = backbone = engine.backbone
        description, weights = engine.reader.description, backbone.weights
        self._has_memory = description.memory is not None
        controls = np.zeros((len(sources), 2 * backbone.shape.width), np.float32)
        if description.controls:
            controls[:] = ramps([source.controls for source in sources]) @ weights["controls.weight"]
        for_encoder, for_decoder = np.hsplit(controls, 2)
        starts, tokens = _joined([source.tokens for source in sources])
        self.decoding = backbone.start(
            tokens, np.diff(starts), (for_encoder, for_decoder), description.memory_layer
        )
        self._shared = shared = backbone.columns
        own = [sorted(source.own_tokens.difference(shared)) for source in sources]
        self._own = _joined(own)
        self._own_columns = [{token: len(shared) + i for i, token in enumerate(row)} for row in own]
        self.widths = len(shared) + np.diff(self._own[0])
        if self._has_memory:
            filled = weights["memory.filled"]
            self._slots = _joined([[slot for slot in source.slots if filled[slot]] for source in sources])
            self._settings = (
                float(weights["memory.null_score"]),
                float(np.exp(weights["memory.log_sharpness"])),
            )

    def column(self, sentence: int, token: int) -> int:
        return self._shared[token] if token in self._shared else self._own_columns[sentence][token]

    def tokens(self) -> Indices:
        """Gives each column's token, [sentences, columns]."""
        tokens = np.zeros((len(self.widths), self.widths.max()), np.int64)
        tokens[:, : len(self._shared)] = self._backbone.shortlist
        for row, own in zip(tokens, self._own_columns, strict=True):
            row[len(self._shared) :][: len(own)] = list(own)
        return tokens

    def log_probabilities(self, output: Floats, context: Floats, sentences: Indices) -> Floats:
        """Takes [rows, width] twice, and gives [rows, columns or more]. The context becomes the query."""
        backbone = self._backbone
        kernels.to_unit_length(context)
        if self._has_memory:
            stored = backbone.weights["memory.keys"], backbone.weights["mixed_values"]
            kernels.read_stored(output, context, sentences, *self._slots, *stored, *self._settings)
        scores = backbone.output.with_room(output, int(self.widths.max()))
        projection = backbone.weights["projection"].view(np.uint16)
        kernels.log_softmax(scores, output, sentences, *self._own, projection, backbone.shortlist)
        return scores


class _Made:
    """A batch's made entries, and each row's state."""

    def __init__(self, engine: Int8Engine, sources: Sequence[Source], batch: _Batch) -> None:
        listed = [(index, entry) for index, source in enumerate(sources) for entry in source.made]
        entries = np.array(
            [
                (place, token, first, batch.column(i, token), batch.column(i, sources[i].tokens[place]))
                for i, (place, token, first, _) in listed
            ]
        )
        keys = batch.decoding.contexts_at(_indices([index for index, _ in listed]), entries[:, 0])
        kernels.to_unit_length(keys)
        weights = np.array([entry.weight for _, entry in listed], np.float32)
        scoring = np.array(engine.backbone.weights.get("made_scoring", SCORING), np.float32)
        starts = _starts([source.made for source in sources])
        self._fixed = batch.widths, starts, entries, weights, keys, scoring
        self._last = np.full((len(sources), np.diff(starts).max()), UNUSABLE, np.float32)
        self._done = np.zeros(self._last.shape, np.bool_)

    def read(
        self, scores: Floats, queries: Floats, fed: Indices, sentences: Indices, parents: Indices
    ) -> None:
        self._last, self._done = self._last[parents], self._done[parents]
        kernels.read_made(scores, queries, fed, sentences, *self._fixed, self._last, self._done)


class Int8Steps:
    """The `Steps` of a beam search."""

    def __init__(self, engine: Int8Engine, sources: Sequence[Source]) -> None:
        self._batch = batch = _Batch(engine, sources)
        self._made = _Made(engine, sources, batch) if any(source.made for source in sources) else None
        self._tokens = batch.tokens()
        self._first_rows = {index: index for index in range(len(sources))}
        self._cautions = np.array([source.caution for source in sources], np.float32)
        self._safe = np.zeros(self._tokens.shape, np.bool_)
        if self._cautions.any():
            self._safe[:, [batch.column(0, token) for token in engine.reader.function_tokens]] = True
            for index, source in enumerate(sources):
                self._safe[index, [batch.column(index, token) for token in source.own_tokens]] = True

    def advance(self, beams: Mapping[int, Sequence[Beam]], count: int) -> list[list[Continuation]]:
        batch, first_rows = self._batch, _starts(list(beams.values()))
        opened = _indices(list(beams))
        sentences = opened.repeat(np.diff(first_rows))
        parents = _indices([self._first_rows[i] + beam.parent for i, own in beams.items() for beam in own])
        fed = _indices([beam.token for own in beams.values() for beam in own])
        totals = np.array([beam.total for own in beams.values() for beam in own], np.float32)
        self._first_rows = dict(zip(beams, first_rows.tolist(), strict=False))

        batch.decoding.keep_rows(parents)
        output, context = batch.decoding.feed(fed)
        scores = batch.log_probabilities(output, context, sentences)
        if self._made:
            self._made.read(scores, context, fed, sentences, parents)
        best, places, columns = kernels.best_continuations(
            scores, totals, sentences, first_rows, batch.widths, self._safe, self._cautions, count
        )
        best[best <= kernels.NOTHING] = -np.inf
        parts = best.tolist(), places.tolist(), self._tokens[opened[:, None], columns].tolist()
        return [list(zip(*sentence, strict=True)) for sentence in zip(*parts, strict=True)]


def score_targets(
    engine: Int8Engine, sources: Sequence[Source], targets: Sequence[Sequence[Target]]
) -> list[list[list[float]]]:
    """Targets share the rows of a common beginning, and only scored rows get logits."""
    batch = _Batch(engine, sources)
    # A node is a fed token: (sentence, node before it, token). It scores the token that follows.
    nodes: dict[tuple[int, int, int], int] = {}
    paths, scored, columns = [], [], []
    for sentence, own in enumerate(targets):
        for tokens, first in own:
            node, path = -1, []
            for token in (engine.reader.start_token, *tokens[:-1]):
                node = nodes.setdefault((sentence, node, token), len(nodes))
                path.append(node)
            paths.append(path)
            scored += path[first:]
            columns += [batch.column(sentence, token) for token in tokens[first:]]
    sentences, _, fed = np.array(list(nodes)).T
    output, context = batch.decoding.feed_tree(fed, np.ascontiguousarray(sentences), paths)
    rows, places = np.unique(_indices(scored), return_inverse=True)
    scores = batch.log_probabilities(output[rows], context[rows], sentences[rows])
    values = iter(scores[places, _indices(columns)].tolist())
    return [[[next(values) for _ in tokens[first:]] for tokens, first in own] for own in targets]
