"""The parts that the HTML pages are made of."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import jinja2

from simp_core.io import storage
from simp_core.results import Edit

MOST_CASES = 200
LABELS = {
    "sari": "SARI",
    "add": "SARI: add",
    "keep": "SARI: keep",
    "delete": "SARI: delete",
    "bleu": "BLEU",
    "s_bleu": "S-BLEU",
    "fkgl": "Reading grade (FKGL)",
    "wlen": "Syllables per word",
    "slen": "Words per sentence",
    "changes_facts": "Changes facts",
    "invents_number": "Invents a number",
    "loses_number": "Loses a number",
    "invents_name": "Invents a name",
    "entailed": "Entailed by the source",
}
_NOT_SHARES = ("sari", "add", "keep", "delete", "bleu", "s_bleu", "fkgl", "wlen", "slen")


class Piece(NamedTuple):
    """Text that stayed, then text that was replaced."""

    kept: str
    removed: str = ""
    added: str = ""
    rule: str | None = None


class Bar(NamedTuple):
    label: str
    value: float
    interval: tuple[float, float] | None = None


def label(key: str) -> str:
    return LABELS.get(key) or key.replace("_", " ").capitalize().replace("f1", "F1")


def heading(key: str) -> str:
    return label(key) + ("" if key in _NOT_SHARES else ", %")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def pieces(source: str, edits: Sequence[Edit]) -> list[Piece]:
    found, position = [], 0
    for edit in edits:
        if source[edit.start : edit.end] != edit.replacement:
            found.append(
                Piece(
                    source[position : edit.start], source[edit.start : edit.end], edit.replacement, edit.rule
                )
            )
            position = edit.end
    return [*found, Piece(source[position:])]


def write_page(path: str, template: str, package: str = "simp_core.io", /, **values: Any) -> None:
    """Renders a template of the package, which may use the shared ones here. All values are escaped."""
    loader = jinja2.ChoiceLoader([jinja2.PackageLoader(package), jinja2.PackageLoader("simp_core.io")])
    environment = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    environment.filters |= {"label": label, "heading": heading, "number": "{:,}".format, "counted": counted}
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    storage.write_bytes(path, environment.get_template(template).render(values).encode(errors="replace"))
