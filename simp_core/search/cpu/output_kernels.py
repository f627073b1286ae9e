"""From the decoder's output to the best continuations, compiled by Numba.

These follow `model.network.Run`, row by row. Row i belongs to sentence `sentences[i]`, which owns the items
of a list from `starts[sentence]` up to `starts[sentence + 1]`.
"""

import numpy as np
from numpy.typing import NDArray

from simp_core.model.memory.entries import FIRED, LEAST_LOG_PROBABILITY, SUITS, UNUSABLE
from simp_core.search.cpu.instructions import half_value
from simp_core.search.cpu.kernels import Floats, Halves, Indices, compiled, exp, inlined, largest

Flags = NDArray[np.bool_]
NOTHING = -1e30
# An entry with a smaller share of the attention changes no digit of a float32.
_LEAST_SHARE = 1e-9
_RESCORED_NATS = 5
_f = np.float32


@inlined
def _dot(first: Floats, second: Floats) -> np.float32:
    total = _f(0)
    for i in range(len(first)):
        total += first[i] * second[i]
    return total


@inlined
def _logit(x: Floats, weights: Halves) -> np.float32:
    total = _f(0)
    for i in range(len(x)):
        total += x[i] * half_value(weights[i])
    return total


@inlined
def _log_sum_exp(x: Floats) -> np.float32:
    top, total = largest(x), _f(0)
    for i in range(len(x)):
        total += exp(x[i] - top)
    result: np.float32 = top + np.log(total)
    return result


@compiled
def to_unit_length(x: Floats) -> None:
    for row in range(len(x)):
        factor = _f(1) / max(np.sqrt(_dot(x[row], x[row])), _f(1e-12))
        for i in range(x.shape[1]):
            x[row, i] *= factor


@compiled
def read_stored(
    output: Floats,
    queries: Floats,
    sentences: Indices,
    starts: Indices,
    slots: Indices,
    keys: Floats,
    mixed_values: Floats,
    null_score: float,
    sharpness: float,
) -> None:
    """Adds to each row of `output` what it reads from its sentence's slots."""
    for row in range(len(output)):
        own = slots[starts[sentences[row]] : starts[sentences[row] + 1]]
        scores = np.empty(len(own) + 1, np.float32)
        scores[-1] = null_score * sharpness
        for j in range(len(own)):
            scores[j] = _dot(queries[row], keys[own[j]]) * sharpness
        total, sums = _log_sum_exp(scores), output[row]
        for j in range(len(own)):
            share, value = np.exp(scores[j] - total), mixed_values[own[j]]
            if share > _LEAST_SHARE:
                for i in range(len(sums)):
                    sums[i] += share * value[i]


@compiled
def log_softmax(
    logits: Floats,
    output: Floats,
    sentences: Indices,
    starts: Indices,
    own_tokens: Indices,
    projection: Halves,
    shared: Indices,
) -> None:
    """Writes the logits of each row's own tokens after those of the `shared` ones, and normalises them all.

    8 bits round the decoder's output coarsely, so the likely ones of the shared tokens are scored again.
    """
    for row in range(len(output)):
        own, x = own_tokens[starts[sentences[row]] : starts[sentences[row] + 1]], output[row]
        scores = logits[row, : len(shared) + len(own)]
        for j in range(len(own)):
            scores[len(shared) + j] = _logit(x, projection[own[j]])
        least = largest(scores) - _f(_RESCORED_NATS)
        for j in range(len(shared)):
            if scores[j] > least:
                scores[j] = _logit(x, projection[shared[j]])
        total = _log_sum_exp(scores)
        for i in range(len(scores)):
            scores[i] -= total


@compiled
def read_made(
    scores: Floats,
    queries: Floats,
    fed: Indices,
    sentences: Indices,
    widths: Indices,
    starts: Indices,
    entries: Indices,
    weights: Floats,
    keys: Floats,
    scoring: Floats,
    last: Floats,
    done: Flags,
) -> None:
    """Mixes the made entries into `scores`, and updates each row's `last` and `done`, as `MadeEntries` does.

    An item of `entries` is (place, token, first, column of the token, column of the hard side).
    """
    for row in range(len(queries)):
        start, stop = starts[sentences[row]], starts[sentences[row] + 1]
        own, count, columns = entries[start:stop], stop - start, scores[row, : widths[sentences[row]]]
        if not count:
            continue
        for j in range(count):
            if own[j, 1] == fed[row] and last[row, j] > FIRED:
                for other in range(count):
                    done[row, other] |= own[other, 0] == own[j, 0]
        # Backwards, since an entry follows from what the one before it had at the last step.
        for j in range(count - 1, -1, -1):
            if not own[j, 2]:
                last[row, j] = (last[row, j - 1] if own[j - 1, 1] == fed[row] else UNUSABLE) + scoring[5]
            elif done[row, j] or weights[start + j] <= 0:
                last[row, j] = UNUSABLE
            else:
                last[row, j] = (
                    scoring[0]
                    + scoring[1] * _dot(queries[row], keys[start + j])
                    + scoring[2] * min(max(columns[own[j, 4]], LEAST_LOG_PROBABILITY), 0.0)
                    + scoring[3] * min(max(columns[own[j, 3]], LEAST_LOG_PROBABILITY), SUITS)
                    + scoring[4] * np.log(max(weights[start + j], 1e-4))
                )
        # The null entry has the score 0.
        total = _f(np.logaddexp(_f(0), _log_sum_exp(last[row, :count])))
        for i in range(len(columns)):
            columns[i] -= total
        for j in range(count):
            if last[row, j] > UNUSABLE / 2:
                columns[own[j, 3]] = np.logaddexp(columns[own[j, 3]], last[row, j] - total)


@compiled
def best_continuations(
    scores: Floats,
    totals: Floats,
    sentences: Indices,
    first_rows: Indices,
    widths: Indices,
    safe: Flags,
    cautions: Floats,
    count: int,
) -> tuple[Floats, Indices, Indices]:
    """Gives the totals, beams and columns of each open sentence's best, all [open sentences, count].

    A total of NOTHING fills up where there are fewer.
    """
    shape = len(first_rows) - 1, count
    best, beams, columns = np.empty(shape, np.float32), np.zeros(shape, np.int64), np.zeros(shape, np.int64)
    for index in range(shape[0]):
        own, worst = best[index], _f(NOTHING)
        for place in range(count):
            own[place] = worst
        for row in range(first_rows[index], first_rows[index + 1]):
            sentence, before, values = sentences[row], totals[row], scores[row]
            for column in range(widths[sentence]):
                # Caution only lowers a score, so most columns are ruled out without it.
                total = before + values[column]
                if total > worst and not safe[sentence, column]:
                    total += values[column] * cautions[sentence]
                if total <= worst:
                    continue
                place = count - 1
                while place and own[place - 1] < total:
                    own[place] = own[place - 1]
                    beams[index, place] = beams[index, place - 1]
                    columns[index, place] = columns[index, place - 1]
                    place -= 1
                own[place], beams[index, place], columns[index, place] = (
                    total,
                    row - first_rows[index],
                    column,
                )
                worst = own[-1]
    return best, beams, columns
