"""Say in a sentence why Wordbench cannot be installed here, where pip would only list versions.

This runs before the install, on any Python 3.
"""

import platform
import shutil
import sys
import sysconfig


def obstacle() -> str:
    """The reason and its remedy, or an empty text if the install can go ahead."""
    system, machine = platform.system(), platform.machine().lower()
    elsewhere = "Use another computer, or a hosted Wordbench (docs/hosting.md)."
    if not (3, 11) <= sys.version_info[:2] < (3, 14):
        return "Wordbench needs Python 3.11 to 3.13. Try: make PYTHON=python3.13"
    if sys.maxsize < 2**32:
        return "Wordbench needs a 64-bit Python."
    if system == "Darwin" and machine != "arm64":
        return (
            "Wordbench needs PyTorch, which has no build for Intel Macs. "
            "On Apple silicon, install Python's arm64 build. Otherwise: " + elsewhere
        )
    if system == "Darwin" and int(platform.mac_ver()[0].partition(".")[0]) < 14:
        return "Wordbench needs PyTorch, which needs macOS 14 or later. Update macOS."
    # An x64 Python on an ARM computer takes the x64 builds, so the Python's platform is asked.
    if sysconfig.get_platform() == "win-arm64":
        return "Wordbench needs PyTorch, which has no build for Windows on ARM. " + elsewhere
    if system == "Linux" and machine == "aarch64" and not shutil.which("c++"):
        return (
            "Wordbench needs openTSNE, which must be compiled on Linux for ARM. Install a C++ "
            "compiler and Python's headers (on Debian: apt install g++ python3-dev)."
        )
    return ""


if __name__ == "__main__":
    sys.exit(obstacle() or 0)
