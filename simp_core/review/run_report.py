"""The HTML page of a corpus run."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from simp_core.corpus.columns import EDITS, STATUS
from simp_core.corpus.output import MANIFEST, SUCCESS, read_manifest
from simp_core.documents.sentences import Span, sentence_spans
from simp_core.errors import InputError
from simp_core.io import storage
from simp_core.io.pages import MOST_CASES, Bar, label, pieces, write_page
from simp_core.languages.registry import detect_language, get_language
from simp_core.languages.tokens import has_letters
from simp_core.metrics.facts import FAULTS, find_faults
from simp_core.metrics.measure import Measure
from simp_core.metrics.operations import operations
from simp_core.metrics.readability import readability
from simp_core.results import Edit, Status
from simp_core.rules.edits import apply_edits

# A larger run is described by evenly spaced shards and rows.
_MOST_SHARDS = 50
_MOST_ROWS = 5000
_GRADES = {"under 6": 6, "6 to 9": 9, "9 to 12": 12, "12 to 15": 15, "15 and over": np.inf}


class _Sentence(NamedTuple):
    """`row` counts from 0 within `shard`."""

    shard: str
    row: int
    source: str
    output: str
    edits: list[Edit]


def write_run_report(path: str, folder: str) -> dict[str, Any]:
    """Writes the page, and gives its headline figures."""
    if not storage.is_file(storage.join(folder, MANIFEST)):
        raise InputError(f"{folder}: has no {MANIFEST}, so it is not an output of `simp simplify`")
    if not storage.is_file(storage.join(folder, SUCCESS)):
        raise InputError(f"{folder}: the run is not finished; run its `simp simplify` again")
    manifest = read_manifest(folder)
    rows = list(_sample_rows(folder, manifest))
    language = (
        get_language(manifest["language"])
        if manifest["language"]
        else detect_language((row[2] for row in rows), folder)
    )
    sentences = [sentence for row in rows for sentence in _sentences(*row)]
    sources, outputs = (
        [sentence.source for sentence in sentences],
        [sentence.output for sentence in sentences],
    )
    before, after = readability(sources, language), readability(outputs, language)
    faults = [find_faults(source, output, language) for source, output in zip(sources, outputs, strict=True)]
    shares = operations(sources, outputs, language).scores()
    shares |= {name: 100 * sum(name in found for found in faults) / max(len(faults), 1) for name in FAULTS}

    cases = [
        (sentence, found + [edit.reason for edit in sentence.edits if edit.reason])
        for sentence, found in zip(sentences, faults, strict=True)
        if sentence.edits
    ]
    cases.sort(key=lambda case: (-len(case[1]), len(case[0].output) / len(case[0].source)))
    rules = Counter(edit.rule for sentence in sentences for edit in sentence.edits if edit.rule)
    counts = manifest["counts"]
    write_page(
        path,
        "run.html",
        folder=folder,
        manifest=manifest,
        language=language.code,
        sampled_rows=len(rows),
        sampled_sentences=len(sentences),
        before=before.scores(),
        after=after.scores(),
        shares=[Bar(label(name), share) for name, share in shares.items()],
        statuses=[Bar(status, count) for status, count in counts["statuses"].items()],
        grades={"before": _grades(before), "after": _grades(after)} if language.has_grades else {},
        rules=[Bar(rule, count) for rule, count in rules.most_common(10)],
        cases=[
            (sentence, found, pieces(sentence.source, sentence.edits))
            for sentence, found in cases[:MOST_CASES]
        ],
    )
    return {
        "rows": counts["rows"],
        "statuses": counts["statuses"],
        "before": before.scores(),
        "after": after.scores(),
    }


def _spread(size: int, most: int) -> list[int]:
    return [index * size // min(size, most) for index in range(min(size, most))]


def _sample_rows(folder: str, manifest: dict[str, Any]) -> Iterator[tuple[str, int, str, list[Edit]]]:
    column = manifest["column"]
    shards = [manifest["shards"][index] for index in _spread(len(manifest["shards"]), _MOST_SHARDS)]
    for shard in shards:
        with storage.open_parquet(storage.join(folder, shard)) as parquet:
            table = parquet.read([column, STATUS, EDITS])
        for index in _spread(len(table), _MOST_ROWS // len(shards)):
            row = table.slice(index, 1).to_pylist()[0]
            edits = [
                Edit(**edit | {"reason": edit["reason"] and Status(edit["reason"])}) for edit in row[EDITS]
            ]
            whole_text_passed = row[STATUS] == Status.TOO_LONG and not edits
            yield shard, index, "" if whole_text_passed else row[column] or "", edits


def _sentences(shard: str, row: int, text: str, edits: list[Edit]) -> Iterator[_Sentence]:
    remaining = edits[::-1]
    for start, end in _joined([*sentence_spans(text), *((edit.start, edit.end) for edit in edits)]):
        own = []
        while remaining and remaining[-1].end <= end:
            edit = remaining.pop()
            own.append(replace(edit, start=edit.start - start, end=edit.end - start))
        if has_letters(source := text[start:end]):
            yield _Sentence(shard, row, source, apply_edits(source, own), own)


def _joined(spans: list[Span]) -> list[Span]:
    """An edit may cross sentences, if the release that made it split them otherwise."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined


def _grades(measure: Measure) -> list[Bar]:
    counts, _ = np.histogram(measure.score(measure.statistics)["fkgl"], [-np.inf, *_GRADES.values()])
    return [Bar(name, int(count)) for name, count in zip(_GRADES, counts, strict=True)]
