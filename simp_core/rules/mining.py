"""Mines rules from aligned pairs: phrases that writers replaced, in several sentences, by easier ones."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from simp_core.languages.base import Language
from simp_core.languages.registry import detect_language
from simp_core.languages.tokens import Token, tokens
from simp_core.rules.matching import find_changes, match_rules
from simp_core.rules.table import Rule, RuleTable

_MIN_WEIGHT = 0.01
# Added to each phrase's count, so that two changes in two chances weigh less than twenty in twenty.
_SMOOTHING = 2


def mine_rules(pairs: Sequence[tuple[str, str]], min_support: int = 2) -> RuleTable:
    """A rule's weight is the smoothed share of the pairs with its hard side that made its change.

    `min_support` counts distinct sources, since several references of one source are no independent evidence.
    """
    language = detect_language((source for source, _ in pairs), "the pairs")
    pairs = [(language.spaced(source), language.spaced(target)) for source, target in pairs]
    simpler = partial(is_simpler, language=language) if language.has_frequencies else _by_simple_side(pairs)
    uses: Counter[tuple[str, str]] = Counter()
    sources: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    for source, target in pairs:
        for sides in set(replacements(source, target, language.longest_mined_phrase)):
            uses[sides] += 1
            sources[sides].add(source)
    supported = [sides for sides in uses if len(sources[sides]) >= min_support and simpler(*sides)]

    phrases = RuleTable.of(Rule(hard, "", 0) for hard in {hard for hard, _ in supported})
    chances: Counter[str] = Counter()
    for source, repeats in Counter(source for source, _ in pairs).items():
        for candidate in match_rules(phrases, source):
            chances[candidate.rule.hard] += repeats

    rules = (
        Rule(hard, simple, uses[hard, simple] / (chances[hard] + _SMOOTHING), len(sources[hard, simple]))
        for hard, simple in supported
    )
    kept = (rule for rule in rules if rule.weight >= _MIN_WEIGHT)
    return RuleTable.of(sorted(kept, key=lambda rule: (-rule.weight, rule.hard, rule.simple)))


def replacements(
    source: str, target: str, longest: int = Language.longest_mined_phrase
) -> Iterator[tuple[str, str]]:
    old, new = tokens(source), tokens(target)
    for change in find_changes([token.key for token in old], [token.key for token in new]):
        hard, simple = _phrase(old, change.old), _phrase(new, change.new)
        if hard and simple and max(len(change.old), len(change.new)) <= longest:
            yield hard, simple


def _phrase(sentence: list[Token], places: range) -> str | None:
    """The words at these places, unless they hold a name, a number or punctuation."""
    for place in places:
        word = sentence[place].text
        if not word[0].isalpha() or not (word == word.lower() or (place == 0 and word.istitle())):
            return None
    return " ".join(sentence[place].key for place in places)


def is_simpler(hard: str, simple: str, language: Language) -> bool:
    hard_words, simple_words = hard.split(), simple.split()
    if all(map(language.is_function_word, hard_words)) or simple in language.empty_words:
        return False
    rarest_hard, rarest_simple = (
        max(language.rarity(word) for word in words) for words in (hard_words, simple_words)
    )
    return rarest_simple < rarest_hard


def _by_simple_side(pairs: Sequence[tuple[str, str]]) -> Callable[[str, str], bool]:
    """`is_simpler` for a language without a frequency table: the fewer targets have a word, the harder."""
    counts = Counter(token.key for _, target in pairs for token in tokens(target))
    return lambda hard, simple: min(counts[w] for w in simple.split()) > min(counts[w] for w in hard.split())
