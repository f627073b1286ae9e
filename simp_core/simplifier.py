"""Texts in, results out, over any rewriter of sentences."""

from collections.abc import Iterable, Sequence
from functools import cache, partial
from typing import Self

from simp_core.errors import InputError
from simp_core.loading import Loaded
from simp_core.options import MAX_BEAM_SIZE, Furigana, Level, Markup, Options, VocabularyMode
from simp_core.pipeline.texts import PLAIN, Layout, simplify_texts
from simp_core.results import Ranker, Result, Rewriter


class Simplifier:
    """Simplifies texts sentence by sentence, and leaves what lies between the sentences as it is."""

    def __init__(self, rewriter: Rewriter, layout: Layout = PLAIN) -> None:
        self._rewriter = rewriter
        self._layout = layout

    @classmethod
    def load(
        cls,
        model: str = "en",
        *,
        level: Level = "medium",
        beam_size: int | None = None,
        rules: str | None = None,
        glossary: str | None = None,
        keep: str | None = None,
        vocabulary: str | None = None,
        vocabulary_mode: VocabularyMode = "prefer",
        guard: bool = True,
        min_confidence: float | None = None,
        markup: Markup | None = None,
        approved: str | None = None,
        furigana: Furigana | None = None,
        word_spacing: bool = False,
        endpoint: str | None = None,
        prompt: str | None = None,
    ) -> Self:
        """Loads a bundled model by name, or a model folder, local or s3://. Uses a GPU if there is one.

        With an `endpoint`, the text is sent to that server, and `model` is the name of the model there.
        """
        paths = {
            "model": model,
            "rules": rules,
            "glossary": glossary,
            "keep": keep,
            "vocabulary": vocabulary,
            "approved": approved,
            "prompt": prompt,
        }
        values = {
            **{key: path and str(path) for key, path in paths.items()},
            "level": level,
            "beam_size": beam_size,
            "vocabulary_mode": vocabulary_mode,
            "guard": guard,
            "min_confidence": min_confidence,
            "markup": markup,
            "furigana": furigana,
            "word_spacing": word_spacing,
            "endpoint": endpoint,
        }
        options = Options.parse(values, "Simplifier.load")
        return cls(Loaded.read(options).rewriter(), Layout.of(options))

    def simplify(self, texts: Iterable[str | None]) -> list[Result]:
        """One result for each text, in order."""
        if isinstance(texts, str):
            raise InputError("simplify takes a list of texts; for one text, write simplify([text])")
        texts = list(texts)
        for index, text in enumerate(texts):
            if text is not None and not isinstance(text, str):
                raise InputError(f"texts[{index}] is {type(text).__name__}, not text")
        return simplify_texts(self._rewriter.rewrite, texts, self._layout)[0]

    def alternatives(self, text: str, count: int = 4) -> list[Result]:
        """Up to `count` different results, the best first, from a beam at least that wide. In a text of
        several sentences, the n-th result has each sentence's n-th rewrite, or else its last."""
        if not isinstance(text, str):
            raise InputError(f"alternatives takes one text, not {type(text).__name__}")
        if not isinstance(count, int) or not 1 <= count <= MAX_BEAM_SIZE:
            raise InputError(f"count is {count!r}, and must be from 1 to {MAX_BEAM_SIZE}")
        if not isinstance(self._rewriter, Ranker):
            return self.simplify([text])
        ranked = cache(partial(self._rewriter.rank, count=count))

        def nth(rank: int, sentences: Sequence[str]) -> list[Result]:
            return [results[min(rank, len(results) - 1)] for results in ranked(tuple(sentences))]

        found = (simplify_texts(partial(nth, rank), [text], self._layout)[0][0] for rank in range(count))
        return list({result.text: result for result in found}.values())
