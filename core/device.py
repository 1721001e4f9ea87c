"""Where models run."""

import os
import platform
import shutil
from typing import Literal

from core.config import config
from core.errors import InputError

DeviceChoice = Literal["auto", "cpu", "cuda", "mps"]

# By default OpenMP's idle threads spin for long, and fight other programs for the cores.
BRIEF_SPINNING = {"GOMP_SPINCOUNT": "10000"}

DEVICE_NAMES = {"cpu": "the CPU", "cuda": "an NVIDIA GPU (CUDA)", "mps": "an Apple GPU (MPS)"}


def pick_device(choice: DeviceChoice) -> str:
    """CUDA, then Apple's MPS, then the CPU, unless one is asked for by name."""
    if choice == "cpu" or (choice == "auto" and not may_have_gpu()):
        return "cpu"

    import torch

    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    if choice == "auto":
        return next((device for device, found in present.items() if found), "cpu")
    if not present[choice]:
        cause = f"PyTorch cannot find {DEVICE_NAMES[choice]} on this machine"
        raise InputError(f"device={choice}", cause, "Use device=auto.")
    return choice


def may_have_gpu() -> bool:
    """A quick no, which saves models that need no torch the seconds of importing it."""
    has_driver = shutil.which("nvidia-smi") or any(map(os.path.exists, _DRIVER_FILES))
    return bool(has_driver) or platform.system() == "Darwin"


_DRIVER_FILES = ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg")  # NVIDIA, AMD, and either under WSL


def threads_for(asked: int | None) -> int:
    """A visitor cannot ask a host for more than it has."""
    wanted = asked or all_cores()
    return min(wanted, all_cores()) if config().hosted else wanted


def all_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
