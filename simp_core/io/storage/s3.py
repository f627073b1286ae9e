"""The operations of storage on S3. Each request is retried through an outage of about three minutes."""

import io
import logging
import os
import ssl
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from email.utils import parsedate_to_datetime
from functools import cache
from typing import Any, BinaryIO, TypeVar

import boto3
import tenacity
import urllib3
from botocore import exceptions
from botocore.config import Config

from simp_core.errors import InputError, JobError
from simp_core.io.storage.paths import S3, Listed, Snapshot, join

ATTEMPTS = 22
LONGEST_WAIT = 10
_LONGEST_TAIL = 1 << 18
_LOST_CONNECTION = (
    exceptions.ConnectionError,
    exceptions.HTTPClientError,
    exceptions.IncompleteReadError,
    urllib3.exceptions.HTTPError,
    ssl.SSLError,
)
_PASSING_CODES = ("RequestTimeout", "ConditionalRequestConflict", "InternalError", "SlowDown")
_T = TypeVar("_T")


class _ChangedError(OSError):
    """A request's condition on the object's version did not hold."""


@cache
def _client(endpoint: str | None) -> Any:
    # botocore's own retries would not cover a body that breaks off.
    config = Config(retries={"total_max_attempts": 1}, connect_timeout=10, max_pool_connections=32)
    try:
        return boto3.Session().client("s3", config=config)  # It reads the endpoint, which keys the cache.
    except (ValueError, exceptions.BotoCoreError) as error:
        raise InputError(f"S3 is not set up right: {error}") from None


def _status(error: exceptions.ClientError) -> int:
    return int(error.response["ResponseMetadata"]["HTTPStatusCode"])


def _may_pass(error: BaseException) -> bool:
    if isinstance(error, exceptions.ClientError):
        code = error.response["Error"].get("Code")
        return _status(error) in (408, 429, 500, 502, 503, 504) or code in _PASSING_CODES
    # A handshake that breaks off may go well next time, but a certificate that is refused will not.
    return isinstance(error, _LOST_CONNECTION) and "CERTIFICATE_VERIFY_FAILED" not in str(error)


def _request(path: str, send: Callable[[Any], _T]) -> _T:
    """Calls `send` with a client. An outage ends in a JobError, and a refusal in an OSError."""

    def warn(state: tenacity.RetryCallState) -> None:
        if state.attempt_number == 4 and state.outcome:
            logging.getLogger(__name__).warning("waiting for S3: %s", state.outcome.exception())

    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_exception(_may_pass),
        stop=tenacity.stop_after_attempt(ATTEMPTS) | tenacity.stop_after_delay(ATTEMPTS * LONGEST_WAIT),
        wait=tenacity.wait_exponential(0.25, LONGEST_WAIT) + tenacity.wait_random(0, 0.25),
        before_sleep=warn,
    )
    try:
        return retrying(send, _client(os.environ.get("AWS_ENDPOINT_URL")))
    except tenacity.RetryError as error:
        cause = error.last_attempt.exception()
        raise JobError(f"{path}: S3 stayed out of reach ({cause}); the same command resumes") from cause
    except exceptions.ClientError as error:
        code, message = (error.response["Error"].get(key) for key in ("Code", "Message"))
        if _status(error) == 412:
            raise _ChangedError(None, "it changed while it was being read", path) from None
        kind = FileNotFoundError if _status(error) == 404 and code != "NoSuchBucket" else OSError
        raise kind(None, f"S3 answered {code}: {message}", path) from None
    except exceptions.BotoCoreError as error:
        raise InputError(f"{path}: {error}") from None


def _address(path: str) -> dict[str, str]:
    bucket, _, key = path.removeprefix(S3).partition("/")
    return {"Bucket": bucket, "Key": key}


def describe(path: str) -> Listed | None:
    # A listing, since rights that are limited to a prefix forbid a HEAD of the prefix itself.
    bucket, key = _address(path).values()
    page = _request(path, lambda client: client.list_objects_v2(Bucket=bucket, Prefix=key, MaxKeys=1))
    found = [entry for entry in page.get("Contents", ()) if entry["Key"] == key]
    return Listed(path, key.rpartition("/")[2], found[0]["Size"], found[0]["ETag"]) if found else None


