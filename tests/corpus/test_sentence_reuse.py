"""A night decodes only the sentences that it has not seen under settings that could affect them."""

import json
import random
from dataclasses import replace

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import toy

from simp_core.corpus import exchange, isolation
from simp_core.corpus.finished import FinishedRun
from simp_core.corpus.job import Job, Request
from simp_core.corpus.setup import setup_for
from simp_core.errors import JobError
from simp_core.options import Options
from simp_core.pipeline.sentences import Pipeline
from simp_core.pipeline.texts import simplify_texts
from simp_core.results import Edit, Result, Status
from simp_core.systems.base import Proposer, Rewording

SENTENCES = toy.numbered(range(60))
PAGES = [" ".join(SENTENCES[start : start + 10]) for start in range(0, 60, 10)]


def write(path, texts):
    pq.write_table(pa.table({"text": texts}), path)
    return path


def results(output):
    run = FinishedRun(str(output))
    return [text.result for shard in run.shards for text in run.texts(shard)]


def tally(counts):
    return counts.sentences, counts.decoded, counts.repeated, counts.reused, counts.approved


class Swapper(Proposer):
    """Rewrites the toy language through the real pipeline."""

    def __init__(self, seen):
        self.seen = seen

    def propose(self, drafts, count, attempt):
        self.seen += [draft.source for draft in drafts]
        return [[Rewording(draft.text.replace("obtained", "acquired"))] for draft in drafts]


@pytest.fixture
def night(tmp_path):
    """Runs a night with lists that are given as lines. Gives its counts and what it decoded."""

    def run(texts, output="out", **options):
        for key in {"glossary", "keep", "approved"} & set(options):
            name = "keep.txt" if key == "keep" else f"{key}.csv"
            options[key] = toy.write_lines(tmp_path / name, options[key])
        setup, seen = setup_for(Options(model="copy", guard=False, **options)), []
        setup = replace(setup, load=lambda: lambda: Pipeline(Swapper(seen), setup.recorder().lists))
        job = Job(Request(str(write(tmp_path / "in", texts)), str(tmp_path / output), shard_rows=2))
        return job.run(setup, toy.InProcess()).counts, sorted(seen)

    return run


def test_one_changed_word_decodes_one_sentence_wherever_the_others_have_moved(tmp_path, monkeypatch):
    monkeypatch.setattr(exchange, "ROWS_PER_PART", 15)
    toy.run_job(write(tmp_path / "in", PAGES), tmp_path / "out", 2)
    sentences = random.Random(0).sample([*SENTENCES[1:], "Tenant 0 required a residence."], 60)
    pages = ["\n\n".join(sentences[start : start + 12]) for start in range(0, 60, 12)]
    summary, decoded = toy.run_job(write(tmp_path / "in", pages), tmp_path / "out", 2)
    assert decoded == ["Tenant 0 required a residence."]
    assert tally(summary.counts) == (60, 1, 0, 59, 0)
    toy.run_job(tmp_path / "in", tmp_path / "fresh")
    assert pq.read_table(tmp_path / "out").equals(pq.read_table(tmp_path / "fresh"))


def test_the_sentences_of_a_text_that_was_reused_whole_are_still_known_later(tmp_path):
    for pages in (PAGES, PAGES[::-1], [f"{page} We won." for page in PAGES]):
        _, decoded = toy.run_job(write(tmp_path / "in", pages), tmp_path / "out")
    assert decoded == ["We won."]


def test_a_first_run_reuses_nothing_and_the_counts_add_up(tmp_path, simp, monkeypatch):
    monkeypatch.setattr("simp_core.cluster.simplify.RayScheduler", lambda *_, **__: toy.InProcess())
    source = write(tmp_path / "in", ["We won. They lost.", "We won.", "We won. It rained."])
    approved = toy.write_lines(tmp_path / "a.csv", ["source,approved", "It rained.,It was wet."])
    command = ["simplify", source, tmp_path / "out", "--model", "copy", "--approved", approved, "--json"]
    keys = ("sentences", "decoded", "repeated", "reused", "approved")
    first, second = (json.loads(simp(*command)[1]) for _ in range(2))
    assert [first[key] for key in keys] == [5, 2, 2, 0, 1]
    assert [second[key] for key in keys] == [5, 0, 0, 4, 1]
    assert first["rows_since_last"] == {"new": 3, "changed": 0, "gone": 0}
    assert second["rows_since_last"] == {"new": 0, "changed": 0, "gone": 0}
    assert sum(len(result.sentences) for result in results(tmp_path / "out")) == 5


TEXTS = ["We remit fines. They obtained a permit.", "Fines rose. We won.", "They remitted it.", "It rained."]


def test_a_new_glossary_row_decodes_only_the_sentences_that_hold_its_term(night):
    night(TEXTS, glossary=["permit,pass"])
    assert night(TEXTS, glossary=["permit,pass", "", "tariff,tax"])[1] == []
    assert night(TEXTS, glossary=["permit,pass", "remit,pay"])[1] == ["They remitted it.", "We remit fines."]
    assert night(TEXTS, glossary=["remit,pay"])[1] == ["They obtained a permit."]


