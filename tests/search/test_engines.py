"""The tuned paths against plain float32."""

import math
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch
import torch.nn.functional as F
import toy
from eight_bits import in_8_bits, twins

from simp_core.model.building import new_model
from simp_core.model.controls import Controls
from simp_core.model.description import Description
from simp_core.model.folder import find_model, read_model
from simp_core.model.saving import save_model
from simp_core.model.tensors import read_tensors, write_tensors
from simp_core.rules.table import Rule, RuleTable
from simp_core.search.batches import Batcher
from simp_core.search.beam import beam_search
from simp_core.search.cpu import instructions, kernels, linear, packing
from simp_core.search.engines import fastest, read_fastest
from simp_core.search.steps import Target
from simp_core.search.torch_engine import TorchEngine, TorchSteps, in_bfloat16, precision_of

needs_avx2 = pytest.mark.skipif(not instructions.SUPPORTED, reason="needs a CPU with AVX2")
CONTROLS = Controls(0.9, 0.7, 0.8, 0)


def in_halves(folder):
    return TorchEngine(in_bfloat16(read_model(folder).assemble()))


def sources_of(engine):
    return [engine.reader.source(sentence, CONTROLS, making=False) for sentence in toy.SENTENCES]


def best(engine, beam_size):
    sources = sources_of(engine)
    found = sorted(Batcher(engine).search(sources, beam_size, [()] * len(sources)))
    return [hypotheses[0] for _, hypotheses in found]


@needs_avx2
@pytest.mark.parametrize("rows", [1, 4, 7, 131])
def test_a_product_is_exact_at_the_largest_values(rows):
    generator = np.random.default_rng(rows)
    x = generator.choice([-127, 0, 3, 127], (rows, 48)).astype(np.float32)
    weight = generator.choice([-31, 1, 31], (70, 48)).astype(np.float32)
    x[:, :8], weight[:, :8] = 127, [32, 31, -32, -31, 31, 31, -31, -31]
    x *= 2.0 ** generator.integers(-8, 8, (rows, 1))
    np.testing.assert_allclose(linear.Linear(packing.pack_matrix(weight))(x), x @ weight.T, rtol=1e-6)


@needs_avx2
def test_no_sum_overflows_whatever_the_weights_are():
    generator = np.random.default_rng(0)
    weight = (generator.standard_t(2, (500, 16)) + generator.normal(0, 3, (500, 1))).astype(np.float32)
    x, matrix = np.ones((1, 16), np.float32), packing.pack_matrix(weight)
    error = np.abs(linear.Linear(matrix)(x) - x @ weight.T)
    assert (error <= 16 * matrix.scales[:500] / 2).all()


@pytest.mark.skipif(instructions.COLUMNS == 16, reason="the other tests use AVX2 on this CPU")
def test_the_kernels_also_run_as_plain_avx2():
    target = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+f16c,+fma"}
    program = (
        "import pytest, sys; from simp_core.search.cpu.instructions import COLUMNS, SUPPORTED; "
        "assert SUPPORTED and COLUMNS == 16; "
        f"sys.exit(pytest.main([{__file__!r}, '-k', 'is_exact or attention_is']))"
    )
    assert subprocess.run([sys.executable, "-c", program], env=os.environ | target).returncode == 0


@needs_avx2
def test_attention_is_the_softmax_over_each_rows_own_slots():
    heads = torch.randn(9, 3, 2, 64, generator=torch.Generator().manual_seed(0)).half().float() / 2
    entries, slots, counts = np.empty((9, 2, 2, 64), np.uint16), np.array([[4, 0, 7], [8, 1, 2]]), [3, 2]
    kernels.store(heads.numpy(), entries)
    reach = kernels.Reach(slots, np.arange(2), np.array(counts), np.zeros(2, int))
    found = kernels.attend(heads[:2].numpy(), entries, reach, np.zeros((1, 2), np.float32))
    for row, count in enumerate(counts):
        _, keys, values = heads[slots[row, :count]].permute(1, 2, 0, 3)
        expected = F.scaled_dot_product_attention(heads[row, 0, :, None], keys, values, scale=1)
        np.testing.assert_allclose(found[row], expected.flatten(), atol=1e-3)


