"""A text's labels, as they are written in one cell and as a row of an indicator matrix."""

import re
from collections.abc import Iterable, Sequence
from itertools import compress

import numpy as np

SEPARATOR = "; "
NO_LABEL = "(none)"  # For a text to which none of several labels applies.

_RATING = re.compile(r"\D{0,12}?(-?\d{1,2})(?:[.,]0)?(?: ?(?:/|out of|of) ?\d+)?\D{0,12}")
_STARS = re.compile(r"([★⭐*]+)☆*")


def joined(labels: Iterable[str]) -> str:
    return SEPARATOR.join(sorted(set(labels)))


def labels_in(cell: str) -> list[str]:
    return [] if cell in ("", NO_LABEL) else cell.split(SEPARATOR)


def indicators(cells: Sequence[str], labels: Sequence[str], *, are_sets: bool) -> np.ndarray:
    """Return a (cells, labels) mask. Unless they `are_sets`, each cell is one label's name."""
    numbers = {label: n for n, label in enumerate(labels)}
    mask = np.zeros((len(cells), len(labels)), bool)
    for row, cell in enumerate(cells):
        own = labels_in(cell) if are_sets else [cell]
        mask[row, [numbers[label] for label in own if label in numbers]] = True
    return mask


def cells_of(mask: np.ndarray, labels: Sequence[str]) -> list[str]:
    return [joined(compress(labels, row)) for row in mask.tolist()]


def as_mask(y: np.ndarray, count: int) -> np.ndarray:
    """Return a (texts, labels) mask, from one that is so already or from each text's index."""
    return y if y.ndim == 2 else y[:, None] == np.arange(count)


def strata(y: np.ndarray) -> np.ndarray:
    """Give each text one class to be split by. Of several labels, that is its rarest."""
    if y.ndim == 1:
        return y
    sizes = np.where(y, y.sum(axis=0), len(y) + 1)
    return np.where(y.any(axis=1), sizes.argmin(axis=1), y.shape[1])


def rating_of(label: str) -> int | None:
    """Read the number in a label such as 4, 4.0, “4 stars”, 4/5 or ★★★★☆."""
    if stars := _STARS.fullmatch(label.replace("\ufe0f", "")):
        return len(stars[1])
    return int(found[1]) if (found := _RATING.fullmatch(label)) else None
