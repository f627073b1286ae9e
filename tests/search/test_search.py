import pytest
import torch
import toy
import transformers

from simp_core import Simplifier
from simp_core.model.backbones.pretrained import find_pretrained
from simp_core.model.building import new_model
from simp_core.model.controls import Controls
from simp_core.model.description import Description
from simp_core.model.folder import find_model, read_description, read_model
from simp_core.model.memory.stored import RuleMemory
from simp_core.pipeline.sentences import Pipeline
from simp_core.results import Status
from simp_core.rules.table import RuleTable
from simp_core.search.beam import Hypothesis, beam_search
from simp_core.search.torch_engine import TorchEngine
from simp_core.systems.neural import NeuralProposer

CONTROLS = Controls(0.9, 0.7, 0.8, 0)


@pytest.fixture(scope="module")
def model(toy_model):
    return read_model(toy_model).assemble()


def search(model, sentences, beam_size, limit=30):
    sources = [model.source(sentence, CONTROLS) for sentence in sentences]
    return beam_search(TorchEngine(model), sources, beam_size, [limit] * len(sources))


def log_probabilities(model, sentence, tokens):
    """After the start and after each token, in one pass: no cache is reused and no beam is moved."""
    run = model.start([model.source(sentence, CONTROLS)])
    step = run.advance(torch.tensor([[model.backbone.start_token, *tokens]]))
    return step.log_probabilities[0], run.shortlist


def test_beam_1_equals_greedy(model):
    for sentence, (best, *_) in zip(toy.SENTENCES, search(model, toy.SENTENCES, 1), strict=True):
        tokens = []
        while len(tokens) < 30:
            scores, shortlist = log_probabilities(model, sentence, tokens)
            token = shortlist.tokens(scores[-1].argmax().view(1, 1)).item()
            if token == model.backbone.end_token:
                break
            tokens.append(token)
        assert best.tokens == tokens


def test_every_beam_is_scored_with_the_memory_read_at_every_step(model, monkeypatch):
    found = search(model, toy.SENTENCES, 4)
    checked = 0
    for sentence, hypotheses in zip(toy.SENTENCES, found, strict=True):
        for hypothesis in (hypothesis for hypothesis in hypotheses if hypothesis.ended):
            scores, shortlist = log_probabilities(model, sentence, hypothesis.tokens)
            columns = shortlist.columns(torch.tensor([[*hypothesis.tokens, model.backbone.end_token]]))
            assert hypothesis.score == pytest.approx(scores.gather(1, columns.T).mean().item(), abs=1e-4)
            checked += 1
    assert checked > 24
    monkeypatch.setattr(RuleMemory, "read", lambda self, query, entries: torch.zeros_like(query))
    assert search(model, toy.SENTENCES, 4)[0][0].score != pytest.approx(found[0][0].score, abs=1e-4)


@pytest.mark.parametrize("beam_size", [1, 4])
def test_an_output_does_not_depend_on_its_batch(model, beam_size):
    sentences = [*toy.SENTENCES, "No rule fits this one."]
    together = search(model, sentences, beam_size)
    assert len({len(hypotheses[0].tokens) for hypotheses in together}) > 1
    for sentence, hypotheses in zip(sentences, together, strict=True):
        [alone] = search(model, [sentence], beam_size)
        assert [h.tokens for h in alone] == [h.tokens for h in hypotheses]


def assert_search_equals_transformers(name, revision, sentences, beam_size, limit):
    ours = new_model(
        Description(backbone={"name": name, "revision": revision}, memory=None), RuleTable.of([])
    )
    theirs = transformers.T5ForConditionalGeneration.from_pretrained(find_pretrained(name, revision).folder)
    inputs = ours.pad([ours.source(sentence, CONTROLS).tokens for sentence in sentences], 0)
    expected = theirs.eval().generate(
        inputs,
        attention_mask=inputs != 0,
        num_beams=beam_size,
        num_return_sequences=beam_size,
        max_new_tokens=limit,
    )
    found = [
        hypothesis for hypotheses in search(ours, sentences, beam_size, limit) for hypothesis in hypotheses
    ]
    assert [h.tokens for h in found] == [row[: (*row, 1).index(1)] for row in expected[:, 1:].tolist()]
    return found


@pytest.mark.parametrize("beam_size", [1, 2, 5])
@pytest.mark.parametrize("config", [{}, {"feed_forward_proj": "relu", "tie_word_embeddings": True}])
def test_search_equals_transformers_on_random_weights(tmp_path, config, beam_size):
    sentences = [*toy.SENTENCES[:4], " ".join(toy.SENTENCES)]
    assert_search_equals_transformers(toy.write_backbone(tmp_path, **config), None, sentences, beam_size, 20)


