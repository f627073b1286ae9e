"""Decides whether an answer is a rewrite of its sentence at all. This holds with and without the guard."""

import re
from collections.abc import Iterator, Sequence
from itertools import cycle

from simp_core.checks.ending import last_mark
from simp_core.checks.protected import Protected
from simp_core.languages.analysis import Analysis
from simp_core.languages.base import Language, Word
from simp_core.languages.tokens import rough_sentences
from simp_core.rules.matching import find_changes
from simp_core.systems.endpoint.phrases import chats
from simp_core.systems.endpoint.prompt import Question

# Any other mark that the source lacks belongs to a label, a list, markup or a second line.
_FREE_MARKS = frozenset(" .,;'’-()%、。「」（）・")
_EMPTY_THOUGHT = re.compile(r"^\s*<think>\s*</think>")
_LEAST_SHARE_KEPT = 0.4
# One word may become a phrase of this many content words, and the other way round.
_LONGEST_PARAPHRASE = 3

_Forms = frozenset[str]


def tidied(answer: str, sentence: str) -> str:
    """Takes off what wraps an answer, and gives it the sentence's own kind of quotation marks."""
    answer = re.sub(r"[ \t]+", " ", _EMPTY_THOUGHT.sub("", answer).strip())
    if answer[:1] + answer[-1:] in ('""', "“”", "「」") and not sentence.startswith(tuple('"“「')):
        answer = answer[1:-1].strip()
    if "’" in sentence and "'" not in sentence:
        answer = re.sub(r"(?<=\w)'", "’", answer)
    if "“" in sentence and '"' not in sentence:
        marks = cycle("“”")
        answer = re.sub('"', lambda _: next(marks), answer)
    return answer


def faults(question: Question, answer: str, language: Language) -> Iterator[str]:
    """Gives the names of the checks that an answer fails. They run only as far as they are asked for."""
    sentence = question.sentence
    if not answer or (last_mark(sentence) and not last_mark(answer)):
        yield "unfinished"
    marks = {character for character in answer if not character.isalnum()} - _FREE_MARKS
    if chats(sentence, answer) or any(answer.count(mark) > sentence.count(mark) for mark in marks):
        yield "chat"
    source, output = (Analysis(language.spaced(text), language) for text in (sentence, answer))
    if Protected().refuses(source, output):
        yield "protected"
    if answer.isupper() != sentence.isupper():
        yield "unrelated"
    yield from _content_faults(question, source, output)


def _content_faults(question: Question, source: Analysis, output: Analysis) -> Iterator[str]:
    """A model that refuses, chats or obeys the text adds content words or drops them, where one that
    rewrites replaces them. The words of a suggestion that it took count as kept."""
    language, old, new = source.language, _content(source), _content(output)
    old_forms, new_forms = _forms(source.words), _forms(output.words)
    for hard, simple in question.suggestions:
        hard_words, simple_words = (language.analyse(language.spaced(side)) for side in (hard, simple))
        if all(new_forms.intersection(word.forms) for word in simple_words):
            new_forms |= _forms(hard_words)
            old_forms |= _forms(simple_words)
    lost = [word for word in old if new_forms.isdisjoint(word.forms)]
    added = [word for word in new if old_forms.isdisjoint(word.forms)]
    if len(old) - len(lost) < _LEAST_SHARE_KEPT * len(old) or (added and not old):
        yield "unrelated"

    neighbours = _forms(language.analyse(language.spaced(f"{question.before} {question.after}")))
    for change in find_changes(*([word.forms[-1] for word in words] for words in (old, new))):
        gone = [old[place] for place in change.old if old[place] in lost]
        came = [new[place] for place in change.new if new[place] in added]
        is_at_edge = change.old.start == 0 or change.old.stop == len(old)
        spare = 0 if is_at_edge else 1
        if not gone and not neighbours.isdisjoint(_forms(came)):
            yield "borrowed"
        if len(came) > max(spare, _LONGEST_PARAPHRASE * len(gone)):
            yield "addition"
        if len(gone) > max(spare, _LONGEST_PARAPHRASE * len(came)):
            yield "omission"
    sentences = rough_sentences(output.text)
    if len(sentences) > len(rough_sentences(source.text)):
        for sentence in sentences:
            if old_forms.isdisjoint(_forms(_content(Analysis(sentence, language)))):
                yield "addition"


def _content(analysis: Analysis) -> list[Word]:
    return [word for word in analysis.words if analysis.is_content(word.forms[0].lower())]


def _forms(words: Sequence[Word]) -> _Forms:
    return frozenset(form for word in words for form in word.forms)