@needs_avx2
def test_kernels_give_the_same_bits_just_compiled_and_from_the_cache(tmp_path):
    program = """
import sys, numpy as np
from simp_core.search.cpu import kernels, linear, packing
heads = np.random.default_rng(0).standard_normal((200, 3, 2, 64), np.float32)
entries, rows = np.empty((200, 2, 2, 64), np.uint16), np.arange(200)
kernels.store(heads, entries)
reach = kernels.Reach(rows[None], rows * 0, rows + 1, rows)
x = kernels.attend(heads / 8, entries, reach, heads[:9, 0, :, 0].copy())
product = linear.Linear(packing.pack_matrix(x))(x)
for part in x, kernels.gate(x), kernels.normalise(x, x[0], 1e-6), product:
    sys.stdout.buffer.write(part.tobytes())
"""
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    first, second = (subprocess.check_output([sys.executable, "-c", program], env=environment) for _ in "12")
    assert list(tmp_path.rglob("*.nbc"))
    assert np.array_equal(np.frombuffer(first, np.uint32), np.frombuffer(second, np.uint32))


def test_the_gate_is_gelu():
    x = torch.linspace(-300, 300, 60_001)
    found = kernels.gate(torch.cat([x, torch.full_like(x, 2)])[None].numpy())
    np.testing.assert_allclose(found[0], 2 * F.gelu(x, approximate="tanh"), rtol=1e-4, atol=1e-4)


@needs_avx2
@pytest.mark.parametrize("config", [{}, {"feed_forward_proj": "relu", "tie_word_embeddings": True}])
def test_it_follows_the_reference_while_beams_move_and_sentences_leave(tmp_path, config):
    description = Description(backbone={"name": toy.write_backbone(tmp_path, **config)}, memory=None)
    save_model(new_model(description, RuleTable.of([])), folder := str(tmp_path / "model"))
    plain, fast = read_model(folder).assemble(), twins(folder)[1].reader
    sources = [plain.source(text, CONTROLS) for text in [*toy.SENTENCES[:2], " ".join(toy.SENTENCES * 2)]]
    runs, generator = [m.start(sources) for m in (plain, fast)], torch.Generator().manual_seed(0)
    moves = {0: ([0, 0, 1, 1, 2, 2], None), 3: ([1, 0, 3, 3, 5, 4], None), 5: ([1, 1, 5, 4], [0, 2])}
    rows = 3
    for step in range(12):
        tokens = torch.randint(2, 30, (rows, 1), generator=generator)
        expected, found = (run.advance(tokens).combined for run in runs)
        assert F.cosine_similarity(expected, found, dim=-1).min() > 0.99
        if step in moves:
            kept, sentences = (part and torch.tensor(part) for part in moves[step])
            rows = len(kept)
            for run in runs:
                run.keep(kept, sentences)


@needs_avx2
def test_batch_mates_change_no_bit_in_the_bundled_backbone():
    engine = in_8_bits("en")
    sources = [engine.reader.source(s, CONTROLS._replace(length=len(s) / 50)) for s in toy.SENTENCES]
    alone = [beam_search(engine, [source], 2, [4])[0] for source in sources]
    assert beam_search(engine, sources, 2, [4] * len(sources)) == alone


@pytest.mark.parametrize("convert", [pytest.param(in_8_bits, marks=needs_avx2), in_halves])
@pytest.mark.parametrize("beam_size", [1, 4])
def test_a_search_finds_outputs_that_the_reference_scores_alike(toy_model, convert, beam_size):
    """This model is so unsure that the least rounding changes its tokens."""
    plain = TorchEngine(read_model(toy_model).assemble())
    found = best(convert(toy_model), beam_size)
    targets = [[Target(own.tokens + [plain.reader.end_token] * own.ended, 0)] for own in found]
    rescored = [np.mean(own) for [own] in plain.score(sources_of(plain), targets)]
    assert len({tuple(hypothesis.tokens) for hypothesis in found}) > 1
    assert all(0 < abs(own.score - score) < 0.05 for own, score in zip(found, rescored, strict=True))


@needs_avx2
@pytest.mark.parametrize("caution", [0, 1])
def test_the_fused_steps_give_what_torch_gives_on_the_same_backbone(toy_model, caution):
    fused, plain = twins(toy_model)
    model = fused.reader
    rules = RuleTable.of([Rule("tenant", "old boat", 1.0), Rule("tenant", "nurse", 0.5)])
    sources = [model.source(text, CONTROLS, rules)._replace(caution=caution) for text in toy.SENTENCES]
    assert any(source.made for source in sources)
    found = beam_search(fused, sources, 3, [30] * len(sources), slack=6)
    expected = beam_search(plain, sources, 3, [30] * len(sources), slack=6)
    for ours, theirs in zip(found, expected, strict=True):
        assert [own.tokens for own in ours] == [own.tokens for own in theirs]
        assert [own.score for own in ours] == pytest.approx([own.score for own in theirs], abs=5e-3)


