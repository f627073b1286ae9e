"""The lists that a user adds to any system."""

from typing import NamedTuple

from simp_core.lexicon.approved import Approved
from simp_core.lexicon.glossary import Glossary
from simp_core.lexicon.limit import WordLimit
from simp_core.lexicon.terms import NO_TERMS, Terms


class UserLists(NamedTuple):
    glossary: Glossary | None = None
    keep: Terms = NO_TERMS
    limit: WordLimit | None = None
    approved: Approved | None = None


NO_LISTS = UserLists()
