"""One reader for each format of input. Each gives a file's rows as Arrow batches, in bounded memory."""

import re

from simp_core.corpus.readers.delimited import DelimitedReader
from simp_core.corpus.readers.json_lines import JsonLinesReader
from simp_core.corpus.readers.parquet import ParquetReader
from simp_core.corpus.readers.reader import Reader
from simp_core.corpus.readers.text import PlainTextReader

__all__ = ["ParquetReader", "PlainTextReader", "reader_for"]

_COMPRESSED = re.compile(r"\.(?:gz|gzip|bz2|xz|zst|zstd)$")
_READERS: dict[str, type[Reader]] = {
    **dict.fromkeys(("csv", "tsv", "tab"), DelimitedReader),
    **dict.fromkeys(("jsonl", "ndjson", "json"), JsonLinesReader),
    **dict.fromkeys(("txt", "text"), PlainTextReader),
}


def reader_for(path: str) -> type[Reader]:
    """By the file's extension. Parquet files often have none."""
    return _READERS.get(_COMPRESSED.sub("", path.lower()).rpartition(".")[2], ParquetReader)
