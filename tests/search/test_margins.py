import pytest
import torch
import toy
from eight_bits import in_8_bits, twins

from simp_core.model.controls import UNCHANGED
from simp_core.model.folder import read_model
from simp_core.search.cpu.instructions import SUPPORTED
from simp_core.search.margins import find_margins
from simp_core.search.torch_engine import TorchEngine

SOURCE = "The tenant purchased an automobile last year."
OUTPUTS = ["The tenant bought an automobile last year.", "The tenant purchased a car last year."]


def encoded(model, text):
    return [*model.tokenizer.encode(text), model.end_token]


@torch.inference_mode()
def one_by_one(model, source, tokens):
    run, scores = model.start([source]), []
    for fed, token in zip([model.backbone.start_token, *tokens], tokens, strict=False):
        step = run.advance(torch.tensor([[fed]])).log_probabilities
        scores.append(step[0, 0, run.shortlist.columns(torch.tensor([[token]]))].item())
    return scores


def test_a_margin_is_what_feeding_the_tokens_one_by_one_gives(fluent_model):
    model = read_model(fluent_model).assemble()
    source, outputs = model.source(SOURCE, UNCHANGED), [encoded(model, text) for text in OUTPUTS]
    [[verb, noun]] = find_margins(TorchEngine(model), [source], [outputs])
    copy, first, second = (one_by_one(model, source, tokens) for tokens in (source.tokens, *outputs))
    assert verb == pytest.approx((copy[2], first[2], sum(first[3:6]) - sum(copy[3:6])), abs=1e-3)
    assert noun[:2] == pytest.approx((sum(copy[3:5]), sum(second[3:5])), abs=1e-3)
    assert verb.simple > verb.hard


def test_batch_mates_do_not_change_a_margin_in_torch(toy_model):
    engine = TorchEngine(model := read_model(toy_model).assemble())
    sources = [model.source(source, UNCHANGED, making=False) for source, _ in toy.PAIRS[::40]]
    outputs = [[encoded(model, target)] * (1 + i % 2) for i, (_, target) in enumerate(toy.PAIRS[::40])]
    together = find_margins(engine, sources, outputs)
    for source, own, margins in zip(sources, outputs, together, strict=True):
        assert find_margins(engine, [source], [own])[0][0] == pytest.approx(margins[0], abs=1e-3)


@pytest.mark.skipif(not SUPPORTED, reason="needs a CPU with AVX2")
def test_sharing_beginnings_gives_the_margins_of_whole_rows_and_no_digit_depends_on_the_batch(
    toy_model,
):
    engine, pairs = in_8_bits(toy_model), toy.PAIRS[::20]
    model = engine.reader
    sources = [model.source(source, UNCHANGED, making=False) for source, _ in pairs]
    outputs = [
        [encoded(model, text) for text in (target, source, f"Our {source}", source[:-1], source[4:])]
        for source, target in pairs
    ]
    together = find_margins(engine, sources, outputs)
    assert together == [find_margins(engine, [s], [own])[0] for s, own in zip(sources, outputs, strict=True)]
    shared, whole = (torch.tensor(find_margins(twin, sources, outputs)) for twin in twins(toy_model))
    torch.testing.assert_close(shared, whole, atol=0.02, rtol=0)
