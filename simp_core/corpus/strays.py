"""Tells a folder's corpus from the files that only lie beside it."""

import logging
import re
from collections.abc import Sequence

from simp_core.corpus.listing import is_marker
from simp_core.corpus.readers import DocumentReader, ParquetReader, PlainTextReader, reader_for
from simp_core.errors import InputError
from simp_core.io import storage

_NOTES = re.compile(
    r"(?:read[ _-]?me|licen[cs]e|copying|notice|change(?:log|s)|citation|datasheet)"
    r"(?:(?:[._-][\w-]+)?\.(?:txt|md|markdown|rst|html?|pdf|docx?|cff))?",
    re.IGNORECASE,
)
# What a site holds beside its pages, though a corpus could be in the same format.
_SITE_DATA = re.compile(r".*\.(?:json|txt)", re.IGNORECASE)
_PARQUET_NAME = re.compile(r".*\.(?:parquet|pq)|(?:part|\d)[^.]*", re.IGNORECASE)
_NAMED = 3


def without_strays(listed: Sequence[storage.Listed]) -> list[storage.Listed]:
    """Gives the pages of a site, or else a corpus's files without its README. It notes the rest."""
    kept = _corpus_among(listed) if len(listed) > 1 else list(listed)
    _refuse_text_among_tables(kept)
    _refuse_names_that_are_not_text(kept)
    _note_skipped([file for file in listed if not is_marker(file.name)], kept)
    return kept


def _corpus_among(listed: Sequence[storage.Listed]) -> list[storage.Listed]:
    pages = [file for file in listed if reader_for(file.path) is DocumentReader]
    own_pages = [file for file in pages if not _is_note(file) and not is_marker(file.name)]
    others = [file for file in listed if reader_for(file.path) is not DocumentReader and not _is_note(file)]
    data = [file for file in others if _is_table(file)]
    is_site = not data and len(own_pages) > sum(map(_is_site_data, others))
    if is_site or (pages and not others):
        return pages
    if own_pages:
        raise InputError(
            f"the input holds pages ({own_pages[0].path}) and other files ({(data or others)[0].path}); "
            "choose one kind with a glob, such as 'FOLDER/**/*.md' or 'FOLDER/*.csv'"
        )
    if others and not all(map(_is_plain, others)):
        return others
    # Among plain texts a README.txt cannot be told from the corpus, so it stays.
    return [file for file in listed if _is_plain(file)] or list(listed)


def _base_name(file: storage.Listed) -> str:
    return file.name.rpartition("/")[2]


def _is_note(file: storage.Listed) -> bool:
    return bool(_NOTES.fullmatch(_base_name(file)))


def _is_plain(file: storage.Listed) -> bool:
    return reader_for(file.path) is PlainTextReader


def _is_site_data(file: storage.Listed) -> bool:
    return bool(_SITE_DATA.fullmatch(file.name))


def _is_table(file: storage.Listed) -> bool:
    if reader_for(file.path) is ParquetReader:
        return bool(_PARQUET_NAME.fullmatch(_base_name(file)))
    return not _is_site_data(file)


def _refuse_text_among_tables(files: Sequence[storage.Listed]) -> None:
    plain = {_is_plain(file): file.path for file in files}
    if len(plain) == 2:
        raise InputError(
            f"the input holds plain text ({plain[True]}) and other files ({plain[False]}); "
            "choose one kind with a glob, such as 'FOLDER/*.parquet'"
        )


def _refuse_names_that_are_not_text(files: Sequence[storage.Listed]) -> None:
    """Paths go into tasks, footers and columns, which hold only Unicode."""
    for file in files:
        try:
            file.path.encode()
        except UnicodeEncodeError:
            raise InputError(f"{file.path!a}: its name is not UTF-8; rename it") from None


def _note_skipped(listed: Sequence[storage.Listed], kept: Sequence[storage.Listed]) -> None:
    if skipped := sorted({file.name for file in listed} - {file.name for file in kept}):
        more = f" and {len(skipped) - _NAMED:,} more" if len(skipped) > _NAMED else ""
        names = ", ".join(skipped[:_NAMED]) + more
        logging.getLogger(__name__).warning("skipped what is no part of the corpus: %s", names)
