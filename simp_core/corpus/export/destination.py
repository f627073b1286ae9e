"""A file that is written as a stream, locally or on S3, and appears only when it is whole."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from simp_core.errors import JobError
from simp_core.io import storage
from simp_core.io.storage import local


@contextmanager
def streamed(path: str) -> Iterator[BinaryIO]:
    with (_on_s3 if storage.is_remote(path) else local.replacing)(storage.absolute(path)) as file:
        yield file


@contextmanager
def _on_s3(path: str) -> Iterator[BinaryIO]:
    """An upload in parts is given up if an error passes through it."""
    import smart_open  # boto3 is slow to import.
    from botocore.exceptions import BotoCoreError, ClientError

    storage.is_file(path)  # This names a missing bucket or key as every other command does.
    try:
        with smart_open.open(path, "wb", compression="disable") as file:
            yield file
    except (BotoCoreError, ClientError) as error:
        raise JobError(f"{path}: cannot be written: {error}") from None
