"""Meaning: whether a natural-language-inference model finds each output entailed by its source."""

from collections.abc import Sequence
from typing import Any

from simp_core.errors import InputError
from simp_core.metrics.measure import Measure, percentages

NLI_MODEL = "facebook/bart-large-mnli"
REVISIONS = {
    NLI_MODEL: "d7645e127eaf1aefc7862fd59a17a5aa8558b8ce",
    "cross-encoder/nli-deberta-v3-xsmall": "a150876415327c80daeff35ca6f68f5ed8cf5c24",
}
_BATCH = 8


class EntailmentModel:
    def __init__(self, name: str = NLI_MODEL) -> None:
        try:
            import transformers
        except ImportError:
            raise InputError("--meaning needs transformers: install simp with its extra 'meaning'") from None
        import torch

        transformers.utils.logging.disable_progress_bar()
        self._name = name
        self._tokenizer = _load(transformers.AutoTokenizer, name)
        model = _load(transformers.AutoModelForSequenceClassification, name, use_safetensors=True)
        self._model = model.to("cuda" if torch.cuda.is_available() else "cpu").eval().requires_grad_(False)
        self._entailment = {label.lower(): index for label, index in model.config.label2id.items()}[
            "entailment"
        ]

    def meaning(self, sources: Sequence[str], outputs: Sequence[str]) -> Measure:
        verdicts = self.entails(list(zip(sources, outputs, strict=True)))
        return percentages(f"meaning|model:{self._name}", {"entailed": verdicts})

    def entails(self, pairs: Sequence[tuple[str, str]]) -> list[bool]:
        """A copy is entailed and an empty output is not; otherwise entailment must be the likeliest label."""
        open_pairs = sorted(
            {pair for pair in pairs if pair[1] and pair[0] != pair[1]}, key=lambda p: (len(p[0]), p)
        )
        entailed: dict[tuple[str, str], bool] = {}
        for start in range(0, len(open_pairs), _BATCH):
            batch = open_pairs[start : start + _BATCH]
            entailed.update(zip(batch, self._classify(batch), strict=True))
        return [entailed.get(pair, pair[0] == pair[1]) for pair in pairs]

    def _classify(self, pairs: Sequence[tuple[str, str]]) -> list[bool]:
        premises, hypotheses = map(list, zip(*pairs, strict=True))
        inputs = self._tokenizer(
            premises,
            hypotheses,
            padding=True,
            truncation=True,
            split_special_tokens=True,
            return_tensors="pt",
        )
        labels = self._model(**inputs.to(self._model.device)).logits.argmax(-1)
        return [label == self._entailment for label in labels.tolist()]


def _load(kind: Any, name: str, **options: Any) -> Any:
    try:
        return kind.from_pretrained(name, revision=REVISIONS.get(name), **options)
    except (OSError, ValueError) as error:
        raise InputError(
            f"{name}: not in the cache, and could not be downloaded from huggingface.co"
        ) from error