@needs_avx2
def test_the_bundled_model_in_8_bits_gives_likely_tokens_nearly_their_float32_scores():
    plain, fast = TorchEngine(read_model("en").assemble()), fastest(read_fastest("en"))
    sources = sources_of(plain)
    targets = [[Target(source.tokens, 0)] for source in sources]
    expected, found = (np.hstack(engine.score(sources, targets)) for engine in (plain, fast))
    assert np.abs(found - expected)[expected > -3].mean() < 0.03


def test_slack_drops_only_beams_that_have_fallen_behind(fluent_model, monkeypatch):
    model, advance, fed = read_model(fluent_model).assemble(), TorchSteps.advance, []
    sources = [model.source(text, CONTROLS) for text in toy.SENTENCES]

    def counting(steps, beams, count):
        fed[-1] += sum(map(len, beams.values()))
        return advance(steps, beams, count)

    def outputs(beam_size, slack):
        fed.append(0)
        return [
            own[0].tokens
            for own in beam_search(TorchEngine(model), sources, beam_size, [30] * 12, slack=slack)
        ]

    monkeypatch.setattr(TorchSteps, "advance", counting)
    assert outputs(4, 0) == outputs(1, math.inf)
    assert outputs(4, 3) == outputs(4, math.inf)
    assert fed[1] <= fed[0] < fed[2] < fed[3]


@needs_avx2
def test_shared_parts_hold_no_float_matrix_and_are_used_without_copying(toy_model):
    parts = read_fastest(toy_model)
    assert not [name for name in parts.arrays if name.endswith(("qkv.weight", "out.weight"))]
    model = fastest(parts)
    assert np.shares_memory(model.backbone.weights["output.panels"], parts.arrays["backbone.output.panels"])
    assert best(model, 4) == best(in_8_bits(toy_model), 4)


@needs_avx2
def test_a_worker_that_cannot_run_8_bits_gets_floats_from_the_shared_parts(toy_model, monkeypatch):
    parts, plain = read_fastest(toy_model), read_model(toy_model).assemble().state_dict()
    monkeypatch.setattr(instructions, "SUPPORTED", False)
    found = fastest(parts).reader.state_dict()
    assert found.keys() == plain.keys()
    for name, weight in plain.items():
        assert (found[name].float() - weight.float()).abs().max() <= weight.float().abs().max() / 62, name


@needs_avx2
def test_cached_weights_are_used_until_the_models_own_change(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    folder = shutil.copytree(find_model("en"), tmp_path / "model", ignore=shutil.ignore_patterns("check*"))
    made = []
    monkeypatch.setattr(
        packing, "pack", lambda arrays, _: made.append(1) or {"first_slots": arrays["first_slots"]}
    )
    read_fastest("en")
    read_fastest(str(folder))
    assert len(made) == 1
    weights = read_tensors(path := str(folder / "weights.safetensors"))
    write_tensors(path, weights | {"memory.null_score": weights["memory.null_score"] + 1})
    read_fastest(str(folder))
    assert len(made) == 2


@needs_avx2
@pytest.mark.skipif(torch.cuda.is_available(), reason="a GPU needs torch")
def test_the_bundled_model_needs_no_torch_once_its_weights_are_cached():
    read_fastest("en")
    program = (
        "import sys; sys.modules['torch'] = None; from simp_core import Simplifier\n"
        "for least in None, 0: print(Simplifier.load(min_confidence=least).simplify([sys.argv[1]])[0].text)"
    )
    lines = subprocess.check_output([sys.executable, "-c", program, "We purchased the house."], text=True)
    assert lines.splitlines() == ["We bought the house."] * 2


def test_a_generic_target_falls_back_to_torch_instead_of_aborting(toy_model):
    command = [sys.executable, "-m", "simp_core", "text", "--model", toy_model, toy.SENTENCES[0]]
    assert subprocess.check_output(command, env=os.environ | {"NUMBA_CPU_NAME": "generic"}).strip()


@torch.inference_mode()
def test_japanese_in_half_precision_scores_as_float32_does():
    plain, halved = read_model("ja").assemble(), in_bfloat16(read_model("ja").assemble())
    source = plain.source(plain.language.spaced("駅で切符を購入しました。"), CONTROLS)
    fed = torch.tensor([[plain.backbone.start_token, *source.tokens[:-1]]])
    with precision_of(halved):
        found = halved.start([source]).advance(fed).log_probabilities.exp()
    expected = plain.start([source]).advance(fed).log_probabilities.exp()
    assert 0 < (found - expected).abs().max() < 0.05
    assert next(Batcher(TorchEngine(halved)).search([source], 2, [()]))[1][0].ended
