import hashlib
import io
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from simp_core.pairs.catalog import Dataset, read_catalog

CONTENT = b"one\ntwo\n"
SHA256 = hashlib.sha256(CONTENT).hexdigest()


@pytest.fixture
def server():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests.append(self.path)
            content = server.files.get(self.path)
            self.send_response(404 if content is None else 200)
            self.send_header("Content-Length", str(len(content or b"") + ("cut" in self.path)))
            self.end_headers()
            self.wfile.write(content or b"")

        def log_message(self, *_):
            pass

    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.files, server.requests, server.url = {}, [], f"http://127.0.0.1:{server.server_port}/"
    threading.Thread(target=server.serve_forever, args=(0.01,)).start()
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def fetch(simp, server, tmp_path, monkeypatch):
    """Runs `simp data` on a catalog of these one-file data sets, all on the local server."""

    def call(**files):
        details = {"what": "lines", "credit": "Ann", "licence": "CC BY 4.0", "base": server.url}
        catalog = {name: Dataset(**details, files=[file]) for name, file in files.items()}
        monkeypatch.setattr("simp_core.pairs.catalog.read_catalog", lambda: catalog)
        monkeypatch.setenv("SIMP_DATA", str(tmp_path))
        return simp("data", *files)

    return call


def test_a_file_is_downloaded_once_with_its_licence_notice(fetch, server, tmp_path):
    server.files["/a.txt"] = CONTENT
    for _ in range(2):
        code, _, error = fetch(one={"path": "set/a.txt", "sha256": SHA256})
        assert (code, error) == (0, "one: made by Ann. Licence: CC BY 4.0.\n")
    assert (tmp_path / "set/a.txt").read_bytes() == CONTENT
    assert server.requests == ["/a.txt"]


@pytest.mark.parametrize(
    ("file", "served", "cause"),
    [
        ({"path": "a"}, None, "404"),
        ({"path": "a", "sha256": SHA256}, b"other", "its SHA-256 is"),
        ({"path": "a"}, b"<!DOCTYPE html><p>Sign in", "a web page"),
        ({"path": "a", "remote": "cut"}, CONTENT, "ended after 8 of 9 bytes"),
    ],
)
def test_a_failed_download_leaves_nothing_and_the_manual_way_works(
    fetch, server, tmp_path, file, served, cause
):
    server.files |= {"/a": served, "/cut": served, "/b": CONTENT}
    code, _, error = fetch(bad=file, good={"path": "b"})
    assert code == 1
    assert cause in error
    assert f"save it as {tmp_path / 'a'}" in error
    assert [path.name for path in tmp_path.iterdir()] == ["b"]
    (tmp_path / "a").write_bytes(CONTENT)
    assert fetch(bad=file)[0] == 0


def test_a_users_file_with_another_checksum_is_named_and_kept(fetch, tmp_path):
    (tmp_path / "a").write_bytes(b"mine")
    assert "Remove it to download it again" in fetch(one={"path": "a", "sha256": SHA256})[2]
    assert (tmp_path / "a").read_bytes() == b"mine"


def test_only_the_wanted_members_are_unpacked_and_only_beside_the_archive(fetch, server, tmp_path):
    zipped, tarred = io.BytesIO(), io.BytesIO()
    with zipfile.ZipFile(zipped, "w") as first, tarfile.open(fileobj=tarred, mode="w:bz2") as second:
        for name in ("top/a.txt", "../b.txt", "top/skipped.bin"):
            first.writestr(name, CONTENT)
            entry = tarfile.TarInfo(name)
            entry.size = len(CONTENT)
            second.addfile(entry, io.BytesIO(CONTENT))
    server.files |= {"/x.zip": zipped.getvalue(), "/x.tar.bz2": tarred.getvalue()}
    assert (
        fetch(z={"path": "z/x.zip", "unpack": "*.txt"}, t={"path": "t/x.tar.bz2", "unpack": "*.txt"})[0] == 0
    )
    found = sorted(str(path.relative_to(tmp_path)) for path in tmp_path.rglob("*.*"))
    assert found == ["t/a.txt", "t/b.txt", "t/x.tar.bz2", "z/a.txt", "z/b.txt", "z/x.zip"]


def test_without_names_the_data_sets_are_listed_with_their_licences(simp):
    assert any(line.startswith("asset") and "CC BY-NC" in line for line in simp("data")[1].splitlines())
    assert "no data set 'assets'" in simp("data", "assets")[2]


def test_the_real_test_sets_pass_their_checksums_through_a_mirror(simp, server, data, tmp_path):
    names = ["turkcorpus", "asset", "published-outputs"]
    paths = [file.path for name in names for file in read_catalog()[name].files]
    server.files |= {f"/{path}": (data / path).read_bytes() for path in paths}
    assert simp("data", *names, "--folder", tmp_path, "--mirror", server.url)[0] == 0
    assert all((tmp_path / path).read_bytes() == (data / path).read_bytes() for path in paths)
