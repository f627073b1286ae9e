"""The model folder: finding it, checking its files, and reading it to simplify."""

import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from simp_core.errors import InputError
from simp_core.io import storage
from simp_core.io.cache import Arrays
from simp_core.lexicon.vocabulary import Vocabulary
from simp_core.model.backbones import pretrained
from simp_core.model.backbones.pretrained import Pretrained, T5Shape, find_backbone
from simp_core.model.checksums import check_files, record_checksums
from simp_core.model.description import Description
from simp_core.model.parts import ModelParts
from simp_core.rules.table import RuleTable

FORMAT_VERSION = 1
DESCRIPTION, WEIGHTS, MEMORY, RULES, VOCABULARY, SEEN, PHRASES, NGRAMS, LEXICON, JUDGE = _FILES = (
    "model.json",
    "weights.safetensors",
    "memory.safetensors",
    "rules.parquet",
    "vocabulary.txt",
    "seen.txt",
    "phrases.parquet",
    "ngrams.parquet",
    "lexicon.txt",
    "judge.parquet",
)
CARD = "README.md"
OPTIMIZER = "optimizer.safetensors"
_BACKBONE = "backbone"
# People edit these by hand, so they have no checksum.
_EDITABLE = (DESCRIPTION, LEXICON)
_BUNDLED = Path(__file__).parent / "bundled"


def write_checksums(folder: str) -> None:
    """Records the folder's files as they are now. Call it after adding or replacing one."""
    known = {*_FILES, pretrained.TOKENIZER, OPTIMIZER}.difference(_EDITABLE)
    files = storage.list_files(folder, lambda name: name in known or name.split("/")[0] == _BACKBONE)
    record_checksums(folder, [file for file in files if not file.name.endswith(storage.PARTIAL)])


def included_backbone(folder: str) -> Pretrained | None:
    """Gives the copy of its backbone that a model folder may hold."""
    included = storage.join(folder, _BACKBONE)
    return Pretrained(included) if storage.is_folder(included) else None


def save_backbone(backbone: Pretrained, folder: str) -> None:
    """Copies the backbone into a model folder, which then loads without the hub."""
    for name in backbone.files():
        content = storage.read_bytes(storage.join(backbone.folder, name))
        storage.write_bytes(storage.join(folder, _BACKBONE, name), content)


def save_words(words: Vocabulary | None, folder: str, name: str) -> None:
    if words:
        words.write(storage.join(folder, name))
    else:
        storage.delete(storage.join(folder, name))


def read_words(folder: str, name: str) -> Vocabulary | None:
    path = storage.join(folder, name)
    return Vocabulary(frozenset(storage.read_lines(path))) if storage.is_file(path) else None


def find_model(name: str) -> str:
    """Gives the folder of a bundled model or of a path, and checks that its files are whole."""
    bundled = sorted(path.parent.name for path in _BUNDLED.glob(f"*/{DESCRIPTION}"))
    folder = str(_BUNDLED / name) if name in bundled else storage.absolute(name)
    if not storage.is_file(storage.join(folder, DESCRIPTION)):
        raise InputError(
            f"model {name}: neither bundled ({', '.join(bundled)}) nor a folder with {DESCRIPTION}"
        )
    read_values(folder)  # A folder of a later format is refused as that, whatever its other files are.
    check_files(folder)
    return folder


def read_values(folder: str) -> dict[str, Any]:
    """What model.json says. That of a baseline has the key `system`."""
    path = storage.join(folder, DESCRIPTION)
    values = storage.read_json(path)
    storage.check_version(path, values.pop("format_version", None), FORMAT_VERSION)
    return values


def read_description(folder: str) -> Description:
    values = read_values(folder)
    if "system" in values:
        raise InputError(f"{folder}: is the {values['system']} baseline, and this needs a neural model")
    return Description.parse(values, storage.join(folder, DESCRIPTION))


def fingerprint(folder: str) -> str:
    """Changes whenever the model does. The description names the backbone's revision or checksum."""
    return _digest(folder, _FILES)


def trained_fingerprint(folder: str) -> str:
    """Leaves out the lexicon and the judge, which a run that starts from this model does not use."""
    return _digest(folder, [name for name in _FILES if name not in (LEXICON, JUDGE)])


def _digest(folder: str, names: Sequence[str]) -> str:
    digest = hashlib.sha256()
    for name in (*names, pretrained.TOKENIZER):
        if storage.is_file(path := storage.join(folder, name)):
            digest.update(hashlib.sha256(storage.read_bytes(path)).digest())
    return digest.hexdigest()


class Weights(NamedTuple):
    """A model's weights before they are read. `read` gives them in float32, with the adapters merged.

    `digest` names their content. Only a backbone from the hub has one, since its revision saves reading it.
    """

    shape: T5Shape | None
    read: Callable[[], Arrays]
    digest: Callable[[], str] | None


def read_model(name: str, take: Callable[[Weights], Arrays] = lambda weights: weights.read()) -> ModelParts:
    """`take` may give the weights in another form, or from elsewhere."""
    folder = find_model(name)
    description = read_description(folder)
    backbone = included_backbone(folder) or find_backbone(description)
    tokenizer = (backbone or Pretrained(folder)).tokenizer()
    shape = backbone.shape() if backbone else None

    def read() -> Arrays:
        from simp_core.model.saving import read_merged  # Weights that are cached need no torch.

        return read_merged(folder, backbone)

    revision = backbone.revision if backbone else None
    digest = (lambda: f"{revision} {_digest(folder, [WEIGHTS, MEMORY])}") if revision else None
    arrays = take(Weights(shape, read, digest))
    rules = read_model_rules(folder, len(arrays["first_slots"]) - 1)
    return ModelParts(description, shape, tokenizer, rules, arrays, read_words(folder, SEEN))


def read_model_rules(folder: str, count: int) -> RuleTable:
    rules = RuleTable.read(storage.join(folder, RULES))
    if len(rules) != count:
        raise InputError(f"{folder}: {RULES} does not hold the rules that {MEMORY} was trained with")
    return rules
