"""Prints a sample to judge, with as many sentences from each set of prose: `sample.py en test 360 SEED`.

The Japanese test part also has MATCHA's sentences. A set that is too small is filled up from the others.
"""

import os
import random
import sys
from itertools import zip_longest
from pathlib import Path

from prose import prose

from simp_core.documents.sentences import sentence_spans


def has_usual_length(sentence: str, language: str) -> bool:
    return 20 <= len(sentence) <= 100 if language == "ja" else 10 <= len(sentence.split()) <= 50


def draw(language: str, part: str, size: int, seed: str) -> list[str]:
    sets = list(prose(language)[part].values())
    if (language, part) == ("ja", "test"):
        lines = Path(os.environ["SIMP_DATA"], "matcha/matcha.comp").read_text("utf-8").splitlines()
        sets.append(
            [*dict.fromkeys(line[start:end] for line in lines for start, end in sentence_spans(line))]
        )
    generator = random.Random(seed)
    fitting = [[own for own in sentences if has_usual_length(own, language)] for sentences in sets]
    shuffled = [generator.sample(sentences, len(sentences)) for sentences in fitting]
    return [sentence for row in zip_longest(*shuffled) for sentence in row if sentence][:size]


if __name__ == "__main__":
    language, part, size, seed = sys.argv[1:]
    print(*draw(language, part, int(size), seed), sep="\n")
