"""Reads the phrase-based system from its folder."""

from dataclasses import dataclass

from simp_core.lexicon.lists import UserLists
from simp_core.model.baselines import Baseline, read_baseline
from simp_core.model.ngrams import LanguageModel
from simp_core.options import Options
from simp_core.systems.base import Proposer, System
from simp_core.systems.phrase_based.translation import Features, Translator


@dataclass(frozen=True)
class PhraseBased:
    stored: Baseline
    rules = None

    def proposer(self, lists: UserLists) -> Proposer:
        stored = self.stored
        weights = Features(**stored.description.weights)
        return Translator(stored.phrases, LanguageModel(stored.trigrams), weights, stored.language)


def read(folder: str, options: Options) -> System:
    return PhraseBased(read_baseline(folder))
