"""Numbers counted in ranges of one round width."""

import math

import numpy as np

_MOST_BARS = 24


def histogram(numbers: np.ndarray) -> list[tuple[str, int]]:
    """Count the numbers by range. A long tail goes into one bar, or it would flatten the rest."""
    low, high = float(numbers.min()), float(numbers.max())
    usual = float(np.quantile(numbers, 0.98, method="higher"))
    top = usual if 0 < 2 * (usual - low) < high - low else high
    are_whole = bool((numbers % 1 == 0).all())
    width = _round_width((top - low) / _MOST_BARS, are_whole)
    places = np.floor(np.round(numbers / width, 9))
    first, last = places.min(), np.floor(round(top / width, 9))
    counts = np.bincount((np.minimum(places, last + 1) - first).astype(int))
    bars = []
    for place, count in enumerate(counts.tolist(), int(first)):
        start, end = place * width, (place + 1) * width - are_whole
        rest = " or more" if place > last else f" to {written(end)}" if end > start else ""
        bars.append((written(start) + rest, count))
    return bars


def written(number: float) -> str:
    return f"{number:,.12g}"


def _round_width(least: float, are_whole: bool) -> float:
    if least <= are_whole:
        return 1
    power = 10.0 ** math.floor(math.log10(least))
    return next(step * power for step in (1, 2, 5, 10) if step * power >= least)
