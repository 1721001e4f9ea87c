"""What every model does, whatever its task."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Protocol, TypeVar, runtime_checkable

import numpy as np

from core.compute.device import DeviceChoice, gpu_mismatch, pick_device
from core.options import Options


@dataclass(frozen=True)
class State:
    """A trained model is stored as arrays and strings, and never as code."""

    arrays: dict[str, np.ndarray] = field(default_factory=dict)
    strings: dict[str, list[str]] = field(default_factory=dict)

    def __or__(self, other: "State") -> "State":
        return State(self.arrays | other.arrays, self.strings | other.strings)


@dataclass(frozen=True)
class WordVectors:
    words: list[str]  # Most frequent first, where that is known.
    matrix: np.ndarray  # (words, dimensions)
    spell: Callable[[list[str]], np.ndarray] | None = None  # Embeds any string by its letters.


@dataclass(frozen=True)
class Step:
    """A progress report holds the share of a fit that is done, and its latest mean losses."""

    done: float
    loss: float | None = None
    validation_loss: float | None = None


@dataclass
class Context:
    """A fit takes its seed and hardware from its context, and reports its progress there."""

    seed: int = 0
    threads: int = 1
    device_choice: DeviceChoice = "cpu"
    start_vectors: WordVectors | None = None
    report: Callable[[Step], None] = lambda step: None
    earlier_state: Callable[[], State | None] = lambda: None  # From the run that this continues.
    is_stopped: Callable[[], bool] = lambda: False  # The user wants what there is so far.
    checkpoints: Iterator[Path] = field(default_factory=lambda: iter(()))  # One for each network.
    state_cache: Path | None = None  # Where encoders keep their texts' states for later runs.
    notes: list[str] = field(default_factory=list)
    device: str = "cpu"

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        """Pickle only what can go to another machine."""
        vectors = self.start_vectors and replace(self.start_vectors, spell=None)
        return Context, (self.seed, self.threads, self.device_choice, vectors)

    def claim_device(self) -> str:
        """Pick the device for a model that can use a GPU, and record it for the manifest."""
        self.device = pick_device(self.device_choice)
        if self.device_choice == "auto" and (mismatch := gpu_mismatch()):
            self.notes.append(f"It ran on the CPU, because {mismatch}.")
        return self.device

    def part(self, start: float, end: float, *, with_losses: bool = True) -> "Context":
        """Return a context for one of several fits, whose progress runs from `start` to `end`."""

        def report(step: Step) -> None:
            self.device = part.device if part.device != "cpu" else self.device
            done = min(start + (end - start) * step.done, end)
            self.report(replace(step, done=done) if with_losses else Step(done))

        part = replace(self, report=report, notes=[])
        return part


class Model(Protocol):
    """A trained model. Its task adds the methods by which it predicts."""

    def state(self) -> State: ...


_Options = TypeVar("_Options", bound=Options, contravariant=True)
_Model = TypeVar("_Model", bound=Model, covariant=True)


class ModelClass(Protocol[_Options, _Model]):
    """A model's class makes a model in two ways: by training, and from a stored state."""

    def fit(self, data: object, options: _Options, context: Context) -> _Model: ...

    def restore(self, state: State, options: _Options) -> _Model: ...


@runtime_checkable
class HasWordVectors(Protocol):
    """Other runs can start from such a model's word vectors."""

    def word_vectors(self) -> WordVectors: ...


class Schedule:
    """A schedule measures progress by steps or by minutes, whichever is further on."""

    def __init__(
        self,
        steps: int,
        minutes: float | None,
        is_stopped: Callable[[], bool] = lambda: False,
        seconds_spent: float = 0,
    ) -> None:
        self._steps, self._is_stopped = steps, is_stopped
        self._seconds = 60 * minutes if minutes else float("inf")
        self._start = time.monotonic() - seconds_spent

    def done(self, step: float) -> float:
        if self._is_stopped():
            return 1.0
        elapsed = time.monotonic() - self._start
        return min(1.0, max(step / self._steps, elapsed / self._seconds))
