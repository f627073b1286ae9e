"""From options to a rewriter: reads the model or baseline, and the files that the options name."""

from dataclasses import dataclass
from typing import Any, Self

from simp_core import storage
from simp_core.baselines.folder import Baseline, read_baseline
from simp_core.errors import InputError
from simp_core.model import folder as model_folder
from simp_core.model.building import ModelParts
from simp_core.options import LanguageCode, Options
from simp_core.results import Rewriter
from simp_core.rules.glossary import Glossary, GlossaryRewriter
from simp_core.rules.importing import read_rules
from simp_core.rules.table import RuleTable
from simp_core.rules.terms import NO_TERMS, Terms
from simp_core.rules.vocabulary import Vocabulary
from simp_core.search.engines import fastest
from simp_core.search.limit import Flagger, WordLimit
from simp_core.search.rewriter import NeuralRewriter, Wishes
from simp_core.text.language import JAPANESE, NAMES

CORE = "core"
# A way round a hard word can only be weighed against others if several are followed to their end.
_LEAST_BEAM_WITH_VOCABULARY = 4


def read_vocabulary(name: str, model: str) -> Vocabulary:
    if name != CORE:
        return Vocabulary.read(name)
    if core := model_folder.read_words(model_folder.find_model(model), model_folder.VOCABULARY):
        return core
    raise InputError(f"the model {model} has no core vocabulary; give --vocabulary a word list")


def settings_of(options: Options) -> dict[str, Any]:
    """All that shapes outputs besides the model, with files named by their content."""
    settings = options.model_dump(exclude={"model"})
    settings["beam_size"] = _beam_size(options, _values(options).get("beam_size", 1))
    for key in ("rules", "glossary", "keep", "vocabulary"):
        if settings[key] and (key, settings[key]) != ("vocabulary", CORE):
            settings[key] = storage.checksum(settings[key])
    return settings


def language_of(options: Options) -> LanguageCode | None:
    """None for a baseline that takes any."""
    language: LanguageCode | None = _values(options).get("language")
    return language


def check_language(options: Options, language: LanguageCode, where: str) -> None:
    if (spoken := language_of(options)) not in (None, language):
        raise InputError(f"{where}: is {NAMES[language]}, and the model {options.model} is for {spoken}")


def _values(options: Options) -> dict[str, Any]:
    return model_folder.read_values(model_folder.find_model(options.model))


def _beam_size(options: Options, own: int) -> int:
    return options.beam_size or max(own, _LEAST_BEAM_WITH_VOCABULARY if options.vocabulary else 1)


@dataclass(frozen=True)
class Loaded:
    """All that the options name, read once, in a form that processes can share."""

    options: Options
    parts: ModelParts | Baseline
    wishes: Wishes

    @classmethod
    def read(cls, options: Options) -> Self:
        system = _values(options).get("system")
        if system and (options.rules or (system != "copy" and (options.keep or options.glossary))):
            flag = next(key for key in ("rules", "glossary", "keep") if getattr(options, key))
            raise InputError(f"{options.model} is a baseline, which does not take --{flag}")
        keep = Terms.read(options.keep) if options.keep else NO_TERMS
        wishes = Wishes(
            read_rules(options.rules) if options.rules else None,
            keep,
            _limit(options, keep),
            Glossary.read(options.glossary) if options.glossary else None,
            options.guard,
        )
        return cls(options, (read_baseline if system else model_folder.read_model)(options.model), wishes)

    @property
    def rules(self) -> RuleTable | None:
        return self.parts.rules if isinstance(self.parts, ModelParts) else None

    def rewriter(self) -> Rewriter:
        if isinstance(self.parts, ModelParts):
            return self._neural(self.parts)
        glossary, limit = self.wishes.glossary, self.wishes.limit
        rewriter = GlossaryRewriter(glossary, self.wishes.keep) if glossary else self.parts.rewriter()
        return Flagger(rewriter, limit) if limit else rewriter

    def _neural(self, parts: ModelParts) -> Rewriter:
        model = fastest(parts.assemble())
        level, beam_size = model.description.levels[self.options.level], model.description.beam_size
        return NeuralRewriter(model, level, _beam_size(self.options, beam_size), self.wishes)


def _limit(options: Options, keep: Terms) -> WordLimit | None:
    if not options.vocabulary:
        return None
    vocabulary = read_vocabulary(options.vocabulary, options.model)
    japanese = sum(bool(JAPANESE.search(word)) for word in vocabulary.words) > len(vocabulary.words) / 2
    found: LanguageCode = "ja" if japanese else "en"
    check_language(options, found, options.vocabulary)
    return WordLimit(vocabulary, options.vocabulary_mode, found, keep)
