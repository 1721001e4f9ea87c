"""The state of training, and a file of it from which a killed job resumes."""

import json
import time
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
import torch

from core.files.atomic import replacing_working_file
from core.nn.adamw import AdamW
from core.nn.network import Network

Arrays = dict[str, np.ndarray]

_SECONDS_BETWEEN = 10.0
_MOST_TIME_SAVING = 0.02  # As a share, so a large network is saved less often.
_WORTH_KEEPING = 2.0  # Seconds. A fit that took less is just done again.


@dataclass
class TrainingState:
    shuffle: dict[str, Any]  # The generator's state when this epoch began.
    steps: float = 0  # Counted in batches of the full size.
    in_epoch: int = 0
    done: float = 0
    seconds: float = 0
    halvings: int = 0  # Of the batch, after running out of memory.
    best_rank: list[float] = field(default_factory=lambda: [-np.inf, -np.inf])
    epochs_since_best: int = 0
    is_over: bool = False


class Checkpoint:
    """A checkpoint holds only numbers, so it opens on any device. With no path, none is saved."""

    def __init__(self, path: Path | None, network: Network, optimizer: AdamW, seed: int) -> None:
        self._path, self._network, self._optimizer = path, network, optimizer
        self.position = TrainingState(dict(np.random.default_rng(seed).bit_generator.state))
        self.best: Arrays = {}
        if path is not None and path.exists():
            self._load(safetensors.numpy.load_file(path))
        self._started = time.perf_counter() - self.position.seconds
        self._due = time.perf_counter() + _SECONDS_BETWEEN

    def save_if_due(self) -> None:
        if (now := time.perf_counter()) >= self._due:
            self._save()
            taken = time.perf_counter() - now
            self._due = now + max(_SECONDS_BETWEEN, taken / _MOST_TIME_SAVING)

    def save_the_end(self) -> None:
        """Save a finished fit too, since a model may be many fits, such as one in each fold."""
        self._optimizer.state.clear()
        self.best = {}
        if time.perf_counter() - self._started >= min(_WORTH_KEEPING, _SECONDS_BETWEEN):
            self._save()

    def _save(self) -> None:
        if self._path is None:
            return
        self.position.seconds = time.perf_counter() - self._started
        frozen = {name for name, p in self._network.named_parameters() if not p.requires_grad}
        arrays = {
            "position": np.frombuffer(json.dumps(asdict(self.position)).encode(), np.uint8),
            "random": torch.get_rng_state().numpy(),
        }
        for part, weights in (("network", self._network.arrays()), ("best", self.best)):
            arrays |= {f"{part}/{name}": weights[name] for name in weights.keys() - frozen}
        arrays |= {f"optimizer/{name}": array for name, array in self._optimizer.arrays().items()}
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with replacing_working_file(self._path) as draft:
            contiguous = {name: np.asarray(array, order="C") for name, array in arrays.items()}
            draft.write_bytes(safetensors.numpy.save(contiguous))

    def _load(self, arrays: Arrays) -> None:
        fresh, saved = self._network.arrays(), _within("network", arrays)
        if any(name not in fresh or fresh[name].shape != a.shape for name, a in saved.items()):
            return  # Another version of Wordbench made it.
        self._network.load_arrays(fresh | saved)
        self.best = fresh | best if (best := _within("best", arrays)) else {}
        self._optimizer.load_arrays(_within("optimizer", arrays))
        torch.set_rng_state(torch.tensor(arrays["random"]))
        self.position = TrainingState(**json.loads(arrays["position"].tobytes()))


def _within(part: str, arrays: Arrays) -> Arrays:
    return {n.partition("/")[2]: a for n, a in arrays.items() if n.startswith(f"{part}/")}
