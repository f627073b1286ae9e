"""What the rest of simp may ask of a language. A new language overrides what differs from these defaults."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

import sentencex

from simp_core.errors import InputError
from simp_core.languages.suggestions import LexiconRule, Suggester
from simp_core.languages.tokens import tokens, words


class Word(NamedTuple):
    """A word of a text. `forms` go from its spelling to its base form. Names, numbers and symbols are
    `exempt` from a vocabulary."""

    forms: tuple[str, ...]
    exempt: bool
    start: int
    end: int


class PairLimits(NamedTuple):
    """What a training pair must meet: the least share of its target's words that `overlap` with the source,
    the `longest` target as a multiple of its source, and whether it may be `unchanged`."""

    overlap: float
    longest: float
    unchanged: bool


class Grammar:
    """How a replacement is fitted into a sentence. By default no word changes its form."""

    def inflect_both(self, hard: str, simple: str) -> Iterator[tuple[str, str, str]]:
        """Gives the other forms of two phrases in their base form, each pair with its tag."""
        return iter(())

    def forms_clash(self, hard: str, simple: str, category: str | None) -> bool:
        """Tells whether two words are of one class but never in the same form."""
        return False

    def may_follow(self, category: str | None, previous: str) -> bool:
        """Tells whether a word of this category can stand after the word `previous`."""
        return True

    def likeliest_tag(self, possible: Sequence[str], before: Sequence[str]) -> str:
        """Chooses between the tags of a word by the words before it."""
        return possible[0]

    def is_noun_for_verb(self, hard: str, simple: str, before: Sequence[str]) -> bool:
        """Tells whether the hard word is a noun here, though its replacement is a verb."""
        return False

    def is_common_word(self, word: str) -> bool:
        """Tells whether a word in lower case is an ordinary word, and not a name."""
        return True

    def article_for(self, phrase: str) -> str:
        """Gives the form of the indefinite article that goes before the phrase."""
        return ""

    def before_replacement(self, before: str, following: str, *, shouted: bool = False) -> str:
        """Gives the text `before` a replacement, with its last word made to agree with what now follows."""
        return before

    def mended(self, output: str, source: str) -> str:
        """Corrects the small faults of agreement that a model brought into its output."""
        return output


class Language:
    code: str
    name: str
    grammar = Grammar()
    writes_spaces = True
    """Whether its texts have spaces between their words."""
    has_grades = False
    """Whether the Flesch-Kincaid grade, and so `syllables`, means anything in it."""
    has_entailment_model = False
    has_frequencies = False
    longest_mined_phrase = 3
    empty_words: tuple[str, ...] = ()
    """Words that say too little to be the simple side of a rule."""
    indefinite_articles: tuple[str, ...] = ()
    pair_limits = PairLimits(overlap=0.4, longest=1.75, unchanged=False)
    near_copies_leak = True
    """Whether a sentence that differs from a held-out one in a few words gives that one away."""

    @property
    def signature(self) -> str:
        """Its name in the signature of a score, which includes anything that decides its words."""
        return self.code

    def writes(self, text: str) -> bool:
        """Tells whether the text has any character of a script that sets this language apart."""
        return False

    def recognises(self, text: str) -> bool:
        """Tells whether the text has a character that no other language uses."""
        return self.writes(text)

    def is_foreign(self, text: str) -> bool:
        """Tells whether a sentence is in another language, which a model must leave alone."""
        return False

    def sentence_ends(self, line: str) -> list[int]:
        boundaries = sentencex.get_sentence_boundaries(self.code, line)
        return [boundary["end_index"] for boundary in boundaries]

    def sentences(self, line: str) -> Iterator[tuple[int, int]]:
        """Gives the start and end of each sentence of a line, without the space around it."""
        start = 0
        for end in self.sentence_ends(line):
            piece = line[start:end]
            if piece.strip():
                yield end - len(piece.lstrip()), start + len(piece.rstrip())
            start = end

    def count_sentences(self, text: str) -> int:
        return sum(1 for _ in self.sentences(text))

    def hangs(self, line: str) -> bool:
        """Tells whether a line ends in a word or mark that cannot end a sentence."""
        return line.endswith(",")

    def segment(self, text: str) -> str:
        """Gives the text with spaces between its words, for n-gram metrics."""
        return text

    def spaced(self, text: str) -> str:
        """Gives the text as models and rules take it. Unlike `segment`, this can be undone."""
        return text

    def unspaced(self, text: str) -> str:
        return text

    def words(self, text: str) -> list[str]:
        """Gives the words and numbers, without punctuation."""
        return words(text)

    def analyse(self, text: str) -> list[Word]:
        return [
            Word((token.key, token.key), not token.text[0].isalpha(), token.start, token.end)
            for token in tokens(text)
        ]

    def names(self, text: str) -> list[Word]:
        """Gives the words that are names or parts of names, with at least their first two `forms`."""
        return [word for word in self.analyse(text) if word.exempt and self.may_be_name(word.forms[0])]

    def may_be_name(self, word: str) -> bool:
        return word[0].isalpha() and not self.numbers(word, ambiguous=True)

    def readings(self, word: str) -> Iterator[Word]:
        """Gives what a word may be, when its sentence is not known yet."""
        yield from self.analyse(word)

    def inflections(self, word: str) -> set[str]:
        """Gives the word's spellings, as far as they can be listed."""
        return {word}

    def is_function_word(self, word: str) -> bool:
        return False

    def rarity(self, word: str) -> float:
        """Gives minus log10 of the word's frequency, up to 9 for a word that is not known."""
        return 9

    def length(self, text: str) -> int:
        """Gives a text's length in words, as published tables of readability count them."""
        return len(self.words(text))

    def syllables(self, word: str) -> int:
        return 0

    def numbers(self, text: str, *, ambiguous: bool = False) -> set[Decimal]:
        """With `ambiguous`, words that are often not meant as numbers count too."""
        return {Decimal(digits) for digits in re.findall(r"\d+(?:\.\d+)?", text)}

    def units(self, text: str) -> dict[str, set[str]]:
        """Gives each number in digits, with the units that stand beside it."""
        return {}

    def limits(self, text: str) -> set[tuple[str, str]]:
        """Gives each number that is a limit, after its kind: <, <=, > or >=."""
        return set(re.findall(r"([<>]=?|[≤≥]) ?(\d+(?:\.\d+)?)", text))

    def magnitudes(self, text: str) -> set[tuple[str, int]]:
        """Gives each number in digits that a word or letters multiply, with the power of ten."""
        return set()

    def intervals(self, text: str) -> set[str]:
        """Gives what the text says of how often something happens, in a form that synonyms share."""
        return set()

    def new_names(self, source: str, output: str) -> set[str]:
        return set()

    def negations(self, text: str, *, ambiguous: bool = False) -> int:
        """With `ambiguous`, words that may hold a negation count too, such as "unusual"."""
        return 0

    def negated_stems(self, sentence: list[str]) -> list[str]:
        """Gives the words that stand in the sentence with a negative prefix: "clear" for "unclear"."""
        return []

    def swaps_opposites(self, source: str, output: str) -> bool:
        return False

    def drops_duty(self, source: str, output: str) -> bool:
        """Tells whether the source says that someone must do something, and the output does not."""
        return False

    def is_fragment(self, sentence: str) -> bool:
        """Tells whether a sentence plainly lacks its subject or its main clause."""
        return False

    def count_dangling(self, text: str) -> int:
        """Counts the sentences that end in a word or mark that needs something after it."""
        return 0

    def count_doubled(self, text: str) -> int:
        """Counts the words that follow themselves."""
        return len(re.findall(r"\b([^\W\d]{2,}),? \1\b", text, re.IGNORECASE))

    def suggester(self, rules: Sequence[LexiconRule]) -> Suggester:
        """Gives what finds the edits that these rules, and the language's structural edits, allow."""
        raise InputError(f"simp cannot apply a lexicon to {self.name}")

    def explained_terms(self, sentence: str) -> set[str]:
        """Gives the words, in lower case, that end a term which the sentence itself defines or explains."""
        return set()

    def furigana(self, sentence: str) -> list[tuple[int, int, str]]:
        """Gives the start, end and reading of each run of characters that a learner may need one for."""
        return []

    def phrase_starts(self, sentence: str) -> list[int]:
        """Gives the places at which a space helps a learner, in a language that is written without any."""
        return []

    def repaired(self, line: str) -> str | None:
        """Gives a corpus's line without mojibake, or None where the original characters are lost."""
        return line

    def untokenised(self, line: str) -> str:
        """Undoes the tokenisation in which this language's corpora are published."""
        return line.strip()

    def alphabet(self) -> list[str]:
        """Gives the characters that a tokenizer must spell even if its training pairs lack them."""
        return []
