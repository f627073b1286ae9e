"""The approved file and the terms to keep that a run was given, which the page's downloads take in."""

import logging
from pathlib import PurePosixPath
from typing import NamedTuple, Self

from simp_core.corpus.finished import FinishedRun
from simp_core.io import storage
from simp_core.lexicon.approved import Approved
from simp_core.lexicon.terms import NO_TERMS, Terms
from simp_core.review.ranking import key_of


class Earlier(NamedTuple):
    """The files as they are now. `pairs` has each source and its answer by the sentence's key.

    `answered` are the keys to leave out of the queue. `missing` are the files that were not found.
    """

    pairs: dict[str, tuple[str, str]]
    answered: frozenset[str]
    keep: Terms
    missing: list[str]

    @classmethod
    def read(cls, run: FinishedRun) -> Self:
        missing = [path for path in (run.approved, run.keep) if path and not storage.is_file(path)]
        for path in missing:
            logging.getLogger(__name__).warning(
                "%s: is not there, so the page's download will lack its rows; add the new ones to it", path
            )
        keep = Terms.read(run.keep) if run.keep and run.keep not in missing else NO_TERMS
        if not run.approved or run.approved in missing:
            return cls({}, frozenset(), keep, missing)
        pairs = {key_of(source): (source, answer) for source, answer in Approved.read(run.approved).pairs()}
        # An answer that the run had and did not use would not fit its markup, and the editor must see that.
        was_used = run.manifest["settings"].get("approved") == storage.checksum(run.approved)
        return cls(pairs, frozenset(() if was_used else pairs), keep, missing)


def download_name(earlier: str | None, default: str) -> str:
    """A download is named like the file that it replaces, but is always CSV."""
    return f"{PurePosixPath(earlier or default).stem}.csv"
