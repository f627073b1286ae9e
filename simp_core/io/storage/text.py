"""A file's bytes as lines of text: compression and character encoding."""

import codecs
import io
import logging
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO, BinaryIO

import charset_normalizer

from simp_core.errors import UnreadableError
from simp_core.io.storage.operations import open_binary

# The encodings that simp promises, the likeliest first.
_ENCODINGS = ("utf_8", "utf_16", "utf_32", "cp1252", "cp932", "utf_16_le", "utf_16_be")
# Nothing in a file proves one of these, so the user is told of them.
_GUESSES = {"cp1252": "Windows-1252", "cp932": "Shift JIS", "utf-16-le": "UTF-16", "utf-16-be": "UTF-16"}
_MOST_CHAOS = 0.2
_BLOCK = 1 << 20
LONGEST_LINE = 1 << 27
_COMPRESSIONS = {
    ".gz": rb"\x1f\x8b",
    ".bz2": rb"BZh\d(?:1AY|\x17rE)",
    ".xz": rb"\xfd7zXZ",
    ".zst": rb"\x28\xb5\x2f\xfd",
}
_WHOLE_CHARACTER = re.compile(rb"[^\xd8-\xdb][\0-\x3f]")
_KEPT_BYTES = re.compile("([\udc00-\udcff]+)")
_SURROGATE = re.compile("[\ud800-\udfff]")
_FIRST_KEPT = 0xDC00


def _keep_bytes(error: UnicodeError) -> tuple[str, int]:
    """Like Python's surrogateescape, which does not take the low bytes of UTF-16."""
    assert isinstance(error, UnicodeDecodeError)
    return "".join(chr(_FIRST_KEPT + byte) for byte in error.object[error.start : error.end]), error.end


codecs.register_error("simp_keep_bytes", _keep_bytes)


@contextmanager
def open_decompressed(path: str) -> Iterator[BinaryIO]:
    with open_binary(path, 4 * _BLOCK) as file:
        start = file.read(8)
        file.seek(0)
        kind = next((kind for kind, magic in _COMPRESSIONS.items() if re.match(magic, start)), None)
        if kind is None:
            yield file
            return
        from smart_open.compression import compression_wrapper  # It imports every cloud's client.

        with compression_wrapper(file, "rb", kind) as stream:
            try:
                yield stream
            except Exception as error:
                # zstd's error class has no home that every Python version shares.
                if type(error).__name__ != "ZstdError":
                    raise
                raise OSError(str(error)) from error


def encoding_of(content: bytes) -> str:
    """Gives the likeliest promised encoding that fits. If none does, reading as UTF-8 names the line."""
    fitting = charset_normalizer.from_bytes(
        content, cp_isolation=[*_ENCODINGS], threshold=math.inf, preemptive_behaviour=False
    )
    # Text full of symbols looks chaotic too, but only UTF-16 is valid UTF-8 by chance.
    trusted = () if b"\0" in content else ("utf_8",)
    names = [
        name
        for match in fitting
        for name in match.could_be_from_charset
        if match.chaos < _MOST_CHAOS or name in trusted
    ]
    return codecs.lookup(min(names, key=_ENCODINGS.index, default="utf_8")).name


def detect_encoding(path: str) -> str:
    """Gives the encoding of a file, which may be too large to look at whole."""
    with open_decompressed(path) as stream:
        return encoding_of(_sample(stream))


def _sample(stream: IO[bytes]) -> bytes:
    """Gives the first block that is not ASCII, or else the last, and goes on to the end of a character."""
    block = stream.read(_BLOCK)
    while block.isascii() and (following := stream.read(_BLOCK)):
        block = following
    sample = bytearray(block)
    while len(sample) < 2 * _BLOCK and not _WHOLE_CHARACTER.fullmatch(sample[-2:]):
        if not (following := stream.read(4)):
            break
        sample += following
    return bytes(sample)


def is_guess(encoding: str | None) -> bool:
    return encoding in _GUESSES


def warn_of_guess(path: str, encoding: str) -> None:
    logging.getLogger(__name__).warning(
        "%s: not UTF-8, so read as %s. If it is UTF-8 with a damaged byte, that garbles its other letters: "
        "mend it, or give a corpus --encoding utf-8",
        path,
        _GUESSES[encoding],
    )


def read_lines(path: str) -> list[str]:
    """Gives all lines, without their ends."""
    return [line.rstrip("\r\n") for line in read_whole_lines(path)]


def read_whole_lines(path: str) -> list[str]:
    """Gives all lines, with their ends."""
    if is_guess(encoding := detect_encoding(path)):
        warn_of_guess(path, encoding)
    return list(stream_lines(path, encoding))


def stream_lines(path: str, encoding: str | None) -> Iterator[str]:
    with open_decompressed(path) as stream:
        yield from decode_lines(stream, path, encoding)


def decode_lines(stream: IO[bytes], path: str, encoding: str | None) -> Iterator[str]:
    """Gives lines with their ends, which are LF, CRLF or CR. A line that is not text is an error."""
    for number, line in enumerate(_lines(stream, path, encoding), 1):
        if fault := encoding_fault(line, encoding):
            raise UnreadableError(f"{path}, line {number}: {fault}")
        yield line


def stream_any_lines(path: str, encoding: str | None) -> Iterator[str]:
    """Gives even the lines that are not text, which `encoding_fault` tells and `bytes_of` restores."""
    with open_decompressed(path) as stream:
        yield from _lines(stream, path, encoding)


def _lines(stream: IO[bytes], path: str, encoding: str | None) -> Iterator[str]:
    text = io.TextIOWrapper(stream, encoding, "simp_keep_bytes", newline="")
    try:
        for number, line in enumerate(iter(partial(text.readline, LONGEST_LINE), ""), 1):
            if len(line) == LONGEST_LINE:
                raise UnreadableError(f"{path}, line {number}: is longer than {LONGEST_LINE:,} characters")
            # Files that were joined have a byte-order mark where each began.
            if line := line.removeprefix("\ufeff"):
                yield line
    except UnicodeError as error:
        raise UnreadableError(f"{path}: not {str(encoding).upper()} text: {error}") from None


def encoding_fault(line: str, encoding: str | None) -> str | None:
    """Says why a line is not text, if it is not."""
    if "\0" in line or (not line.isascii() and _SURROGATE.search(line)):
        return f"not {str(encoding).upper()} text, or holds a NUL; save the file as UTF-8"
    return None


def bytes_of(text: str, encoding: str | None) -> bytes:
    """Gives the bytes that lines were read from. UTF-16 and UTF-32 come back in little-endian order."""
    encoder = codecs.getincrementalencoder(encoding or "utf-8")("replace")
    encoder.encode("")  # This takes the byte-order mark.
    return b"".join(
        bytes(ord(character) - _FIRST_KEPT for character in part) if place % 2 else encoder.encode(part)
        for place, part in enumerate(_KEPT_BYTES.split(text))
    )
