"""A recipe's optimiser, with its learning rate and its state."""

import torch
from torch import Tensor, nn

from simp_core.training.recipe import Recipe

# Control vectors and the memory's scalars start far from where they are needed.
_FAST_PARAMETERS = ("controls.weight", "memory.log_sharpness", "memory.null_score", "made_scoring")
_FAST_RATE = 8


class Optimizer:
    """Muon (Jordan et al. 2024) takes only the matrices inside the backbone, and leaves the rest to Adam."""

    def __init__(self, recipe: Recipe, parameters: dict[str, nn.Parameter]) -> None:
        self._recipe, self._parameters = recipe, parameters
        matrices = [
            name
            for name, value in parameters.items()
            if recipe.optimizer == "muon" and _is_inner(name, value)
        ]
        others = {name: value for name, value in parameters.items() if name not in matrices}
        groups = [
            {"params": [v for name, v in others.items() if (name in _FAST_PARAMETERS) == fast], "fast": fast}
            for fast in (False, True)
        ]
        self._parts: list[torch.optim.Optimizer]
        if recipe.optimizer == "adagrad":
            # The accumulator starts as in TensorFlow, which the paper used.
            self._parts = [torch.optim.Adagrad(parameters.values(), initial_accumulator_value=0.1)]
        else:
            self._parts = [torch.optim.Adam(groups, betas=(0.9, 0.98), fused=True)]
        if matrices:
            inner = [parameters[name] for name in matrices]
            self._parts.append(torch.optim.Muon(inner, adjust_lr_fn="match_rms_adamw"))

    def zero_grad(self) -> None:
        for part in self._parts:
            part.zero_grad()

    def update(self, step: int) -> None:
        recipe = self._recipe
        torch.nn.utils.clip_grad_norm_(self._parameters.values(), recipe.max_gradient_norm)
        warmed = min(1, (step + 1) / (recipe.warmup_steps + 1))
        left = 1 - step / recipe.steps if recipe.decay == "linear" else 1
        for part in self._parts:
            for group in part.param_groups:
                group["lr"] = recipe.learning_rate * warmed * left * (_FAST_RATE if group.get("fast") else 1)
            part.step()

    def state(self) -> dict[str, Tensor]:
        return {
            f"{name}/{key}": tensor
            for name, parameter in self._parameters.items()
            for key, tensor in self._state_of(parameter).items()
        }

    def restore(self, state: dict[str, Tensor]) -> None:
        for stored, tensor in state.items():
            name, key = stored.split("/")
            parameter = self._parameters[name]
            # Only fused Adam counts its steps on the device.
            place = "cpu" if key == "step" and self._recipe.optimizer == "adagrad" else parameter.device
            self._state_of(parameter)[key] = tensor.to(place, torch.float32, copy=True)

    def _state_of(self, parameter: nn.Parameter) -> dict[str, Tensor]:
        [owner] = (
            part
            for part in self._parts
            if any(own is parameter for group in part.param_groups for own in group["params"])
        )
        state: dict[str, Tensor] = owner.state[parameter]
        return state


def _is_inner(name: str, parameter: nn.Parameter) -> bool:
    return parameter.ndim == 2 and name.startswith("backbone.") and name != "backbone.projection"
