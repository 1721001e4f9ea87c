"""Ready-made word vectors, each prepared once as a word2vec file in the cache."""

import gzip
from itertools import islice
from pathlib import Path

import safetensors

from core.config import config
from core.errors import Notices
from core.files.download import download
from core.files.source import Source
from core.files.vectors import parse_vectors, write_vectors
from core.model import WordVectors
from core.pretrained import hub

_GLOVE = "glove-wiki-gigaword-50"
_GLOVE_URL = (
    f"https://github.com/RaRe-Technologies/gensim-data/releases/download/{_GLOVE}/{_GLOVE}.gz"
)
_GLOVE_WORDS = 100_000


def minilm_words() -> Path:
    """Return a file of the whole words among MiniLM's input embeddings."""
    path = _cached("minilm-words.bin")
    if not path.exists():
        pieces = hub.fetch(hub.MINILM, "vocab.txt").read_text("utf-8").split("\n")
        weights = hub.fetch(hub.MINILM, "model.safetensors")
        with safetensors.safe_open(weights, "numpy") as file:
            matrix = file.get_tensor("embeddings.word_embeddings.weight")
        rows = [n for n, p in enumerate(pieces) if len(p) > 1 and p.isascii() and p.isalpha()]
        write_vectors(WordVectors([pieces[row] for row in rows], matrix[rows]), path)
    return path


def glove_words() -> Path:
    """Return a file of the most frequent words of GloVe, trained on Wikipedia and Gigaword."""
    path = _cached(f"{_GLOVE}.bin")
    if not path.exists():
        packed = download(_GLOVE_URL, "md5:c289bc5d7f2f02c6dc9f2f9b67641813", f"{_GLOVE}.gz")
        with gzip.open(packed) as file:
            lines = b"".join(islice(file, 1, 1 + _GLOVE_WORDS))
        write_vectors(parse_vectors(Source(_GLOVE, lines), Notices(), "utf-8"), path)
    return path


def _cached(name: str) -> Path:
    folder = config().cache / "vectors"
    folder.mkdir(parents=True, exist_ok=True)
    return folder / name
