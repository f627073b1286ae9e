"""Reads a lexicon: rules that were written with their part of speech, their sense and their conditions."""

from collections.abc import Iterable, Iterator

from simp_core.errors import InputError
from simp_core.io import storage
from simp_core.languages.suggestions import LexiconRule

FORMAT_VERSION = 1
_VERSION_LINE = "# format_version:"
_HOLDS = {"always": True, "sense": False}


def read_lexicon(path: str) -> list[LexiconRule]:
    lines = storage.read_lines(path)
    stated = (
        lines[0].removeprefix(_VERSION_LINE).strip() if lines and lines[0].startswith(_VERSION_LINE) else None
    )
    storage.check_version(path, stated, FORMAT_VERSION)
    return list(parse_rules(lines, path))


def parse_rules(lines: Iterable[str], where: str) -> Iterator[LexiconRule]:
    """A rule is `hard | part of speech | simple | always or sense | conditions`, and `#` starts a comment."""
    for number, line in enumerate(lines, 1):
        if not line.strip() or line.startswith("#"):
            continue
        fields = [field.strip() for field in line.split("|")]
        if len(fields) not in (4, 5) or not all(fields[:3]) or fields[3] not in _HOLDS:
            raise InputError(
                f"{where}, line {number}: expected 'hard | part of speech | simple | always or sense', "
                "and perhaps '| conditions'"
            )
        hard, kind, simple, holds, *rest = fields
        conditions = tuple(filter(None, map(str.strip, "".join(rest).split(";"))))
        yield LexiconRule(hard, kind, simple, _HOLDS[holds], conditions)


def as_line(rule: LexiconRule) -> str:
    fields = [
        rule.hard,
        rule.kind,
        rule.simple,
        "always" if rule.always else "sense",
        "; ".join(rule.conditions),
    ]
    return " | ".join(filter(None, fields))
