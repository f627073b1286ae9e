"""The guard: what a rewrite may not do to its source."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache, cached_property, partial
from itertools import pairwise

from simp_core.metrics.facts import new_numbers
from simp_core.model.stand_ins import is_stand_in
from simp_core.rules.matching import find_changes
from simp_core.text.duties import drops_duty
from simp_core.text.inflection import with_right_articles
from simp_core.text.language import Language, Word
from simp_core.text.negation import negated_stems
from simp_core.text.opposites import swaps_opposites
from simp_core.text.protected import protected_spans
from simp_core.text.units import units
from simp_core.text.words import has_letters, is_function_word, keys, words

_ENDING = re.compile(r"([.!?:;,…。！？．：、]?)[\s\"'”’)\]」』）]*$")
_SENTENCE_END = re.compile(r"(?<=[.!?。！？])\s+(?![a-z])")
_DANGLING = re.compile(
    r"\b(?:an?|the|and|or|but|because|than|its|their|such as)[.!?]?(?:$|(?<=[.!?]) )|[,、] ?[.。]"
)
_FREQUENCY = re.compile(r"\b(?:once|twice) (?:an?|per|each|every|daily|weekly|monthly|yearly)\b|\btwice\b")
_DOUBLED = re.compile(
    r"\b(?!(?:more|less|again) and)([^\W\d]{2,})(?:,| and| or|, and|, or)? \1\b"
    r"|\b(only|out|also|back|later|still)\b(?: \w+){1,3} \2\b",
    re.IGNORECASE,
)
_FRAGMENT = re.compile(
    r"(?:Also|And|But|Or|Then),? (?:to|is|are|was|were|has|had|includes?|[a-z]+ed)\b[^,]*$"
    r"|(?:Which|Whose|Including|Such as|As well as|If not, but)\b[^?]*$"
    r"|(?:If|When|While|Although|Though|Because|Unless|Whereas) [^,?]*$"
)
_BRACKETS = dict(zip("([「『（“", ")]」』）”", strict=True))
# A split may repeat its subject, but not this many words.
_LONG_REPEAT = 6
# A stretch of the source with this many content words says something, and may not just vanish.
_CLAUSE_WORDS = 5


class Guard:
    """The checks for one source. Texts are `spaced`."""

    def __init__(self, source: str, language: Language) -> None:
        self._source, self._language = source, language
        self._verdicts: dict[str, bool] = {}

    def faults(self, output: str) -> Iterator[str]:
        """The names of the checks that the output fails. They run only as far as they are asked for."""
        checks: dict[str, Callable[[str], bool]] = {
            "numbers": self._changes_number,
            "units": self._changes_unit,
            "negation": self._changes_negation,
            "opposites": partial(swaps_opposites, self._source),
            "duty": partial(drops_duty, self._source),
            "names": self._changes_name,
            "repeats": self._repeats,
            "ending": self._stops_early,
            "fragment": self._adds_fragment,
            "omission": self._omits_clause,
            "protected": self._changes_protected,
        }
        return (name for name, fails in checks.items() if fails(output))

    def mended(self, output: str) -> str:
        """Puts a/an right, and takes off the full stop that a model gives to a heading or a list item."""
        output = with_right_articles(output, self._source)
        return output if _ending(self._source) else output.removesuffix(".").removesuffix("。").rstrip()

    def may_begin(self, start: str) -> bool:
        """False once an unfinished output has added a number or a name, or repeated itself.

        Negation is left to the end. A model that may not write "not in good shape" for "faltered" writes
        "grew".
        """
        settled, _, word = start.rpartition(" ")
        word = word.lstrip("(\"'“‘")
        if not is_stand_in(word) and not any(own.startswith(word.lower()) for own in self._words):
            settled = start
            if new_numbers(self._source, word, self._language):
                return False
        if settled not in self._verdicts:
            self._verdicts[settled] = not (
                self._language.new_names(self._source, settled) or self._repeats(settled)
            )
        return self._verdicts[settled]

    @cached_property
    def _words(self) -> set[str]:
        return {*self._source.lower().split(), *keys(self._source)}

    @cached_property
    def _source_repeats(self) -> Counter[tuple[str, ...]]:
        return _phrases(self._source, 2) + _phrases(self._source, _LONG_REPEAT)

    def _changes_number(self, output: str) -> bool:
        source, language = self._source, self._language
        old, new = ({found.split()[0] for found in _FREQUENCY.findall(t.lower())} for t in (source, output))
        return bool(
            old != new or new_numbers(source, output, language) or new_numbers(output, source, language)
        )

    def _changes_unit(self, output: str) -> bool:
        old, new = (units(self._language.unspaced(text)) for text in (self._source, output))
        return any(old[number] - new[number] for number in old.keys() & new.keys())

    def _changes_negation(self, output: str) -> bool:
        source, count = self._source, self._language.negations
        if count(source) != count(output):
            return count(source, ambiguous=True) != count(output, ambiguous=True)
        old, new = words(source), words(output)
        lost, added = [word for word in old if word not in new], [word for word in new if word not in old]
        flipped = {*negated_stems(lost)} & {*added} or {*negated_stems(added)} & {*lost}
        return bool(flipped) and count(source, ambiguous=True) != count(output, ambiguous=True)

    def _changes_name(self, output: str) -> bool:
        """Invents a name, joins the halves of two, or puts an ordinary word in the place of one."""
        if self._language.new_names(self._source, output):
            return True
        old, new = self._language.analyse(self._source), self._language.analyse(output)
        whole = self._names(self._source, old)
        for name in self._names(output, new):
            known = [word for word in name if any(word in own for own in whole)]
            if any(not any(a in own and b in own for own in whole) for a, b in pairwise(known)):
                return True
        old_keys, new_keys = ([word.forms[0] for word in side] for side in (old, new))
        return any(
            change.old
            and all(self._is_name(old[place]) and old_keys[place] not in new_keys for place in change.old)
            and any(_is_content(key) and key not in old_keys for key in (new_keys[p] for p in change.new))
            for change in find_changes(old_keys, new_keys)
        )

    def _is_name(self, word: Word) -> bool:
        text = word.forms[0]
        return word.exempt and text[0].isalpha() and not self._language.numbers(text, ambiguous=True)

    def _names(self, text: str, found: list[Word]) -> list[list[str]]:
        """Runs of name words with only a space between them."""
        names: list[list[str]] = []
        end = 0
        for word in filter(self._is_name, found):
            if not names or text[end : word.start].strip():
                names.append([])
            names[-1].append(word.forms[1])
            end = word.end
        return names

    def _repeats(self, output: str) -> bool:
        if _doubles(output) > _doubles(self._source):
            return True
        sentences = _SENTENCE_END.split(output)
        counts = [_phrases(output, _LONG_REPEAT), *(_phrases(sentence, 2) for sentence in sentences)]
        return any(
            count > max(1, self._times_in_source(phrase)) and any(map(_is_content, phrase))
            for counted in counts
            for phrase, count in counted.items()
            if count > 1
        )

    def _times_in_source(self, phrase: tuple[str, ...]) -> int:
        """A phrase that was reworded may occur as often as the source's most frequent one."""
        return self._source_repeats[phrase] or max(self._source_repeats.values(), default=1)

    def _stops_early(self, output: str) -> bool:
        source = self._source
        return (
            _ending(output) != _ending(source)
            or len(_DANGLING.findall(output)) > len(_DANGLING.findall(source))
            or _unclosed(output) > _unclosed(source)
        )

    def _adds_fragment(self, output: str) -> bool:
        return _fragments(output) > _fragments(self._source)

    def _omits_clause(self, output: str) -> bool:
        old, new = words(self._source), words(output)
        return any(
            sum(_is_content(old[place]) and old[place] not in new for place in change.old) >= _CLAUSE_WORDS
            and not any(_is_content(new[place]) for place in change.new)
            for change in find_changes(old, new)
        )

    def _changes_protected(self, output: str) -> bool:
        old, new = ([text[a:b] for a, b in protected_spans(text)] for text in (self._source, output))
        return old != new