@pytest.mark.parametrize("beam_size", [1, 4])
def test_search_equals_transformers_on_the_bundled_backbone(beam_size):
    backbone = read_description(find_model("en")).backbone
    sentences = [f"Paraphrase: {sentence}" for sentence in toy.SENTENCES[:5]]
    found = assert_search_equals_transformers(backbone.name, backbone.revision, sentences, beam_size, 24)
    assert len({len(hypothesis.tokens) for hypothesis in found if hypothesis.ended}) > 1


def test_outputs_keep_to_the_shortlist(model):
    for sentence, hypotheses in zip(toy.SENTENCES, search(model, toy.SENTENCES, 8), strict=True):
        allowed = {*model.shortlist.tolist(), *model.source(sentence, CONTROLS).own_tokens}
        assert len(allowed) < len(model.backbone.projection)
        assert {token for hypothesis in hypotheses for token in hypothesis.tokens} <= allowed


def test_a_sentence_too_long_for_the_model_is_passed_through_whole(model):
    sentence = "The tenant purchased " + "xqzj, " * 60 + "a residence."
    [result] = Pipeline(NeuralProposer(TorchEngine(model), model.description.levels["medium"], 1)).rewrite(
        [sentence]
    )
    assert (result.text, result.status) == (sentence, Status.TOO_LONG)


@pytest.mark.parametrize(
    ("outputs", "expected"),
    [
        ([("The tenant bought ZQ1.", True)], "The tenant bought Łódź."),
        ([("The tenant bought ZQ1", False), ("The tenant got ZQ1.", True)], "The tenant got Łódź."),
        ([("The tenant bought.", True), ("ZQ1 bought ZQ2.", True), ("", True)], "The tenant purchased Łódź."),
    ],
)
def test_the_best_whole_hypothesis_is_taken_or_else_the_source(model, monkeypatch, outputs, expected):
    hypotheses = [Hypothesis(model.tokenizer.encode(text), 0, ended) for text, ended in outputs]
    monkeypatch.setattr("simp_core.search.batches.beam_search", lambda *_: [hypotheses])
    [result] = Pipeline(NeuralProposer(TorchEngine(model), model.description.levels["medium"], 3)).rewrite(
        ["The tenant purchased Łódź."]
    )
    assert result.text == expected
    assert result.status == (Status.UNSAFE if "purchased" in expected else Status.SIMPLIFIED)


@pytest.mark.parametrize(
    "error",
    [
        torch.OutOfMemoryError("CUDA out of memory."),
        RuntimeError("DefaultCPUAllocator: can't allocate memory"),
    ],
)
def test_after_running_out_of_memory_batches_are_smaller_and_outputs_the_same(toy_model, monkeypatch, error):
    expected, sizes = Simplifier.load(toy_model, guard=False).simplify(toy.SENTENCES), []

    def cramped(engine, sources, *rest):
        sizes.append(len(sources))
        if len(sources) > 3:
            raise error
        return beam_search(engine, sources, *rest)

    monkeypatch.setattr("simp_core.search.batches.beam_search", cramped)
    assert Simplifier.load(toy_model, guard=False).simplify(toy.SENTENCES) == expected
    assert sizes[:3] == [12, 6, 3]


def test_caution_multiplies_the_log_probability_of_each_guessed_content_token(model):
    sources = [model.source(sentence, CONTROLS) for sentence in ("Our team.", toy.SENTENCES[0])]
    plain, cautious = (model.start([source._replace(caution=c) for source in sources]) for c in (0, 0.5))
    start = torch.full((2, 1), model.backbone.start_token)
    factors = (cautious.advance(start).log_probabilities / plain.advance(start).log_probabilities)[:, 0]
    for source, row, tokens in zip(
        sources, factors, plain.shortlist.tokens(torch.arange(factors.shape[1]).expand(2, -1)), strict=True
    ):
        safe = {*source.own_tokens, *model.function_tokens}
        expected = [1 if token in safe else 1.5 for token in tokens[tokens >= 0].tolist()]
        assert row[tokens >= 0].tolist() == pytest.approx(expected)
    spared = set(model.function_tokens)
    assert spared >= {*model.tokenizer.encode("the.")}
    assert not spared >= {*model.tokenizer.encode("boat")}
