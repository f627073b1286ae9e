"""HTML and Markdown files. Each is one row, whose text encodes to the bytes of the file."""

import codecs
import re
from collections.abc import Iterator

import pyarrow as pa

from simp_core.corpus.readers.reader import LONGEST_ROW, BadRow, Dialect, Survey
from simp_core.corpus.readers.text import ENCODING_ADVICE, Reject, TextReader
from simp_core.errors import InputError
from simp_core.io import storage

PATH, ENCODING = "path", "encoding"
_MARKDOWN = re.compile(r"\.(?:md|markdown)$", re.IGNORECASE)


class DocumentReader(TextReader):
    def detect(self, asked: Dialect) -> Dialect:
        if (column := self.only_column(asked)) in (PATH, ENCODING):
            raise InputError(f"{self.path}: simp adds the column '{column}'; give --column another name")
        markup = "markdown" if _MARKDOWN.search(self.path) else "html"
        return Dialect(asked.columns, asked.encoding or storage.detect_encoding(self.path), markup=markup)

    def survey(self, dialect: Dialect) -> Survey:
        """A file is a row, so one that is not text is a bad row, and does not stop the others."""
        bad_rows: list[BadRow] = []
        for batch in self.parse(dialect, bad_rows.append):
            return Survey(dialect, batch.schema, 1, batch[dialect.columns[0]].nbytes, batch.nbytes)
        return Survey(dialect, pa.schema([]), 0, 0, 0, bad_rows)

    def parse(self, dialect: Dialect, reject: Reject) -> Iterator[pa.RecordBatch]:
        with storage.open_binary(self.path) as file:
            content = file.read(LONGEST_ROW + 1)
        if len(content) > LONGEST_ROW:
            reject(BadRow(self.path, 1, f"the file is larger than {LONGEST_ROW:,} bytes; split it", b""))
            return
        encoding = _exact(dialect.encoding or "utf-8", content)
        try:
            text = content.decode(encoding)
        except UnicodeDecodeError as error:
            cause = f"not {encoding.upper()} text; save the file as UTF-8{ENCODING_ADVICE}"
            reject(BadRow(self.path, content.count(b"\n", 0, error.start) + 1, cause, content))
            return
        row = {PATH: [self.name], dialect.columns[0]: [text]}
        yield pa.record_batch(row if encoding == "utf-8" else row | {ENCODING: [encoding]})


def _exact(encoding: str, content: bytes) -> str:
    """Names the byte order, so that the byte-order mark stays in the text and is written back as it was."""
    name = codecs.lookup(encoding).name
    if name in ("utf-16", "utf-32"):
        return f"{name}-le" if content.startswith(b"\xff\xfe") else f"{name}-be"
    return name.removesuffix("-sig")
