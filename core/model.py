"""What every model does, whatever its task."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Protocol, Self

import numpy as np

from core.device import DeviceChoice, gpu_mismatch, pick_device


@dataclass(frozen=True)
class State:
    """All that a trained model is: numbers and strings, never code."""

    arrays: dict[str, np.ndarray] = field(default_factory=dict)
    strings: dict[str, list[str]] = field(default_factory=dict)

    def __or__(self, other: "State") -> "State":
        return State(self.arrays | other.arrays, self.strings | other.strings)


@dataclass(frozen=True)
class WordVectors:
    words: list[str]  # Most frequent first, where that is known.
    matrix: np.ndarray  # (words, dimensions)
    spell: Callable[[list[str]], np.ndarray] | None = None  # For any strings, from their letters.


@dataclass(frozen=True)
class Step:
    """How far a fit has come, from 0 to 1, and its mean losses since the last step."""

    done: float
    loss: float | None = None
    validation_loss: float | None = None


@dataclass
class Context:
    """What a fit is handed besides its data, and what it hands back besides the model."""

    seed: int = 0
    threads: int = 1
    device_choice: DeviceChoice = "cpu"
    start_vectors: WordVectors | None = None
    report: Callable[[Step], None] = lambda step: None
    earlier_state: Callable[[], State | None] = lambda: None  # In the run that this carries on.
    is_stopped: Callable[[], bool] = lambda: False  # The user wants what there is so far.
    checkpoints: Iterator[Path] = field(default_factory=lambda: iter(()))  # One for each network.
    notes: list[str] = field(default_factory=list)
    device: str = "cpu"

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        """What can go to another machine."""
        vectors = self.start_vectors and replace(self.start_vectors, spell=None)
        return Context, (self.seed, self.threads, self.device_choice, vectors)

    def claim_device(self) -> str:
        """For models that can use a GPU. The others leave `device` saying "cpu"."""
        self.device = pick_device(self.device_choice)
        if self.device_choice == "auto" and (mismatch := gpu_mismatch()):
            self.notes.append(f"It ran on the CPU, because {mismatch}.")
        return self.device

    def part(self, start: float, end: float, *, with_losses: bool = True) -> "Context":
        """For one of several fits, whose progress counts from `start` to `end` of the whole."""

        def report(step: Step) -> None:
            self.device = part.device if part.device != "cpu" else self.device
            done = min(start + (end - start) * step.done, end)
            self.report(replace(step, done=done) if with_losses else Step(done))

        part = replace(self, report=report, notes=[])
        return part


class Model(Protocol):
    @classmethod
    def fit(cls, data: Any, options: Any, context: Context) -> Self: ...

    def state(self) -> State: ...

    @classmethod
    def restore(cls, state: State, options: Any) -> Self: ...


class Schedule:
    """The share of training done: of its steps or of its minutes, whichever is further on."""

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
