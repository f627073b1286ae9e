"""Edits go back between the right tags, and what is not prose stays."""

import re

import pytest

from simp_core import Edit, Result, Simplifier, Status
from simp_core.documents.formats import format_of
from simp_core.documents.markdown import Markdown
from simp_core.documents.wrapping import looks_wrapped
from simp_core.pipeline.prose import plain_sentences, prose_sentences
from simp_core.pipeline.texts import Layout
from simp_core.results import passed_through
from simp_core.rules.edits import apply_edits, edited, find_edits

SWAPS = {
    "an automobile": "a car",
    "an edifice": "a big house",
    "obtain": "get",
    "Obtain": "Get",
    "OBTAIN": "get",
    "prior to": "before",
    "effective": "good",
    "vision": "sight",
    "approx": "about",
    ", but": ". But",
    "very ": "",
    "research": "R&D <x> *y* [z] a|b",
    "Number": "# 1",
    "書籍": "本",
    "、また": "。また",
    "購入し": "買っ",
}


class Swapper:
    """Makes every swap wherever it can, blind to code and quotations, each with a confidence of a half."""

    def __init__(self):
        self.seen = []

    def rewrite(self, sentences):
        self.seen += sentences
        return [self.one(sentence) for sentence in sentences]

    def one(self, sentence):
        edits = [
            Edit(*found.span(), SWAPS[found[0]], f"{found[0]} -> x", confidence=0.5)
            for found in re.finditer("|".join(SWAPS), sentence)
        ]
        edits += [
            Edit(found.end(), found.end(), " (a will)", "probate -> (a will)", confidence=0.5)
            for found in re.finditer("probate", sentence)
        ]
        result = edited(sentence, edits)
        return Result(result.text, result.status, result.edits, 0.5 ** len(edits))


class Fixed:
    def __init__(self, answer):
        self.answer = answer

    def rewrite(self, sentences):
        return [self.answer(sentence) for sentence in sentences]


def simplify(text, markup=None, rewriter=None, **aids):
    [result] = Simplifier(rewriter or Swapper(), Layout(markup, **aids)).simplify([text])
    assert apply_edits(text, result.edits) == result.text
    return result


def both(case):
    """Reads `⟦old→new⟧` in a case as what the source and the output have there."""
    return tuple(re.sub(r"⟦(.*?)→(.*?)⟧", side, case, flags=re.DOTALL) for side in (r"\1", r"\2"))


