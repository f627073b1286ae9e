"""The system that proposes nothing, so that only the user's lists have an effect."""

from collections.abc import Iterable, Sequence

from simp_core.lexicon.lists import UserLists
from simp_core.options import Options
from simp_core.results import Status
from simp_core.systems.base import Candidate, Draft, Editing, Proposer, System


class Copier(Proposer):
    rules = None

    def proposer(self, lists: UserLists) -> Proposer:
        return self

    def propose(
        self, drafts: Sequence[Draft], count: int, attempt: int
    ) -> list[Iterable[Candidate] | Status]:
        return [[Editing(())] for _ in drafts]


def read(folder: str, options: Options) -> System:
    return Copier()
