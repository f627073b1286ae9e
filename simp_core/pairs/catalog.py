"""The list of public data sets."""

from importlib.resources import files

import yaml

from simp_core.options import Settings


class DataFile(Settings):
    path: str
    remote: str | None = None
    sha256: str | None = None
    unpack: str | None = None
    """For an archive: the pattern of the members to put beside it."""


class Dataset(Settings):
    what: str
    credit: str
    licence: str
    base: str
    files: list[DataFile]
    large: bool = False
    hint: str = ""

    def address(self, file: DataFile, mirror: str | None = None) -> str:
        """A mirror has the layout of the data folder."""
        if mirror:
            return f"{mirror.rstrip('/')}/{file.path}"
        return self.base + (file.remote or file.path.rpartition("/")[2])


def read_catalog() -> dict[str, Dataset]:
    entries = yaml.safe_load(files("simp_core.pairs").joinpath("catalog.yaml").read_text("utf-8"))
    return {name: Dataset.model_validate(entry) for name, entry in entries.items()}
