"""The spellings of units in Japanese, which also uses the Latin ones."""

from simp_core.languages.en import units

_OWN = {
    "percent": "パーセント",
    "dollar": "ドル",
    "pound": "ポンド",
    "euro": "ユーロ",
    "yen": "円",
    "gram": "グラム",
    "second": "秒",
    "minute": "分",
    "day": "日",
    "week": "週",
    "month": "[かヶカ]月",
    "year": "年|歳|才",
}
SPELLINGS = {
    name: f"{latin}|{_OWN[name]}" if name in _OWN else latin for name, latin in units.SPELLINGS.items()
}
