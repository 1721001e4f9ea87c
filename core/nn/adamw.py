"""AdamW, by PyTorch's fused step.

PyTorch's class for it imports the compiler, which costs every job a second and 90 MB.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.optim.adamw import adamw

_MOMENTS = "exp_avg", "exp_avg_sq", "step"


class AdamW:
    def __init__(self, groups: Sequence[Mapping[str, Any]]) -> None:
        """Each group has `params` and their `weight_decay`."""
        self._weights: list[Tensor] = [weights for group in groups for weights in group["params"]]
        self._decays = [group["weight_decay"] for group in groups for _ in group["params"]]
        self.state: dict[int, dict[str, Tensor]] = {}  # By the weights' place in the groups.

    def step(self, rate: float) -> None:
        learning = [n for n, weights in enumerate(self._weights) if weights.grad is not None]
        for n in learning:
            if n not in self.state:
                self.state[n] = self._first_moments(self._weights[n])
        for decay in {self._decays[n] for n in learning}:
            numbers = [n for n in learning if self._decays[n] == decay]
            weights = [self._weights[n] for n in numbers]
            gradients = [own.grad for own in weights if own.grad is not None]
            first, second, steps = ([self.state[n][name] for n in numbers] for name in _MOMENTS)
            with torch.no_grad():
                adamw(
                    weights, gradients, first, second, [], steps, lr=rate, weight_decay=decay,
                    beta1=0.9, beta2=0.999, eps=1e-8, fused=True, amsgrad=False, maximize=False,
                )  # fmt: skip

    def arrays(self) -> dict[str, np.ndarray]:
        states = self.state.items()
        return {f"{n}/{name}": own[name].cpu().numpy() for n, own in states for name in _MOMENTS}

    def load_arrays(self, arrays: Mapping[str, np.ndarray]) -> None:
        for path, array in arrays.items():
            number, name = path.split("/")
            device = self._weights[int(number)].device
            self.state.setdefault(int(number), {})[name] = torch.tensor(array, device=device)

    @staticmethod
    def _first_moments(weights: Tensor) -> dict[str, Tensor]:
        zeros = torch.zeros_like(weights), torch.zeros_like(weights)
        return dict(zip(_MOMENTS, (*zeros, torch.zeros((), device=weights.device)), strict=True))
