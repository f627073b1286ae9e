"""The units that stand beside a text's numbers."""

import re
from unicodedata import normalize

# Each unit's spellings, singular.
_UNITS = """%|percent|per cent|パーセント  \\$|dollar|ドル  £|pound|lb|ポンド  €|euro|ユーロ  ¥|yen|円
    mg|milligram  mcg|μg|microgram  g|gram|グラム  kg|kilogram|kilo  ml|millilit(?:re|er)  lit(?:re|er)
    mm|millimet(?:re|er)  cm|centimet(?:re|er)  m|met(?:re|er)  km|kilomet(?:re|er)  mi|mile  ft|foot|feet
    sec|second|秒  min|minute|分  hr|hour  day|日  week|週  month|[かヶカ]月  year|年|歳|才
    a\\.?m  p\\.?m"""
_SPELLINGS = re.split(r"\s{2,}", _UNITS)
_UNIT = "|".join(f"({unit})" for unit in _SPELLINGS)
_NUMBER = r"\d+(?:[.,]\d+)*"
_AFTER = re.compile(rf"({_NUMBER})(?:(?: [mb]illion)?[ -]?(?:{_UNIT})s?(?![a-z]))?", re.IGNORECASE)
_BEFORE = re.compile(rf"([$£€¥]) ?({_NUMBER})(?: ?(?:[mb]illion|bn|m)\b)?")


def units(text: str) -> dict[str, set[int]]:
    """Each number in digits, and a code for each unit that it has."""
    found: dict[str, set[int]] = {}
    for match in _AFTER.finditer(_BEFORE.sub(r"\2 \1", normalize("NFKC", text))):
        codes = (code for code, unit in enumerate(match.groups()[1:]) if unit)
        found.setdefault(match[1].replace(",", ""), set()).update(codes)
    return found
