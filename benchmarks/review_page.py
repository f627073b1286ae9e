"""Times the review page of a finished run: writing it, opening it in Chromium, and answering a key.

Usage: python benchmarks/review_page.py OUTPUT
"""

import resource
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from simp_core.corpus.finished import FinishedRun
from simp_core.review.page import write_review_page

KEYS = 200
# Reading a height makes the browser lay the page out, which belongs to the answer.
PRESS = """() => {
    const start = performance.now();
    document.body.dispatchEvent(new KeyboardEvent("keydown", {key: "a", bubbles: true}));
    document.body.offsetHeight;
    return performance.now() - start;
}"""
PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"


def main(output: str) -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        path, run = Path(folder) / "review.html", FinishedRun(output)
        start = time.process_time()
        figures = write_review_page(str(path), run)
        seconds = time.process_time() - start
        megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(f"{run.counts.sentences:,} sentences, {figures}, a page of {path.stat().st_size / 1e6:.1f} MB")
        print(f"writing: {seconds:.1f} s of CPU, {megabytes:.0f} MB at the peak")
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--host-resolver-rules=MAP * ~NOTFOUND"]
        )
        page, openings = browser.new_page(), []
        for _ in range(3):
            page.goto(path.as_uri())
            openings.append(f"{page.evaluate(PAINTED) / 1000:.2f} s")
        print("opening:", ", ".join(openings))
        times = [page.evaluate(PRESS) for _ in range(KEYS)]
        print(f"accepting: median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms")


if __name__ == "__main__":
    main(sys.argv[1])
