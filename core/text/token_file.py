"""A corpus's word ids in a temporary file, so that memory depends only on the vocabulary."""

import tempfile
import threading
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np

from core.text.stream import END_ID
from core.text.vocabulary import END

_BLOCK = 1 << 21


class TokenFile:
    def __init__(self, blocks: Iterable[np.ndarray], spellings: Iterable[str]) -> None:
        """Write the blocks. `spellings` is read afterwards, so it may grow while they are made."""
        self._file, self._lock = tempfile.TemporaryFile(), threading.Lock()  # noqa: SIM115
        totals = np.zeros(0, np.int64)
        for ids in blocks:
            self._file.write(ids.astype(np.int32).tobytes())
            counts = np.bincount(ids, minlength=len(totals))
            counts[: len(totals)] += totals
            totals = counts
        self.spellings = list(spellings)
        self.totals = np.pad(totals, (0, len(self.spellings) - len(totals)))
        self._length = int(totals.sum())

    def __len__(self) -> int:
        return self._length

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        """Pickle the ids themselves, so that a host can read a preview in another process."""
        return TokenFile, (list(self.blocks()), self.spellings)

    def __del__(self) -> None:
        self._file.close()

    @property
    def word_count(self) -> int:
        return len(self) - int(self.totals[END_ID])

    @cached_property
    def counts(self) -> Counter[str]:
        """Count each word, leaving the end mark out."""
        pairs = zip(self.spellings, self.totals.tolist(), strict=True)
        return Counter({word: total for word, total in pairs if total and word != END})

    def read(self, start: int, length: int) -> np.ndarray:
        with self._lock:
            self._file.seek(4 * start)
            return np.frombuffer(self._file.read(4 * length), np.int32)

    def blocks(self) -> Iterator[np.ndarray]:
        return (self.read(start, _BLOCK) for start in range(0, len(self), _BLOCK))
