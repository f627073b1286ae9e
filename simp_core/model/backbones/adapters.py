"""A frozen linear map with a trainable low-rank correction (Hu et al. 2021)."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

_SCALE = 2.0


class AdaptedLinear(nn.Module):
    """With rank 0 it is a plain linear map, for weights into which `merge_adapters` folded the correction."""

    def __init__(self, inputs: int, outputs: int, rank: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.empty(outputs, inputs), requires_grad=False)
        self.rank = rank
        if rank:
            self.down = nn.Parameter(torch.empty(rank, inputs).uniform_(-(inputs**-0.5), inputs**-0.5))
            self.up = nn.Parameter(torch.zeros(outputs, rank))

    def forward(self, x: Tensor) -> Tensor:
        y = F.linear(x, self.weight)
        return y + F.linear(_SCALE * F.linear(x, self.down), self.up) if self.rank else y


def merge_adapters(weights: dict[str, Tensor]) -> dict[str, Tensor]:
    merged = {name: weight for name, weight in weights.items() if not name.endswith((".down", ".up"))}
    for name in weights:
        if name.endswith(".down"):
            layer = name.removesuffix(".down")
            merged[f"{layer}.weight"] = (
                weights[f"{layer}.weight"] + _SCALE * weights[f"{layer}.up"] @ weights[name]
            )
    return merged
