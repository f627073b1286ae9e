"""A language, a check and a system are each added as one new file."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq
import toy

import simp_core

FILES = {
    "languages/zz.py": """
from simp_core.languages.base import Language

class Whispering(Language):
    code = "zz"
    name = "Whispering"

    def is_foreign(self, text):
        return not text.islower()

LANGUAGE = Whispering()
""",
    "checks/vowels.py": """
from simp_core.checks.base import Check

class Vowels(Check):
    name = "vowels"

    def refuses(self, source, output):
        return "u" in source.text and "u" not in output.text
""",
    "systems/clipping.py": """
from simp_core.languages.registry import get_language
from simp_core.systems.base import Proposer, Rewording

class Clipper(Proposer):
    language = get_language("zz")
    rules = None

    def proposer(self, lists):
        return self

    def propose(self, drafts, count, attempt):
        return [[Rewording(draft.text.replace("huge ", "").replace("very ", ""))] for draft in drafts]

def read(folder, options):
    return Clipper()
""",
}


def test_a_toy_language_check_and_proposer_run_through_a_corpus_job(tmp_path):
    package = tmp_path / "site/simp_core"
    shutil.copytree(Path(simp_core.__file__).parent, package, ignore=shutil.ignore_patterns("*.safetensors"))
    for name, code in FILES.items():
        (package / name).write_text(code)
    (tmp_path / "model").mkdir()
    description = {"format_version": 1, "system": "clipping", "language": "zz"}
    (tmp_path / "model/model.json").write_text(json.dumps(description))
    toy.write_lines(tmp_path / "in.txt", ["it is very big.", "it is a huge cat.", "It is very LOUD."])

    command = [sys.executable, "-m", "simp_core", "simplify", "in.txt", "out", "--model", "./model"]
    environment = os.environ | {"PYTHONPATH": str(package.parent)}
    subprocess.run([*command, "--workers", "1"], cwd=tmp_path, env=environment, check=True)

    rows = pq.read_table(tmp_path / "out").to_pylist()
    assert [(row["simplified"], row["simplify_status"]) for row in rows] == [
        ("it is big.", "simplified"),
        ("it is a huge cat.", "unsafe"),
        ("It is very LOUD.", "other_language"),
    ]
    assert rows[1]["simplify_sentences"][0]["checks"] == ["vowels"]