def test_a_glossary_row_for_a_word_that_only_the_model_writes_touches_its_sentence(night, tmp_path):
    night(TEXTS)
    for options, word in [({"glossary": ["acquired,got"]}, "got"), ({}, "acquired")]:
        assert night(TEXTS, **options)[1] == ["They obtained a permit."]
        assert results(tmp_path / "out")[0].text == f"We remit fines. They {word} a permit."


def test_a_term_to_keep_decodes_only_the_sentences_that_hold_it(night):
    night(TEXTS)
    assert night(TEXTS, keep=["fines", "tariff"])[1] == ["Fines rose.", "We remit fines."]


def test_an_approved_sentence_decodes_nothing_until_its_answer_is_withdrawn(night, tmp_path):
    night(TEXTS)
    counts, decoded = night(TEXTS, approved=["source,approved", "They obtained a permit.,They got a pass."])
    assert (decoded, tally(counts)) == ([], (6, 0, 0, 5, 1))
    sentence = results(tmp_path / "out")[0].sentences[1]
    assert (sentence.text, sentence.status, sentence.confidence) == ("They got a pass.", "approved", 1)
    assert night(TEXTS)[1] == ["They obtained a permit."]


def test_an_answer_that_does_not_fit_its_markup_is_not_counted_as_reused(night):
    page = '<p>Read <a href="/a">the terms</a> and <a href="/b">the fees</a> now.</p>'
    approved = ["source,approved", "Read the terms and the fees now.,Go."]
    for texts in ([page], [page, ""]):
        counts, _ = night(texts, approved=approved, markup="html")
        assert (tally(counts), counts.unsafe) == ((1, 0, 0, 0, 1), 1)


def test_the_layout_decodes_nothing_again_and_another_level_decodes_all(night):
    texts = [*TEXTS, "彼は書籍を購入した。"]
    night(texts)
    assert night(texts, markup="markdown", furigana="brackets", word_spacing=True)[1] == []
    assert len(night(texts, level="light")[1]) == 7


@pytest.mark.parametrize("seed", range(2))
def test_after_any_changes_to_lists_and_texts_the_output_is_that_of_a_first_run(night, tmp_path, seed):
    generator = random.Random(seed)
    sentences = [part for text in TEXTS for part in text.replace(". ", ".|").split("|")]
    lines = {
        "glossary": ["remit,pay", "acquired,got", "permit,pass", "fines,fees", "obtained,had", "pay,give"],
        "keep": ["fines", "acquired", "a permit", "remit"],
    }
    for number in range(8):
        options = {key: generator.sample(rows, 2) for key, rows in lines.items() if generator.random() < 0.7}
        texts = [" ".join(generator.sample(sentences, 2)) for _ in range(4)]
        night(texts, **options)
        night(texts, f"fresh-{number}", **options)
        assert pq.read_table(tmp_path / "out").equals(pq.read_table(tmp_path / f"fresh-{number}"))


class Explainer(toy.Substituter):
    def rewrite(self, sentences):
        self.seen += sentences
        edit = Edit(5, 5, " (swelling)", "edema -> (swelling)", confidence=0.9)
        return [Result(f"Edema (swelling){s[5:]}", Status.SIMPLIFIED, (edit,), 0.9) for s in sentences]


def test_a_sentence_gets_back_the_explanation_that_it_lost_in_another_text(tmp_path):
    nights = [["Edema hurts. Edema passes."], ["Edema passes. Edema hurts."]]
    for texts in nights:
        _, decoded = toy.run_job(write(tmp_path / "in", texts), tmp_path / "out", rewriter=Explainer())
    [result], [expected] = results(tmp_path / "out"), simplify_texts(Explainer().rewrite, texts)[0]
    assert (decoded, result.text) == ([], "Edema (swelling) passes. Edema hurts.")
    assert (result.confidence, result.sentences) == (expected.confidence, expected.sentences)
    assert [edit.confidence for edit in result.edits] == [0.9]


def test_what_was_decoded_before_an_outage_in_mid_shard_is_not_decoded_again(tmp_path, monkeypatch):
    monkeypatch.setattr(isolation, "_GROUP_SIZES", (25, 1))

    class Endpoint(toy.Substituter):
        def rewrite(self, sentences):
            if len(self.seen) == 50:
                raise JobError("the endpoint is out of reach")
            return super().rewrite(sentences)

    with pytest.raises(JobError, match="out of reach"):
        toy.run_job(write(tmp_path / "in", PAGES), tmp_path / "out", rewriter=Endpoint())
    assert toy.run_job(tmp_path / "in", tmp_path / "out")[1] == SENTENCES[50:]
    assert not (tmp_path / "out/_simp_work").exists()


def test_what_a_system_spends_is_added_up_for_this_run_alone(tmp_path):
    class Metered(Swapper):
        def take_usage(self):
            tokens, self.seen = 7 * len(self.seen), []
            return {"tokens": tokens}

    class Rewriter(Pipeline):
        seen = ()

    for pages, tokens in [(PAGES[:4], 280), (PAGES, 140)]:
        summary, _ = toy.run_job(
            write(tmp_path / "in", pages), tmp_path / "out", 2, rewriter=Rewriter(Metered([]))
        )
        assert summary.counts.usage == {"tokens": tokens}
