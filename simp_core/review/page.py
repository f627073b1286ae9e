"""The review page: one HTML file in which an editor answers a run's doubtful sentences."""

import base64
import hashlib
from importlib import resources
from typing import Any

from simp_core.corpus.finished import FinishedRun
from simp_core.corpus.overwriting import RunFiles
from simp_core.io import storage
from simp_core.io.pages import write_page
from simp_core.review.cards import read_cards
from simp_core.review.earlier import Earlier, download_name
from simp_core.review.hard_words import SENTENCES_READ, commonest_hard_words
from simp_core.review.ranking import LONGEST_SENTENCE, key_of, rank
from simp_core.review.sampling import language_of_run

MOST_SENTENCES = 5000
# They become one module, in this order.
_SCRIPTS = ("work.js", "downloads.js", "sentences.js", "view.js", "controls.js")


def write_review_page(path: str, run: FinishedRun, *, since_last: bool = False) -> dict[str, Any]:
    """Writes the page, and gives the length of the queue and how much of it the page holds."""
    RunFiles(run).check_file(path)
    earlier = Earlier.read(run)
    language = language_of_run(run)
    top, queued = rank(run, MOST_SENTENCES, earlier.answered, since_last=since_last)
    data = {
        "output": storage.absolute(run.folder),
        "queue": key_of(" ".join(ranked.key for ranked in top)),
        "language": language.code,
        "idColumn": run.id_column,
        "cards": read_cards(run, top, language),
        "approved": earlier.pairs,
        "terms": earlier.keep.terms,
        "approvedName": download_name(run.approved, "approved"),
        "termsName": download_name(run.keep, "keep"),
    }
    script, style = "\n".join(map(_read, _SCRIPTS)), _read("review.css")
    write_page(
        path,
        "review.html",
        "simp_core.review",
        run=run,
        data=data,
        queued=queued,
        since_last=since_last,
        missing=earlier.missing,
        longest=LONGEST_SENTENCE,
        hard_words=commonest_hard_words(run, language, earlier.keep),
        sentences_read=SENTENCES_READ,
        script=script,
        style=style,
        script_hash=_policy_hash(script),
        style_hash=_policy_hash(style),
    )
    return {"queue": queued, "shown": len(top), "left": queued - len(top)}


def _read(name: str) -> str:
    return resources.files("simp_core.review").joinpath("templates", name).read_text(encoding="utf-8")


def _policy_hash(text: str) -> str:
    """Gives the name by which a Content-Security-Policy allows this inline script or style alone."""
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
