"""The one training loop: AdamW, a rate that falls to zero, early stopping, the best weights."""

from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

import numpy as np
import torch

from core.compute.cores import sharing_the_cores
from core.compute.memory import release_freed_memory
from core.errors import InputError
from core.model import Context, Schedule, State, Step
from core.nn.adamw import AdamW
from core.nn.batches import Batches
from core.nn.checkpoint import Checkpoint
from core.nn.network import Network
from core.options import NetworkOptions, TrainingOptions

_WARM_UP = 0.03  # Share of training in which the rate rises to its peak.
_MAX_GRADIENT_NORM = 1.0
_CONTINUED_RATE = 0.4  # Share of the learning rate, for a network that is trained further.
_REPORTS = 150


class Validation(NamedTuple):
    loss: float
    score: float = 0.0  # What picks the best epoch; higher is better.
    is_perfect: bool = False  # So there is nothing left to wait for.


def seed_torch(context: Context) -> None:
    """Seed torch. Call this before building a network, so that its first weights repeat too."""
    torch.manual_seed(context.seed)
    torch.set_num_threads(context.threads)


def start_from_earlier(network: Network, fresh: State, context: Context) -> bool:
    """Load the weights of the run that this one continues, and return whether they fitted."""
    if (earlier := context.earlier_state()) is None:
        return False
    ours, theirs = ({name: a.shape for name, a in s.arrays.items()} for s in (fresh, earlier))
    if earlier.strings != fresh.strings or ours != theirs:
        note = "It was trained afresh, because the earlier model has another vocabulary or shape."
        context.notes.append(note)
        return False
    network.load_arrays(earlier.arrays)
    context.notes.append("It carries on from the earlier run's weights.")
    return True


def train(
    network: Network,
    batches: Batches,
    validate: Callable[[], Validation] | None,
    options: TrainingOptions,
    context: Context,
    *,
    is_trained: bool = False,
) -> None:
    """Train the network, and leave it on the CPU, ready to predict.

    If the options have a `patience`, it ends with its best epoch's weights. One that `is_trained`
    already takes smaller steps, and is left as it came unless an epoch improves on it.
    """
    release_freed_memory()
    loop = _Loop(network.to(context.claim_device()), batches, options, context, is_trained)
    at = loop.at
    if at.steps and not at.is_over:
        context.notes.append(f"It resumed from a checkpoint, {at.done:.0%} of the way through.")
    elif is_trained and validate and not at.steps:
        loop.evaluate(validate)
    was_over = at.is_over
    with sharing_the_cores():
        while not at.is_over:
            loop.finish_epoch()
            if validate:
                context.report(Step(at.done, validation_loss=loop.evaluate(validate).loss))
            at.is_over |= at.done == 1
    network.cpu().load_arrays(loop.checkpoint.best or network.arrays())
    if not was_over:
        loop.checkpoint.save_the_end()


class _Loop:
    def __init__(
        self,
        network: Network,
        batches: Batches,
        options: TrainingOptions,
        context: Context,
        is_trained: bool,
    ) -> None:
        self.network, self.batches, self.context = network, batches, context
        self.patience = options.patience if isinstance(options, NetworkOptions) else None
        self.peak = options.learning_rate * (_CONTINUED_RATE if is_trained else 1)
        self.optimizer = AdamW(network.parameter_groups(options.weight_decay))
        path = next(context.checkpoints, None)
        self.checkpoint = Checkpoint(path, network, self.optimizer, context.seed)
        self.at, self.steps_in_epoch = self.checkpoint.position, len(batches)
        self.schedule = Schedule(
            options.epochs * len(batches), options.minutes, context.is_stopped, self.at.seconds
        )
        for _ in range(self.at.halvings):
            self.batches = self.batches.halved() or self.batches
        self.losses: list[torch.Tensor] = []
        self.reported = self.at.done

    def finish_epoch(self) -> None:
        while True:
            try:
                return self._rest_of_epoch()
            except RuntimeError as error:  # Only CUDA has an error of its own for this.
                if "out of memory" not in str(error):
                    raise
            self._halve_the_batch()  # Out here, where the failed step's tensors are free.

    def _rest_of_epoch(self) -> None:
        at, rng, device = self.at, np.random.default_rng(), self.network.device
        rng.bit_generator.state = at.shuffle
        size = self.steps_in_epoch / len(self.batches)
        self.network.train()
        for batch in islice(self.batches.epoch(rng), at.in_epoch, None):
            warm_up = min((at.done + 1e-3) / _WARM_UP, 1)
            loss = self.network.loss(*(tensor.to(device) for tensor in batch))
            self.network.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(self.network.parameters(), _MAX_GRADIENT_NORM)
            self.optimizer.step(self.peak * warm_up * (1 - at.done))

            self.losses.append(loss.detach())
            at.steps, at.in_epoch = at.steps + size, at.in_epoch + 1
            at.done = self.schedule.done(at.steps)
            if at.done - self.reported >= 1 / _REPORTS or at.done == 1:
                self.context.report(Step(at.done, _mean(self.losses)))
                self.losses, self.reported = [], at.done
            if at.done == 1:
                break
            self.checkpoint.save_if_due()
        at.shuffle, at.in_epoch = dict(rng.bit_generator.state), 0

    def _halve_the_batch(self) -> None:
        if (smaller := self.batches.halved()) is None:
            cause = "it does not fit in the GPU's memory, even in the smallest batches"
            raise InputError("The network", cause, "Choose a smaller one, or set device=cpu.")
        self.network.zero_grad()
        self.batches, self.at.in_epoch = smaller, 2 * self.at.in_epoch
        self.at.halvings += 1
        self.context.notes.append("The GPU's memory ran out, so the batches were made smaller.")

    def evaluate(self, validate: Callable[[], Validation]) -> Validation:
        """Validate, keep the weights if they are the best so far, and stop early if that is due."""
        self.network.eval()
        validation, at = validate(), self.at
        if self.patience:
            at.epochs_since_best += 1
            if (rank := [float(validation.score), -float(validation.loss)]) > at.best_rank:
                self.checkpoint.best = self.network.arrays()
                at.best_rank, at.epochs_since_best = rank, 0
            at.is_over = validation.is_perfect or at.epochs_since_best == self.patience
        return validation


def _mean(losses: list[torch.Tensor]) -> float:
    mean = float(torch.stack(losses).cpu().double().mean())
    if not np.isfinite(mean):
        raise InputError("learning_rate", "training diverged", "Choose a lower rate.")
    return mean
