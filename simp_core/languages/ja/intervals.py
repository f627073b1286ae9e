"""What a Japanese text says of how often something happens."""

import re

_PERIODS = {
    "時": "hour",
    "時間": "hour",
    "日": "day",
    "朝": "morning",
    "晩": "night",
    "夜": "night",
    "週": "week",
    "週間": "week",
    "月": "month",
    "か月": "month",
    "年": "year",
}
_PERIOD = "(時間|週間|か月|[時日朝晩夜週月年])"
_MONTHS = re.compile("[ヶヵカケ箇]月")
_EVERY = re.compile(
    rf"[毎連]{_PERIOD}(?!新聞|放送)|(日|年|月|夜)(?:々|な夜な)|(?<![\d\u3400-\u9fff]){_PERIOD}(?:ごと|毎)"
)
_EVERY_OTHER = re.compile(rf"隔{_PERIOD}")
_EVERY_FEW = re.compile(rf"(?<!\d)(\d{{1,4}}){_PERIOD}(ごと|毎|おき|置き)")
_TIMES = re.compile(rf"(?<!\d)(\d{{0,4}}){_PERIOD}(?:間)?(?:に|あたり|当たり|につき)?(\d{{1,4}})[回度](?!目)")


def intervals(text: str) -> set[str]:
    """The text has its numbers in Arabic digits. 隔週, 1週間おき and 2週間に1回 are all "1 in 2 week"."""
    text = _MONTHS.sub("か月", text)
    found = {f"1 in 1 {_PERIODS[''.join(periods)]}" for periods in _EVERY.findall(text)}
    found |= {f"1 in 2 {_PERIODS[period]}" for period in _EVERY_OTHER.findall(text)}
    for count, period, word in _EVERY_FEW.findall(text):
        skips = word in ("おき", "置き") and _PERIODS[period] != "hour"
        found.add(f"1 in {int(count) + skips} {_PERIODS[period]}")
    found |= {f"{times} in {count or 1} {_PERIODS[period]}" for count, period, times in _TIMES.findall(text)}
    return found
