"""Line-aligned sources, references and outputs, checked for the mistakes that would give a wrong score."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from simp_core.errors import InputError
from simp_core.io import storage
from simp_core.io.aligned import check_length, read_aligned, trim
from simp_core.languages.base import Language
from simp_core.languages.registry import detect_language, get_language
from simp_core.options import LanguageCode

_SAMPLE = 200


@dataclass(frozen=True)
class TestSet:
    """`references[i]` holds the references of `sources[i]`."""

    __test__ = False

    path: str
    language: Language
    sources: list[str]
    references: list[list[str]]

    @classmethod
    def read(cls, source: str, references: Sequence[str], language: LanguageCode | None = None) -> Self:
        sources = _filled(source, trim(storage.read_lines(source), 0))
        found = detect_language(sources, source)
        if language and language != found.code:
            raise InputError(
                f"{source}: is not {get_language(language).name}; leave out --language, or give {found.code}"
            )
        columns = [trim(storage.read_lines(path), len(sources)) for path in references]
        if _transposed(sources, columns):
            raise InputError(
                f"the references are transposed: {references[0]} holds the references of one sentence, "
                f"but each file must hold one reference for every line of {source}"
            )
        for path, column in zip(references, columns, strict=True):
            check_length(path, column, source, len(sources))
            _filled(path, column)
            if all("\t" in line for line in column) and "\t" not in sources[0]:
                raise InputError(
                    f"{path}: has several columns; give each set of references as a file of its own"
                )
            if not lines_up(sources, column):
                raise InputError(f"{path}: its lines are not in the order of {source}")
        return cls(source, found, sources, [list(row) for row in zip(*columns, strict=True)])

    def read_output(self, path: str) -> list[str]:
        outputs = read_aligned(path, self.path, len(self.sources))
        if not any(outputs):
            raise InputError(f"{path}: every line is empty")
        if not lines_up(self.sources, outputs):
            raise InputError(f"{path}: its lines are not in the order of {self.path}")
        return outputs


def lines_up(sources: Sequence[str], lines: Sequence[str]) -> bool:
    """False if many lines clearly rewrite another source than their own, as after a shift or a sort."""
    step = max(1, len(sources) // _SAMPLE)
    sample = [index for index in range(0, len(sources), step) if lines[index]]
    nearby = sorted({index + shift for index in sample for shift in (-1, 0, 1)} & set(range(len(sources))))
    grams = {index: _trigrams(sources[index]) for index in nearby}
    strays = 0
    for index in sample:
        line = _trigrams(lines[index])
        own = _likeness(line, grams[index])
        strays += own < 0.25 and any(_likeness(line, other) > own + 0.35 for other in grams.values())
    return strays < max(2, 0.1 * len(sample))


def _filled(path: str, lines: list[str]) -> list[str]:
    if not lines:
        raise InputError(f"{path}: is empty")
    if "" in lines:
        raise InputError(f"{path}, line {lines.index('') + 1}: is empty, which only an output's line may be")
    return lines


def _transposed(sources: list[str], columns: list[list[str]]) -> bool:
    """Whether there is a file for each source, whose lines resemble that source more than their own."""
    if len(columns) != len(sources) or len(sources) < 2:
        return False
    grams = [_trigrams(source) for source in sources]
    by_file = by_line = 0.0
    for file, column in enumerate(columns):
        for line, text in enumerate(column):
            by_file += _likeness(_trigrams(text), grams[file])
            by_line += _likeness(_trigrams(text), grams[line % len(grams)])
    return by_file > by_line


def _trigrams(text: str) -> set[str]:
    letters = "".join(text.lower().split())
    return {letters[start : start + 3] for start in range(len(letters) - 2)}


def _likeness(first: set[str], second: set[str]) -> float:
    return 2 * len(first & second) / max(len(first) + len(second), 1)
