"""Reads a run's texts as plain prose: all of a small run, and evenly spaced rows of a large one."""

from collections.abc import Iterator
from itertools import islice

from simp_core.corpus.finished import FinishedRun, Text
from simp_core.languages.base import Language
from simp_core.languages.registry import detect_language, get_language
from simp_core.pipeline.prose import PlainSentence, plain_sentences

_MOST_SHARDS = 100
_SENTENCES_TO_DETECT = 2000


def sample_texts(run: FinishedRun, sentences: int) -> Iterator[Text]:
    """Gives all texts of a run with at most so many sentences, and otherwise rows that hold about so many."""
    if run.counts.sentences <= sentences:
        for shard in run.shards:
            yield from run.texts(shard)
        return
    wanted = max(1, run.counts.rows * sentences // run.counts.sentences)
    shards = [run.shards[place] for place in _spread(len(run.shards), _MOST_SHARDS)]
    places = _spread(sum(map(run.rows_in, shards)), wanted)
    first = 0
    for shard in shards:
        size = run.rows_in(shard)
        if rows := [place - first for place in places if first <= place < first + size]:
            yield from run.texts(shard, rows)
        first += size


def _spread(size: int, most: int) -> list[int]:
    count = min(size, most)
    return [index * size // count for index in range(count)]


def prose_of(text: Text) -> list[PlainSentence]:
    """Gives one item for each of the text's sentences."""
    if not text.result.sentences:
        return []
    return plain_sentences(text.source or "", text.result.sentences, text.markup)


def language_of_run(run: FinishedRun) -> Language:
    """Gives the model's language or, for a model that takes any, that of the prose."""
    if run.manifest["language"]:
        return get_language(run.manifest["language"])
    texts = sample_texts(run, _SENTENCES_TO_DETECT)
    sources = (sentence.source for text in texts for sentence in prose_of(text))
    return detect_language(islice(sources, _SENTENCES_TO_DETECT), run.folder)
