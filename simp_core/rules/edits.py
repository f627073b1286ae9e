"""Describes a rewrite as edits of its source, naming the rules that they applied."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from operator import itemgetter

from simp_core.languages.base import Language
from simp_core.results import Edit, Result, Status
from simp_core.rules.matching import RuleMatch, applications_in, find_changes
from simp_core.rules.tokenised import Tokenised


def find_edits(source: str, target: str, matches: Sequence[RuleMatch] = ()) -> tuple[Edit, ...]:
    """Edits, in order and without overlap, that turn `source` into exactly `target`."""
    old_tokens, new_tokens = Tokenised(source), Tokenised(target)
    old, new = _pieces(source, old_tokens), _pieces(target, new_tokens)
    applied = [
        (old_tokens.starts[use.change.old.start], old_tokens.ends[use.change.old.stop - 1], use)
        for use in applications_in(old_tokens, new_tokens, matches)
        if use.change.old
    ]
    old_starts, new_starts = (list(accumulate(map(len, pieces), initial=0)) for pieces in (old, new))
    edits = []
    for change in find_changes(old, new):
        start, end = old_starts[change.old.start], old_starts[change.old.stop]
        new_end = new_starts[change.new.stop]
        removed, added = source[start:end], target[new_starts[change.new.start] : new_end]
        first, stop = (
            bisect_right(applied, start, key=itemgetter(1)),
            bisect_left(applied, end, key=itemgetter(0)),
        )
        rule = next((str(use.match.rule) for _, _, use in applied[first:stop] if use.start <= new_end), None)
        if removed[:1] == added[:1] == " ":
            start, removed, added = start + 1, removed[1:], added[1:]
        edits.append(Edit(start, start + len(removed), added, rule))
    return tuple(edits)


def rewritten(source: str, spaced: str, edits: Sequence[Edit], language: Language) -> Result:
    """The result of edits that were made to the `spaced` form of a source. The source's own spaces stay."""
    if not language.writes_spaces:
        edits = _unspace(source, spaced, edits, language)
    return edited(source, edits)


def edited(source: str, edits: Sequence[Edit]) -> Result:
    """Gives the result of edits that do not overlap, in whatever order they come."""
    edits = sorted(edits, key=Edit.place)
    text = apply_edits(source, edits)
    if text == source:
        return Result(source, Status.UNCHANGED)
    return Result(text, Status.SIMPLIFIED, tuple(edits))


def _unspace(source: str, spaced: str, edits: Sequence[Edit], language: Language) -> list[Edit]:
    places = [place for place, character in enumerate(source) if not character.isspace()]
    spaces = [place for place, character in enumerate(spaced) if character == " "]
    filled = [place for place, character in enumerate(spaced) if not character.isspace()]
    moved = []
    for edit in edits:
        first, last = (offset - bisect_left(spaces, offset) for offset in (edit.start, edit.end))
        end = places[last - 1] + 1 if last else 0
        earlier, later = bisect_left(filled, edit.start), bisect_left(filled, edit.end)
        before = spaced[filled[earlier - 1]] if earlier else ""
        after = spaced[filled[later]] if later < len(filled) else ""
        # A space at an edge is real only between two characters of another script.
        added = language.unspaced(before + edit.replacement + after)
        added = added[len(before) : len(added) - len(after)]
        moved.append(replace(edit, start=places[first] if first < last else end, end=end, replacement=added))
    return moved


def apply_edits(source: str, edits: Sequence[Edit]) -> str:
    pieces, position = [], 0
    for edit in edits:
        pieces += [source[position : edit.start], edit.replacement]
        position = edit.end
    return "".join([*pieces, source[position:]])


def _pieces(text: str, tokens: Tokenised) -> list[str]:
    """Tokens with the space before them, which together spell the text."""
    ends = [0, *tokens.ends]
    return [text[start:end] for start, end in zip(ends, [*ends[1:], len(text)], strict=True) if start < end]