HTML = [
    '<p title="obtain">You ⟦obtain→get⟧ <a href="/obtain?a=1&b=2">⟦an automobile→a car⟧</a>.</p>',
    "<p>Buy ⟦an→a⟧ <b>⟦automobile→car⟧</b> or ⟦an→a⟧ <i>⟦edifice→big house⟧</i>.</p>",
    "<p>We left⟦,→.⟧ <b>⟦but→But⟧ they</b> stayed.</p>",
    "<p>Pay prior <b>to</b> May, and ⟦obtain→get⟧ it. Ob<b>tain</b> it.</p>",
    "<p>Apply for <a href=x><b>probate</b></a>⟦→ (a will)⟧ now. Then probate ends.</p>",
    "<p>A <b>very </b>big and <i>⟦very →⟧small</i> one.</p>",
    "<p>We fund ⟦research→R&amp;D &lt;x&gt; *y* [z] a|b⟧ &amp; ⟦&#111;btain→get⟧&nbsp;it &copy 1 < 2.</p>",
    "<p>Pay ⟦prior&nbsp;to→before⟧ May. Pay ⟦prior\r\n   to →before\r\n   ⟧May.</p>",
    "<p>Buy ⟦an&nbsp;automobile→a&nbsp;car⟧.</p>",
    "<p>Pay all of the money prior<br>to May.</p>",
    "<p>Run <code>obtain <b>it</b></code> or <kbd>obtain</kbd> to ⟦obtain→get⟧ it.</p><pre>obtain it</pre>",
    "<div><script>if (a<b) obtain('</p> obtain')</script><style>.obtain {}</style>We ⟦obtain→get⟧.</div>",
    "<p>We <!-- obtain -- > obtain --> ⟦obtain→get⟧ it.</p><textarea><b>obtain it</b></textarea>",
    '<div translate="no"><p>We obtain it.<p translate=yes>We ⟦obtain→get⟧ it.</div><p>We ⟦obtain→get⟧ it.',
    '<p>Buy an <span translate="NO">automobile</span> from <b class="a notranslate">Obtain</b>.</p>',
    "<p>He said <q>obtain it</q>, <abbr title=x>obtain</abbr>, &ldquo;<b>obtain</b> it&rdquo;.</p>",
    "<ul><li>We “obtain<li>We ⟦obtain→get⟧ it</ul><select><option>Obtain it</select>",
    '<p {% if a > b %}class="obtain"{% endif %}>⟦Obtain→Get⟧ {{ a | obtain: "<b>" }}.</p>',
    "<p>We ⟦obtain→get⟧ it.</p><?php echo 1 > 2; obtain it ?><![CDATA[obtain]]><a href='obtain it",
    "<p>We <code>obtain</p><p>and obtain</code> and ⟦obtain→get⟧ it.</p>",
    "<p><ruby>書籍<rt>しょせき</rt></ruby>を⟦購入し→買っ⟧た。</p>",
]
MARKDOWN = [
    "---\ntitle: Obtain it\n---\n\n# ⟦Obtain→Get⟧ it #\n\n⟦Obtain→Get⟧ it\n===\n",
    "\ufeff+++\r\ntitle = 'Obtain it'\r\n+++\r\n⟦Obtain→Get⟧ it.\r\n",
    "---\rtitle: We obtain it\r---\r⟦Obtain→Get⟧ it.\r",
    "+++\rtitle = We obtain it\r+++\r⟦Obtain→Get⟧ it.\r",
    "| ⟦Obtain→Get⟧ | prior |\n|---|---|\n| to `a\\|obtain` \\| ⟦obtain→get⟧ | ⟦obtain→get⟧ |\n",
    "```sh\nobtain it\n```\n\n    obtain it\n\n- ⟦Obtain→Get⟧ it\n\n  ~~~\n  obtain\n  ~~~\n",
    '[⟦Obtain→Get⟧ it](/obtain "obtain it") ![obtain](obtain.png) <http://a.b/obtain> ``obtain ` it``.',
    "[Obtain], [obtain][] and [⟦obtain→get⟧ it][obtain].\n\n[obtain]: /obtain 'obtain it'\n",
    "> 1. Pay ⟦prior\r\n>    to →before\r\n>    ⟧May, and\r\n>\t⟦obtain→get⟧ it.",
    "# A\nPay **⟦all prior\nto→all\nbefore⟧** May.",
    "Buy ⟦an→a⟧ **⟦automobile→car⟧**, ~~⟦obtain→get⟧~~ _probate_⟦→ (a will)⟧.",
    "**We** fund ⟦research→R&D \\<x> \\*y\\* \\[z\\] a\\|b⟧.\n\n⟦Number→\\# 1⟧ wins.",
    "# A\n<div>\nWe fund ⟦research→R&amp;D &lt;x&gt; *y* [z] a|b⟧.\n</div>",
    '# A\n<div translate="no">\n\nWe obtain it.\n\n</div>\n\nWe <code>obtain</code> and ⟦obtain→get⟧ it.',
    '[⟦Obtain→Get⟧ it]({% page "/obtain" %}).\n{% include a.html\n\n  text="obtain it" %}\n⟦Obtain→Get⟧.',
    "# A\n{% comment %}\n\nWe obtain it.\n\n{% endcomment %}\n\nWe ⟦obtain→get⟧ it.[^obtain]\n{: .obtain}",
    "# Obtain it\n\nSee [how to ⟦obtain→get⟧ it](#obtain-it).\n\n# ⟦Obtain→Get⟧ more",
    "Use `{{` to ⟦obtain→get⟧ it.\n\n```\n}} obtain\n```\n\nWe ⟦obtain→get⟧ it.",
    "We [obtain] it.\n\nWe ⟦obtain→get⟧ it.\n\n[get]: /a-link-that-was-not-there\n",
    "Run this:\n\n    echo obtain it\n\nThen ⟦obtain→get⟧ it.",
]
DIRTY = [
    "You ⟦obtain→get⟧ it. VISITORS MUST OBTAIN A PERMIT.",
    "It is in- effective, in-\neffective or ⟦effective→good⟧ without super- vision.",
    "The de\u00adpart\u00adment will ⟦ob\u00adtain→get⟧ it.",
    "You ⟦obtain→get⟧ {n, plural, one {# to obtain. Go} other {{n} to obtain}} today.",
    "⟦Obtain→Get⟧ «obtain», %(obtain)s, ${obtain}, *|obtain|*, [[obtain it]], <obtain it> or [OBTAIN IT].",
    '{% include note.html text="We obtain it. You obtain it." %}',
    "We ⟦obtain→get⟧ the approx. 40 cars.",
    "Select \"Obtain credit\", 'Obtain it' or ‘the tenants’ right to obtain it’ to ⟦obtain→get⟧ it.",
    "“We obtain it. We obtain more. We obtain all,” she said. They ⟦obtain→get⟧ none.",
    "“We obtain it.\n\nWe obtain more.\n\nWe obtain all.” They ⟦obtain→get⟧ none.",
    "“We obtain it.\n\n“We obtain all.” They ⟦obtain→get⟧ none.",
    "The tenants' men don't ⟦obtain→get⟧ the 5\" pipe, or ⟦obtain→get⟧ the '90s owners' 6\" one.",
    "See https://a.org/obtain or obtain@a.org to ⟦obtain→get⟧ it.",
    "彼は「書籍を購入した。書籍だ。」と述べ、⟦書籍→本⟧を⟦購入し→買っ⟧た😀",
    "書籍（しょせき）を⟦購入し→買っ⟧た⟦、また→。また⟧売った。",
    "兄は高価な書籍（しょせき）と、店の奥の棚に並んでいたこの大きな⟦書\n籍→本\n⟧を、\n⟦購入し→買っ⟧た。",
]


