"""The model-labelled edits that the judges learn from, and the suggestions that they belong to.

A label names its sentence by a hash, so it holds none of anyone else's text.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from prose import sentence_key, sentences_of

from simp_core.io import storage
from simp_core.languages.suggestions import Suggestion
from simp_core.lexicon.lists import NO_LISTS
from simp_core.model.folder import LEXICON, find_model, read_model
from simp_core.model.judge import Caution, EditJudge, JudgeSettings
from simp_core.options import Options
from simp_core.rules.lexicon import read_lexicon
from simp_core.systems.base import Draft
from simp_core.systems.judged.proposer import JudgedProposer
from simp_core.systems.neural import Neural
from simp_core.training.judge import Labelled

FOLDER = Path(__file__).with_name("labels")
HEADER = ("sentence", "start", "end", "replacement", "kind", "verdict")

Labels = dict[str, dict[tuple[int, int, str], tuple[str, str]]]
"""For each sentence's key, the kind and the verdict of each start, end and replacement."""


def read_labels(language: str, part: str) -> Labels:
    labels: Labels = defaultdict(dict)
    path = FOLDER / f"{language}-{part}.tsv"
    for line in path.read_text("utf-8").splitlines()[1:] if path.exists() else ():
        key, start, end, replacement, kind, verdict = line.split("\t")
        labels[key][int(start), int(end), replacement] = kind, verdict
    return labels


def write_labels(language: str, part: str, labels: Labels) -> None:
    rows = [(key, *edit, *label) for key in sorted(labels) for edit, label in sorted(labels[key].items())]
    text = "".join("\t".join(map(str, row)) + "\n" for row in [HEADER, *rows])
    storage.write_bytes(str(FOLDER / f"{language}-{part}.tsv"), text.encode())


def suggest(
    model: str, sentences: Sequence[str], *, rewording: bool, relaxed: bool = False
) -> list[list[Suggestion]]:
    """Gives what the model's judge would be shown, less the margins. `relaxed` ignores `not` conditions."""
    folder = find_model(model)
    caution = Caution(min_confidence=1, min_easier=0, rewording=rewording)
    judge = EditJudge(JudgeSettings(levels={"medium": caution}, margins=False), {})
    lexicon = read_lexicon(storage.join(folder, LEXICON))
    if relaxed:
        lexicon = [
            rule._replace(conditions=tuple(own for own in rule.conditions if not own.startswith("not ")))
            for rule in lexicon
        ]
    proposer = Neural(read_model(folder), Options(model=model), None, judge, lexicon).proposer(NO_LISTS)
    assert isinstance(proposer, JudgedProposer)
    return proposer.suggest([Draft(sentence, proposer.language, NO_LISTS) for sentence in sentences])


def labelled(model: str, language: str, part: str) -> dict[str, list[Labelled]]:
    """Gives each sentence's labelled edits, as far as today's lexicon suggests them.

    Second readers mended rules against the errors that they saw, so that nearly none of those still fires.
    Training takes them all the same, since they show which rules and contexts are risky.
    """
    labels = read_labels(language, part)
    sentences = [own for own in dict.fromkeys(sentences_of(language, part)) if sentence_key(own) in labels]
    reworded = [own for own in sentences if _has_rewording(labels[sentence_key(own)].values())]
    passes = [
        (sentences, False, False),
        (reworded, True, False),
        (sentences * (part == "train"), False, True),
    ]
    found: dict[str, dict[tuple[int, int, str], Labelled]] = defaultdict(dict)
    for group, rewording, relaxed in passes:
        suggested = suggest(model, group, rewording=rewording, relaxed=relaxed) if group else []
        for sentence, suggestions in zip(group, suggested, strict=True):
            known = labels[sentence_key(sentence)]
            for own in suggestions:
                if own[:3] in known:
                    found[sentence].setdefault(own[:3], Labelled(own, known[own[:3]][1]))
    return {sentence: list(own.values()) for sentence, own in found.items()}


def _has_rewording(labels: Iterable[tuple[str, str]]) -> bool:
    return any(kind == "reword" for kind, _ in labels)
