"""Conjugates the verb at the end of a phrase."""

import re
from functools import lru_cache
from typing import NamedTuple

from simp_core.languages.ja.tagger import tag

# The a, i, e and o rows of each godan ending, and its stem before て and た.
_ROWS = {
    "う": "わいえおっ",
    "く": "かきけこい",
    "ぐ": "がぎげごい",
    "す": "さしせそし",
    "つ": "たちてとっ",
    "ぬ": "なにねのん",
    "ぶ": "ばびべぼん",
    "む": "まみめもん",
    "る": "らりれろっ",
}
FORMS = ("plain", "negative", "zu", "masu", "te", "ba", "volitional", "passive", "causative", "potential")
"""Each is what stands before its auxiliary. The last three are the stems of ichidan verbs."""
_ICHIDAN = ("る", "", "", "", "", "れ", "よう", "られ", "させ", "られ")
_SURU = ("する", "し", "せ", "し", "し", "すれ", "しよう", "され", "させ", "でき")
_KURU = ("くる", "こ", "こ", "き", "き", "くれ", "こよう", "こられ", "こさせ", "こられ")
_HONORIFIC = re.compile("(?:くださ|下さ|なさ|いらっしゃ|おっしゃ|ござ)る$")
_SINO_GODAN = re.compile("(?<![\u3400-\u9fff])[愛訳略属適]する$")


class Verb(NamedTuple):
    """`endings` follow `stem` in the order of `FORMS`. A `voiced` verb takes で and だ for て and た."""

    stem: str
    endings: tuple[str, ...]
    voiced: bool
    lemma: str

    def form(self, name: str) -> str:
        return self.stem + self.endings[FORMS.index(name)]

    def before(self, auxiliary: str) -> str:
        """Gives the verb with an auxiliary that starts with て or た, or with their voiced forms."""
        first = ("てで" if auxiliary[0] in "てで" else "ただ")[self.voiced]
        return self.form("te") + first + auxiliary[1:]


@lru_cache(maxsize=20_000)
def verb_of(phrase: str) -> Verb | None:
    """Gives the verb that ends a phrase in its dictionary form, or None if its class is not certain."""
    if phrase[-1] not in _ROWS or _HONORIFIC.search(phrase) or _SINO_GODAN.search(phrase):
        return None
    # A particle before it and a noun after it make MeCab read a short word as a verb.
    last = tag(f"{'' if phrase[0] in 'をにがとでへ' else 'それを'}{phrase}こと")[-2]
    if last.kind not in ("動詞", "助動詞") and last.subkind != "動詞的":
        return None
    return conjugated(phrase, last.conjugation, last.lemma)


def conjugated(phrase: str, conjugation: str, lemma: str) -> Verb | None:
    """`conjugation` is UniDic's class of the verb that ends the phrase."""
    if conjugation == "サ行変格":
        return Verb(phrase[:-2], _SURU, False, lemma) if phrase.endswith("する") else None
    if conjugation == "カ行変格":
        endings = tuple("来" + ending[1:] for ending in _KURU) if phrase.endswith("来る") else _KURU
        return Verb(phrase[:-2], endings, False, lemma)
    if conjugation.startswith(("上一段", "下一段", "助動詞-レル")):
        return Verb(phrase[:-1], _ICHIDAN, False, lemma)
    if not conjugation.startswith("五段") or phrase[-1] not in _ROWS:
        return None
    last = phrase[-1]
    a, i, e, o, te = tuple(_ROWS[last])
    te = {"行く": "っ", "問う": "う", "請う": "う"}.get(lemma, te)
    return Verb(
        phrase[:-1], (last, a, a, i, te, e, o + "う", a + "れ", a + "せ", e), last in "ぐぬぶむ", lemma
    )


def without_potential(base: str, lemma: str) -> str | None:
    """Gives 行う for 行える, which UniDic files under that lemma."""
    row = _ROWS.get(lemma[-1])
    if row and base.endswith(row[2] + "る") and not lemma.endswith(base[-2:]):
        return base[:-2] + lemma[-1]
    return None
