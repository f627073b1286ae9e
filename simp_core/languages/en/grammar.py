"""Fits a replacement into an English sentence."""

import re

from simp_core.languages.base import Grammar
from simp_core.languages.en import inflection

_LAST_ARTICLE = re.compile(r"(?:(?<![\w-])(an?)|(?:^|(?<=[.!?:\"“] )|(?<=[\"“]))(A[nN]?))(?= [\"“(]?$)")


class EnglishGrammar(Grammar):
    inflect_both = staticmethod(inflection.inflect_both)
    forms_clash = staticmethod(inflection.forms_clash)
    may_follow = staticmethod(inflection.may_follow)
    likeliest_tag = staticmethod(inflection.likeliest_tag)
    is_noun_for_verb = staticmethod(inflection.is_noun_for_verb)
    is_common_word = staticmethod(inflection.is_common_word)
    article_for = staticmethod(inflection.article_for)

    def before_replacement(self, before: str, following: str, *, shouted: bool = False) -> str:
        searched = re.sub("[AN]", lambda letter: letter[0].lower(), before) if shouted else before
        old = _LAST_ARTICLE.search(searched)
        if not old:
            return before
        article = self.article_for(following.lower() if shouted else following)
        if shouted:
            article = article.upper()
        elif old[2]:
            article = article.title()
        return before[: old.start()] + article + before[old.end() :]

    def mended(self, output: str, source: str) -> str:
        return inflection.with_right_articles(output, source)
