"""The bundled English model as transformers and CTranslate2 can run it.

Its adapters are merged, and the medium level's vectors, for one split, are added to the two embedding tables.
Neither can read the memory.
"""

import sys
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

Engine = Callable[[Sequence[str]], list[str]]
_MOST_TOKENS = 100


@cache
def _merged() -> tuple[Any, Any]:
    # A process that runs only CTranslate2 must not hold these.
    import torch
    import transformers

    from simp_core.model.backbones.pretrained import find_backbone
    from simp_core.model.backbones.renaming import layer_names
    from simp_core.model.controls import request
    from simp_core.model.folder import read_model

    transformers.utils.logging.disable_progress_bar()
    transformers.utils.logging.set_verbosity_error()
    ours = read_model("en").assemble()
    backbone = find_backbone(ours.description)
    assert backbone
    assert ours.controls
    theirs = transformers.T5ForConditionalGeneration.from_pretrained(backbone.folder).requires_grad_(False)
    weights, merged = theirs.state_dict(), ours.backbone.state_dict()
    for name, parts in layer_names(backbone.shape()).items():
        for part, value in zip(parts, merged[name].chunk(len(parts)), strict=True):
            weights[part].copy_(value)
    level = request(ours.description.levels["medium"], "")._replace(splits=1)
    for stack, vector in zip((theirs.encoder, theirs.decoder), ours.controls([level]), strict=True):
        stack.embed_tokens = torch.nn.Embedding.from_pretrained(merged["embedding"] + vector)
    return theirs.eval(), transformers.AutoTokenizer.from_pretrained(backbone.folder)


def generate(beam_size: int, batch_size: int) -> Engine:
    model, tokenizer = _merged()

    def run(sentences: Sequence[str]) -> list[str]:
        ordered, outputs = sorted(sentences, key=len), []
        for start in range(0, len(ordered), batch_size):
            batch = tokenizer(ordered[start : start + batch_size], padding=True, return_tensors="pt")
            most = batch["input_ids"].shape[1] * 3 // 2 + 10
            found = model.generate(**batch, num_beams=beam_size, max_new_tokens=most)
            outputs += tokenizer.batch_decode(found, skip_special_tokens=True)
        return [*map(dict(zip(ordered, outputs, strict=True)).__getitem__, sentences)]

    return run


def convert(folder: str) -> None:
    from ctranslate2.converters import TransformersConverter

    model, tokenizer = _merged()
    converter = TransformersConverter(model.name_or_path)
    converter.load_model = lambda *_, **__: model
    converter.convert(folder, quantization="int8", force=True)
    tokenizer.backend_tokenizer.save(f"{folder}/tokenizer.json")


def ctranslate(folder: str, beam_size: int, batch_size: int) -> Engine:
    """Runs on one thread. Its converters would import torch and transformers, which it does not need."""
    sys.modules.update(dict.fromkeys(("torch", "transformers")))  # type: ignore[arg-type]
    from ctranslate2 import Translator
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(f"{folder}/tokenizer.json")
    ids = tokenizer.get_vocab()
    translator = Translator(folder, compute_type="int8", inter_threads=1, intra_threads=1)

    def run(sentences: Sequence[str]) -> list[str]:
        sources = [tokenizer.encode(sentence).tokens for sentence in sentences]
        found = translator.translate_batch(
            sources, max_batch_size=batch_size, beam_size=beam_size, max_decoding_length=_MOST_TOKENS
        )
        return [tokenizer.decode([ids[token] for token in own.hypotheses[0]]) for own in found]

    return run
