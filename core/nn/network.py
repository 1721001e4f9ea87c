"""What the training loop and the run folder need of a network."""

from collections.abc import Mapping
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn


class Network(nn.Module):
    def loss(self, *batch: Tensor) -> Tensor:
        raise NotImplementedError

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def arrays(self) -> dict[str, np.ndarray]:
        return {name: tensor.cpu().numpy().copy() for name, tensor in self.state_dict().items()}

    def with_arrays(self, arrays: Mapping[str, np.ndarray]) -> Self:
        """Loaded, and ready to predict."""
        self.load_state_dict({name: torch.tensor(arrays[name]) for name in self.state_dict()})
        return self.eval()
