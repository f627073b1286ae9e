"""`simp data`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from simp_core.cli.console import note
from simp_core.errors import InputError, JobError


def data(
    *names: str, folder: Annotated[str, Parameter(env_var="SIMP_DATA")] = "data", mirror: str | None = None
) -> None:
    """Download public corpora, rules and word lists. Without names, list them.

    Args:
        names: The data sets to fetch.
        folder: The local folder to put them in.
        mirror: The address of a copy of such a folder, to use instead of the public addresses.
    """
    from simp_core.pairs.catalog import read_catalog
    from simp_core.pairs.download import fetch

    catalog = read_catalog()
    if unknown := [name for name in names if name not in catalog]:
        raise InputError(f"no data set '{unknown[0]}'; choose from {', '.join(catalog)}")
    if "://" in folder:
        raise InputError(f"{folder}: the data folder must be local")
    if not names:
        for name, dataset in catalog.items():
            print(
                f"{name:<24} {dataset.what}{' (large)' * dataset.large}. {dataset.credit}; {dataset.licence}"
            )

    failed = []
    for name in names:
        dataset = catalog[name]
        note(f"{name}: made by {dataset.credit}. Licence: {dataset.licence}.")
        try:
            fetched = sum(
                fetch(file, dataset.address(file, mirror), Path(folder).expanduser())
                for file in dataset.files
            )
        except JobError as error:
            note(f"{name}: {error} {dataset.hint}".rstrip())
            failed.append(name)
            continue
        checked = sum(bool(file.sha256) for file in dataset.files)
        print(f"{name}: {len(dataset.files)} files in {folder}, {fetched} new, {checked} checked by SHA-256")
    if failed:
        raise JobError(f"not fetched: {', '.join(failed)}")
