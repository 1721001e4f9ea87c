"""Wordbench from Python. These names are the whole public interface; see docs/python.md."""

from core.api import Run, models, open_run, train
from core.errors import InputError

__all__ = ["InputError", "Run", "models", "open_run", "train"]
