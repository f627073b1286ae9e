import math

import torch
from torch.testing import assert_close

from simp_core.model.memory.stored import NO_SLOT, RuleMemory, Writes


def write(memory, slots, queries, values):
    memory.write(Writes(torch.tensor(slots), torch.tensor(queries), torch.tensor(values)))


def filled_memory():
    memory = RuleMemory(slots=4, width=2)
    memory.log_sharpness.data.fill_(math.log(2))
    memory.null_score.data.fill_(0)
    write(memory, [0, 1, 3], [[1.0, 0], [0, 1], [1, 0]], [[10.0, 0], [0, 20], [500, 500]])
    return memory


def test_read_is_the_softmax_weighted_sum_of_the_candidates_values():
    memory = filled_memory()
    # Slot 2 is empty and slot 3 no candidate. The scores are 0 (null), 2 * 0.6 and 2 * 0.8.
    read = memory.read(
        memory.query(torch.tensor([[[3.0, 4.0]]])), memory.look_up(torch.tensor([[0, 1, 2, NO_SLOT]]))
    )
    total = 1 + 3.3201169 + 4.9530324
    assert_close(read, torch.tensor([[[10 * 3.3201169 / total, 20 * 4.9530324 / total]]]))


def test_a_sentence_without_entries_reads_zero():
    memory = filled_memory()
    for slots in (torch.tensor([[2, NO_SLOT]]), torch.zeros(1, 0, dtype=torch.long)):
        assert_close(memory.read(torch.ones(1, 3, 2), memory.look_up(slots)), torch.zeros(1, 3, 2))


def test_combining_starts_as_the_identity_on_the_decoder_output():
    memory, output, read = filled_memory(), torch.tensor([1.0, 2.0]), torch.tensor([10.0, 100.0])
    assert_close(memory.combine(output, read), output)
    memory.mix.data = torch.tensor([[0, 0.5], [1, 0]])
    assert_close(memory.combine(output, read), torch.tensor([51.0, 12.0]))


def test_a_steps_writes_are_averaged_before_the_mean_with_the_old_entry():
    memory = filled_memory()
    write(memory, [0, 2, 0, 2], [[0.0, 1], [1, 1], [0, 3], [3, 5]], [[2.0, 4], [1, 0], [6, 8], [0, 1]])
    assert memory.keys.tolist() == [[0.5, 1], [0, 1], [2, 3], [1, 0]]
    assert memory.values.tolist() == [[7, 3], [0, 20], [0.5, 0.5], [500, 500]]
    assert memory.filled.all()
