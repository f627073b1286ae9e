"""The objects of a JSON Lines file or of one JSON array, each with its line."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple

from simp_core.errors import UnreadableError
from simp_core.io import storage
from simp_core.io.delimited import FENCE

# Parquet cannot store an object that has no keys.
_DECODER = json.JSONDecoder(object_hook=lambda values: values or None, strict=False)
# A string that is cut off runs to the end of its line, so that no quote is tried twice.
_STRING_OR_MARK = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[\[\]{},]')
_PRINTED_OBJECT = re.compile(r"\{\s*")


class Item(NamedTuple):
    """The text of one object, and the number of the line on which it starts."""

    line: int
    text: str


def items(lines: Iterable[str], path: str) -> Iterator[Item]:
    """Gives each line, each element of an array, or each object that is printed over several lines."""
    numbered = (Item(number, line) for number, line in enumerate(lines, 1) if not _is_idle(line))
    if not (first := next(numbered, None)):
        return
    numbered_again = chain([first], numbered)
    if first.text.lstrip().startswith("["):
        yield from _cut(numbered_again, path, in_array=True)
    elif _PRINTED_OBJECT.fullmatch(first.text):
        yield from _cut(numbered_again, path, in_array=False)
    else:
        yield from numbered_again


def _is_idle(line: str) -> bool:
    return line.isspace() or bool(FENCE.fullmatch(line))


def parse(text: str) -> dict[str, Any]:
    """Gives the object, or raises a ValueError that says what is wrong."""
    try:
        if not text.lstrip().startswith("{"):
            raise ValueError("it does not start with {")
        return _DECODER.decode(text) or {}
    except RecursionError:
        raise ValueError("its values are nested too deeply") from None
    except ValueError as error:
        cause = getattr(error, "msg", error)
        raise ValueError(f"not a JSON object ({cause}); give one whole object for each row") from None


def _cut(lines: Iterable[Item], path: str, *, in_array: bool) -> Iterator[Item]:
    """Cuts at the brackets and commas between objects, so that one bad object spoils no other."""
    level = int(in_array)
    depth = size = first_line = number = 0
    parts: list[str] = []
    for number, line in lines:
        start = 0
        for found in _STRING_OR_MARK.finditer(line):
            mark, before = found[0], depth
            depth += (mark in ("[", "{")) - (mark in ("]", "}"))
            if depth < 0:
                raise UnreadableError(f"{path}, line {number}: not valid JSON: {mark} closes nothing")
            between = in_array and (min(before, depth) < level or (mark == "," and depth == level))
            if between or (not in_array and before and not depth):
                text = "".join([*parts, line[start : found.start() if between else found.end()]])
                if text.strip():
                    yield Item(first_line or number, text)
                parts, size, first_line, start = [], 0, 0, found.end()
        if line[start:].strip():
            parts.append(line[start:])
            size, first_line = size + len(parts[-1]), first_line or number
        if size > storage.LONGEST_LINE:
            raise UnreadableError(f"{path}, line {first_line}: the object that starts here does not end")
    if depth or parts:
        raise UnreadableError(
            f"{path}, line {first_line or number}: not valid JSON: the file ends too soon; was it cut off?"
        )
