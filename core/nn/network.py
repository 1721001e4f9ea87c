"""The base classes of layers and of whole networks."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn


class Layer(nn.Module):
    """A layer states the width of its output, from which the next one is built."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = width


class Network(nn.Module):
    def loss(self, *batch: Tensor) -> Tensor:
        raise NotImplementedError

    def parameter_groups(self, weight_decay: float) -> list[dict[str, Any]]:
        return [{"params": list(self.parameters()), "weight_decay": weight_decay}]

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def arrays(self) -> dict[str, np.ndarray]:
        return {name: tensor.cpu().numpy().copy() for name, tensor in self.state_dict().items()}

    def load_arrays(self, arrays: Mapping[str, np.ndarray]) -> Self:
        """Load these weights, and switch to evaluation mode."""
        self.load_state_dict({name: torch.tensor(arrays[name]) for name in self.state_dict()})
        return self.eval()
