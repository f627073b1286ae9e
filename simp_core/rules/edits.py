"""Describes a rewrite as edits of its source, naming the rules that they applied."""

import re
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise

from rapidfuzz.distance import Postfix, Prefix

from simp_core.languages.base import Language
from simp_core.results import Edit, Result, Status
from simp_core.rules.matching import RuleMatch, applications_in, find_changes
from simp_core.rules.tokenised import Tokenised

# Of a start or an end that two texts share, at least this many characters are aligned with the rest.
_MARGIN = 2000
# No token goes on over such a place, whatever stands around it.
_TOKEN_END = re.compile(r"(?<=\S)(?=[^\w.,'’-])")
_WHITE_SPACE = re.compile(r"\s")


def find_edits(source: str, target: str, matches: Sequence[RuleMatch] = ()) -> tuple[Edit, ...]:
    """Edits, in order and without overlap, that turn `source` into exactly `target`."""
    head, tail = _shared_edges(source, target)
    if head and matches:
        skipped = len(Tokenised(source[:head]).keys)
        matches = [match._replace(places=tuple(p - skipped for p in match.places)) for match in matches]
    source, target = source[head : len(source) - tail], target[head : len(target) - tail]
    return tuple(_aligned_edits(source, target, matches, head))


def _shared_edges(source: str, target: str) -> tuple[int, int]:
    """Gives the lengths of the start and the end that are far from any change, cut between tokens."""
    same_start = Prefix.similarity(source, target)
    same_end = Postfix.similarity(source[same_start:], target[same_start:])
    first = _TOKEN_END.search(source, same_start - 2 * _MARGIN, same_start - _MARGIN)
    last = _TOKEN_END.search(source, len(source) - same_end + _MARGIN)
    return first.start() if first else 0, len(source) - last.start() if last else 0


def _aligned_edits(source: str, target: str, matches: Sequence[RuleMatch], offset: int) -> Iterator[Edit]:
    """`source` starts at `offset` in the text whose edits are wanted."""
    old_tokens, new_tokens = Tokenised(source), Tokenised(target)
    uses = [use for use in applications_in(old_tokens, new_tokens, matches) if use.change.old]
    use_starts, use_stops = [use.change.old.start for use in uses], [use.change.old.stop for use in uses]
    old_cuts, new_cuts = _cuts(source, old_tokens), _cuts(target, new_tokens)
    # In a long text, the tokens take more memory than all that follows.
    del old_tokens, new_tokens
    for old, new in find_changes(_pieces(source, old_cuts), _pieces(target, new_cuts)):
        start, end, new_end = old_cuts[old.start], old_cuts[old.stop], new_cuts[new.stop]
        added = target[new_cuts[new.start] : new_end]
        overlapping = uses[bisect_right(use_stops, old.start) : bisect_left(use_starts, old.stop)]
        rule = next((str(use.match.rule) for use in overlapping if use.start <= new_end), None)
        if start < end and source[start] == added[:1] == " ":
            start, added = start + 1, added[1:]
        yield Edit(offset + start, offset + end, added, rule)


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
    places = _filled_places(source)
    moved = []
    position = spaces = 0
    for edit in sorted(edits, key=Edit.place):
        spaces += spaced.count(" ", position, edit.start)
        position = edit.start
        first, last = edit.start - spaces, edit.end - spaces - spaced.count(" ", edit.start, edit.end)
        end = places[last - 1] + 1 if last else 0
        before, after = _next_filled(spaced, edit.start - 1, -1), _next_filled(spaced, edit.end, 1)
        # A space at an edge is real only between two characters of another script.
        added = language.unspaced(before + edit.replacement + after)
        added = added[len(before) : len(added) - len(after)]
        start = places[first] if first < last else end
        moved.append(Edit(start, end, added, edit.rule, edit.reason, edit.confidence))
    return moved


def _filled_places(text: str) -> Sequence[int]:
    if not _WHITE_SPACE.search(text):
        return range(len(text))
    return [place for place, character in enumerate(text) if not character.isspace()]


def _next_filled(text: str, place: int, step: int) -> str:
    """Gives the first character from `place` on that is no white space, or nothing at the text's edge."""
    while 0 <= place < len(text):
        if not text[place].isspace():
            return text[place]
        place += step
    return ""


def apply_edits(source: str, edits: Sequence[Edit]) -> str:
    pieces, position = [], 0
    for edit in edits:
        pieces += [source[position : edit.start], edit.replacement]
        position = edit.end
    return "".join([*pieces, source[position:]])


def _cuts(text: str, tokens: Tokenised) -> Sequence[int]:
    """Gives the start of the text, the end of each token, and the end of any space after the last."""
    cuts = array("q", [0, *tokens.ends])
    if cuts[-1] < len(text):
        cuts.append(len(text))
    return cuts


def _pieces(text: str, cuts: Sequence[int]) -> list[str]:
    """Tokens with the space before them, which together spell the text."""
    return [text[start:end] for start, end in pairwise(cuts)]
