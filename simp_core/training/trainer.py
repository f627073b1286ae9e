"""The training step, alike for one worker and for many."""

import zlib
from collections.abc import Callable, Sequence

import torch
import torch.distributed as dist
from torch import Tensor

from simp_core.errors import JobError
from simp_core.metrics.sari import sari
from simp_core.model.memory.stored import Writes
from simp_core.model.network import Model
from simp_core.pairs.files import Pair
from simp_core.pipeline.sentences import Pipeline
from simp_core.search.torch_engine import TorchEngine
from simp_core.systems.neural import NeuralProposer
from simp_core.training.data import read_data
from simp_core.training.examples import Example, make_example
from simp_core.training.losses import criticism, likelihood
from simp_core.training.optimizers import Optimizer
from simp_core.training.recipe import Recipe


def sum_over_workers(tensor: Tensor) -> Tensor:
    if dist.is_initialized():
        dist.all_reduce(tensor)
    return tensor


class Trainer:
    """Each worker takes its share of every batch. Gradients and memory writes are summed over all of them.

    The model is not wrapped in DistributedDataParallel, which would replace the memory by rank 0's.
    """

    def __init__(self, recipe: Recipe, model: Model) -> None:
        self.recipe, self.model = recipe, model
        self.step = 0
        self._rank, self._workers = (
            (dist.get_rank(), dist.get_world_size()) if dist.is_initialized() else (0, 1)
        )
        self._schedule, self._validation = read_data(recipe)
        self.parameters = {name: value for name, value in model.named_parameters() if value.requires_grad}
        self.optimizer = Optimizer(recipe, self.parameters)

    def train_step(self) -> dict[str, float]:
        """An update by likelihood, then one by the critic. Gives `loss` per token and `critic` per site."""
        model, seed = self.model.train(), f"{self.recipe.seed} {self.step}"
        torch.manual_seed(zlib.crc32(f"{seed} {self._rank}".encode()))
        pairs = self._schedule.batch(self.step)[self._rank :: self._workers]
        made = (make_example(model, pair, seed, self.recipe.hide_words) for pair in pairs)
        examples = [example for example in made if example]
        writes = [Writes.none(model.backbone.width, model.device)]

        def write_as_well(part: Sequence[Example]) -> Tensor:
            loss, written = likelihood(model, part, self.recipe.label_smoothing)
            writes.append(written)
            return loss

        losses = {"loss": self._update(write_as_well, examples, lambda example: len(example.target))}
        if model.memory:
            model.memory.write(Writes(*map(torch.cat, zip(*writes, strict=True))), sum_over_workers)
        if critic := self.recipe.critic:
            losses["critic"] = self._update(
                lambda part: critic.weight * criticism(model, part, critic.form),
                [example for example in examples if example.sites],
                lambda example: len(example.sites),
            )
        self.step += 1
        return losses

    def validate(self) -> float:
        """Corpus SARI at the medium level. Each worker decodes its share of the sentences."""
        description, sources = self.recipe.model, self._validation.sources
        rewriter = Pipeline(
            NeuralProposer(
                TorchEngine(self.model.eval()), description.levels["medium"], description.beam_size
            )
        )
        share = [result.text or "" for result in rewriter.rewrite(sources[self._rank :: self._workers])]
        shares = [share] * self._workers
        if self._workers > 1:
            dist.all_gather_object(shares, share)
        outputs = [shares[index % self._workers][index // self._workers] for index in range(len(sources))]
        segment = self.model.language.segment
        references = [[*map(segment, row)] for row in self._validation.references]
        return sari([*map(segment, sources)], [*map(segment, outputs)], references).scores()["sari"]

    def validation_loss(self) -> float:
        """Gives the loss per token on the validation sources and their first references."""
        spaced = self.model.language.spaced
        rows = zip(self._validation.sources, self._validation.references, strict=True)
        return self._measure([Pair(spaced(source), spaced(references[0])) for source, references in rows])

    def next_loss(self) -> float:
        """Gives the loss per token on the next batch, and learns nothing from it."""
        return self._measure(self._schedule.batch(self.step))

    @torch.no_grad()
    def _measure(self, pairs: Sequence[Pair]) -> float:
        model = self.model.eval()
        made = (make_example(model, pair) for pair in pairs[self._rank :: self._workers])
        examples = [example for example in made if example]
        loss = torch.zeros((), device=model.device)
        at_once = self.recipe.micro_batch_size or self.recipe.batch_size
        for start in range(0, len(examples), at_once):
            loss += likelihood(model, examples[start : start + at_once])[0]
        tokens = loss.new_tensor(sum(len(example.target) for example in examples))
        loss, tokens = sum_over_workers(torch.stack([loss, tokens]))
        return float(loss / tokens.clamp(min=1))

    def _update(
        self,
        summed_loss: Callable[[Sequence[Example]], Tensor],
        examples: Sequence[Example],
        size: Callable[[Example], int],
    ) -> float:
        """One step down the mean of a loss over all workers' examples, each of which counts `size` times."""
        recipe, device = self.recipe, self.model.device
        self.optimizer.zero_grad()
        loss = torch.zeros((), device=device)
        at_once = recipe.micro_batch_size or recipe.batch_size
        for start in range(0, len(examples), at_once):
            with torch.autocast(device.type, torch.bfloat16, enabled=recipe.precision == "bfloat16"):
                part = summed_loss(examples[start : start + at_once])
            torch.autograd.backward(part)
            loss += part.detach()
        mean, count = self._share_gradients(loss, sum(map(size, examples)))
        if not mean.isfinite():
            raise JobError(f"the loss is {mean.item()} at step {self.step + 1}; lower learning_rate")
        if count:
            self.optimizer.update(self.step)
        return mean.item()

    def _share_gradients(self, loss: Tensor, count: int) -> tuple[Tensor, Tensor]:
        """Turns the gradients into means over all workers, in one exchange. Gives the mean loss and count."""
        values = list(self.parameters.values())
        parts = [
            (torch.zeros_like(value) if value.grad is None else value.grad).flatten() for value in values
        ]
        total = sum_over_workers(torch.cat([*parts, loss[None], loss.new_tensor([count])]))
        means = total[:-1] / total[-1].clamp(min=1)
        for value, gradient in zip(values, means[:-1].split([len(part) for part in parts]), strict=True):
            value.grad = gradient.view_as(value).clone()
        return means[-1], total[-1]
