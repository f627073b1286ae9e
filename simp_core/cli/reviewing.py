"""`simp review` and `simp report`."""

from simp_core.cli.console import Json, show


def review(
    output: str, /, *, page: str = "review.html", since_last: bool = False, as_json: Json = False
) -> None:
    """Write the page on which an editor accepts, rejects and corrects a run's doubtful sentences.

    Args:
        output: The folder that `simp simplify` wrote.
        page: The page to write. It needs no server and no network.
        since_last: Show only the sentences that are new or changed since the run before.
    """
    from simp_core.corpus.finished import FinishedRun
    from simp_core.review.page import write_review_page

    run = FinishedRun(output)
    show({**write_review_page(page, run, since_last=since_last), "page": page}, as_json)


def report(output: str, /, *, report: str = "report.html", as_json: Json = False) -> None:
    """Describe a finished corpus run in one HTML page.

    Args:
        output: The folder that `simp simplify` wrote.
        report: The page to write.
    """
    from simp_core.corpus.finished import FinishedRun
    from simp_core.review.run_report import write_run_report

    run = FinishedRun(output)
    show({**write_run_report(report, run), "report": report}, as_json)
