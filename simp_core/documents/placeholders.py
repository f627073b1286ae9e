"""Finds what a program will fill in or run: template tags, ICU messages, printf and merge fields."""

import re
from collections.abc import Iterator, Mapping

from simp_core.documents.sentences import Span

_TEMPLATE_ENDS = {"{{": "}}", "{%": "%}", "{#": "#}", "<%": "%>", "<?": "?>", "<!--": "-->"}
_TEMPLATE_START = re.compile(r"\{[{%]|\{#\s|<%|<\?(?=php|=)|<!--(?!-?>)")
_CODE_TAG = re.compile(
    r"\{%-?\s{0,9}(comment|highlight|javascript|raw|schema|style|stylesheet|verbatim)\b"
    r"|\{\{[<%] ?(highlight)\b"
)
_LONGEST = 5000
_BRACE = re.compile(r"[{}]")
_ANY_FIELD = re.compile(r"[{%«\[<$|]|:::|!!!|import |export ")
_FIELD = re.compile(
    r"""
      %(?:\d{1,2}\$|\(\w{1,60}\))?[-+#0]?\d{0,3}(?:\.\d{1,2})?l{0,2}[sdifuxr@](?![A-Za-z\d])
    | %{1,2}[A-Za-z_][\w.]{1,60}%{1,2} | \$[A-Za-z_][\w]{1,60} | \|[\w:]{1,60}\|
    | «[^«»\n]{1,100}» | <<[^<>\n]{1,100}>> | </?[A-Za-z][^<>]{0,300}>
    | \[\[[^\[\]\n]{1,200}\]\] | \[/?[a-z_-]{1,30}[ ][^\[\]=\n]{0,30}=[^\[\]]{1,500}\] | \[/[a-z_-]{1,30}\]
    | \[[A-Z][A-Z_\d -]{1,60}\] | \[(?:Insert|Enter|Your)[ ][^\[\]\n]{1,60}\]
    | (?<=\])\[[^\[\]\n]{1,100}\] | (?<=\])\([^()\n]{1,500}\)
    | \$\$[^$]{1,2000}\$\$
    | (?<![^\n\u2029])import[ ][^\n]{1,200}[ ]from[ ]["'][^\n\u2029]{1,200}
    | (?<![^\n\u2029])export[ ](?:const|default)[ ][^\n\u2029]{1,500}
    """,
    re.VERBOSE | re.ASCII,
)
_NOTE = re.compile(r"\[\^[^\[\]\s]{1,60}\]:?|\[![A-Z]{1,20}\]|(?<![^\n\u2029])(?::::|!!!)[^\n\u2029]{0,200}")
_STATEMENT_STARTS = ("{%", "{# ", "{:", "{{<", "{{%", "{{#", "{{/", "{{!", "<%", "<?", "<!--")


def without_templates(source: str) -> str:
    """Gives the source with letters in place of each template tag, so that no parser looks inside one."""
    spans = []
    for start, end in _delimited(source):
        # The marks of a tag can be shown as code, and what lies between two of those is no tag.
        if "```" in source[start:end] or "~~~" in source[start:end] or source.count("`", start, end) % 2:
            continue
        if not source.startswith("<!--", start):
            spans.append((start, end))
        elif "<" not in source[start + 4 : end]:
            spans.append((start + 4, end - 3))
    return overwritten(source, dict.fromkeys(spans, "x"))


def placeholders(text: str) -> tuple[list[Span], list[Span]]:
    """Gives the placeholders that stand for words, and those that do not, such as `{% if x %}`."""
    if not _ANY_FIELD.search(text):
        return [], []
    tags = [*_code_blocks(text), *_delimited(text)]
    rest = overwritten(text, dict.fromkeys(tags, "x"))
    fields: list[Span] = []
    statements = [note.span() for note in _NOTE.finditer(rest)]
    for start, end in [*tags, *_braces(rest), *(field.span() for field in _FIELD.finditer(rest))]:
        is_statement = text.startswith(_STATEMENT_STARTS, start) and not text.startswith("<%=", start)
        (statements if is_statement else fields).append((start, end))
    return fields, statements


def overwritten(text: str, fills: Mapping[Span, str]) -> str:
    """Gives the text at its own length, with each span filled. The last character of a fill is repeated."""
    pieces, position = [], 0
    for (start, end), fill in sorted(fills.items(), key=lambda item: (item[0][0], -item[0][1])):
        start = max(start, position)
        if start < end:
            pieces += [text[position:start], fill[: end - start].ljust(end - start, fill[-1])]
            position = end
    return "".join([*pieces, text[position:]])


def _delimited(text: str) -> Iterator[Span]:
    position = 0
    ends: dict[str, int] = {}
    while opener := _TEMPLATE_START.search(text, position):
        closer = _TEMPLATE_ENDS[opener[0].rstrip()]
        position = opener.end()
        if ends.get(closer, 0) < position:
            found = text.find(closer, position)
            ends[closer] = len(text) + _LONGEST + 1 if found < 0 else found
        # In ICU, "{{name} left}" opens two braces and closes them apart.
        if ends[closer] - position <= _LONGEST and (closer != "}}" or _is_tag(text, position, ends[closer])):
            position = ends[closer] + len(closer)
            yield opener.start(), position


def _is_tag(text: str, start: int, end: int) -> bool:
    return text.find("}", start, end) < 0 and text.find("{{", start - 1, end) < 0


def _code_blocks(text: str) -> Iterator[Span]:
    """Finds the pairs of template tags whose content is code or a comment."""
    position = 0
    unclosed: set[str] = set()
    while opener := _CODE_TAG.search(text, position):
        name, position = opener[1] or opener[2], opener.end()
        if name in unclosed:
            continue
        closer = re.compile(rf"\{{[{{%][-<%]?\s{{0,9}}(?:end|/){name}\b[^}}]{{0,9}}\}}+").search(
            text, position
        )
        if closer:
            position = closer.end()
            yield opener.start(), position
        else:
            unclosed.add(name)


def _braces(text: str) -> list[Span]:
    """Finds the outermost pairs of braces."""
    opened: list[int] = []
    spans: list[Span] = []
    for brace in _BRACE.finditer(text):
        if brace[0] == "{":
            opened.append(brace.start())
        elif opened and brace.start() - (start := opened.pop()) <= _LONGEST:
            while spans and spans[-1][0] > start:
                spans.pop()
            spans.append((start, brace.end()))
    return spans
