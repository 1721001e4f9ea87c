"""A cache of features that depend on no label, which all folds and models can therefore share."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np


class FeatureCache:
    def __init__(self, *, is_enabled: bool = True) -> None:
        self._is_enabled = is_enabled
        self._by_kind: dict[Hashable, dict[str, np.ndarray]] = defaultdict(dict)

    def get(
        self, kind: Hashable, texts: Sequence[str], compute: Callable[[list[str]], Iterable]
    ) -> list[np.ndarray]:
        """Return an array for each text, and compute only those that are not in the cache."""
        cached = self._by_kind[kind] if self._is_enabled else {}
        if new := [text for text in dict.fromkeys(texts) if text not in cached]:
            cached.update(zip(new, compute(new), strict=True))
        return [cached[text] for text in texts]

    @contextmanager
    def disabled(self) -> Iterator[None]:
        was_enabled, self._is_enabled = self._is_enabled, False
        try:
            yield
        finally:
            self._is_enabled = was_enabled
