"""Corpus runs through the real pipeline, with a toy system whose edits have rules and confidences."""

import json
import re
from dataclasses import replace
from pathlib import Path

import toy
from axe_playwright_python.sync_playwright import Axe

from simp_core.corpus.finished import FinishedRun
from simp_core.corpus.job import Job, Request
from simp_core.corpus.setup import setup_for
from simp_core.loading import read_lists
from simp_core.options import Options
from simp_core.pipeline.sentences import Pipeline
from simp_core.results import Edit
from simp_core.systems.base import Editing, Proposer

VERSION_1 = Path(__file__).parents[1] / "stored/version-1/output"
# A pattern, its replacement, the rule and the confidence.
RULES = [
    ("purchased", "bought", "purchase -> buy", 0.99),
    ("an automobile", "a car", "automobile -> car", 0.9),
    ("residence", "home", "residence -> home", 0.8),
    ("obtained", "got", "obtain -> get", 0.7),
    (
        "(?<=premium)",
        " (what you pay each of 12 months)",
        "premium -> (what you pay each of 12 months)",
        0.95,
    ),
    (", but", ". But", ", but -> . But", 0.6),
    ("ten days", "two days", "ten days -> two days", 0.5),
    ("購入し", "買っ", "購入する -> 買う", 0.9),
    ("書籍", "本", "書籍 -> 本", 0.8),
]


class Judged(Proposer):
    def propose(self, drafts, count, attempt):
        return [[Editing(list(self._edits(draft.source)), judged=True)] for draft in drafts]

    def _edits(self, source):
        for pattern, replacement, rule, confidence in RULES:
            for found in re.finditer(pattern, source):
                yield Edit(*found.span(), replacement, rule, confidence=confidence)


def night(folder, columns, *, id_column=None, shard_rows=None, guard=True, **options):
    """Simplifies all columns but `id_column` into folder/out, and gives the finished run."""
    columns = columns if isinstance(columns, dict) else {"text": columns}
    rows = (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
    toy.write_lines(folder / "in.jsonl", map(json.dumps, rows))
    options = Options(model="copy", **{key: str(value) for key, value in options.items()})
    pipeline = Pipeline(Judged(), read_lists(options), guard=guard)
    names = [name for name in columns if name != id_column]
    output = str(folder / "out")
    request = Request(str(folder / "in.jsonl"), output, names, shard_rows=shard_rows, id_column=id_column)
    Job(request).run(replace(setup_for(options), load=lambda: lambda: pipeline), toy.InProcess())
    return FinishedRun(output)


def sentences_of(run):
    return [s for shard in run.shards for text in run.texts(shard) for s in text.result.sentences]


def data_of(page):
    return json.loads(re.search(r'id="data">(.*?)</script>', page.read_text(encoding="utf-8"))[1])


def violations(page):
    """Gives what axe finds against WCAG 2.2 AA and its own best practices."""
    tags = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa", "best-practice"]
    found = Axe().run(page, options={"runOnly": tags}).response
    assert found["passes"]
    return [(fault["id"], fault["nodes"][0]["html"]) for fault in found["violations"]]


def fits_its_width(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")
