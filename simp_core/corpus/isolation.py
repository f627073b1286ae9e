"""Keeps one bad sentence from stopping a run, whether it raises an error or kills the process."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from simp_core.errors import JobError, SimpError
from simp_core.io import storage
from simp_core.results import Result, Rewriter, Status, passed_through

# How many sentences are decoded together, by the number of crashes that they were present at. One that
# was alone at a crash gets a second chance, since a process may also die of a lost node.
_GROUP_SIZES = (4096, 64, 1, 1)
MOST_ATTEMPTS = 25
# After this many failed calls in a row the fault is not that of a sentence, so a group that fails is no
# longer split. Finding one bad sentence among 4,096 takes 13.
MOST_FAILED_CALLS = 48


class Isolator:
    """A rewriter for one attempt at one shard.

    Before it decodes a group of sentences, it blames them for a crash in a journal that outlives the
    process. The next attempt takes the blamed ones first, in smaller groups. A group that raises an error is
    halved until the sentence is found, but a SimpError, such as an outage, stops the attempt.
    """

    def __init__(self, journal: str, shard: str) -> None:
        self._journal = journal
        self.errors: list[str] = []
        self._failed_calls = 0
        found = storage.snapshot(journal)
        earlier: dict[str, Any] = json.loads(found.content) if found else {"attempts": 0, "crashes": []}
        self._attempts: int = earlier["attempts"] + 1
        self._crashes: Counter[int] = Counter(earlier["crashes"])
        if self._attempts > MOST_ATTEMPTS and (stopped_by := earlier.get("stopped_by")):
            raise JobError(f"{shard}: was stopped {MOST_ATTEMPTS} times, last by this: {stopped_by}")
        if self._attempts > MOST_ATTEMPTS:
            raise JobError(f"{shard}: its actor died {MOST_ATTEMPTS} times; it may need more memory")
        self._blame([])

    def rewrite(self, rewriter: Rewriter, sentences: Sequence[str]) -> list[Result]:
        results = {}
        for place, crashes in self._crashes.items():
            if crashes >= len(_GROUP_SIZES):
                results[place] = self._fail(sentences[place], "it killed its actor")
        for group in self._groups(sentences):
            self._blame(group)
            with self.noting_a_stop():
                rewrites = self._bisect(rewriter, [sentences[place] for place in group])
            results.update(zip(group, rewrites, strict=True))
        return [results[place] for place in range(len(sentences))]

    @contextmanager
    def noting_a_stop(self) -> Iterator[None]:
        """Blames no sentence for a SimpError, and keeps its message in case this was the last attempt."""
        try:
            yield
        except SimpError as error:
            self._blame([], stopped_by=str(error))
            raise

    def _groups(self, sentences: Sequence[str]) -> Iterator[list[int]]:
        by_length = sorted(range(len(sentences)), key=lambda place: len(sentences[place]))
        for crashes, size in reversed(list(enumerate(_GROUP_SIZES))):
            places = [place for place in by_length if self._crashes[place] == crashes]
            yield from (places[start : start + size] for start in range(0, len(places), size))

    def _blame(self, group: list[int], stopped_by: str | None = None) -> None:
        crashes = [*self._crashes.elements(), *group]
        state = {"attempts": self._attempts, "crashes": crashes, "stopped_by": stopped_by}
        storage.write_bytes(self._journal, json.dumps(state).encode())

    def _bisect(self, rewriter: Rewriter, sentences: list[str]) -> list[Result]:
        try:
            results = rewriter.rewrite(sentences)
        except SimpError:
            raise
        except Exception as error:
            self._failed_calls += 1
            if len(sentences) == 1 or self._failed_calls >= MOST_FAILED_CALLS:
                return [self._fail(sentence, repr(error)) for sentence in sentences]
        else:
            self._failed_calls = 0
            return results
        half = len(sentences) // 2
        return self._bisect(rewriter, sentences[:half]) + self._bisect(rewriter, sentences[half:])

    def _fail(self, sentence: str, cause: str) -> Result:
        self.errors.append(cause)
        return passed_through(sentence, Status.FAILED)
