"""Asks the model about each sentence once, and proposes the answers that are rewrites."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from simp_core.languages.suggestions import LexiconRule, Suggester
from simp_core.languages.tokens import has_letters
from simp_core.lexicon.lists import UserLists
from simp_core.results import Status
from simp_core.rules.importing import phrase_key, spaced_phrase
from simp_core.rules.matching import match_rules
from simp_core.rules.table import Rule, RuleTable
from simp_core.systems.base import Candidate, Draft, Proposer, Refused, Rewording
from simp_core.systems.endpoint.answers import faults, tidied
from simp_core.systems.endpoint.client import Client, Failure, Reply
from simp_core.systems.endpoint.phrases import speaks_to_a_model
from simp_core.systems.endpoint.prompt import Prompt, Question, estimate_tokens

# A heading or label has nothing to simplify, and a model would talk about it.
_FEWEST_WORDS = 3
_LONGEST_SENTENCE = 1500
_LONGEST_NEIGHBOUR = 400
_MOST_SUGGESTIONS = 16

_Proposal = Iterable[Candidate] | Status
_log = logging.getLogger(__name__)


class EndpointProposer(Proposer):
    """`lexicons` are the bundled ones, by the codes of their languages, and `rules` are the user's."""

    leaves_foreign = True
    sentences_at_once = 64

    def __init__(
        self,
        url: str,
        model: str,
        prompt: Prompt,
        lexicons: Mapping[str, Sequence[LexiconRule]],
        rules: RuleTable | None,
        lists: UserLists,
    ) -> None:
        self._url, self._model, self._prompt = url, model, prompt
        self._lexicons, self._rules, self._lists = lexicons, rules, lists
        self._suggesters: dict[str, Suggester] = {}

    def propose(self, drafts: Sequence[Draft], count: int, attempt: int) -> list[_Proposal]:
        unasked = enumerate(map(_without_asking, drafts))
        proposals = {place: proposal for place, proposal in unasked if proposal is not None}
        questions = {p: self._question(draft) for p, draft in enumerate(drafts) if p not in proposals}
        outcomes = self._client.ask(list(questions.values()))
        for (place, question), outcome in zip(questions.items(), outcomes, strict=True):
            if isinstance(outcome, Failure):
                _log.warning("a sentence failed, because %s", outcome.cause)
                self.last_failure = outcome.cause
                proposals[place] = Status.FAILED
            else:
                proposals[place] = _proposal(drafts[place], question, outcome)
        return [proposals[place] for place in range(len(drafts))]

    def take_usage(self) -> dict[str, int]:
        return self._client.take_usage()

    def estimate_usage(self, drafts: Sequence[Draft]) -> dict[str, int]:
        questions = [self._question(draft) for draft in drafts if _without_asking(draft) is None]
        return {
            "requests": len(questions),
            "prompt_tokens": sum(map(self._prompt.estimate_tokens, questions)),
            "completion_tokens": sum(estimate_tokens(question.sentence) for question in questions),
        }

    @cached_property
    def _client(self) -> Client:
        return Client(self._url, self._model, self._prompt)

    def _question(self, draft: Draft) -> Question:
        language, limit = draft.language, self._lists.limit
        sentence = draft.source if draft.text == draft.spaced else language.unspaced(draft.text)
        before, after = ("" if speaks_to_a_model(text) else text for text in draft.neighbours)
        hard_words = limit.hard_words(sentence) if limit else []
        return Question(
            sentence,
            before[-_LONGEST_NEIGHBOUR:],
            after[:_LONGEST_NEIGHBOUR],
            self._suggestions(draft, sentence),
            glossary=[language.unspaced(phrase) for phrase in draft.required],
            keep=[sentence[start:end] for start, end in draft.masks(sentence)],
            avoid=[sentence[word.start : word.end] for word in hard_words],
        )

    def _suggestions(self, draft: Draft, sentence: str) -> list[tuple[str, str]]:
        """The user's rules go first. Explanations are left out, since an answer may add nothing."""
        language = draft.language
        matches = match_rules(self._rules, draft.text, _MOST_SUGGESTIONS) if self._rules else []
        pairs = [(language.unspaced(m.rule.hard), language.unspaced(m.rule.simple)) for m in matches]
        if language.code in self._lexicons:
            if language.code not in self._suggesters:
                self._suggesters[language.code] = language.suggester(self._lexicons[language.code])
            for start, end, simple, _, kind, *_ in self._suggesters[language.code].suggest(sentence):
                if kind == "replace":
                    pairs.append((sentence[start:end].strip(), simple.strip()))
        closed = [*draft.required, *(sentence[start:end] for start, end in draft.masks(sentence))]
        pairs = [pair for pair in pairs if not any(pair[0].lower() in term.lower() for term in closed)]
        return list(dict.fromkeys(pairs))[:_MOST_SUGGESTIONS]


def _without_asking(draft: Draft) -> _Proposal | None:
    """Gives the proposal for a sentence that is not sent, or None."""
    if len(draft.source) > _LONGEST_SENTENCE:
        return Status.TOO_LONG
    if len(draft.spaced.split()) < _FEWEST_WORDS or not has_letters(draft.text):
        return [Rewording(draft.text)]
    return Refused("instruction") if speaks_to_a_model(draft.source) else None


def _proposal(draft: Draft, question: Question, reply: Reply) -> _Proposal:
    if reply.message.refusal or reply.finish_reason == "content_filter":
        return Refused("refusal")
    if reply.finish_reason not in ("stop", "eos"):
        return Refused("unfinished")
    answer = tidied(reply.message.content or "", question.sentence)
    if answer == question.sentence:
        return [Rewording(draft.text)]
    if fault := next(faults(question, answer, draft.language), None):
        return Refused(fault)
    rules = [
        Rule(phrase_key(hard), spaced_phrase(simple), 1) for hard, simple in question.suggestions if simple
    ]
    matches = match_rules(RuleTable.of(rules), draft.spaced) if rules else []
    return [Rewording(draft.language.spaced(answer), matches)]
