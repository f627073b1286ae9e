"""The HTML report of a corpus run."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict
from itertools import groupby
from typing import Any

from simp_core.corpus.finished import FinishedRun
from simp_core.corpus.overwriting import RunFiles
from simp_core.io.pages import Bar, label, write_page
from simp_core.review.figures import CONFIDENCES, FEWEST_WORDS, GRADES, Figures
from simp_core.review.sampling import language_of_run, sample_texts

# A larger run is described by evenly spaced rows.
SENTENCES_READ = 100_000
_MOST_RULES = 10


def write_run_report(path: str, run: FinishedRun) -> dict[str, Any]:
    """Writes the page, and gives its headline figures. All counts of the whole run are the run's own."""
    RunFiles(run).check_file(path)
    language = language_of_run(run)
    figures = Figures(language)
    for _, texts in groupby(sample_texts(run, SENTENCES_READ), key=lambda text: text.number):
        figures.add_row(list(texts))
    counts = run.counts
    write_page(
        path,
        "run.html",
        "simp_core.review",
        run=run,
        figures=figures,
        language=language.code,
        fewest_words=FEWEST_WORDS,
        statuses=_bars(counts.statuses),
        sentence_statuses=_bars(counts.sentence_statuses),
        checks=sorted(_bars(counts.checks), key=lambda bar: -bar.value),
        confidences=_bars(figures.confidences, CONFIDENCES),
        grades={when: _bars(found, GRADES) for when, found in figures.grades.items() if found},
        operations=_bars(figures.operations),
        faults=[Bar(label(name), count) for name, count in figures.faults.most_common()],
        rules=[Bar(rule, count) for rule, count in figures.rules.most_common(_MOST_RULES)],
    )
    headline = {
        "rows": counts.rows,
        "sentences": counts.sentences,
        "statuses": counts.statuses,
        "before": figures.scores("before"),
        "after": figures.scores("after"),
    }
    if counts.checks:
        headline["checks"] = counts.checks
    if run.changes and not run.changes.first:
        headline["rows_since_last"] = asdict(run.changes.rows)
        headline["sentences_since_last"] = asdict(run.changes.sentences)
    return headline


def _bars(counts: Mapping[str, int], names: Iterable[str] | None = None) -> list[Bar]:
    return [Bar(name, counts[name]) for name in names or counts]
