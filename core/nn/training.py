"""The one training loop: AdamW, a rate that falls to zero, early stopping, the best checkpoint."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch

from core.catalogue import NetworkOptions, TrainingOptions
from core.errors import InputError
from core.model import Context, Schedule, Step
from core.nn.batches import Batches
from core.nn.network import Network

_WARM_UP = 0.03  # Share of training in which the rate rises to its peak.
_LONGEST_GRADIENT = 1.0
_RESUMED_RATE = 0.4
_REPORTS = 150


class Validation(NamedTuple):
    loss: float
    score: float = 0.0  # What picks the best epoch; higher is better.
    is_flawless: bool = False  # So there is nothing left to wait for.


def seed_torch(context: Context) -> None:
    """Call before building a network, so that its first weights repeat too."""
    torch.manual_seed(context.seed)
    torch.set_num_threads(context.threads)


def train(
    network: Network,
    batches: Batches,
    validate: Callable[[], Validation] | None,
    options: TrainingOptions,
    context: Context,
    *,
    is_resumed: bool = False,
) -> None:
    """Leaves the network on the CPU, ready to predict. With a `patience` it has the weights of its
    best epoch. Without one, validation is only watched. A resumed network takes gentler steps, and
    is left as it came unless an epoch improves on that."""
    patience = options.patience if isinstance(options, NetworkOptions) else None
    device = context.claim_device()
    network.to(device)
    optimizer = torch.optim.AdamW(
        network.parameters(), weight_decay=options.weight_decay, fused=True
    )
    rng = np.random.default_rng(context.seed)
    schedule = Schedule(options.epochs * len(batches), options.minutes, context.is_stopped)
    best = _Checkpoint()
    losses: list[torch.Tensor] = []
    step, done, reported = 0, 0.0, 0.0
    peak = options.learning_rate * (_RESUMED_RATE if is_resumed else 1)
    if is_resumed and validate is not None:
        network.eval()
        best.consider(network, validate())

    while done < 1 and best.epochs_since != patience:
        network.train()
        for batch in batches.epoch(rng):
            warmth = min((done + 1e-3) / _WARM_UP, 1)
            optimizer.param_groups[0]["lr"] = peak * warmth * (1 - done)
            loss = network.loss(*(tensor.to(device) for tensor in batch))
            optimizer.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), _LONGEST_GRADIENT)
            optimizer.step()

            losses.append(loss.detach())
            step += 1
            done = schedule.done(step)
            if done - reported >= 1 / _REPORTS or done == 1:
                context.report(Step(done, _mean(losses)))
                losses, reported = [], done
            if done == 1:
                break
        if validate is not None:
            network.eval()
            validation = validate()
            if patience:
                best.consider(network, validation)
            context.report(Step(done, validation_loss=validation.loss))
            if patience and validation.is_flawless:
                break

    network.cpu().with_arrays(best.arrays or network.arrays())


class _Checkpoint:
    def __init__(self) -> None:
        self.arrays: dict[str, np.ndarray] = {}
        self.epochs_since = 0
        self._rank = (-np.inf, -np.inf)

    def consider(self, network: Network, validation: Validation) -> None:
        self.epochs_since += 1
        if (rank := (validation.score, -validation.loss)) > self._rank:
            self.arrays, self._rank, self.epochs_since = network.arrays(), rank, 0


def _mean(losses: list[torch.Tensor]) -> float:
    mean = float(torch.stack(losses).cpu().double().mean())
    if not np.isfinite(mean):
        raise InputError("learning_rate", "training diverged", "Choose a lower rate.")
    return mean
