import shutil
from contextlib import chdir
from unittest import mock

import pytest
import stand_in
from running import Script, beside

SMALL_BANDS = {"BAND_EDGES": (0.0, 1.0), "BAND_SIZES": (20,), "BAND_TEST": 2}


@pytest.fixture(scope="session")
def tiny_data(tmp_path_factory):
    return stand_in.write_data(tmp_path_factory.mktemp("data"))


@pytest.fixture
def script(request, tiny_data, tmp_path, monkeypatch):
    """A script in an empty working directory, with the stand-in for $SIMP_DATA."""
    monkeypatch.setenv("SIMP_DATA", str(tiny_data))
    monkeypatch.chdir(tmp_path)
    before = _project_files()
    with beside(request.param):
        yield Script(request.param)
    assert _project_files() == before, "a script's tiny form must not write to the project"


def _project_files():
    patterns = ("jobs/**/*.tsv", "simp_core/model/bundled/*/*", "simp_core/languages/*/*.safetensors")
    return {path: path.stat().st_mtime_ns for pattern in patterns for path in stand_in.ROOT.glob(pattern)}


@pytest.fixture(scope="session")
def prepared(tiny_data, tmp_path_factory):
    """Runs a language's `prepare` job once, and gives its `runs` folder."""
    folders = {}

    def prepare(language):
        if language not in folders:
            folder, name = tmp_path_factory.mktemp(language), f"jobs/prepare_{language}.py"
            sizes = {"QUICK_TUNE": 3, **SMALL_BANDS} if language == "ja" else {}
            with chdir(folder), beside(name), mock.patch.dict("os.environ", SIMP_DATA=str(tiny_data)):
                Script(name).run(**sizes)
            folders[language] = folder / "runs"
        return folders[language]

    return prepare


@pytest.fixture
def after_prepare_en(prepared, tmp_path):
    return shutil.copytree(prepared("en"), tmp_path / "runs")


@pytest.fixture
def after_prepare_ja(prepared, tmp_path):
    return shutil.copytree(prepared("ja"), tmp_path / "runs")


@pytest.fixture
def toy_en(toy_model, tmp_path, monkeypatch):
    """Makes `en` a toy model in this process, and gives its folder."""
    return _bundle("en", toy_model, tmp_path, monkeypatch)


@pytest.fixture
def toy_ja(japanese_model, tmp_path, monkeypatch):
    """Makes `ja` a toy model in this process, and gives its folder."""
    return _bundle("ja", japanese_model, tmp_path, monkeypatch)


def _bundle(language, model, tmp_path, monkeypatch):
    folder = stand_in.write_bundled(tmp_path / "bundled", language, model)
    monkeypatch.setattr("simp_core.model.folder._BUNDLED", folder)
    return folder / language
