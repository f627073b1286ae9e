"""What the model is told: instructions that hold no text of the corpus, and then each sentence as JSON."""

import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Self

from simp_core.errors import InputError
from simp_core.io import storage
from simp_core.options import Level

Message = dict[str, str]

_MOST_PROMPT_CHARACTERS = 100_000
_BYTES_PER_TOKEN = 4
_TOKENS_PER_MESSAGE = 5


class Question(NamedTuple):
    """All that the model gets to know about one sentence. Empty fields are left out."""

    sentence: str
    before: str = ""
    after: str = ""
    suggestions: Sequence[tuple[str, str]] = ()
    glossary: Sequence[str] = ()
    keep: Sequence[str] = ()
    avoid: Sequence[str] = ()

    def as_json(self, level: Level) -> str:
        """The sentence goes last, where a small model is least likely to take a neighbour for it."""
        context = {key: value for key, value in self._asdict().items() if value and key != "sentence"}
        return json.dumps({"level": level, **context, "sentence": self.sentence}, ensure_ascii=False)


_EXAMPLES = (
    (
        Question(
            "Tenants must notify the council prior to 1 May if they require assistance.",
            before="The lift will be closed.",
            suggestions=[("notify", "tell"), ("prior to", "before"), ("assistance", "help")],
        ),
        "Tenants must tell the council before 1 May if they need help.",
    ),
    (
        Question("The office is open on Mondays.", suggestions=[("office", "job")]),
        "The office is open on Mondays.",
    ),
    (
        Question(
            "Approximately 40% of the trees, which were planted in 2019, did not obtain sufficient water.",
            suggestions=[("Approximately", "About"), ("sufficient", "enough")],
        ),
        "About 40% of the trees, which were planted in 2019, did not get enough water.",
    ),
)


class Prompt(NamedTuple):
    """`opening` are the messages that start every request, so that a server can cache them."""

    opening: Sequence[Message]
    level: Level

    @classmethod
    def read(cls, path: str | None, level: Level) -> Self:
        """A user's file takes the place of simp's instructions and of their examples."""
        instructions = "\n".join(storage.read_lines(path or str(Path(__file__).with_name("prompt.txt"))))
        if not instructions.strip():
            raise InputError(f"{path}: is empty; --prompt takes a file of instructions for the model")
        if len(instructions) > _MOST_PROMPT_CHARACTERS:
            raise InputError(f"{path}: a prompt may have at most {_MOST_PROMPT_CHARACTERS:,} characters")
        opening = [{"role": "system", "content": instructions.strip()}]
        for question, answer in () if path else _EXAMPLES:
            opening.append({"role": "user", "content": question.as_json(level)})
            opening.append({"role": "assistant", "content": answer})
        return cls(opening, level)

    def messages(self, question: Question) -> list[Message]:
        return [*self.opening, {"role": "user", "content": question.as_json(self.level)}]

    def estimate_tokens(self, question: Question) -> int:
        return sum(estimate_tokens(m["content"]) + _TOKENS_PER_MESSAGE for m in self.messages(question))


def estimate_tokens(text: str) -> int:
    return math.ceil(len(text.encode(errors="replace")) / _BYTES_PER_TOKEN)
