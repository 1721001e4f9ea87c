"""Universal approximation (Cybenko 1989): any curve, from enough sigmoids."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.optimize import least_squares
from scipy.special import expit

X = np.linspace(-5, 5, 201)
MOST_UNITS = 16
CURVES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "A wave": lambda x: np.sin(1.5 * x) + 0.15 * x,
    "A faster and faster wave": lambda x: np.sin(0.2 * (x + 5) ** 2),
    "A bump": lambda x: np.exp(-(x**2)),
    "A saw": lambda x: (x + 5) % 3.4 / 2,
}
_CANDIDATES = np.array([(w, -w * at) for w in (1, 3, 9) for at in X[::4]])
_RIDGE = 1e-3  # Keeps two huge units from cancelling each other.


def sigmoid(w: float, b: float) -> np.ndarray:
    return np.asarray(expit(w * X + b))


@dataclass(frozen=True)
class Fit:
    units: np.ndarray  # (units, X): each one's v σ(w x + b).
    total: np.ndarray
    error: float  # The root of the mean square.


@cache
def fits(curve: str) -> list[Fit]:
    """Fit the curve with one unit, two, and so on. Each new one is the step that, with new heights
    for the rest, leaves the least error. Then all of them are adjusted."""
    y, found = CURVES[curve](X), []
    parameters = np.array([y.mean()])
    for _ in range(MOST_UNITS):
        kept = _parts(parameters)[1:].T
        starts = (_with_best_heights(np.vstack([kept, new]), y) for new in _CANDIDATES)
        start = min(starts, key=lambda start: np.linalg.norm(_residuals(start, y)))
        parameters = least_squares(_residuals, start, _jacobian, max_nfev=30, args=(y,)).x
        v, w, b = _parts(parameters)
        total = _total(parameters)
        found.append(Fit(v[:, None] * _activations(w, b), total, float(np.std(y - total))))
    return found


def _with_best_heights(steps: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Solve for the heights, in which the sum is linear once each unit's w and b are given."""
    h = np.vstack([np.ones(len(X)), _activations(*steps.T)])
    constant, *v = np.linalg.solve(h @ h.T + _RIDGE * np.eye(len(h)), h @ y)
    return np.append(constant, np.column_stack([v, steps]))


def _parts(parameters: np.ndarray) -> np.ndarray:
    """Return v, w and b. The first parameter is the constant that is added to the sum."""
    return parameters[1:].reshape(-1, 3).T


def _activations(w: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.asarray(expit(w[:, None] * X + b[:, None]))


def _total(parameters: np.ndarray) -> np.ndarray:
    v, w, b = _parts(parameters)
    return np.asarray(parameters[0] + v @ _activations(w, b))


def _residuals(parameters: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.concatenate([_total(parameters) - y, _RIDGE**0.5 * _parts(parameters)[0]])


def _jacobian(parameters: np.ndarray, y: np.ndarray) -> np.ndarray:
    v, w, b = _parts(parameters)
    h = _activations(w, b)
    by_b = v[:, None] * h * (1 - h)
    of_units = np.stack([h, by_b * X, by_b], axis=1).reshape(-1, len(X))
    of_penalty = _RIDGE**0.5 * np.eye(len(parameters))[1::3]
    return np.vstack([np.vstack([np.ones(len(X)), of_units]).T, of_penalty])
