"""How likely a term's lead is by chance, were whole documents dealt to the two sides at random.

Shuffling cannot show a chance of one in a million, which is what twenty thousand terms call for.
A normal curve can, but wrongly where a few documents hold the uses. So the tail of the permutation
test is worked out by a saddlepoint, conditional on each side's length (Skovgaard 1987).
"""

import numpy as np
from scipy import sparse
from scipy.special import expit, logit, ndtr

FALSE_DISCOVERIES = 0.05

_PLAIN_CHANCE = 2  # Standard deviations. A smaller lead is not worth a closer look.
_MANY = 40  # With so many units' worth of uses on the smaller side, a lead is normal.
_NEWTON_STEPS, _LONGEST_STEP = 14, 2.5
_LENGTH_BINS = 32


def chance_of(counts: sparse.sparray, lengths: np.ndarray, is_first: np.ndarray) -> np.ndarray:
    """Return each term's two-sided p-value, from (units, terms) counts."""
    cells, usual = sparse.coo_array(counts), np.quantile(lengths[lengths > 0], 0.75)
    term, size = cells.col, cells.shape[1]
    n = np.minimum(lengths / usual, 1)  # A very long unit counts as a usual one.
    of_cell, in_first = n[cells.row], is_first[cells.row]
    share = n[is_first].sum() / n.sum()

    def deviations(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the first side's lead in standard deviations, and their square."""
        total, with_length = (np.bincount(term, x, size) for x in (scores, scores * of_cell))
        lead = np.bincount(term, scores * in_first, size) - share * total
        squares = np.bincount(term, scores**2, size) - with_length**2 / (n @ n)
        variance = share * (1 - share) * squares.clip(min=1e-9)
        return lead / np.sqrt(variance), variance

    # Uses far beyond a unit's due count for less and less, so that a burst cannot decide.
    uses = cells.data * np.minimum(usual / lengths.clip(min=1), 1)[cells.row]
    due = (1 + np.bincount(term, uses, size) / n.sum())[term]
    scores = due * np.log1p(uses / due)
    z, variance = deviations(scores)
    p = 2 * ndtr(-abs(z))

    largest = np.full(size, 1e-9)
    np.maximum.at(largest, term, scores)
    close = np.flatnonzero((abs(z) > _PLAIN_CHANCE) & (variance < _MANY * largest**2))
    rows = np.full(size, -1)
    rows[close] = np.arange(len(close))
    at = np.flatnonzero(rows[term] >= 0)
    scaled = scores[at] / largest[term[at]]
    tail = _Tail(rows[term[at]], scaled, of_cell[at], n, share)
    found = tail.chance(np.bincount(tail.term, scaled * in_first[at]), 0.7 / largest[close])
    p[close] = np.minimum(2 * found, 1)
    # Damping favours the side with shorter units a little, so the plain counts must agree.
    return np.where(deviations(uses)[0] * np.sign(z) > 1, p, np.maximum(p, 0.3))


def adjusted(p: np.ndarray) -> np.ndarray:
    """Return the q-values of Benjamini and Hochberg. SciPy's own take a second to import."""
    order = np.argsort(p)
    q = np.empty(len(p))
    q[order] = np.minimum.accumulate((p[order] * len(p) / np.arange(1, len(p) + 1))[::-1])[::-1]
    return q.clip(max=1)


class _Tail:
    """Each unit goes to the first side with the chance `share`. That side's sums of a term's
    scores and of the lengths n have the cumulant function K(t, u) = Σ log(1 − share + share ·
    exp(t · score + u · n)), in which the units without the term are summed by bins of length."""

    def __init__(
        self, term: np.ndarray, score: np.ndarray, n: np.ndarray, every_n: np.ndarray, share: float
    ) -> None:
        size, bins = term.max(initial=-1) + 1, (every_n * (_LENGTH_BINS - 1)).round().astype(int)
        in_bin = np.bincount(bins, minlength=_LENGTH_BINS)
        self.lengths = np.bincount(bins, every_n, _LENGTH_BINS) / in_bin.clip(min=1)
        own = (n * (_LENGTH_BINS - 1)).round().astype(int)
        held = np.bincount(term * _LENGTH_BINS + own, minlength=size * _LENGTH_BINS)
        self.without = in_bin - held.reshape(size, _LENGTH_BINS)  # (terms, bins)
        self.term, self.score, self.n = term, score, self.lengths[own]
        self.share, self.length = share, share * every_n.sum()
        self.length_variance = share * (1 - share) * in_bin @ self.lengths**2

    def chance(self, sums: np.ndarray, grain: np.ndarray) -> np.ndarray:
        """Return the chance of a sum as far out as each, in which one use adds `grain`."""
        t, u = np.zeros((2, len(sums)))
        for _ in range(_NEWTON_STEPS):
            k_t, k_u, k_tt, k_tu, k_uu = self._derivatives(t, u)
            k_t, k_u, determinant = k_t - sums, k_u - self.length, k_tt * k_uu - k_tu**2 + 1e-12
            d_t = (k_uu * k_t - k_tu * k_u) / determinant
            d_u = (k_tt * k_u - k_tu * k_t) / determinant
            longest = _LONGEST_STEP / np.maximum(abs(d_t), abs(d_u)).clip(min=_LONGEST_STEP)
            t, u = t - longest * d_t, u - longest * d_u
        x, x_without = self._logits(t, u)
        k = self._summed(np.logaddexp(0, x) + np.log1p(-self.share))
        k += (self.without * (np.logaddexp(0, x_without) + np.log1p(-self.share))).sum(axis=1)
        bound = np.exp((k - t * sums - u * self.length).clip(max=0))  # Chernoff's
        spread = np.sqrt(2 * np.pi * determinant.clip(min=0) / self.length_variance)
        return np.asarray(bound / (spread * -np.expm1(-abs(t) * grain) / grain).clip(min=1))

    def _derivatives(self, t: np.ndarray, u: np.ndarray) -> tuple[np.ndarray, ...]:
        p, q = map(expit, self._logits(t, u))
        v, s, n = p * (1 - p), self.score, self.n
        return (
            self._summed(p * s),
            self._summed(p * n) + (self.without * q) @ self.lengths,
            self._summed(v * s * s),
            self._summed(v * s * n),
            self._summed(v * n * n) + (self.without * q * (1 - q)) @ self.lengths**2,
        )

    def _logits(self, t: np.ndarray, u: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        odds = logit(self.share)
        with_term = odds + t[self.term] * self.score + u[self.term] * self.n
        return with_term, odds + u[:, None] * self.lengths

    def _summed(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.term, values, len(self.without)).astype(float)
