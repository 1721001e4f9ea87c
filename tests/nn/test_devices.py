"""Cores and GPUs. No GPU is needed: what torch says of one is replaced."""

import builtins
import io
import os
import runpy
import shutil
import subprocess
import sys
import threading
import time

import pytest
import torch

from core.compute import device
from core.errors import InputError
from core.model import Context
from core.nn.batches import ShuffledBatches
from core.nn.network import Network
from core.nn.recurrent import StackedLstm
from core.nn.training import train
from core.options import NetworkOptions
from tests.imitation_gpu import ImitationGpu


@pytest.fixture
def nvidia(monkeypatch):
    """A machine with a driver, whose torch is built for some version of CUDA, or for none."""

    def install(cuda, card=(8, 6), code=()):
        monkeypatch.setattr(shutil, "which", lambda name: name)
        monkeypatch.setattr(runpy, "run_path", lambda path: {"cuda": cuda, "hip": None})
        monkeypatch.setattr(torch.version, "cuda", cuda)
        monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
        monkeypatch.setattr(torch.cuda, "is_available", lambda: bool(cuda))
        monkeypatch.setattr(torch.cuda, "get_device_capability", lambda: card)
        monkeypatch.setattr(torch.cuda, "get_device_name", lambda: "old card")
        monkeypatch.setattr(torch.cuda, "get_arch_list", lambda: list(code))
        monkeypatch.setattr(device.platform, "system", lambda: "Windows")

    return install


@pytest.mark.parametrize(
    ("card", "code", "expected"),
    [
        ((6, 1), ["sm_75", "sm_80", "compute_120"], "cpu"),
        ((7, 0), ["sm_75", "sm_80"], "cpu"),
        ((12, 0), ["sm_75", "sm_90a"], "cpu"),
        ((8, 9), ["sm_75", "sm_86"], "cuda"),
        ((12, 1), ["sm_75", "sm_120"], "cuda"),
        ((13, 0), ["sm_120", "compute_120"], "cuda"),
    ],
)
def test_auto_takes_only_a_card_that_torch_has_code_for(card, code, expected, nvidia):
    nvidia("13.0", card, code)
    context = Context(device_choice="auto")
    assert context.claim_device() == expected
    assert ("no code for the old card" in "".join(context.notes)) == (expected == "cpu")
    if expected == "cpu":
        with pytest.raises(InputError, match="no code for the old card"):
            device.pick_device("cuda")


def test_no_gpu_is_promised_when_torch_is_the_cpus_build(nvidia):
    nvidia(None)
    assert not device.may_have_gpu()
    with pytest.raises(InputError, match="built without CUDA"):
        device.pick_device("cuda")


def test_the_build_is_read_from_the_installed_torch(monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda name: name)
    monkeypatch.setattr(device.platform, "system", lambda: "Linux")
    assert device.may_have_gpu() == bool(torch.version.cuda or torch.version.hip)


@pytest.mark.parametrize(
    "mistake",
    [
        lambda x: x + torch.arange(3),
        lambda x: torch.cat([x, torch.zeros(2, 3)]),
        lambda x: torch.nn.Linear(3, 1)(x),
        lambda x: torch.nn.Linear(3, 1).to("cuda")(x.cpu()),
        lambda x: torch.arange(3)[x.argmax(dim=1)],
        lambda x: x.detach().numpy(),
    ],
)
def test_the_imitation_gpu_refuses_what_a_real_one_does(mistake):
    with ImitationGpu():
        x = torch.ones(2, 3).to("cuda")
        right = torch.nn.Linear(3, 1).to("cuda")(x + torch.arange(3, device=x.device))
        assert (right.device.type, right.cpu().detach().numpy().shape) == ("cuda", (2, 1))
        with pytest.raises((RuntimeError, TypeError), match=r"same device|to numpy"):
            mistake(x)


def test_dropout_between_lstm_layers_is_never_left_to_torchs_kernel(monkeypatch):
    """Its gradients are wrong on MPS. Here it is right, and so it is the reference."""
    ours = StackedLstm(4, 6, layers=3, dropout=0.4)
    theirs = torch.nn.LSTM(4, 6, 3, batch_first=True, dropout=0.4)
    theirs.load_state_dict(ours.state_dict())
    x, memory = torch.randn(1, 5, 4), tuple(torch.randn(2, 3, 1, 6))

    def results(network):
        torch.manual_seed(0)
        states, (h, c) = network(x, memory)
        return states, h, c, *torch.autograd.grad(states.sum(), list(network.parameters()))

    with torch.backends.mkldnn.flags(enabled=False):
        expected = [results(theirs.train(mode)) for mode in (True, False)]
        monkeypatch.setattr(torch.nn.LSTM, "forward", lambda *_: pytest.fail("torch's dropout"))
        torch.testing.assert_close([results(ours.train(mode)) for mode in (True, False)], expected)
    assert not torch.equal(expected[0][0], expected[1][0])


def test_the_count_of_cores_follows_a_containers_quota(monkeypatch):
    quota, exists, real_open = "/sys/fs/cgroup/cpu.max", os.path.exists, open

    def with_quota(path, *arguments, **options):
        is_quota = str(path) == quota
        return (
            io.StringIO("250000 100000\n") if is_quota else real_open(path, *arguments, **options)
        )

    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: set(range(64)), raising=False)
    monkeypatch.setattr(os.path, "exists", lambda path: str(path) == quota or exists(path))
    monkeypatch.setattr(builtins, "open", with_quota)
    assert (device.threads_for(None), device.threads_for(8)) == (3, 8)
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    assert device.threads_for(None) == 2
    monkeypatch.setenv("WORDBENCH_HOSTED", "true")
    assert device.threads_for(8) == 2


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux's torch has GNU OpenMP")
def test_training_stops_its_threads_spinning_once_another_program_is_busy():
    """GNU OpenMP does so while a second team exists. How much that saves is for a benchmark."""

    class Waiting(Network):
        def __init__(self):
            super().__init__()
            self.weight, self.saw_a_team = torch.nn.Parameter(torch.zeros(1)), False

        def loss(self, x):
            deadline = time.monotonic() + 20
            while not self.saw_a_team and time.monotonic() < deadline:
                self.saw_a_team = any(t.name == "idle team" for t in threading.enumerate())
                time.sleep(0.01)
            return self.weight.sum()

    network, threads, before = Waiting(), torch.get_num_threads(), threading.enumerate()
    batches = ShuffledBatches([1], 1, collate=lambda numbers: (torch.ones(1),))
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as busy:
        try:
            torch.set_num_threads(max(len(os.sched_getaffinity(0)), 2))
            train(network, batches, None, NetworkOptions(epochs=1), Context())
        finally:
            busy.kill()
            torch.set_num_threads(threads)
    assert network.saw_a_team
    assert set(threading.enumerate()) <= set(before)
