"""The spellings of units and counters in Japanese, which also uses the Latin ones."""

from simp_core.languages.en import units

_OWN = {
    "percent": "パーセント",
    "dollar": "ドル",
    "pound": "ポンド",
    "euro": "ユーロ",
    "yen": "円",
    "milligram": "ミリグラム",
    "gram": "グラム",
    "kilogram": "キログラム",
    "millilitre": "ミリリットル",
    "litre": "リットル",
    "millimetre": "ミリメートル",
    "centimetre": "センチ",
    "metre": "メートル",
    "kilometre": "キロメートル",
    "second": "秒",
    "minute": "分",
    "hour": "時間",
    "day": "日",
    "week": "週",
    "month": "[かヶヵカケ箇]月",
    "year": "年|歳|才",
}
# General counters such as 個 and 件 are left out, since easy Japanese may say つ for them.
_COUNTERS = {
    "o'clock": "時",
    "calendar month": "月",
    "people": "人|名",
    "times": "回|度",
    "fold": "倍",
    "tenth": "割",
    "floor": "階",
    "tablet": "錠",
    "sachet": "包",
    "bag": "袋",
    "drop": "滴",
    "grain": "粒",
    "capsule": "カプセル",
    "cup": "杯",
    "article": "条",
    "paragraph": "項",
    "item": "号",
}
SPELLINGS = {
    name: f"{latin}|{_OWN[name]}" if name in _OWN else latin for name, latin in units.SPELLINGS.items()
} | _COUNTERS
