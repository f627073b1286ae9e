"""`simp export`."""

from simp_core.cli.console import Json, show


def export(output: str, destination: str, /, *, as_json: Json = False) -> None:
    """Write a finished corpus run as CSV, JSON Lines, .xlsx, or the tree of files that came in.

    Args:
        output: The folder that `simp simplify` wrote.
        destination: A .csv, .tsv, .jsonl, .xlsx or .txt file, or a folder for the files; local or s3://.
    """
    from simp_core.corpus.export import export_run

    show(export_run(output, destination), as_json)
