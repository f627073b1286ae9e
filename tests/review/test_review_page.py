"""The review page, used in a real browser as an editor would."""

import csv
import json
import random

import pytest
from nights import fits_its_width, night, sentences_of, violations
from playwright.sync_api import expect

from simp_core.corpus.finished import FinishedRun
from simp_core.lexicon.approved import Approved
from simp_core.lexicon.terms import Terms
from simp_core.review.page import write_review_page

SCRIPT = '</script><script>document.title = "run"</script> <!-- <img src="x"> was purchased.'
FORMULA = "=SUM(A1) was obtained."
PAGES = {
    "slug": ["cars", "homes", "<b>fees</b>"],
    "title": ["Cars", "It is our residence.", "Fees"],
    "body": [
        "Read this. We obtained an automobile. Then we left.",
        "<p>They <b>obtained</b> the keys.</p>",
        "Pay the premium now. We purchased it. Wait ten days.",
    ],
}


@pytest.fixture
def review(browser, tmp_path):
    """Writes the page of tmp_path/out and opens it. It must ask for nothing else, and raise no error."""
    context, requests, errors = browser.new_context(), [], []
    context.set_default_timeout(20_000)
    context.on("request", lambda request: requests.append(request.url))
    context.on("weberror", lambda error: errors.append(error.error.message))
    context.on("console", lambda message: message.type == "error" and errors.append(message.text))
    path = tmp_path / "review.html"

    def open_page():
        write_review_page(str(path), FinishedRun(str(tmp_path / "out")))
        page = context.new_page()
        page.goto(path.as_uri())
        return page

    yield open_page
    context.close()
    assert set(requests) == {path.as_uri()}
    assert errors == []


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def download(page, button, folder):
    with page.expect_download() as started:
        page.click(button)
    started.value.save_as(path := folder / started.value.suggested_filename)
    return path


def queue(page):
    return page.locator("#queue button > span").all_text_contents()


def test_what_an_editor_decides_survives_a_reload_and_comes_out_approved_the_next_night(review, tmp_path):
    earlier = tmp_path / "approved.csv"
    earlier.write_text("source,approved\nRead this.,Please read this.\n")
    night(tmp_path, PAGES, id_column="slug", approved=earlier)
    page = review()
    expect(page.locator("#place")).to_have_text("slug cars · column body · row 1")
    expect(page.locator("#before")).to_contain_text("Please read this.")
    expect(page.locator("#edits li").first).to_contain_text("rule obtain → get")
    expect(page.locator("#edits li").first).to_contain_text("70%")
    press(page, "2")
    expect(page.locator("#output")).to_have_text("We got an automobile.")
    press(page, "a", "a", "r", "e", "Control+a")
    page.keyboard.type("Pay the fee")
    page.reload()
    expect(page.locator("#decided")).to_have_text("3 of 6 decided, not yet downloaded")
    press(page, "e", "End")
    page.keyboard.type(", a just rate, now.")
    press(page, "Enter")
    page.reload()
    assert queue(page) == ["Wait ten days.", "We purchased it."]
    with page.expect_download() as started:
        press(page, "d")
    started.value.save_as(earlier)
    expect(page.locator("#decided")).to_have_text("4 of 6 decided")

    run = night(tmp_path, PAGES, id_column="slug", approved=earlier)
    assert [sentence.text for sentence in sentences_of(run) if sentence.status == "approved"] == [
        "Please read this.",
        "We got an automobile.",
        "It is our residence.",
        "They <b>got</b> the keys.",
        "Pay the fee, a just rate, now.",
    ]
    page = review()
    page.select_option("[name=decision]", "")
    assert queue(page) == ["Wait ten days.", "We purchased it."]
    expect(page.locator("#decided")).to_have_text("0 of 2 decided")

    # What the browser remembers must not undo a change that was made in the file.
    earlier.write_text(earlier.read_text().replace("They got", "They have"))
    pairs = dict(Approved.read(str(download(review(), "#download-approved", tmp_path))).pairs())
    assert pairs["They obtained the keys."] == "They have the keys."


def test_a_kept_term_is_rejected_everywhere_and_left_alone_the_next_night(review, tmp_path):
    (tmp_path / "keep.txt").write_text("residence\n")
    night(tmp_path, PAGES, id_column="slug", keep=tmp_path / "keep.txt")
    page = review()
    press(page, "a")
    page.get_by_role("button", name="Always keep “obtained”").click()
    expect(page.locator("#output")).to_have_text("They obtained the keys.")
    press(page, "k")
    expect(page.locator("#output")).to_have_text("We obtained a car.")
    press(page, "u", "k")
    expect(page.locator("#output")).to_have_text("We got a car.")
    for term in ("obtained", '=A1, "net"'):
        press(page, "t")
        page.keyboard.type(term)
        press(page, "Enter")
    page.reload()
    keep = download(page, "#download-terms", tmp_path)
    assert sorted(Terms.read(str(keep)).terms) == ['=A1, "net"', "obtained", "residence"]
    texts = [sentence.text for sentence in sentences_of(night(tmp_path, PAGES, id_column="slug", keep=keep))]
    assert {"We obtained a car.", "It is our residence."} < set(texts)


