"""Tiny stand-ins, in the toy languages, for the public corpora, the recipes and the bundled models."""

import gzip
import json
import random
import shutil
from pathlib import Path

import toy
import yaml

from simp_core.io.sheets import write_sheet
from simp_core.model.folder import JUDGE, LEXICON, find_model, write_checksums
from simp_core.pairs.files import SNOW_COLUMNS
from simp_core.training.recipe_files import read_values

ROOT = Path(__file__).parents[2]
# No pair that is trained on shares much with these, so none is dropped as a leak.
TEST_PAIRS = [
    ("Farmers purchased seed from distant markets.", "Farmers bought seed from far markets."),
    ("Those sailors constructed rafts with numerous logs.", "Those sailors built rafts with many logs."),
    ("Every pupil obtained sufficient paper today.", "Every pupil got enough paper today."),
    ("Doctors required assistance during cold nights.", "Doctors needed help during cold nights."),
]
LEXICONS = {
    "en": [
        "purchase | verb | buy | always",
        "obtain | verb | get | always",
        "automobile | noun | car | always",
    ],
    "ja": ["書籍 | noun | 本 | always", "自動車 | noun | 車 | always", "住宅 | noun | 家 | always"],
}
PROSE_DOCUMENTS = 24


def write(path, lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    content = "".join(f"{line}\n" for line in lines).encode()
    path.write_bytes(gzip.compress(content) if path.suffix == ".gz" else content)
    return str(path)


def write_set(source, reference, pairs):
    write(source, (pair[0] for pair in pairs))
    write(reference, (pair[1] for pair in pairs))


def shuffled(pairs):
    return random.Random(0).sample(pairs, len(pairs))


def write_data(data):
    """Writes each file of $SIMP_DATA that a script reads, in its published form."""
    _write_english(data)
    _write_japanese(data)
    for language, pairs, space in [("en", toy.PAIRS, " "), ("ja", toy.JA_PAIRS, "")]:
        sources = [source for source, _ in shuffled(pairs)]
        texts = (space.join(sources[3 * page : 3 * page + 3]) for page in range(PROSE_DOCUMENTS))
        rows = ({"document": f"page-{page}", "text": text} for page, text in enumerate(texts))
        write(data / f"prose/{language}-toy.jsonl.gz", map(json.dumps, rows))
    return data


def _write_english(data):
    pairs = [pair for pair in shuffled(toy.PAIRS) if pair[0].endswith("river.")]
    turk, asset = data / "turkcorpus", data / "asset"
    # The first tune source is held out, and the four after it are trained on.
    tune = [("Many bakers purchased flour at dawn.", "Many bakers bought flour at dawn."), *pairs[:4]]
    for number in range(8):
        write_set(turk / "test.truecase.detok.orig", turk / f"test.truecase.detok.simp.{number}", TEST_PAIRS)
        write_set(turk / "tune.truecase.detok.orig", turk / f"tune.truecase.detok.simp.{number}", tune)
    for number in range(10):
        write_set(asset / "asset.test.orig", asset / f"asset.test.simp.{number}", TEST_PAIRS)
        write_set(asset / "asset.valid.orig", asset / f"asset.valid.simp.{number}", tune)

    write_set(data / "wikipedia/train.src.gz", data / "wikipedia/train.dst.gz", pairs[4:40])
    medical = [
        (
            f"{who} subsequently obtained the tablets for the pain.",
            f"{who} then got the tablets for the pain.",
        )
        for who in toy.SUBJECTS
    ]
    write(data / "wikipedia/medical-expert.tsv.gz", map("\t".join, medical))
    split = "The boat was old and it sank .\tThe boat was old . <::::> It sank ."
    write(data / "wikisplit/tune.tsv", [split])

    news = pairs[40:52]
    write(
        data / "onestopenglish/ADV-ELE.txt", (f"{source}\n{target}\n*******" for source, target in news[:6])
    )
    write(
        data / "onestopenglish/ELE-INT.txt", (f"{target}\n{source}\n*******" for source, target in news[6:])
    )
    write(data / "onestopenglish/articles/a-adv.txt", ["Whales migrate. They require cold water."])
    write(data / "onestopenglish/articles/b-adv.txt", (source for source, _ in news))
    easy = {
        word.strip(".,").lower(): [] for _, target in [*toy.PAIRS, *TEST_PAIRS] for word in target.split()
    }
    write(data / "vocabulary/ngsl.json", [json.dumps({"1000": easy})])


def _write_japanese(data):
    pairs = shuffled(toy.JA_PAIRS)
    for name, own in [("T15-2020.1.7", pairs[:60]), ("SNOW_T23", pairs[60:80])]:
        rows = [(str(number), *pair) for number, pair in enumerate(own, 1)]
        write_sheet(str(data / f"snow/{name}.xlsx"), [("ID", *SNOW_COLUMNS), *rows], {})
    changed = {hard: simple for hard, simple in toy.JA_THINGS.items() if hard != simple}
    write(data / "rules/ja-paraphrases.tsv", (f"{a}\t{b}\t0.5\t0.9\t2\t0" for a, b in changed.items()))
    levels = [*(f"{hard}\t上級" for hard in changed), *(f"{easy}\t初級" for easy in toy.JA_THINGS.values())]
    write(data / "vocabulary/ja-word-levels.tsv", levels)
    write(data / "matcha/matcha.comp", ["この寺の庭園は、四季を通じて多くの観光客が訪れる名所です。"])


def write_recipes(folder, backbone):
    """Copies the recipes that the benchmarks train, with the smallest sizes and one step."""
    for path in [*ROOT.glob("jobs/recipes/ablation/*.yaml"), *ROOT.glob("jobs/recipes/ja/*.yaml")]:
        values = read_values(str(path))
        if "steps" in values:
            values |= {"steps": 1, "batch_size": 2, "precision": "float32"}
            model = values.setdefault("model", {})
            model |= {"max_tokens": 40, "shortlist": 128}
            own = model.get("backbone", {})
            if "name" in own:
                model["backbone"] = {"name": backbone}
            own |= {key: 8 for key in ("width", "hidden") if key in own}
        write(folder / path.relative_to(ROOT), [yaml.safe_dump(values)])


def write_bundled(folder, language, model):
    """Gives a toy model a lexicon, and the judge of the bundled model that it stands in for."""
    shutil.copytree(find_model("copy"), folder / "copy")
    shutil.copytree(model, folder / language)
    shutil.copy(Path(find_model(language), JUDGE), folder / language)
    write(folder / language / LEXICON, ["# format_version: 1", *LEXICONS[language]])
    write_checksums(str(folder / language))
    return folder
