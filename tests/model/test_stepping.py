import pytest
import torch
import toy

from simp_core.model.building import new_model
from simp_core.model.description import Description
from simp_core.model.folder import read_model
from simp_core.model.tokenizer import Tokenizer
from simp_core.rules.table import RuleTable
from simp_core.training.vocabulary import train_tokenizer


@pytest.fixture(params=["t5", "transformer", "lstm"])
def network(request, toy_model):
    if request.param == "t5":
        return read_model(toy_model).assemble().backbone
    description = Description.parse({"backbone": {"kind": request.param, "layers": 1, "width": 20}}, "")
    tokenizer = train_tokenizer(description.backbone, toy.SENTENCES * 4)
    return new_model(description, RuleTable.of([]), tokenizer).eval().backbone


@torch.inference_mode()
def test_several_tokens_in_one_call_and_stepping_back_give_what_single_steps_give(network):
    source, tokens = torch.tensor([[5, 6, 7], [8, 9, 1]]), torch.tensor([[0, 4, 9, 6], [0, 7, 3, 5]])
    nothing = torch.zeros(2, network.width)
    single, several = (network.encode(source, source > 0, (nothing, nothing), 1) for _ in range(2))
    expected = torch.cat([single.advance(column).output for column in tokens.split(1, dim=1)], dim=1)
    first = several.advance(torch.cat([tokens[:, :2], tokens[:, :3]], dim=1)).output[:, :2].clone()
    several.step_back(3)
    found = torch.cat([first, several.advance(tokens[:, 2:]).output], dim=1)
    torch.testing.assert_close(found, expected, atol=1e-4, rtol=1e-4)


def test_a_tokens_text_has_its_space_whatever_marks_a_word():
    from tokenizers import Tokenizer as Definition
    from tokenizers import decoders, models

    marks = [
        (decoders.Metaspace(), "▁walk", "ing"),
        (decoders.ByteLevel(), "Ġwalk", "ing"),
        (decoders.WordPiece(), "walk", "##ing"),
    ]
    for decoder, start, ending in marks:
        definition = Definition(models.WordLevel({start: 0, ending: 1}, unk_token=start))
        definition.decoder = decoder
        assert [*map(Tokenizer(definition.to_str()).piece, (0, 1))] == [" walk", "ing"]
