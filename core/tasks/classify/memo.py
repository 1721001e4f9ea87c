"""Work on a text that no label enters into, and that all folds and models can therefore share."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np


class Memo:
    def __init__(self, *, keeps: bool = True) -> None:
        self._keeps = keeps
        self._kept: dict[Hashable, dict[str, np.ndarray]] = defaultdict(dict)

    def of(
        self,
        kind: Hashable,
        texts: Sequence[str],
        work_out: Callable[[list[str]], Iterable[np.ndarray]],
    ) -> list[np.ndarray]:
        kept = self._kept[kind] if self._keeps else {}
        if new := [text for text in dict.fromkeys(texts) if text not in kept]:
            kept.update(zip(new, work_out(new), strict=True))
        return [kept[text] for text in texts]

    @contextmanager
    def forgotten(self) -> Iterator[None]:
        """For timing a model as it would run on new texts."""
        kept, self._keeps = self._keeps, False
        try:
            yield
        finally:
            self._keeps = kept
