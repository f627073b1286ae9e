"""A rewrite may not add a sentence that is not whole, or that says nothing that the others lack."""

from collections import Counter

from simp_core.checks.base import Check
from simp_core.languages.analysis import Analysis
from simp_core.languages.tokens import rough_sentences, words


class Fragment(Check):
    name = "fragment"

    def refuses(self, source: Analysis, output: Analysis) -> bool:
        return _count_fragments(output) > _count_fragments(source)


def _count_fragments(analysis: Analysis) -> int:
    sentences = rough_sentences(analysis.text)
    if len(sentences) == 1:
        return analysis.language.is_fragment(sentences[0])
    contents = [
        {word for word in words(sentence) if analysis.is_content(word) or word[0].isdigit()}
        for sentence in sentences
    ]
    counts = Counter(word for content in contents for word in content)
    return sum(
        analysis.language.is_fragment(sentence) or all(counts[word] > 1 for word in content)
        for sentence, content in zip(sentences, contents, strict=True)
    )