@pytest.mark.parametrize("named", [True, False], ids=["named", "guessed"])
@pytest.mark.parametrize(
    ("markup", "case"),
    [*(("html", c) for c in HTML), *(("markdown", c) for c in MARKDOWN), *(("text", c) for c in DIRTY)],
)
def test_only_prose_is_rewritten(markup, case, named):
    source, expected = both(case)
    assert simplify(source, markup if named else None).text == expected


@pytest.mark.parametrize(
    ("markup", "text", "sentences"),
    [
        ("html", "<p>Do <b>not</b>\n  go to A&amp;E. <img src=a> Stay.", ["Do not go to A&E.", "Stay."]),
        ("html", "<tr><td>Band A<td>&pound;5 a year<tr><th>and so</th>", ["Band A", "£5 a year", "and so"]),
        (
            "html",
            "Press <img src=a> or <code>a. B</code>.<sup>1</sup> Go.",
            ["Press {image} or `a. B`.", "Go."],
        ),
        ("html", "Town Hall<br>High Street", ["Town Hall", "High Street"]),
        (
            "markdown",
            "We told\nMr *Okafor*\\! Go.\n- one\n- two",
            ["We told Mr Okafor!", "Go.", "one", "two"],
        ),
        ("markdown", "Fees\n{% endif %}\nthey rise\n\n{{ name }}", ["Fees", "they rise"]),
        (None, "**Our fees**\nYou pay monthly.", ["Our fees", "You pay monthly."]),
        (
            None,
            "Li et al. [2011] saw approx. 40 cars. No. 5 won.",
            ["Li et al. [2011] saw approx. 40 cars.", "No. 5 won."],
        ),
        (None, "明日（あした）は高価な書籍を、\n購入する🎉", ["明日は高価な書籍を、購入する"]),
        (None, "明日は晴天です😀書籍を購入します🎉", ["明日は晴天です", "書籍を購入します"]),
        (None, "兄は高価な書籍を\n購入しなかった。", ["兄は高価な書籍を購入しなかった。"]),
    ],
)
def test_a_rewriter_gets_whole_sentences_of_plain_prose(markup, text, sentences):
    rewriter = Swapper()
    simplify(text, markup, rewriter)
    assert rewriter.seen == [sentence.text for sentence in prose_sentences(text, markup)] == sentences


