"""Gathers all that the review page shows of each sentence in its queue."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from simp_core.corpus.finished import FinishedRun, Text
from simp_core.languages.base import Language
from simp_core.pipeline.prose import PlainSentence
from simp_core.results import Status
from simp_core.review.excerpts import end_of, start_of
from simp_core.review.marks import find_marks
from simp_core.review.ranking import Ranked, key_of
from simp_core.review.sampling import prose_of

_LONGEST_NEIGHBOUR = 240
_LONGEST_ID = 300

Card = dict[str, Any]


def read_cards(run: FinishedRun, queue: Sequence[Ranked], language: Language) -> list[Card]:
    """Gives the cards in the order of the queue. Each shard is read once, and each text is parsed once."""
    wanted: dict[str, dict[tuple[int, str], list[Ranked]]] = defaultdict(lambda: defaultdict(list))
    for ranked in queue:
        wanted[ranked.shard][ranked.row, ranked.column].append(ranked)
    cards: dict[str, Card] = {}
    for shard, places in wanted.items():
        for text in run.texts(shard, sorted({row for row, _ in places})):
            if found := places.get((text.row, text.column)):
                prose = prose_of(text)
                cards |= {ranked.key: _card(ranked, text, prose, language) for ranked in found}
    return [cards[ranked.key] for ranked in queue]


def _card(ranked: Ranked, text: Text, prose: list[PlainSentence], language: Language) -> Card:
    index = ranked.sentence
    sentence, plain = text.result.sentences[index], prose[index]
    marks, tail = find_marks(plain, language)
    before = prose[index - 1].output if index else ""
    after = prose[index + 1].output if index + 1 < len(prose) else ""
    return {
        "key": key_of(plain.source),
        "source": plain.source,
        "marks": [mark._asdict() for mark in marks],
        "tail": tail,
        "before": end_of(before, _LONGEST_NEIGHBOUR),
        "after": start_of(after, _LONGEST_NEIGHBOUR),
        "status": sentence.status,
        "confidence": sentence.confidence,
        "checks": sentence.checks,
        "hard": [edit.replacement for edit in plain.edits if edit.reason == Status.HARD_WORDS],
        "times": ranked.times,
        "columns": ranked.columns,
        "column": text.column,
        "id": text.id and text.id[:_LONGEST_ID],
        "row": text.number,
    }
