"""How far a measured share can be trusted.

SciPy's `binomtest` needs a whole number of successes. Callers also pass an effective sample size,
of which the share is no whole number, and rounding would move the interval.
"""

import math

_Z = 1.96


def wilson_interval(share: float, count: float) -> tuple[float, float]:
    """Return the 95% interval for a share of `count` trials (Wilson 1927)."""
    if count == 0:
        return 0.0, 1.0
    weight = _Z**2 / count
    centre = (share + weight / 2) / (1 + weight)
    margin = math.sqrt(weight * share * (1 - share) + weight**2 / 4) / (1 + weight)
    return max(0.0, centre - margin), min(1.0, centre + margin)
