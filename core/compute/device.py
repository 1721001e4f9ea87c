"""Where models run."""

import os
import platform
import re
import runpy
import shutil
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from core.compute.cores import all_cores
from core.config import config
from core.errors import InputError

DeviceChoice = Literal["auto", "cpu", "cuda", "mps"]

# By default OpenMP's idle threads spin for long, and fight other programs for the cores.
# So do those of NumPy's and SciPy's two copies of OpenBLAS, which also fight each other.
BRIEF_SPINNING = {
    "GOMP_SPINCOUNT": "10000",  # GNU's OpenMP, on Linux.
    "KMP_BLOCKTIME": "1",  # Intel's and LLVM's, in milliseconds.
    "OPENBLAS_THREAD_TIMEOUT": "16",  # In cycles, as a power of two.
}

DEVICE_NAMES = {"cpu": "the CPU", "cuda": "an NVIDIA GPU (CUDA)", "mps": "an Apple GPU (MPS)"}
_OTHER_BUILD = "To use it, install a build of PyTorch for it, as docs/scaling.md describes."

_DRIVER_FILES = ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg")  # NVIDIA, AMD, and either under WSL


def pick_device(choice: DeviceChoice) -> str:
    """Pick CUDA, then Apple's MPS, then the CPU, unless one is asked for by name."""
    if choice == "cpu" or (choice == "auto" and not may_have_gpu()):
        return "cpu"

    import torch

    mismatch = gpu_mismatch()
    usable = {
        "cuda": torch.cuda.is_available() and not mismatch,
        "mps": torch.backends.mps.is_available(),
    }
    if choice == "auto":
        return next((device for device, found in usable.items() if found), "cpu")
    if choice == "cuda" and mismatch:
        raise InputError("device=cuda", mismatch, f"{_OTHER_BUILD} Or use device=auto.")
    if not usable[choice]:
        cause = f"PyTorch cannot find {DEVICE_NAMES[choice]} on this machine"
        raise InputError(f"device={choice}", cause, "Use device=auto.")
    return choice


def may_have_gpu() -> bool:
    """Rule a GPU out quickly if possible, which saves the seconds of importing torch."""
    return platform.system() == "Darwin" or (_has_driver() and _is_built_for_gpus())


def lacks_gpu_build() -> bool:
    """Return whether an NVIDIA card is present but PyTorch is the CPU's build, as on Windows."""
    return shutil.which("nvidia-smi") is not None and not _is_built_for_gpus()


def gpu_mismatch() -> str | None:
    """Say why the installed PyTorch cannot use this machine's NVIDIA card, if it cannot."""
    if lacks_gpu_build():
        return "this PyTorch was built without CUDA, so it cannot use the NVIDIA card"
    if not may_have_gpu():
        return None

    import torch

    if torch.version.cuda is None or not torch.cuda.is_available():
        return None
    card = torch.cuda.get_device_capability()
    if any(_runs_on(code, card) for code in torch.cuda.get_arch_list()):
        return None
    name = torch.cuda.get_device_name()
    return f"this PyTorch has no code for the {name} (compute capability {card[0]}.{card[1]})"


def _runs_on(code: str, card: tuple[int, int]) -> bool:
    """Machine code, such as sm_80, suits later cards of its generation. PTX suits any later one."""
    built_for = divmod(int(re.sub(r"\D", "", code)), 10)
    return built_for <= card and (code.startswith("compute_") or built_for[0] == card[0])


def _has_driver() -> bool:
    return shutil.which("nvidia-smi") is not None or any(map(os.path.exists, _DRIVER_FILES))


def _is_built_for_gpus() -> bool:
    """Read torch.version from its file, which needs no import of torch."""
    package = find_spec("torch")
    assert package is not None
    build = runpy.run_path(str(Path(str(package.origin)).with_name("version.py")))
    return bool(build["cuda"] or build["hip"])


def threads_for(asked: int | None) -> int:
    """Choose a number of threads. The default, and a host's limit, is OMP_NUM_THREADS or all."""
    cores, variable = all_cores(), os.environ.get("OMP_NUM_THREADS", "")
    default = min(int(variable), cores) if re.fullmatch(r"[1-9]\d*", variable) else cores
    return min(asked or default, default) if config().hosted else asked or default
