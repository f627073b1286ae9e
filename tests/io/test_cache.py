import numpy as np
import pytest

from simp_core.io.cache import cached_arrays, cached_table

ARRAYS = {"odd": np.arange(3, dtype=np.int8), "none": np.zeros((0, 2)), "wide": np.eye(5, dtype=np.float16)}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    return tmp_path / "simp" / "toy"


def is_made(key):
    calls = []
    found = cached_arrays("toy", [key], lambda: calls.append(key) or ARRAYS)
    assert found.keys() == ARRAYS.keys()
    for name, array in ARRAYS.items():
        np.testing.assert_array_equal(found[name], array, strict=True)
    return bool(calls)


def test_arrays_are_made_once_for_each_key_and_mapped_on_cache_lines(folder):
    assert [is_made(key) for key in "aba"] == [True, True, False]
    assert cached_arrays("toy", ["a"], dict)["wide"].ctypes.data % 64 == 0


@pytest.mark.parametrize(
    "damage", [lambda _: b"", lambda b: b[:-9], lambda b: bytes(len(b)), lambda b: b[:-9] + b"x" + b[-8:]]
)
def test_a_damaged_file_is_made_again(folder, damage):
    is_made("a")
    [path] = folder.iterdir()
    path.write_bytes(damage(path.read_bytes()))
    assert [is_made("a"), is_made("a")] == [True, False]


def test_it_works_where_no_folder_can_be_written(folder):
    folder.parent.write_text("A file is in the way.")
    assert [is_made("a"), is_made("a")] == [True, True]


def test_only_a_few_files_stay(folder):
    for key in "abcdefg":
        is_made(key)
    assert len(list(folder.iterdir())) == 4


def test_a_table_is_its_mapping_even_where_hashes_collide(folder):
    texts = {"plumless": "one", "buckeroo": "two", "": "empty", "żółć": "", "a": "é"}
    table = cached_table("toy", [], lambda: texts)
    assert dict(table) == texts
    assert table.get("b") is table.get("\ud800") is None
