"""The units that stand beside a text's numbers."""

import re
from collections.abc import Mapping
from unicodedata import normalize

_NUMBER = r"\d+(?:[.,]\d+)*"
_CURRENCY_FIRST = re.compile(rf"([$£€¥]) ?({_NUMBER})(?: ?(?:[mb]illion|bn|m)\b)?")


class Units:
    """`spellings` has a regular expression for each unit's singular."""

    def __init__(self, spellings: Mapping[str, str]) -> None:
        self._names = list(spellings)
        any_unit = "|".join(f"({spelling})" for spelling in spellings.values())
        self._pattern = re.compile(
            rf"({_NUMBER})(?:(?: [mb]illion)?[ -]?(?:{any_unit})s?(?![a-z]))?", re.IGNORECASE
        )

    def find(self, text: str) -> dict[str, set[str]]:
        """Gives each number in digits, and the names of the units that it has."""
        text = _CURRENCY_FIRST.sub(r"\2 \1", normalize("NFKC", text))
        found: dict[str, set[str]] = {}
        for match in self._pattern.finditer(text):
            number, *units = match.groups()
            names = [name for name, unit in zip(self._names, units, strict=True) if unit]
            found.setdefault(number.replace(",", ""), set()).update(names)
        return found
