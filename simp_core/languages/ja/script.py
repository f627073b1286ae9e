"""The characters that Japanese is written in."""

import re

KANA = re.compile("[\u3041-\u30ff\uff66-\uff9f]")
JAPANESE = re.compile("[\u3001-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uffef]")
KANJI = "[\u3400-\u9fff\uf900-\ufaff\U00020000-\U0002ffff々〆〇]"
EMOJI = "[\u2600-\u27bf\u2b50\ufe0f\u200d\U0001f000-\U0001faff]"
_TO_HIRAGANA = {code: code - 0x60 for code in range(ord("ァ"), ord("ヴ") + 1)} | {
    ord("ヶ"): ord("か"),
    ord("ヵ"): ord("か"),
}


def common_kanji() -> list[str]:
    """Gives the first level of JIS X 0208."""
    codes = (bytes([row, cell]) for row in range(0xB0, 0xD0) for cell in range(0xA1, 0xFF))
    return [kanji for code in codes if len(kanji := code.decode("euc_jp", "ignore")) == 1]


def hiragana(text: str) -> str:
    return text.translate(_TO_HIRAGANA)
