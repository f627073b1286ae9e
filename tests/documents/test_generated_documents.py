"""Laws that hold for real pages, generated pages and noise. The oracles parse the output on their own."""

import gzip
import json
import os
import random
import re
import resource
import signal
import time
from concurrent.futures import ProcessPoolExecutor
from html.parser import HTMLParser
from multiprocessing import get_context

import pytest
from markdown_it import MarkdownIt

from simp_core import Edit, Simplifier, Status
from simp_core.pipeline.prose import plain_sentences
from simp_core.pipeline.texts import Layout
from simp_core.rules.edits import apply_edits, edited

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
FRONT_MATTER = re.compile(r"---\r?\n.*?\n---", re.DOTALL)
TEMPLATE = re.compile(r"\{%.*?%\}|\{\{.*?\}\}", re.DOTALL)
NEW = ["new", "two words", "", "a & <b>", "*x* [y](z) `", "- # 1.", "| \\", "end. Start", "_", "&amp;"]


class Vandal:
    """Replaces, inserts and deletes anywhere, always in the same way for one sentence."""

    def rewrite(self, sentences):
        return [self.one(sentence) for sentence in sentences]

    def one(self, sentence):
        chance = random.Random(sentence.encode(errors="replace"))
        edits = []
        for words in re.finditer(r"\w+(?: \w+)?,?", sentence):
            kind, new = chance.random(), chance.choice(NEW)
            if kind < 0.25:
                edits.append(Edit(*words.span(), new, "a -> b"))
            elif kind < 0.3:
                edits.append(Edit(words.end(), words.end(), f" ({new})", "a -> b"))
        return edited(sentence, edits)


class Skeleton(HTMLParser):
    """Everything in a page but its prose."""

    def __init__(self, page):
        super().__init__()
        self.parts, self.closed = [], []
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        self.parts.append((tag, attrs))
        if tag in ("code", "pre", "script", "style") or ("translate", "no") in attrs:
            self.closed.append(tag)

    def handle_endtag(self, tag):
        self.parts.append(f"/{tag}")
        if self.closed[-1:] == [tag]:
            self.closed.pop()

    def handle_data(self, data):
        self.parts += [data] if self.closed else []

    def handle_comment(self, data):
        self.parts.append(data)


def skeleton(text, markup):
    front = FRONT_MATTER.match(text) if markup == "markdown" else None
    body = TEMPLATE.sub("x", text[front.end() if front else 0 :])
    page = MARKDOWN.render(body) if markup == "markdown" else body
    return front and front[0], TEMPLATE.findall(text), Skeleton(page).parts


def simplify(text, markup, rewriter=None, **aids):
    [result] = Simplifier(rewriter or Vandal(), Layout(markup, **aids)).simplify([text])
    assert apply_edits(text, result.edits) == result.text
    return result


def real_pages(data):
    for markup, name, column in [("html", "govuk-html", "body"), ("markdown", "markdown", "text")]:
        with gzip.open(data / f"documents/{name}.jsonl.gz") as file:
            yield from ((markup, json.loads(line)[column]) for line in file)


@pytest.mark.parametrize("every", [25, pytest.param(1, marks=pytest.mark.thorough)])
def test_real_pages_are_copied_exactly_and_keep_their_markup_under_any_edits(data, every):
    copiers = {markup: Simplifier.load("copy", markup=markup) for markup in ("html", "markdown")}
    edits = 0
    for markup, text in list(real_pages(data))[::every]:
        [copy] = copiers[markup].simplify([text])
        assert (copy.text, copy.status) == (text, Status.UNCHANGED)
        result = simplify(text, markup)
        assert skeleton(result.text, markup) == skeleton(text, markup)
        edits += len(result.edits)
    assert edits > 1000


@pytest.mark.thorough
def test_real_pages_keep_their_markup_with_the_bundled_model(data):
    simplifiers = {markup: Simplifier.load("en", markup=markup) for markup in ("html", "markdown")}
    edits = 0
    for markup, text in real_pages(data):
        [result] = simplifiers[markup].simplify([text])
        assert skeleton(result.text, markup) == skeleton(text, markup)
        edits += len(result.edits)
    assert edits > 1000


INLINE = {
    "html": [
        *["<b>{}</b>", '<a href="/a?b=1&amp;c" title="a > b">{}</a>', "<code>{}</code>", "<!-- a b -->{}"],
        *['<span translate="no">{}</span>', "{}<br>", "{} &amp; &#8212;", "<img alt='a b'>{}", "{}\n  "],
    ],
    "markdown": [
        *["**{}**", "_{}_", "~~{}~~", '[{}](/a_b "a b")', "[{}][ref]", "[ref] {}", "`a b` {}", "![a b](c){}"],
        *["<i>{}</i>", "{}\\* &amp;", "{}  \nword", "{}\nword", "<http://a.b> {}", "{{{{ a | b }}}} {}"],
    ],
}
BLOCKS = {
    "html": [
        "<p>{}</p>",
        "<ul><li>{}<li>{}</ul>",
        "<td>{}</td><td>{}</td>",
        "<pre>{}</pre>",
        "<style>a b</style>",
    ],
    "markdown": [
        *["{}", "# {}", "{}\n---", "- {}\n- {}", "> 1. {}\n> {}", "| {} | {} |\n|-|-|\n| {} | a |"],
        *["```\n{}\n```", "    a b c", "<div>\n{}\n</div>", "[ref]: /a", "{{% if a b %}}\n{}"],
    ],
}


