import ssl

import pyarrow as pa
import pytest
from botocore import exceptions

from simp_core import SimpError
from simp_core.io import storage
from simp_core.io.storage import s3 as backend


def fail_first(monkeypatch, error):
    """Makes every other request for an object fail, and gives the list of all of them."""
    calls = []

    class Flaky:
        def __init__(self, client):
            self._client = client

        def __getattr__(self, name):
            return getattr(self._client, name)

        def get_object(self, **options):
            calls.append(options)
            if len(calls) % 2:
                raise error
            return self._client.get_object(**options)

    real = backend._client
    monkeypatch.setattr(backend, "_client", lambda endpoint: Flaky(real(endpoint)))
    return calls


@pytest.mark.parametrize(
    "error",
    [exceptions.SSLError(endpoint_url="s3", error="EOF occurred"), ssl.SSLError("bad record mac")],
    ids=["handshake", "body"],
)
def test_a_parquet_read_outlasts_a_tls_error(bucket, monkeypatch, error):
    table = pa.table({"text": ["One."]})
    storage.write_table(f"{bucket}/t/a.parquet", table)
    calls = fail_first(monkeypatch, error)
    assert storage.read_table(f"{bucket}/t") == table
    assert len(calls) == 2


def test_a_refused_certificate_is_not_tried_again(bucket, monkeypatch):
    calls = fail_first(
        monkeypatch, exceptions.SSLError(endpoint_url="s3", error="[SSL: CERTIFICATE_VERIFY_FAILED]")
    )
    with pytest.raises(SimpError, match="CERTIFICATE_VERIFY_FAILED"):
        storage.read_bytes(f"{bucket}/a")
    assert len(calls) == 1
