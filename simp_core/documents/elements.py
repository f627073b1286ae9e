"""What each HTML element means for the prose in it, in HTML and in Markdown alike."""

from collections import Counter
from collections.abc import Mapping
from enum import Enum, auto
from typing import NamedTuple

from simp_core.documents.prose import ProseBuilder, TooDeepError

MAX_DEPTH = 256


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


RAW_TEXT = _names("iframe noembed noframes script style textarea xmp")
_BLOCKS = _names(
    "address article aside blockquote body button caption center colgroup dd details dialog dir div dl dt "
    "fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hgroup hr html legend li listing "
    "main menu nav noscript ol optgroup option p plaintext pre section summary table tbody td tfoot th "
    "thead title tr ul xmp"
)
_IMAGES = _names("embed img input")
_VOID = _IMAGES | _names("area base br col hr link meta param source track wbr")
_HIDDEN = RAW_TEXT | _names("address datalist listing plaintext pre rp rt rtc template")
_CODE = _names("code kbd samp tt var")
_DRAWN = _names("audio canvas math object select svg video")
_KEPT = _names("abbr acronym cite data dfn q ruby sub sup time")
_STYLED = _names("a b bdi bdo big del em font i ins label mark picture s small span strike strong u")
KNOWN = _BLOCKS | _VOID | _HIDDEN | _CODE | _DRAWN | _KEPT | _STYLED
_CELLS = _names("caption table td th")
_LISTS = _CELLS | _names("dl menu ol ul")
# A start tag ends an open element of the first set, unless one of the second was opened since.
_IMPLIED_ENDS = {
    "li": (_names("li"), _LISTS),
    **dict.fromkeys(("dd", "dt"), (_names("dd dt"), _LISTS)),
    **dict.fromkeys(("td", "th"), (_names("td th"), _names("table"))),
    "tr": (_names("tr"), _names("table")),
    **dict.fromkeys(("tbody", "tfoot"), (_names("tbody thead"), _names("table"))),
    "option": (_names("option"), _names("select")),
    **dict.fromkeys(("rb", "rp", "rt"), (_names("rb rp rt"), _names("ruby"))),
    "a": (_names("a"), _BLOCKS),
}
_PARAGRAPH = (_names("p"), _CELLS | _names("button object template"))


class _Role(Enum):
    PROSE = auto()
    KEPT = auto()
    UNTRANSLATED = auto()
    HIDDEN = auto()


class _Open(NamedTuple):
    """`start` is the element's place in the source, and `length` that in the prose."""

    name: str
    role: _Role
    start: int
    length: int
    visible: bool


class Elements:
    """Follows the open elements, and passes on to the builder only what they let through."""

    def __init__(self, builder: ProseBuilder) -> None:
        self.builder = builder
        self._open: list[_Open] = []
        self._counts: Counter[str] = Counter()
        self._code: list[str] = []

    @property
    def visible(self) -> bool:
        return self._role != _Role.HIDDEN

    def text(self, start: int, end: int, decoded: str | None = None) -> None:
        """Takes literal text, or an entity or escape with what it stands for."""
        if not self.visible:
            self._code.append(self.builder.prose.source[start:end] if decoded is None else decoded)
            return
        length = len(self.builder)
        if decoded is None:
            self.builder.literal(start, end)
        else:
            self.builder.character(start, end, decoded)
        if self._role != _Role.PROSE:
            self.builder.prose.kept.append((length, len(self.builder)))

    def open(self, name: str, attributes: Mapping[str, str | None], start: int, end: int) -> None:
        if name in _IMPLIED_ENDS and (name != "a" or self._role == _Role.PROSE):
            self._end_implied(*_IMPLIED_ENDS[name], start)
        if name in _BLOCKS:
            if name != "button":
                self._end_implied(*_PARAGRAPH, start)
            self.builder.block_break()
        if self.visible and name == "br":
            self.builder.hard_break(start, end)
        elif self.visible and name in _IMAGES:
            self.builder.image(start, end)
        if name in _VOID:
            return
        if len(self._open) == MAX_DEPTH:
            raise TooDeepError(f"elements are nested more than {MAX_DEPTH} deep")
        if self.visible:
            self._code = []
        role = self._role_of(name, attributes)
        self._open.append(_Open(name, role, start, len(self.builder), self.visible))
        self._counts[name] += 1

    def close(self, name: str, start: int, end: int) -> None:
        if self._counts[name]:
            depth = next(d for d in reversed(range(len(self._open))) if self._open[d].name == name)
            # Browsers do not let an inline end tag close a block.
            if name not in _STYLED or not any(inner.name in _BLOCKS for inner in self._open[depth:]):
                self._close_from(depth, end)
        if name in _BLOCKS:
            self.builder.block_break()
        else:
            self.builder.prose.closers[start] = end

    @property
    def _role(self) -> _Role:
        return self._open[-1].role if self._open else _Role.PROSE

    def _role_of(self, name: str, attributes: Mapping[str, str | None]) -> _Role:
        translate = (attributes.get("translate") or "").strip().lower()
        if not self.visible or name in _HIDDEN or name in _CODE or name in _DRAWN:
            return _Role.HIDDEN
        if name in _KEPT or self._role == _Role.KEPT:
            return _Role.KEPT
        if translate == "no" or "notranslate" in (attributes.get("class") or "").split():
            return _Role.UNTRANSLATED
        return _Role.PROSE if translate == "yes" else self._role

    def _end_implied(self, ended: frozenset[str], shields: frozenset[str], position: int) -> None:
        if not any(self._counts[name] for name in ended):
            return
        for depth in reversed(range(len(self._open))):
            if self._open[depth].name in ended:
                self._close_from(depth, position)
                return
            if self._open[depth].name in shields:
                return

    def _close_from(self, depth: int, end: int) -> None:
        """Closes an element and those in it. Code whose end tag is missing goes on, as in a browser."""
        outer, *inner = self._open[depth:]
        del self._open[depth:]
        for element in reversed([outer, *inner]):
            self._counts[element.name] -= 1
            if element.visible:
                self._finish(element, end)
        if outer.name not in _CELLS and self.visible and any(element.name == "code" for element in inner):
            self._open.append(_Open("code", _Role.HIDDEN, end, len(self.builder), False))
            self._counts["code"] += 1

    def _finish(self, element: _Open, end: int) -> None:
        builder, span = self.builder, (element.length, len(self.builder))
        if element.name in _CODE:
            builder.code(element.start, end, "".join(self._code))
        elif element.name in _DRAWN:
            builder.image(element.start, end)
        elif element.name == "title":
            builder.prose.titles.append(span)
        elif element.name == "ruby" and span[0] < span[1] and builder.prose.ends[-1] < end:
            builder.prose.closers[builder.prose.ends[-1]] = end
        elif element.name == "sup" and span[1] - span[0] <= 20 and _is_footnote(builder, element.length):
            builder.prose.asides.append(span)


def _is_footnote(builder: ProseBuilder, length: int) -> bool:
    """A raised mark after a stop or in brackets is no exponent."""
    text = builder.text_since(max(length - 1, 0))
    return text[:1] in ".!?。" or text[1:2] == "["