def generated(chance, markup):
    def prose(depth=0):
        pieces = chance.choices(["we pay", "the rent", "Now", "today.", "it,", "5"], k=chance.randint(1, 4))
        if depth < 3 and chance.random() < 0.8:
            pieces.insert(
                chance.randrange(len(pieces)), chance.choice(INLINE[markup]).format(prose(depth + 1))
            )
        return " ".join(pieces)

    blocks = [block.format(prose(), prose(), prose()) for block in chance.choices(BLOCKS[markup], k=4)]
    front = "---\ntitle: a b\n---\n" if markup == "markdown" and chance.random() < 0.3 else ""
    return (front + "\n\n".join(blocks)).replace("\n", chance.choice(["\n", "\r\n"]))


def check_generated(markup, seed):
    text = generated(random.Random(seed), markup)
    result = simplify(text, markup)
    assert skeleton(result.text, markup) == skeleton(text, markup), seed
    for sentence in plain_sentences(text, result.sentences, markup):
        offered = {edit.replacement.strip() for edit in Vandal().one(sentence.source).edits}
        assert {edit.replacement.strip() for edit in sentence.edits} <= offered, seed
    return len(result.edits)


@pytest.mark.parametrize("markup", ["html", "markdown"])
def test_generated_pages_keep_their_markup_and_read_as_their_plain_edits_say(markup):
    assert sum(check_generated(markup, seed) for seed in range(200)) > 200


NOISE = [
    *"<>&*_`[]()!\\|#-~{}%\"'“”‘’「」«»=:;/.,\n\n\r\t   \0\ufeff\xad\u2028\u2029\x85\xa0\ud800😀。（）",
    *[
        "we pay",
        "Rent",
        "ALL CAPITALS",
        "書籍",
        "（ほん）",
        "を買う",
        "\n\n",
        "\r\n",
        "    ",
        "> ",
        "- ",
        "1. ",
    ],
    *[
        "<p>",
        "</p>",
        "<b>",
        "</b>",
        "<code>",
        "</code>",
        "<ruby>",
        "<rt>",
        "</ruby>",
        "<sup>",
        "</sup>",
        "<br>",
    ],
    *[
        "<!--",
        "-->",
        "<![",
        "<?",
        "<script>",
        "<td>",
        "<a b='",
        "&amp;",
        "&#",
        "&#0;",
        "&#1;",
        "&fjlig;",
        "9" * 20,
    ],
    *[
        "```",
        "**",
        "](a)",
        "[a]: b\n",
        "\n|-|-|\n",
        "---\n",
        "{{",
        "}}",
        "{% raw %}",
        "{% endraw %}",
        "<a@b.c>",
    ],
]


def check_noise(markup, seed):
    chance = random.Random(seed)
    text = "".join(chance.choices(NOISE, k=chance.randint(1, 60)))
    result = simplify(text, markup)
    places = [0, *(place for edit in result.edits for place in edit.place()), len(text)]
    assert places == sorted(places), seed
    assert len(plain_sentences(text, result.sentences, markup)) == len(result.sentences)
    if "\ud800" not in text:
        aided = simplify(text, markup, furigana="ruby", word_spacing=True)
        aids = re.compile(r"<ruby>|<rt>\w+</rt></ruby>| ")
        assert aids.sub("", aided.text) == aids.sub("", result.text), seed


@pytest.mark.parametrize("markup", [None, "text", "html", "markdown"])
def test_noise_gives_a_result_whose_edits_are_in_order_and_whose_aids_come_off(markup):
    for seed in range(200):
        check_noise(markup, seed)


def fuzz(markup, seconds):
    """Runs in a process of its own, which the caps on memory and time may end."""
    resource.setrlimit(resource.RLIMIT_DATA, (4 << 30, 4 << 30))
    seed, deadline = 0, time.process_time() + seconds
    while time.process_time() < deadline:
        signal.setitimer(signal.ITIMER_PROF, 30)
        check_noise(markup, seed)
        if markup in BLOCKS:
            check_generated(markup, seed)
        else:
            check_noise(None, seed)
        seed += 1
    return seed


@pytest.mark.thorough
@pytest.mark.parametrize("markup", ["text", "html", "markdown"])
def test_a_parser_takes_noise_and_generated_pages_for_minutes(markup):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        assert pool.submit(fuzz, markup, float(os.environ.get("SIMP_FUZZ_SECONDS", "600"))).result() > 0