class GuardPrices:
    """Keeps the search from what `Guard.may_begin` refuses. The state is the text so far."""

    def __init__(self, guard: Guard, piece: Callable[[int], str], end_token: int) -> None:
        self._may_begin, self._piece, self._end_token = cache(guard.may_begin), piece, end_token

    def step(self, state: str, token: int) -> tuple[float, str]:
        text = state + (" " if token == self._end_token else self._piece(token))
        return 0 if self._may_begin(text.lstrip()) else math.inf, text


def _is_content(word: str) -> bool:
    return has_letters(word) and not is_function_word(word)


def _phrases(text: str, length: int) -> Counter[tuple[str, ...]]:
    found = keys(text)
    return Counter(zip(*(found[start:] for start in range(length)), strict=False))


def _doubles(text: str) -> int:
    """Words that follow themselves, and sentences that come twice."""
    sentences = _SENTENCE_END.split(text)
    return len(_DOUBLED.findall(text)) + len(sentences) - len(set(sentences))


def _fragments(text: str) -> int:
    """Sentences that are not whole, or have no content that the others lack."""
    sentences = _SENTENCE_END.split(text)
    contents = [{word for word in words(own) if _is_content(word) or word[0].isdigit()} for own in sentences]
    counts = Counter(word for content in contents for word in content)
    return sum(
        bool(_FRAGMENT.match(sentence)) or (len(sentences) > 1 and all(counts[word] > 1 for word in content))
        for sentence, content in zip(sentences, contents, strict=True)
    )


def _ending(text: str) -> str:
    """A question stays a question, and a line that opens a list keeps its colon."""
    mark = match[1] if (match := _ENDING.search(text[-12:])) else ""
    return "." if mark and mark in "!…。！？．" else mark


def _unclosed(text: str) -> int:
    brackets = sum(abs(text.count(left) - text.count(right)) for left, right in _BRACKETS.items())
    return brackets + text.count('"') % 2