def test_a_line_longer_than_the_splitters_window_loses_no_sentence_and_gains_none():
    sentences = [f"Dr. Li paid {'very ' * (n * n % 1500)}much." for n in range(45)]
    assert [sentence.text for sentence in prose_sentences(" ".join(sentences))] == sentences


def test_a_sentence_has_the_confidence_of_the_edits_that_were_made():
    text = "<p>We <b>obtain</b> it prior <i>to</i> June. Pay prior <i>to</i> June.</p>"
    first, second = (result := simplify(text)).sentences
    assert (text[first.start : first.end], first.text) == both(
        "We <b>⟦obtain→get⟧</b> it prior <i>to</i> June."
    )
    assert (first.status, first.confidence, first.checks) == (Status.SIMPLIFIED, 0.5, ("markup",))
    assert (second.status, second.confidence, result.confidence) == (Status.UNCHANGED, 1, 0.5)


def test_an_explanation_that_has_no_place_is_given_at_the_next_use():
    source, expected = both('Press "probate now". Get probate⟦→ (a will)⟧. Then probate ends.')
    assert simplify(source).text == expected


def reworded(target, status=Status.SIMPLIFIED):
    return Fixed(lambda sentence: Result(target, status, find_edits(sentence, target)))


def test_a_free_rewording_that_moves_words_is_made_whole_or_not_at_all():
    rewriter = reworded("We pay the rent every month.")
    assert simplify("Every month we pay the <b>rent</b>.", "html", rewriter).text == (
        "We pay the <b>rent</b> every month."
    )
    assert not simplify("Every <b>month</b> we pay the rent.", "html", rewriter).edits


def test_what_an_editor_approved_may_change_a_quotation_but_not_code():
    rewriter = reworded('Press "Get it" or `get`.', Status.APPROVED)
    assert simplify('Press "Obtain it" or `get`.', None, rewriter).text == 'Press "Get it" or `get`.'
    result = simplify('Press "Obtain it" or `obtain`.', None, rewriter)
    assert (result.status, result.edits, result.checks) == (Status.UNSAFE, (), ("markup",))


@pytest.mark.parametrize(
    ("approved", "expected"),
    [
        ("Then go and ask for one.", "Then go <a>and ask for one</a>."),
        ("Then apply.", "Then <a>apply</a>."),
    ],
)
def test_what_an_editor_approved_is_spread_over_the_tags_that_it_crosses(approved, expected):
    rewriter = reworded(approved, Status.APPROVED)
    result = simplify("Then submit <a>an application</a>.", "html", rewriter)
    assert (result.text, result.status) == (expected, Status.APPROVED)


def test_a_sentence_that_was_passed_through_keeps_its_tags_and_its_glossary():
    def glossed(sentence):
        edit = Edit(0, len(sentence), sentence.replace("obtain", "get"), reason=Status.UNSAFE)
        return Result(edit.replacement, Status.UNSAFE, (edit,))

    source, expected = both("We <b>⟦obtain→get⟧</b> A&amp;E,\n <code>obtain</code> and <i>it</i>.")
    assert simplify(source, "html", Fixed(glossed)).text == expected
    result = simplify(source, "html", Fixed(lambda sentence: passed_through(sentence, Status.UNSAFE)))
    assert result.edits == (Edit(0, len(source), source, reason=Status.UNSAFE),)


