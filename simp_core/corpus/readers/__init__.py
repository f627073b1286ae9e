"""One reader for each format of input. Each gives a file's rows as Arrow batches, in bounded memory."""

import re

from simp_core.corpus.readers.delimited import DelimitedReader
from simp_core.corpus.readers.document import DocumentReader
from simp_core.corpus.readers.json_lines import JsonLinesReader
from simp_core.corpus.readers.parquet import ParquetReader
from simp_core.corpus.readers.reader import Reader
from simp_core.corpus.readers.text import PlainTextReader
from simp_core.corpus.readers.workbook import WorkbookReader

__all__ = ["DocumentReader", "ParquetReader", "PlainTextReader", "WorkbookReader", "reader_for"]

_COMPRESSED = re.compile(r"\.(?:gz|gzip|bz2|xz|zst|zstd)$")
_STREAMS: dict[str, type[Reader]] = {
    **dict.fromkeys(("csv", "tsv", "tab"), DelimitedReader),
    **dict.fromkeys(("jsonl", "ndjson", "json"), JsonLinesReader),
    **dict.fromkeys(("txt", "text"), PlainTextReader),
}
_WHOLE_FILES: dict[str, type[Reader]] = {
    **dict.fromkeys(("html", "htm", "md", "markdown"), DocumentReader),
    **dict.fromkeys(("xlsx", "xlsm", "xls"), WorkbookReader),
}


def reader_for(path: str) -> type[Reader]:
    """Chooses by the file's extension. Parquet files often have none."""
    name = path.lower()
    if reader := _WHOLE_FILES.get(name.rpartition(".")[2]):
        return reader
    return _STREAMS.get(_COMPRESSED.sub("", name).rpartition(".")[2], ParquetReader)
