"""Takes a model's free rewrite apart into suggestions, so that each can be judged alone."""

from collections.abc import Iterable, Iterator

from simp_core.languages.suggestions import Suggestion
from simp_core.languages.tokens import keys
from simp_core.results import Edit
from simp_core.rules.edits import find_edits, rewritten
from simp_core.systems.base import Candidate, Draft, Rewording

# A longer change, a deletion or an insertion is seldom right without the rest of the rewrite.
_MOST_WORDS = 4


def rewordings(draft: Draft, candidates: Iterable[Candidate]) -> Iterator[Suggestion]:
    """Gives the replacements of the best candidate, each with the rule that it applied, if any."""
    best = next((own for own in candidates if isinstance(own, Rewording) and own.text), None)
    if best is None or best.text is None:
        return
    spaced_edits = find_edits(draft.spaced, best.text, best.matches)
    edits = rewritten(draft.source, draft.spaced, spaced_edits, draft.language).edits
    for edit in edits:
        if suggestion := _suggestion(draft, edit, len(edits)):
            yield suggestion


def _suggestion(draft: Draft, edit: Edit, neighbours: int) -> Suggestion | None:
    source, language = draft.source, draft.language
    removed = source[edit.start : edit.end]
    hard, simple = keys(language.spaced(removed)), keys(language.spaced(edit.replacement))
    if not all(0 < len(side) <= _MOST_WORDS and all(map(str.isalpha, side)) for side in (hard, simple)):
        return None
    if removed != removed.strip() or hard == simple or removed[0].isupper() != edit.replacement[0].isupper():
        return None
    inner = removed if edit.start else removed[1:]
    if inner != inner.lower() or all(map(language.is_function_word, hard)):
        return None  # A name, or a word that is easy already.
    name = f"{' '.join(hard)} -> {' '.join(simple)}"
    before, after = keys(language.spaced(source[: edit.start])), keys(language.spaced(source[edit.end :]))
    context = {
        "class": "whole rule" if edit.rule == name else "part of a rule" if edit.rule else "free",
        "previous": "".join(before[-1:]),
        "next": "".join(after[:1]),
        "shape": f"{len(hard)} to {len(simple)}",
        "echo": str(any(word in before + after and not language.is_function_word(word) for word in simple)),
        "function_words": str([all(map(language.is_function_word, side)) for side in (hard, simple)]),
    }
    measures = {
        "hard_rarity": max(map(language.rarity, hard)) - 5,
        "simple_rarity": max(map(language.rarity, simple)) - 4,
        "other_edits": min(neighbours, 8) / 4,
    }
    return Suggestion(edit.start, edit.end, edit.replacement, edit.rule or name, "reword", context, measures)
