"""Mines rules from aligned pairs: phrases that writers replaced, in several sentences, by easier ones."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence

from simp_core.rules.matching import find_candidates, find_changes
from simp_core.rules.table import Rule, RuleTable
from simp_core.text.language import detect_language, get_language
from simp_core.text.words import Token, is_function_word, rarity, tokens

_LONGEST_PHRASE = {"en": 3, "ja": 5}
_MIN_WEIGHT = 0.01
# Added to each phrase's count, so that two changes in two chances weigh less than twenty in twenty.
_SMOOTHING = 2


def mine_rules(pairs: Sequence[tuple[str, str]], min_support: int = 2) -> RuleTable:
    """A rule's weight is the smoothed share of the pairs with its hard side that made its change.

    `min_support` counts distinct sources, since several references of one source are no independent evidence.
    """
    language = get_language(detect_language((source for source, _ in pairs), "the pairs"))
    pairs = [(language.spaced(source), language.spaced(target)) for source, target in pairs]
    simpler = is_simpler if language.code == "en" else _by_simple_side(pairs)
    uses: Counter[tuple[str, str]] = Counter()
    sources: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    for source, target in pairs:
        for sides in set(replacements(source, target, _LONGEST_PHRASE[language.code])):
            uses[sides] += 1
            sources[sides].add(source)
    supported = [sides for sides in uses if len(sources[sides]) >= min_support and simpler(*sides)]

    phrases = RuleTable.of(Rule(hard, "", 0) for hard in {hard for hard, _ in supported})
    chances: Counter[str] = Counter()
    for source, repeats in Counter(source for source, _ in pairs).items():
        for candidate in find_candidates(phrases, source):
            chances[candidate.rule.hard] += repeats

    rules = (
        Rule(hard, simple, uses[hard, simple] / (chances[hard] + _SMOOTHING), len(sources[hard, simple]))
        for hard, simple in supported
    )
    kept = (rule for rule in rules if rule.weight >= _MIN_WEIGHT)
    return RuleTable.of(sorted(kept, key=lambda rule: (-rule.weight, rule.hard, rule.simple)))


def replacements(source: str, target: str, longest: int = _LONGEST_PHRASE["en"]) -> Iterator[tuple[str, str]]:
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


def is_simpler(hard: str, simple: str) -> bool:
    hard_words, simple_words = hard.split(), simple.split()
    if all(map(is_function_word, hard_words)) or simple in ("a", "an", "the", "and", "of"):
        return False
    return max(map(rarity, simple_words)) < max(map(rarity, hard_words))


def _by_simple_side(pairs: Sequence[tuple[str, str]]) -> Callable[[str, str], bool]:
    """`is_simpler` for a language without a frequency table: the fewer targets have a word, the harder."""
    counts = Counter(token.key for _, target in pairs for token in tokens(target))
    return lambda hard, simple: min(counts[w] for w in simple.split()) > min(counts[w] for w in hard.split())
