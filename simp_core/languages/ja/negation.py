"""Counts the negations of a Japanese text."""

import re

from simp_core.languages.ja.tagger import Unit

_NEGATIONS = ("ない", "無い", "ず")
_NEGATIVE = re.compile(
    "[無不未非否禁嫌廃]|欠[席如くけ]|駄目|下手|苦手|留守|滅多|まい|[詰つ]まらない|下らない|偶然|難い|見?失う|取り消す"
    "|除[く外]|以外|[失紛喪消][墜失滅]|困難|拒[む否絶]|控える|遠慮|怠る|免[除れ]|兼ねる|乏しい|曖昧|間接|[黙匿盲窒]|絶[滅句]|架空|皆無|難[航色]|徹夜|疎い"
)
# "Must", "may", "surely", "sorry" and "isn't it".
_NOT_NEGATING = re.compile(
    "(?:なければ|なくては|なくちゃ|なきゃ|ないと|ねば)(?:な[らり]|いけ)(?:な[いかく]|ません|ぬ|ん)"
    "|(?:かも[し知]れ|違いあり|すみ|申し訳あり)ません|(?:かも[し知]れ|違い|相違|すま|申し訳)な[いかく]|ませんか"
)
# These may be put with or without a negation: 絶えず is いつも, and 問わず is 関係なく.
_IDIOM = re.compile(
    "(?:絶え|思わ|相変わら|[かに]かわら|[関拘]わ?ら|問わ|のみなら|少なから|やむを[得え]|遠から|止むを得)ず"
    "|(?:申し分|かけがえの|限りでは?|[過す]ぎ|(?:ほか|他)なら|(?:ざる|やむ)を[得え]|余儀|[ま間]も|それと|ほど|程|だけで"
    "|ばかりで|差し支え|欠かせ|仕方が?|しかたが?|しか|幾度と|言うまでも|絶え間|満遍|際限|もれ|漏れ|に満た|過言では)(?:な[いかく]|ありません)"
)


def without_false_negations(text: str, *, ambiguous: bool) -> str:
    """Puts a comma in the place of each phrase that only looks like a negation."""
    text = _NOT_NEGATING.sub("、", text)
    return text if ambiguous else _IDIOM.sub("、", text)


def negates(unit: Unit, *, ambiguous: bool) -> bool:
    return unit.lemma in _NEGATIONS or (ambiguous and bool(_NEGATIVE.match(unit.lemma)))
