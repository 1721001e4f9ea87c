import itertools
import time
from contextlib import suppress

import numpy as np
import pytest
import torch

from core.compute import device
from core.errors import InputError
from core.model import Context
from core.nn import checkpoint
from core.nn.adamw import AdamW
from core.nn.batches import ShuffledBatches
from core.nn.network import Network
from core.nn.training import Validation, train
from core.options import NetworkOptions

BATCHES = ShuffledBatches([1] * 10, 1, collate=lambda numbers: (torch.ones(1),))


class Slope(Network):
    """Its loss falls for ever, so each Adam step adds the learning rate to its weight."""

    def __init__(self):
        super().__init__()
        self.weight = torch.nn.Parameter(torch.zeros(1))

    def loss(self, x):
        return -(self.weight * x).sum()


def test_training_stops_early_and_keeps_its_best_epoch():
    network, weights, scores = Slope(), [], iter([1, 3, 2, 2, 9])

    def validate():
        weights.append(network.weight.item())
        return Validation(0, next(scores))

    train(network, BATCHES, validate, NetworkOptions(epochs=50, patience=2), Context())
    assert len(weights) == 4
    assert network.weight.item() == weights[1]


def test_the_schedule_fits_itself_to_a_time_budget(monkeypatch):
    clock = itertools.count()
    monkeypatch.setattr(time, "monotonic", lambda: next(clock))  # A second a step.
    network, steps = Slope(), []
    options = NetworkOptions(epochs=1000, minutes=2, learning_rate=0.1, weight_decay=0)
    train(network, BATCHES, None, options, Context(report=steps.append))
    assert steps[-1].done == 1
    assert network.weight.item() == pytest.approx(120 * 0.1 / 2, rel=0.05)  # The area under it.


class Noisy(Network):
    def __init__(self):
        super().__init__()
        self.layers = torch.nn.Sequential(torch.nn.Linear(1, 8), torch.nn.Dropout())

    def loss(self, x):
        return (self.layers(x) - x.sin()).square().mean()


def trained_noisily(files, killed_at=None):
    def report(step):
        steps.append(step)
        if killed_at and step.done > killed_at:
            raise KeyboardInterrupt

    torch.manual_seed(0)
    network, steps = Noisy(), []
    batches = ShuffledBatches(
        [1] * 20, 2, lambda numbers: (torch.tensor(numbers[:, None] / 9).float(),)
    )
    held_out = torch.ones(1, 1)
    context = Context(report=report, checkpoints=iter(files))
    with suppress(KeyboardInterrupt):
        options = NetworkOptions(epochs=5, learning_rate=0.3)
        train(network, batches, lambda: Validation(network.loss(held_out).item()), options, context)
    return network.arrays(), steps


@pytest.mark.parametrize("killed_at", [0.05, 0.39, 0.4, 0.99, None])
def test_training_resumes_to_the_very_weights_of_an_unbroken_run(killed_at, tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoint, "_SECONDS_BETWEEN", 0)
    monkeypatch.setattr(checkpoint, "_MOST_TIME_SAVING", 1e9)
    trained_noisily([tmp_path / "0"], killed_at)
    weights, steps = trained_noisily([tmp_path / "0"])
    np.testing.assert_equal(weights, trained_noisily([])[0])
    assert all(step.done >= (killed_at or 2) for step in steps)


def test_a_batch_shrinks_until_it_fits_and_is_refused_if_none_does():
    class Hungry(Slope):
        def loss(self, x):
            if len(x) > room:
                raise torch.OutOfMemoryError("CUDA out of memory.")
            sizes.append(len(x))
            return super().loss(x)

    batches = ShuffledBatches([1] * 32, 16, lambda numbers: (torch.ones(len(numbers)),))
    room, sizes, context = 5, [], Context()
    train(Hungry(), batches, None, NetworkOptions(epochs=3), context)
    assert sizes == [4] * 24
    assert "batches were made smaller" in context.notes[0]
    room = 0
    with pytest.raises(InputError, match="even in the smallest batches"):
        train(Hungry(), batches, None, NetworkOptions(), Context())


def test_divergence_is_a_refusal_that_names_the_learning_rate():
    batches = ShuffledBatches([1], 1, collate=lambda numbers: (torch.tensor([torch.nan]),))
    with pytest.raises(InputError, match="learning_rate: training diverged"):
        train(Slope(), batches, None, NetworkOptions(), Context())


@pytest.mark.parametrize(
    ("cuda", "mps", "expected"), [(True, True, "cuda"), (False, True, "mps"), (False, False, "cpu")]
)
def test_auto_prefers_cuda_then_mps(monkeypatch, cuda, mps, expected):
    monkeypatch.setattr(device, "may_have_gpu", lambda: True)
    monkeypatch.setattr(device, "gpu_mismatch", lambda: None)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: cuda)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)
    assert device.pick_device("auto") == expected
    if not cuda:
        with pytest.raises(InputError, match="device=cuda"):
            device.pick_device("cuda")


def test_adamw_takes_torchs_steps_and_resumes_from_its_arrays():
    def groups():
        torch.manual_seed(0)
        weights = [torch.nn.Parameter(torch.randn(3)) for _ in range(3)]
        decays = [{"params": weights[:2], "weight_decay": 0.1}]
        return weights, [*decays, {"params": weights[2:], "weight_decay": 2}]

    (ours, our_groups), (theirs, their_groups) = groups(), groups()
    optimizer, reference = AdamW(our_groups), torch.optim.AdamW(their_groups, 0.05, fused=True)
    for step in range(6):
        for weights in (ours, theirs):
            for n, own in enumerate(weights):
                own.grad = None if (n, step) == (1, 0) else own.detach().sin()
        optimizer.step(0.05)
        reference.step()
        saved, optimizer = optimizer.arrays(), AdamW(our_groups)
        optimizer.load_arrays(saved)
    torch.testing.assert_close(ours, theirs, rtol=0, atol=0)
