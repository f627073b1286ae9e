"""A file's bytes as lines of text: compression and character encoding."""

import codecs
import io
import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, BinaryIO

import charset_normalizer
from smart_open.compression import compression_wrapper

from simp_core.errors import UnreadableError
from simp_core.io.storage.operations import open_binary

GUESSED = "cp1252"
_BLOCK = 1 << 20
_COMPRESSIONS = {
    ".gz": rb"\x1f\x8b",
    ".bz2": rb"BZh\d(?:1AY|\x17rE)",
    ".xz": rb"\xfd7zXZ",
    ".zst": rb"\x28\xb5\x2f\xfd",
}
_UNICODE = {
    "utf-32": rb"\xff\xfe\0\0|\0\0\xfe\xff",
    "utf-16": rb"\xff\xfe|\xfe\xff",
    "utf-8": rb"\xef\xbb\xbf",
    "utf-16-le": rb"[^\0]\0[^\0]\0",
    "utf-16-be": rb"\0[^\0]\0[^\0]",
}
_UTF8_SEQUENCE = re.compile(rb"[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}")
# This handler leaves a NUL, so that the line with the fault can be named.
codecs.register_error("simp_undecodable", lambda error: ("\0", getattr(error, "end", 0)))


@contextmanager
def _decompressed(path: str) -> Iterator[BinaryIO]:
    with open_binary(path, 4 * _BLOCK) as file:
        start = file.read(8)
        file.seek(0)
        kind = next((kind for kind, magic in _COMPRESSIONS.items() if re.match(magic, start)), "disable")
        with compression_wrapper(file, "rb", kind) as stream:
            try:
                yield stream
            except Exception as error:
                # zstd's error class has no home that every Python version shares.
                if type(error).__name__ != "ZstdError":
                    raise
                raise OSError(str(error)) from error


def detect_encoding(path: str) -> str:
    """A form of Unicode, or Windows-1252 if the first block that is not ASCII reads well only in that."""
    with _decompressed(path) as stream:
        block = stream.read(_BLOCK)
        if found := [name for name, start in _UNICODE.items() if re.match(start, block)]:
            return found[0]
        while block and block.isascii():
            block = stream.read(_BLOCK)
        block += stream.readline(_BLOCK)
    if block.isascii() or _UTF8_SEQUENCE.search(block):
        return "utf-8"
    return GUESSED if charset_normalizer.from_bytes(block, cp_isolation=[GUESSED]).best() else "utf-8"


def warn_of_guess(path: str) -> None:
    logging.getLogger(__name__).warning("%s: not UTF-8, so read as Windows-1252", path)


def read_lines(path: str) -> list[str]:
    """All lines, without their ends."""
    if (encoding := detect_encoding(path)) == GUESSED:
        warn_of_guess(path)
    return [line.rstrip("\r\n") for line in stream_lines(path, encoding)]


def stream_lines(path: str, encoding: str | None, advice: str = "") -> Iterator[str]:
    with _decompressed(path) as stream:
        yield from decode_lines(stream, path, encoding, advice)


def decode_lines(stream: IO[bytes], path: str, encoding: str | None, advice: str = "") -> Iterator[str]:
    """Lines with their ends, which are LF, CRLF or CR."""
    for number, line in enumerate(io.TextIOWrapper(stream, encoding, "simp_undecodable", newline=""), 1):
        if "\0" in line:
            raise UnreadableError(
                f"{path}, line {number}: not {str(encoding).upper()} text, or holds a NUL; "
                f"save the file as UTF-8{advice}"
            )
        # Files that were joined have a byte-order mark where each began.
        if line := line.removeprefix("\ufeff"):
            yield line
