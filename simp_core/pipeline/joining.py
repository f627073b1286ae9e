"""Puts a sentence's result back in its document, without the edits that cannot be made there."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace

from simp_core.documents.document import MARKUP, Document
from simp_core.documents.placing import Placer, Refusal
from simp_core.documents.prose import Prose, TooDeepError
from simp_core.documents.sentences import Span
from simp_core.results import Edit, Result, Sentence, Status
from simp_core.rules.edits import apply_edits

_LONG_WORD = re.compile(r"\w{4,}")


def put_back(document: Document, span: Span, result: Result, refusal: Refusal | None = None) -> Sentence:
    """Gives what becomes of the sentence at this span of the prose. With a `refusal`, nothing is changed."""
    start, end, plain = document.sentences[span]
    source = document.prose.source
    if not result.edits:
        return Sentence(start, end, source[start:end], result.status, result.confidence, result.checks)
    placer = Placer(document, span, approved=result.status == Status.APPROVED)
    outcomes: list[Edit | Refusal] = []
    position = start
    for edit in result.edits:
        if refusal and edit.reason:
            edit = replace(edit, replacement=plain[edit.start : edit.end])
        outcome = refusal if refusal and not edit.reason else placer.place(edit)
        if isinstance(outcome, Edit) and outcome.start < position:
            outcome = Refusal(MARKUP)
        position = outcome.end if isinstance(outcome, Edit) else position
        outcomes.append(outcome)
    dropped = _dropped(plain, result, outcomes)
    edits = [edit for index, edit in enumerate(outcomes) if index not in dropped and isinstance(edit, Edit)]
    end = max([end, *(edit.end for edit in edits)])
    own = [replace(edit, start=edit.start - start, end=edit.end - start) for edit in edits]
    text = apply_edits(source[start:end], own)
    if not dropped:
        return Sentence(start, end, text, result.status, result.confidence, result.checks, tuple(edits))
    refusals = [outcome.check for outcome in outcomes if isinstance(outcome, Refusal)]
    checks = tuple(dict.fromkeys([*result.checks, *refusals]))
    status = _status(result.status, edits, changed=text != source[start:end])
    return Sentence(start, end, text, status, _confidence(result, edits), checks, tuple(edits))


def damaged_blocks(document: Document, edits: Sequence[Edit]) -> list[Span]:
    """Gives the blocks of the source whose markup these edits would change, as far as that can be told.

    In Markdown a word decides whether the mark beside it is one, so the output is parsed to be sure.
    """
    prose = document.prose
    if not prose.blocks or not any(_is_risky(prose, edit) for edit in edits):
        return []
    try:
        blocks = document.format.read(apply_edits(prose.source, edits)).blocks
    except TooDeepError:
        return [(0, len(prose.source))]
    pairs = enumerate(zip(prose.blocks, blocks, strict=False))
    changed = [index for index, ((_, before), (_, after)) in pairs if before != after]
    if len(blocks) == len(prose.blocks):
        return [prose.blocks[index][0] for index in changed]
    first = changed[0] if changed else min(len(blocks), len(prose.blocks))
    return [span for span, _ in prose.blocks[max(0, first - 1) : first + 1]]


def _is_risky(prose: Prose, edit: Edit) -> bool:
    """Words that take the place of words are read as those were."""
    old = prose.source[edit.start : edit.end]
    are_words = all(
        text.replace(" ", "").isalpha() and text == text.strip() for text in (old, edit.replacement)
    )
    beside = prose.source[max(0, edit.start - 1) : edit.start] + prose.source[edit.end : edit.end + 1]
    return old != edit.replacement and not (are_words and not set(beside) & set("[]<>"))


def _dropped(plain: str, result: Result, outcomes: Sequence[Edit | Refusal]) -> set[int]:
    """Gives the edits that were refused, and those that would be wrong without them."""
    edits = result.edits
    refused = {index: outcome for index, outcome in enumerate(outcomes) if isinstance(outcome, Refusal)}
    changes = [index for index, edit in enumerate(edits) if plain[edit.start : edit.end] != edit.replacement]
    lost = [index for index in changes if index in refused]
    if lost and result.status == Status.APPROVED:
        return set(range(len(edits)))
    dropped = set(refused)
    # The edits of a free rewording may only make sense together, as when a phrase is moved.
    free = [index for index in changes if edits[index].rule is None and edits[index].confidence is None]
    lost_free = [index for index in free if index in refused]
    moved = _words(plain, [edits[index] for index in lost_free])
    others = _words(plain, [edits[index] for index in free if index not in refused])
    if not all(refused[index].enclosed for index in lost_free) or moved & others:
        dropped.update(free)
    # An article goes with its noun, and a new sentence's capital with its stop.
    runs: list[list[int]] = []
    for index in changes:
        if runs and not plain[edits[runs[-1][-1]].end : edits[index].start].strip():
            runs[-1].append(index)
        else:
            runs.append([index])
    return dropped.union(*(run for run in runs if not dropped.isdisjoint(run)))


def _words(plain: str, edits: Sequence[Edit]) -> set[str]:
    texts = [f"{plain[edit.start : edit.end]} {edit.replacement}" for edit in edits]
    return set(_LONG_WORD.findall(" ".join(texts).lower()))


def _status(status: Status, edits: Sequence[Edit], *, changed: bool) -> Status:
    if status == Status.APPROVED:
        return Status.UNSAFE
    if status == Status.SIMPLIFIED or (status == Status.HARD_WORDS and not any(e.reason for e in edits)):
        return Status.SIMPLIFIED if changed else Status.UNCHANGED
    return status


def _confidence(result: Result, edits: Sequence[Edit]) -> float | None:
    """Gives the product of the edits' confidences. A rewording that was judged whole keeps its own."""
    if result.confidence is None or (edits and all(edit.confidence is None for edit in result.edits)):
        return result.confidence
    return float(math.prod(edit.confidence for edit in edits if edit.confidence is not None))
