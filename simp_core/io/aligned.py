"""Files whose lines belong to the lines of another."""

from simp_core.errors import InputError
from simp_core.io import storage


def read_aligned(path: str, source: str, expected: int) -> list[str]:
    lines = trim(storage.read_lines(path), expected)
    check_length(path, lines, source, expected)
    return lines


def trim(lines: list[str], keep: int) -> list[str]:
    """Strips each line, and drops blank lines at the end that lie past the first `keep`."""
    lines = [line.strip() for line in lines]
    while len(lines) > keep and not lines[-1]:
        lines.pop()
    return lines


def check_length(path: str, lines: list[str], source: str, expected: int) -> None:
    if len(lines) != expected:
        raise InputError(f"{path} has {len(lines)} lines, but {source} has {expected}")
