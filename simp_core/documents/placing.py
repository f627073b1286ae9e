"""Puts one edit of a plain sentence back into the source, between the right tags."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz.distance import Indel

from simp_core.documents import dirty
from simp_core.documents.document import CAPITALS, LOCKS, MARKUP, Document
from simp_core.documents.sentences import Span, is_wide
from simp_core.languages.base import Language
from simp_core.languages.registry import language_of
from simp_core.results import Edit

ABBREVIATION = "abbreviation"
# A script without spaces is compared character by character.
_TOKEN = re.compile(r"[^\W\u3000-\u9fff]+(?:['’-][^\W\u3000-\u9fff]+)*|\S")
_LINE_BREAK = re.compile(r"[\r\n]")
_STRETCH = re.compile(r"\S(?:.*\S)?")
_NO_BREAK_SPACE = "\u00a0"
_STOPS = {"。": "．", "、": "，"}


class Refusal(NamedTuple):
    """`check` says why an edit cannot be made. One that is `enclosed` lies wholly in what must stay."""

    check: str
    enclosed: bool = False


class _Change(NamedTuple):
    """A part of an edit: `start` and `end` count in the plain sentence, or once placed in the source."""

    start: int
    end: int
    text: str


class Placer:
    """Places the edits of one sentence. What an editor `approved` is held back by markup alone."""

    def __init__(self, document: Document, span: Span, *, approved: bool = False) -> None:
        self._document, self._prose = document, document.prose
        self._sentence = document.sentences[span].text
        self._places = document.places(*span)
        self._approved = approved

    def place(self, edit: Edit) -> Edit | Refusal:
        """Gives the edit with its place in the source, and its replacement as it is written there."""
        start, end = self._source_span(edit.start, edit.end)
        whole = _Change(edit.start, edit.end, self._in_house_style(edit.replacement))
        if self._sentence[edit.start : edit.end] == edit.replacement:
            return self._flag(edit, start, end)
        if not self._approved and edit.start < edit.end and dirty.leaves_stop(self._sentence, edit.end):
            return Refusal(ABBREVIATION)
        is_literal = self._prose.source[start:end] == self._sentence[edit.start : edit.end]
        changes = [whole] if is_literal and not self._lock(whole, edit) else list(self._changes(whole))
        placed = []
        for change in changes:
            written = self._lock(change, edit) or self._write(change)
            if isinstance(written, _Change):
                placed.append(written)
            # A sentence that was passed through holds only a glossary's replacements, each of which stands.
            elif not (edit.reason and (edit.start, edit.end) == (0, len(self._sentence))):
                return written
        return self._joined(edit, start, end, placed)

    def _flag(self, edit: Edit, start: int, end: int) -> Edit | Refusal:
        """Places an edit that changes nothing. A part of a stand-in has no place of its own."""
        prose, first, last = self._prose, self._places[edit.start], self._places[edit.end]
        if (first and prose.ends[first - 1] > start) or (last < len(prose.text) and prose.starts[last] < end):
            return Refusal(MARKUP, enclosed=True)
        return replace(edit, start=start, end=end, replacement=prose.source[start:end])

    def _joined(self, edit: Edit, start: int, end: int, changes: list[_Change]) -> Edit | Refusal:
        """Makes one edit of its parts, with the markup between them as it was."""
        if changes:
            start, end = min(start, changes[0].start), max(end, changes[-1].end)
        pieces, position = [], start
        for change in changes:
            if change.start < position:
                return Refusal(MARKUP)
            pieces += [self._prose.source[position : change.start], change.text]
            position = change.end
        pieces.append(self._prose.source[position:end])
        return Edit(start, end, "".join(pieces), edit.rule, edit.reason, edit.confidence)

    def _in_house_style(self, replacement: str) -> str:
        for usual, own in self._own_stops:
            replacement = replacement.replace(usual, own)
        return replacement

    @cached_property
    def _own_stops(self) -> list[tuple[str, str]]:
        sentence = self._sentence
        return [(usual, own) for usual, own in _STOPS.items() if own in sentence and usual not in sentence]

    @cached_property
    def _language(self) -> Language:
        return language_of(self._sentence)

    def _source_span(self, start: int, end: int) -> Span:
        """An insertion goes outside the elements that end or start where it stands."""
        prose, first, last = self._prose, self._places[start], self._places[end]
        if start < end:
            return prose.starts[first], prose.ends[last - 1]
        position = prose.after(first - 1) if start else prose.starts[first]
        return position, position

    def _lock(self, change: _Change, edit: Edit) -> Refusal | None:
        locks, first, last = self._document.locks, self._places[change.start], self._places[change.end]
        if first < last:
            found = locks[first:last]
        else:
            inside = 0 < first < len(locks) and locks[first - 1] and locks[first]
            found = locks[first : first + 1] if inside else bytearray()
        if not any(found):
            return None
        name = LOCKS[max(found) - 1]
        if self._approved and name != MARKUP:
            return None
        if name == CAPITALS and change.text == change.text.upper() and self._is_swap(edit):
            return None
        return Refusal(name, enclosed=all(found))

    def _is_swap(self, edit: Edit) -> bool:
        """Tells a list's replacement from free rewording. One that changes its article may name no rule."""
        old, new = self._sentence[edit.start : edit.end].lower().split(), edit.replacement.lower().split()
        articles = set(self._language.indefinite_articles)
        return bool(edit.rule or edit.reason) or (len(old) == len(new) == 2 and {old[0], new[0]} == articles)

    def _changes(self, whole: _Change) -> Iterator[_Change]:
        """Cuts an edit at the words and marks that it keeps, since tags may stand beside those."""
        old = list(_TOKEN.finditer(self._sentence, whole.start, whole.end))
        new = list(_TOKEN.finditer(whole.text))
        blocks = Indel.opcodes([t[0].lower() for t in old], [t[0].lower() for t in new]).as_matching_blocks()
        position, written = whole.start, 0
        for block in blocks:
            for was, now in zip(
                old[block.a : block.a + block.size], new[block.b : block.b + block.size], strict=True
            ):
                yield from self._between(position, was.start(), whole.text[written : now.start()])
                if was[0] != now[0]:
                    yield _Change(*was.span(), now[0])
                position, written = was.end(), now.end()
        yield from self._between(position, whole.end, whole.text[written:])

    def _between(self, start: int, end: int, text: str) -> Iterator[_Change]:
        """Gives a change without the spaces that it keeps, and word for word if a tag lies in it."""
        sentence = self._sentence
        if start < end and sentence[end - 1] == text[-1:] == " ":
            end, text = end - 1, text[:-1]
        if start < end and sentence[start] == text[:1] == " ":
            start, text = start + 1, text[1:]
        if sentence[start:end] == text:
            return
        if not self._has_markup(start, end):
            yield _Change(start, end, text)
            return
        old, new = sentence[start:end].split(" "), text.split(" ")
        articles = self._language.indefinite_articles
        if not text and sentence[start] == sentence[end : end + 1] == " ":
            yield _Change(start + 1, end + 1, "")
        elif not text and start and sentence[end - 1] == sentence[start - 1] == " ":
            yield _Change(start - 1, end - 1, "")
        elif len(old) == len(new) > 1 and all(old) and all(new):
            for was, now in zip(old, new, strict=True):
                yield _Change(start, start + len(was), now)
                start += len(was) + 1
        elif len(old) > 1 and len(new) > 1 and old[0].lower() in articles and new[0].lower() in articles:
            yield _Change(start, start + len(old[0]), new[0])
            yield _Change(start + len(old[0]) + 1, end, " ".join(new[1:]))
        elif self._approved:
            yield from self._spread(_Change(start, end, text))
        else:
            yield _Change(start, end, text)

    def _spread(self, change: _Change) -> list[_Change]:
        """Shares an editor's words among the stretches between tags, so that a link keeps some of them."""
        start, end, text = change
        cuts = [cut for cut in range(start + 1, end) if self._has_markup(cut - 1, cut + 1)]
        stretches = [
            words.span()
            for first, last in pairwise([start, *cuts, end])
            if (words := _STRETCH.search(self._sentence, first, last))
        ]
        gap = " " if self._language.writes_spaces else ""
        new = text.split(" ") if gap else list(text)
        gaps = {self._sentence[left[1] : right[0]] for left, right in pairwise(stretches)}
        if gaps != {gap} or (stretches[0][0], stretches[-1][1]) != (start, end):
            return [change]
        if len(new) < len(stretches):
            enclosed = [span for span in stretches if self._empties_element(_Change(*span, ""))]
            first, last = (enclosed or stretches)[0]
            cleared = [_Change(a, b, "") for a, b in pairwise(sorted({start, *cuts, first, last, end}))]
            return [_Change(first, last, text) if part.start == first else part for part in cleared]
        changes, given = [], 0
        for index, (first, last) in enumerate(stretches, 1):
            share = round(len(new) * (last - start) / (end - start))
            share = min(max(share, given + 1), len(new) - len(stretches) + index)
            changes.append(_Change(first, last, gap.join(new[given:share])))
            given = share
        return changes

    def _has_markup(self, start: int, end: int) -> bool:
        return self._prose.has_markup(self._places[start], self._places[end])

    def _write(self, change: _Change) -> _Change | Refusal:
        prose = self._prose
        start, end = self._source_span(change.start, change.end)
        if self._has_markup(change.start, change.end) or self._empties_element(change):
            return Refusal(MARKUP)
        # After one of these, a letter may start a tag or an entity.
        if prose.text is not prose.source and prose.source[start - 1 : start] in ("<", "&", "\\"):
            return Refusal(MARKUP)
        text = self._document.format.escape(prose, start, change.text)
        old = prose.text[self._places[change.start] : self._places[change.end]]
        if not _LINE_BREAK.search(prose.source, start, end) and _NO_BREAK_SPACE not in old:
            return _Change(start, end, text)
        return self._with_line_breaks(change, _Change(start, end, text))

    def _empties_element(self, change: _Change) -> bool:
        prose, first, last = self._prose, self._places[change.start], self._places[change.end]
        if change.text.strip() or first == last:
            return False
        opens = first == 0 or prose.has_markup(first - 1, first + 1)
        return opens and prose.ends[last - 1] in prose.closers

    def _with_line_breaks(self, change: _Change, placed: _Change) -> _Change:
        """Puts each line break and no-break space of the old text after as many words of the new.

        A line break that finds no place so goes to a space nearby.
        """
        prose, first, last = self._prose, self._places[change.start], self._places[change.end]
        words = placed.text.split(" ")
        gaps, spare = [" "] * (len(words) - 1), ""
        for index, gap in enumerate(re.finditer(r"\s+", prose.text[first:last])):
            written = prose.source[prose.starts[first + gap.start()] : prose.ends[first + gap.end() - 1]]
            if index < len(gaps) and (_LINE_BREAK.search(written) or gap[0] == _NO_BREAK_SPACE):
                gaps[index] = written
            elif _LINE_BREAK.search(written):
                spare += written
        text = "".join(word + gap for word, gap in zip(words, [*gaps, ""], strict=True))
        start, end = placed.start, placed.end
        if not spare or is_wide(text[-1:] or " "):
            return _Change(start, end, text + spare)
        if change.end < len(self._sentence) and prose.text[last] == prose.source[end] == " ":
            return _Change(start, end + 1, text + spare)
        if change.start and prose.text[first - 1] == prose.source[start - 1] == " ":
            return _Change(start - 1, end, spare + text)
        return _Change(start, end, text + spare)
