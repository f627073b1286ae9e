"""The training step, alike for one worker and for many."""

from collections.abc import Sequence

import torch
import torch.distributed as dist
import torch.nn.functional as F
from torch import Tensor

from simp_core.errors import JobError
from simp_core.evaluation.testset import TestSet
from simp_core.metrics.sari import sari
from simp_core.model.folder import new_model
from simp_core.model.memory import Writes
from simp_core.rules.table import RuleTable
from simp_core.search.rewriter import NeuralRewriter
from simp_core.training.batches import Example, Schedule, choose_shortlist, make_example
from simp_core.training.pairs import read_pairs
from simp_core.training.recipe import Recipe

_IGNORED = -100
_MAX_GRADIENT_NORM = 1.0
# Control vectors and the memory's two scalars start far from where they are needed.
_FAST_PARAMETERS = ("controls.weight", "memory.log_sharpness", "memory.null_score")
_FAST_RATE = 8


def sum_over_workers(tensor: Tensor) -> Tensor:
    if dist.is_initialized():
        dist.all_reduce(tensor)
    return tensor


def read_schedule(recipe: Recipe) -> Schedule:
    corpora = [
        ([pair for pair in read_pairs(file.path) if all(map(str.strip, pair))], file.weight)
        for file in recipe.pairs
    ]
    return Schedule(corpora, recipe.batch_size, recipe.seed)


def read_rules(recipe: Recipe) -> RuleTable:
    return RuleTable.read(recipe.rules) if recipe.rules else RuleTable.of([])


class Trainer:
    """Each worker takes its share of every batch. Gradients and memory writes are summed over all of them.

    The model is not wrapped in DistributedDataParallel, which would replace the memory by rank 0's.
    """

    def __init__(self, recipe: Recipe, device: torch.device) -> None:
        self.recipe = recipe
        self.step = 0
        self._rank, self._workers = (
            (dist.get_rank(), dist.get_world_size()) if dist.is_initialized() else (0, 1)
        )
        self._schedule = read_schedule(recipe)
        self._validation = TestSet.read(recipe.validation.source, recipe.validation.references)
        torch.manual_seed(recipe.seed)
        self.model = new_model(recipe.model, read_rules(recipe)).to(device)
        if self.model.shortlist is not None:
            chosen = choose_shortlist(self.model.tokenizer, self._schedule.pairs(), len(self.model.shortlist))
            self.model.shortlist.copy_(torch.tensor(chosen))
        self.parameters = {
            name: value for name, value in self.model.named_parameters() if value.requires_grad
        }
        groups = [
            {
                "params": [
                    value for name, value in self.parameters.items() if (name in _FAST_PARAMETERS) == fast
                ]
            }
            for fast in (False, True)
        ]
        self.optimizer = torch.optim.Adam(groups, betas=(0.9, 0.98), fused=True)

    def train_step(self) -> float:
        """Takes one step and gives its loss per token."""
        pairs = self._schedule.batch(self.step)[self._rank :: self._workers]
        examples = [example for pair in pairs if (example := make_example(self.model, pair))]
        self.optimizer.zero_grad()
        loss, writes = self._backward(examples)
        loss = self._share_gradients(loss, sum(len(example.target) for example in examples))
        if not loss.isfinite():
            raise JobError(f"the loss is {loss.item()} at step {self.step + 1}; lower learning_rate")
        torch.nn.utils.clip_grad_norm_(self.parameters.values(), _MAX_GRADIENT_NORM)
        for group, factor in zip(self.optimizer.param_groups, (1, _FAST_RATE), strict=True):
            group["lr"] = factor * self._learning_rate()
        self.optimizer.step()
        if self.model.memory:
            self.model.memory.write(writes, sum_over_workers)
        self.step += 1
        return loss.item()

    def validate(self) -> float:
        """Corpus SARI at the medium level. Each worker decodes its share of the sentences."""
        description, sources = self.recipe.model, self._validation.sources
        rewriter = NeuralRewriter(self.model, description.levels["medium"], description.beam_size)
        share = [result.text or "" for result in rewriter.rewrite(sources[self._rank :: self._workers])]
        shares = [share] * self._workers
        if self._workers > 1:
            dist.all_gather_object(shares, share)
        outputs = [shares[index % self._workers][index // self._workers] for index in range(len(sources))]
        return sari(sources, outputs, self._validation.references).scores()["sari"]

    def _learning_rate(self) -> float:
        warmed = min(1, (self.step + 1) / (self.recipe.warmup_steps + 1))
        return self.recipe.learning_rate * warmed * (1 - self.step / self.recipe.steps)

    def _backward(self, examples: Sequence[Example]) -> tuple[Tensor, Writes]:
        """Backpropagates the summed negative log-likelihood, and gives it with the memory's writes."""
        model = self.model
        places = [(row, *write) for row, example in enumerate(examples) for write in example.writes]
        rows, positions, slots = (
            torch.tensor(places, dtype=torch.long, device=model.device).view(-1, 3).T.contiguous()
        )
        if not examples:
            nothing = torch.zeros(0, model.backbone.width, device=model.device)
            return nothing.sum(), Writes(slots, nothing, nothing)
        targets = model.pad([example.target for example in examples], _IGNORED)
        inputs = F.pad(targets[:, :-1].clamp(min=0), (1, 0), value=model.backbone.start_token)
        run = model.start([example.source for example in examples])
        combined, queries = run.advance(inputs)
        columns = run.shortlist.columns(targets).masked_fill(targets == _IGNORED, _IGNORED)
        loss = F.cross_entropy(
            run.shortlist.logits(combined).flatten(0, 1), columns.flatten(), reduction="sum"
        )
        torch.autograd.backward(loss)
        return loss.detach(), Writes(
            slots, queries[rows, positions].detach(), combined[rows, positions].detach()
        )

    def _share_gradients(self, loss: Tensor, tokens: int) -> Tensor:
        """Turns gradients and loss into their means over all workers' tokens, in one exchange."""
        values = list(self.parameters.values())
        parts = [
            (torch.zeros_like(value) if value.grad is None else value.grad).flatten() for value in values
        ]
        total = sum_over_workers(torch.cat([*parts, loss[None], loss.new_tensor([tokens])]))
        means = total[:-1] / total[-1].clamp(min=1)
        for value, gradient in zip(values, means[:-1].split([len(part) for part in parts]), strict=True):
            value.grad = gradient.view_as(value).clone()
        return means[-1]
