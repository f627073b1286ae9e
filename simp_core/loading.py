"""From options to a pipeline: reads the system, and the lists that the options name."""

from dataclasses import dataclass
from typing import Any, Self

from simp_core.errors import InputError
from simp_core.io import storage
from simp_core.languages.base import Language
from simp_core.languages.registry import get_language
from simp_core.lexicon.approved import Approved
from simp_core.lexicon.glossary import Glossary
from simp_core.lexicon.limit import WordLimit
from simp_core.lexicon.lists import UserLists
from simp_core.lexicon.terms import NO_TERMS, Terms
from simp_core.lexicon.vocabulary import Vocabulary
from simp_core.model import folder as model_folder
from simp_core.options import Options, origin_of
from simp_core.pipeline.sentences import Pipeline
from simp_core.systems.base import System
from simp_core.systems.registry import read_system

CORE = "core"


def read_vocabulary(name: str, model: str) -> Vocabulary:
    if name != CORE:
        return Vocabulary.read(name)
    if core := model_folder.read_words(model_folder.find_model(model), model_folder.VOCABULARY):
        return core
    raise InputError(f"the model {model} has no core vocabulary; give --vocabulary a word list")


def settings_of(options: Options) -> dict[str, Any]:
    """Gives all that shapes outputs besides the model, with files named by their content."""
    settings = options.model_dump(exclude={"model", "endpoint", "prompt"})
    settings["beam_size"] = options.beam_size_for(_values(options).get("beam_size", 1))
    for key in ("rules", "glossary", "keep", "vocabulary", "approved"):
        if settings[key] and (key, settings[key]) != ("vocabulary", CORE):
            settings[key] = storage.checksum(settings[key])
    if options.endpoint:
        prompt = options.prompt and storage.checksum(options.prompt)
        settings |= {"beam_size": None, "endpoint": origin_of(options.endpoint), "prompt": prompt}
    return settings


def model_language(options: Options) -> Language | None:
    """Gives None for a system that takes any language."""
    code = _values(options).get("language")
    return get_language(code) if code else None


def check_language(options: Options, language: Language, where: str) -> None:
    spoken = model_language(options)
    if spoken and spoken is not language:
        raise InputError(f"{where}: is {language.name}, and the model {options.model} is for {spoken.code}")


def _values(options: Options) -> dict[str, Any]:
    return {} if options.endpoint else model_folder.read_values(model_folder.find_model(options.model))


@dataclass(frozen=True)
class Loaded:
    """All that the options name, read once, in a form that processes can share."""

    options: Options
    system: System
    lists: UserLists

    @classmethod
    def read(cls, options: Options, lists: UserLists | None = None) -> Self:
        """`lists` are the options' own, if they have been read already."""
        if not options.endpoint:
            model_folder.find_model(options.model)
        lists = lists or read_lists(options)
        return cls(options, read_system(options), lists)

    def rewriter(self) -> Pipeline:
        return Pipeline(self.system.proposer(self.lists), self.lists, guard=self.options.guard)


def read_lists(options: Options) -> UserLists:
    keep = Terms.read(options.keep) if options.keep else NO_TERMS
    glossary = Glossary.read(options.glossary) if options.glossary else None
    approved = Approved.read(options.approved) if options.approved else None
    return UserLists(glossary, keep, _limit(options, keep), approved)


def _limit(options: Options, keep: Terms) -> WordLimit | None:
    if not options.vocabulary:
        return None
    vocabulary = read_vocabulary(options.vocabulary, options.model)
    language = vocabulary.language()
    check_language(options, language, options.vocabulary)
    return WordLimit(vocabulary, options.vocabulary_mode, language.code, keep)
