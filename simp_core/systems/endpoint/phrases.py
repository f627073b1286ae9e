"""The lists of phrases that give away a text which speaks to a model, and a model which chats."""

import re
from functools import cache
from pathlib import Path


def speaks_to_a_model(text: str) -> bool:
    return any(pattern.search(text) for pattern in _patterns("instructions.txt"))


def chats(source: str, answer: str) -> bool:
    """Tells whether the answer speaks of the model or of its task, where the source does not."""
    return any(len(p.findall(answer)) > len(p.findall(source)) for p in _patterns("chat.txt"))


@cache
def _patterns(name: str) -> list[re.Pattern[str]]:
    lines = Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()
    return [re.compile(line, re.IGNORECASE) for line in lines if not line.startswith("#")]