def test_a_stored_sentence_gives_its_plain_source_output_and_edits():
    text = "<p>It rained.</p><p>Buy an <b>automobile</b> for\n research, but prior\nto <a>probate</a></p>"
    [plain] = plain_sentences(text, simplify(text).sentences[1:])
    expected = Swapper().one("Buy an automobile for research, but prior to probate")
    assert plain == ("Buy an automobile for research, but prior to probate", expected.text, expected.edits)


@pytest.mark.parametrize(
    ("markup", "opener", "fits"), [("html", "<div>", 256), ("markdown", "> ", 39), ("markdown", "[ ", 40)]
)
def test_nesting_past_the_limit_passes_the_text_through(markup, opener, fits):
    assert simplify(opener * fits + "We obtain it.", markup).status == Status.SIMPLIFIED
    text = opener * (fits + 1) + "We obtain it."
    assert simplify(text, markup) == Result(text, Status.TOO_LONG)


def test_end_tags_that_html_lets_one_omit_are_no_nesting():
    text = "<table>" + "<tr><td><p><font>We obtain it.<td><ul><li>a<li>b" * 300
    assert simplify(text, "html").text == text.replace("obtain", "get")


@pytest.mark.parametrize(
    ("markup", "aids", "case"),
    [
        (None, {"furigana": "brackets"}, "兄⟦→（あに）⟧は⟦書籍→本（ほん）⟧を⟦購入し→買（か）っ⟧た。"),
        (None, {"furigana": "brackets"}, "明日（あす）は⟦書籍→本（ほん）⟧だ。 We ⟦obtain→get⟧ it."),
        (None, {"word_spacing": True}, "兄は⟦→ ⟧⟦書籍→本⟧を⟦→ ⟧⟦購入し→買っ⟧た。"),
        (
            "html",
            {"furigana": "ruby", "word_spacing": True},
            '<p title="本"><ruby>兄<rt>あに</rt></ruby>は⟦→ ⟧<b>⟦書籍→<ruby>本<rt>ほん</rt></ruby>⟧</b>だ。'
            "<code>本</code></p><title>本だ</title>",
        ),
        ("markdown", {"furigana": "ruby"}, "これは⟦→<ruby>⟧**本**⟦→<rt>ほん</rt></ruby>⟧だ。"),
        ("markdown", {"furigana": "brackets"}, "これは**本**⟦→（ほん）⟧だ。"),
    ],
)
def test_aids_are_added_to_the_prose_of_the_output(markup, aids, case):
    source, expected = both(case)
    result = simplify(source, markup, **aids)
    assert result.text == expected
    assert result.sentences == simplify(source, markup).sentences


def test_wrapped_paragraphs_are_told_from_lines_that_stand_alone():
    wrapped = [
        "Influenza vaccination",
        "",
        "Individuals who are pregnant or who have a chronic condition are",
        "eligible to receive the vaccination free of charge. You should not",
        "attend the clinic if you are currently experiencing a fever or have",
        "previously had a severe allergic reaction to the vaccine.",
    ]
    assert looks_wrapped(wrapped)
    assert not looks_wrapped([f"{line.capitalize()}." for line in wrapped])
    assert not looks_wrapped([line.capitalize() for line in wrapped])
    assert not looks_wrapped([])


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "text", ["Run this:\n\n    obtain it", "A title\n# Obtain it", "a | b\n--|--\nc | d"]
)
def test_markdown_is_guessed_with_any_line_ends(text, end):
    assert isinstance(format_of(text.replace("\n", end), None), Markdown)
