"""The small corpora and test sets that gensim installs, found without importing it."""

from importlib.metadata import distribution
from pathlib import Path


def gensim_data(name: str) -> Path:
    return Path(str(distribution("gensim").locate_file(f"gensim/test/test_data/{name}")))