def _page(folder: str, **options: Any) -> Any:
    bucket, prefix = _address(f"{folder}/").values()
    return _request(folder, lambda client: client.list_objects_v2(Bucket=bucket, Prefix=prefix, **options))


def is_folder(path: str) -> bool:
    return bool(_page(path, MaxKeys=1).get("Contents"))


def walk(folder: str, wanted: Callable[[str], bool]) -> Iterator[Listed]:
    page = _page(folder)
    if not page.get("Contents") and not page.get("IsTruncated"):
        raise FileNotFoundError(folder)
    while True:
        for entry in page.get("Contents", ()):
            name = entry["Key"].removeprefix(page["Prefix"])
            if name and not name.endswith("/") and wanted(name):
                yield Listed(join(folder, name), name, entry["Size"], entry["ETag"])
        if not page.get("IsTruncated"):
            return
        page = _page(folder, ContinuationToken=page["NextContinuationToken"])


class _Ranges(io.RawIOBase):
    """One version of an object, read in ranges, so that no connection is held while a model works."""

    def __init__(self, path: str, tail_bytes: int) -> None:
        self._path, self._position = path, 0
        self.outage: JobError | None = None
        # The first request fetches the end, which is a Parquet file's footer or all of a small file.
        self._tail, self._size, self._version = self._get(Range=f"bytes=-{tail_bytes}")

    def _get(self, **options: str) -> tuple[bytes, int, str]:
        """The range, and the whole object's size and version."""

        def send(client: Any) -> tuple[bytes, int, str]:
            try:
                found = client.get_object(**_address(self._path), **options)
            except exceptions.ClientError as error:
                if _status(error) == 416:  # An empty object has no range.
                    return b"", 0, ""
                raise
            content = found["Body"].read()
            return (
                content,
                int(found.get("ContentRange", "").partition("/")[2] or len(content)),
                found["ETag"],
            )

        try:
            return _request(self._path, send)
        except JobError as error:
            self.outage = error
            raise

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        start, stop = self._position, min(self._position + len(buffer), self._size)
        tail_start = self._size - len(self._tail)
        if start >= tail_start or stop <= start:
            content = self._tail[start - tail_start : stop - tail_start]
        else:
            content = self._get(Range=f"bytes={start}-{stop - 1}", IfMatch=self._version)[0]
        memoryview(buffer).cast("B")[: len(content)] = content
        self._position += len(content)
        return len(content)


@contextmanager
def open_binary(path: str, read_ahead: int) -> Iterator[BinaryIO]:
    ranges = _Ranges(path, min(read_ahead, _LONGEST_TAIL))
    try:
        with io.BufferedReader(ranges, read_ahead) as file:
            yield file
    except Exception as error:
        # Arrow may wrap an outage in an error of its own, which would pass for a damaged file.
        raise (ranges.outage or error) from None


def read(path: str) -> bytes:
    return snapshot(path).content


def write(path: str, content: bytes, check: Callable[[], None]) -> None:
    def send(client: Any) -> None:
        check()
        client.put_object(**_address(path), Body=content)

    _request(path, send)


def snapshot(path: str) -> Snapshot:
    def send(client: Any) -> Snapshot:
        found = client.get_object(**_address(path))
        # Some servers send the date twice, and the two are then joined by a comma.
        now = parsedate_to_datetime(found["ResponseMetadata"]["HTTPHeaders"]["date"].split(", ")[1])
        return Snapshot(found["Body"].read(), found["ETag"], (now - found["LastModified"]).total_seconds())

    return _request(path, send)


def swap(path: str, content: bytes, version: str | None) -> bool:
    condition = {"IfMatch": version} if version else {"IfNoneMatch": "*"}
    try:
        _request(path, lambda client: client.put_object(**_address(path), Body=content, **condition))
    except (_ChangedError, FileNotFoundError):
        return False
    return True


def move(source: str, target: str) -> None:
    _request(target, lambda client: client.copy_object(**_address(target), CopySource=_address(source)))
    delete(source)


def delete(path: str) -> None:
    with suppress(FileNotFoundError):
        _request(path, lambda client: client.delete_object(**_address(path)))


def remove_if_empty(folder: str) -> None:
    """S3 has no empty folders."""