def test_filters_choose_by_status_column_rule_text_and_decision(review, tmp_path):
    night(tmp_path, PAGES, id_column="slug")
    page = review()
    for name, value, expected in [
        ("status", "unsafe", ["Wait ten days."]),
        ("column", "title", ["It is our residence."]),
        ("rule", "obtain -> get", ["We obtained an automobile.", "They obtained the keys."]),
    ]:
        page.select_option(f"[name={name}]", value)
        assert queue(page) == expected
        page.click("#clear-filters")
    press(page, "/")
    page.keyboard.type("BOUGHT")
    press(page, "Enter", "r")
    page.click("#clear-filters")
    assert len(queue(page)) == 5
    page.select_option("[name=decision]", "decided")
    assert queue(page) == ["We purchased it."]
    page.fill("[name=text]", "nowhere")
    press(page, "Enter", "a", "1", "e")
    expect(page.locator("#nothing")).to_have_text("No sentence passes these filters.")
    press(page, "u")
    expect(page.locator("#output")).to_have_text("We bought it.")
    expect(page.locator("#decided")).to_have_text("0 of 6 decided")


def test_users_text_stays_text_in_the_page_and_in_a_spreadsheet(review, tmp_path):
    pieces = ["=", "'", "+", "-", "@", "＝", '"', ",", ";", "|", "\\", "a", "😀", "語", " x"]
    generator = random.Random(0)
    odd = {"".join(generator.choices(pieces, k=4)).strip() + f" {n}": "" for n in range(200)}
    odd = {source: "".join(generator.choices(pieces, k=3)).strip() for source in odd}
    earlier = tmp_path / "odd.jsonl"
    earlier.write_text("".join(json.dumps({"source": s, "approved": a}) + "\n" for s, a in odd.items()))
    texts = {"id": [SCRIPT, "2"], "text": [FORMULA, "😀 " + SCRIPT.replace("<!-- ", "")]}
    night(tmp_path, texts, id_column="id", approved=earlier, markup="text")
    page = review()
    expect(page.locator("#place b")).to_have_text(SCRIPT)
    press(page, "a")
    expect(page.locator("#output")).to_contain_text('<img src="x"> was bought.')
    press(page, "r")
    assert (page.title(), page.locator("script").count(), page.locator("img").count()) == (
        "Review of out",
        2,
        0,
    )
    path = download(page, "#download-approved", tmp_path)
    with path.open(encoding="utf-8-sig", newline="") as file:
        assert not [cell for row in csv.reader(file) for cell in row if cell[0] in "=+-@＝"]
    *old, formula, (source, answer) = Approved.read(str(path)).pairs()
    assert old == list(odd.items())
    assert formula == (FORMULA, "=SUM(A1) was got.")
    assert source == answer
    assert "</script>" in source


def test_a_checker_finds_no_fault_of_accessibility_wide_narrow_or_dark(review, tmp_path):
    night(tmp_path, PAGES | {"title": ["A deductible", "It is our residence.", "Fees"]}, id_column="slug")
    page = review()
    press(page, "2", "t", "Enter", "?")
    for box in ("#hard-words", "#terms-box"):
        page.click(f"{box} summary")
    assert violations(page) == []
    press(page, "e")
    page.click("#keep")
    page.set_viewport_size({"width": 320, "height": 640})
    page.emulate_media(color_scheme="dark")
    assert violations(page) == []
    assert fits_its_width(page)


def test_japanese_is_marked_as_such_and_an_input_method_keeps_its_enter(review, tmp_path):
    night(tmp_path, ["昨日のことです。私は書籍を購入した。"])
    page = review()
    expect(page.locator("#output:lang(ja)")).to_have_text("私は本を買った。")
    expect(page.locator("#keep-1")).to_have_text("Always keep “購入”")
    press(page, "t", "Enter")
    expect(page.locator("#output")).to_have_text("私は書籍を買った。")
    press(page, "e")
    page.dispatch_event("#correction", "keydown", {"key": "Enter", "isComposing": True})
    expect(page.locator("#correction")).to_be_focused()
    page.fill("#correction", "本を　買いました。")
    press(page, "Enter")
    run = night(tmp_path, ["私は書籍を購入した。"], approved=download(page, "#download-approved", tmp_path))
    assert [sentence.text for sentence in sentences_of(run)] == ["本を　買いました。"]


def test_a_japanese_term_is_kept_beside_a_digit_or_a_latin_letter(review, tmp_path):
    night(tmp_path, ["私はPDF書籍2冊を購入した。"])
    page = review()
    page.get_by_role("button", name="Always keep “書籍”").click()
    expect(page.locator("#output")).to_have_text("私はPDF書籍2冊を買った。")


def test_keys_do_nothing_when_they_are_held_down_or_switched_off(review, tmp_path):
    night(tmp_path, PAGES, id_column="slug")
    page = review()
    for _ in range(3):
        page.keyboard.down("a")
    page.keyboard.up("a")
    press(page, "?")
    page.uncheck("#use-keys")
    press(page, "a")
    expect(page.locator("#decided")).to_contain_text("1 of 6")
    page.locator("#toggle-0").press("Enter")
    expect(page.locator("#toggle-0")).to_be_focused()
    other = review()
    other.click("#next")
    other.click("#accept")
    expect(page.locator("#decided")).to_contain_text("3 of 6")


def test_the_page_works_on_and_says_so_when_the_browser_stores_nothing(review, tmp_path):
    night(tmp_path, ["We purchased it."])
    page = review()
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('full'); }; }")
    press(page, "a")
    expect(page.locator("#no-storage")).to_be_visible()
    pairs = Approved.read(str(download(page, "#download-approved", tmp_path))).pairs()
    assert pairs == [("We purchased it.", "We bought it.")]


@pytest.mark.thorough
def test_a_full_queue_is_drawn_a_few_sentences_at_a_time(review, tmp_path):
    night(tmp_path, [f"Tenant {n} purchased an automobile." for n in range(5100)], guard=False)
    page = review()
    expect(page.locator("#run")).to_contain_text(
        "The first 5,000 of 5,100 sentences to review; 100 are left."
    )
    press(page, "a")
    expect(page.locator("#position")).to_have_text("Sentence 2 of 5,000")
    assert page.locator("body *").count() < 500
