"""Streamlit Community Cloud's entry file. The requirements beside it take PyTorch's CPU build."""

import sys
from pathlib import Path

ROOT = str(Path(__file__).resolve().parents[1])
if ROOT not in sys.path:
    sys.path.insert(0, ROOT)

from pages.widgets.shell import draw  # noqa: E402

draw()
