"""How many edits survive markup, and how time grows with the size of a document.

python benchmarks/documents.py edits FOLDER [MODEL] [EVERY]   # FOLDER has govuk-html and markdown.jsonl.gz
python benchmarks/documents.py time
"""

import gzip
import json
import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from simp_core import Simplifier
from simp_core.loading import Loaded
from simp_core.options import Markup, Options
from simp_core.pipeline.prose import plain_sentences
from simp_core.pipeline.texts import PLAIN, Layout, put_together, take_apart
from simp_core.results import Edit, Result

# In bytes. The larger is just under the size past which a text is passed through unread.
SIZES = (100_000, 999_000)
SHAPES: dict[str, tuple[Markup | None, str]] = {
    "HTML page": ("html", '<p>Tenants must <a href="/a">obtain</a> a permit &amp; pay.</p>\n<td>Fee</td>'),
    "HTML paragraph": ("html", "Tenants must <b>obtain</b> a permit. "),
    "Markdown page": ("markdown", "# Fees\n\n- Tenants *must* [obtain](/a) a\n  `permit`, and then pay.\n\n"),
    "Markdown paragraph": ("markdown", "Tenants must **obtain** a permit before they\nmove in. "),
    "one line": (None, "Dr. Li said “obtain a permit”, and left. "),
    "one line of Japanese": (None, "兄は高価な書籍を購入した。"),
    "no stops": (None, "obtain a permit "),
    "spaces": (None, " "),
    "backticks": ("markdown", "`"),
    "runs of backticks": ("markdown", "` a `` b ``` c " + "`" * 50),
    "open tags": ("html", "<a b="),
    "open braces": (None, "{{ {% { "),
    "open quotations": (None, "“a ‘b 「c "),
}


def pages(folder: Path) -> Iterator[tuple[Markup, str]]:
    sets: list[tuple[Markup, str, str]] = [("html", "govuk-html", "body"), ("markdown", "markdown", "text")]
    for markup, name, column in sets:
        with gzip.open(folder / f"{name}.jsonl.gz") as file:
            yield from ((markup, json.loads(line)[column]) for line in file)


def count_edits(folder: str, model: str = "en", every: str = "1") -> None:
    """Compares each sentence's edits in its page with those that it gets as a plain text of its own.

    An explanation is given once a page, so explanations are counted apart.
    """
    rewriter = Loaded.read(Options(model=model)).rewriter()
    rewrites: dict[str, Result] = {}
    counts: dict[str, Counter[str]] = {"html": Counter(), "markdown": Counter()}
    for markup, text in list(pages(Path(folder)))[:: int(every)]:
        page = take_apart(text, Layout(markup))
        alone = [take_apart(sentence, PLAIN._replace(markup="text")) for sentence in page.sentences]
        new = list({sentence for parts in [page, *alone] for sentence in parts.sentences} - set(rewrites))
        rewrites |= zip(new, rewriter.rewrite(new), strict=True)
        found = plain_sentences(text, put_together(page, rewrites).sentences, markup)
        for sentence, parts in zip(found, alone, strict=True):
            plain = _changes(sentence.source, put_together(parts, rewrites).edits)
            made = _changes(sentence.source, sentence.edits)
            explanations = {change for change in plain if change[2].startswith("(")}
            counts[markup].update(
                sentences=1,
                plain=len(plain - explanations),
                also=len((plain & made) - explanations),
                extra=len(made - plain),
                explanations=len(explanations & made),
            )
    for name, count in counts.items():
        print(f"{name}: {count['also'] / count['plain']:.1%} of the plain edits are made; {dict(count)}")


def _changes(source: str, edits: tuple[Edit, ...]) -> set[tuple[int, int, str]]:
    changed = (edit for edit in edits if source[edit.start : edit.end] != edit.replacement)
    return {(edit.start, edit.end, edit.replacement.strip()) for edit in changed}


def time_shapes() -> None:
    for name, (markup, unit) in SHAPES.items():
        simplifier = Simplifier.load("copy", markup=markup)
        simplifier.simplify([unit])
        seconds = []
        for size in SIZES:
            text = f"A {unit * (size // len(unit.encode()))} b."
            tries = []
            for _ in range(3):
                start = time.process_time()
                [result] = simplifier.simplify([text])
                tries.append(time.process_time() - start)
            seconds.append(min(tries))
        small, large = seconds
        print(f"{name:22} {small:6.3f} s {large:6.2f} s {large / small:5.1f} times  {result.status}")


if __name__ == "__main__":
    count_edits(*sys.argv[2:]) if sys.argv[1] == "edits" else time_shapes()
