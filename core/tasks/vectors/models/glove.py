"""GloVe (Pennington et al. 2014), by AdaGrad on all cores without locks."""

from concurrent.futures import ThreadPoolExecutor
from typing import Self

import numpy as np
from numba import njit
from scipy import sparse

from core.model import Context, Schedule, Step
from core.tasks.vectors.corpus import EncodedCorpus
from core.tasks.vectors.model import WordVectorModel
from core.tasks.vectors.models.postprocessing import checked, whitened
from core.tasks.vectors.options import GloveOptions

_PAIRS_AT_ONCE = 200_000
_UNSEEN_COUNT = 0.05


class Glove(WordVectorModel):
    @classmethod
    def fit(cls, corpus: EncodedCorpus, options: GloveOptions, context: Context) -> Self:
        by_distance = [1 / distance for distance in range(1, options.window + 1)]
        table = corpus.cooccurrences(by_distance, context.part(0, 0.1))
        table = (table + table.T).tocoo()
        rng, size = np.random.default_rng(context.seed), len(corpus.words)
        words, contexts, logs, weights = _pairs(table, corpus.counts, options, rng)
        contexts += size
        # Words, then contexts. The last column is the bias.
        shape = (2 * size, options.dimensions + 1)
        rows = (rng.random(shape, np.float32) - 0.5) / options.dimensions
        squares = np.ones(2 * size, np.float32)

        def update(start: int) -> float:
            pairs = (a[start : start + _PAIRS_AT_ONCE] for a in (words, contexts, logs, weights))
            return _update(rows, squares, *pairs, options.learning_rate)

        schedule = Schedule(options.epochs, options.minutes, context.is_stopped)
        epoch, done = 0, 0.0
        with ThreadPoolExecutor(context.threads) as pool:
            while done < 1:
                loss = sum(pool.map(update, rng.permutation(range(0, len(words), _PAIRS_AT_ONCE))))
                done = schedule.done(epoch := epoch + 1)
                context.report(Step(min(0.1 + 0.9 * done, 1), loss / max(len(words), 1)))
        vectors = checked(rows[:size, :-1] + rows[size:, :-1], context)
        return cls(corpus.words, whitened(vectors, options.whitening), corpus.counts)


def _pairs(
    table: sparse.coo_array, counts: np.ndarray, options: GloveOptions, rng: np.random.Generator
) -> list[np.ndarray]:
    """Return the word, the context, ln X and f(X) of each pair to fit, in a random order."""
    weights = np.minimum(table.data / options.full_weight, 1) ** 0.75
    columns = [table.row, table.col, np.log(table.data), weights]
    if options.unseen_weight:
        odds = counts**0.75
        drawn = rng.choice(len(odds), (2, table.nnz), p=odds / odds.sum()).astype(table.row.dtype)
        constants = (np.log(_UNSEEN_COUNT), options.unseen_weight)
        added = [*drawn, *(np.full(table.nnz, value, np.float32) for value in constants)]
        columns = [np.concatenate(parts) for parts in zip(columns, added, strict=True)]
    order = rng.permutation(len(columns[0]))
    return [column[order] for column in columns]


@njit(nogil=True, fastmath=True, cache=True, error_model="numpy")
def _update(
    rows: np.ndarray,
    squares: np.ndarray,
    words: np.ndarray,
    contexts: np.ndarray,
    logs: np.ndarray,
    weights: np.ndarray,
    rate: float,
) -> float:
    """`squares` sums each row's mean squared step, so a whole row shares one step size.

    As in Stanford's program, it sums steps and not gradients, which would slow learning too soon.
    """
    width, loss = rows.shape[1] - 1, 0.0
    for pair in range(len(words)):
        w, c = words[pair], contexts[pair]
        v, u = rows[w], rows[c]
        dot = v_square = u_square = np.float32(0)
        for n in range(width):
            dot += v[n] * u[n]
            v_square += v[n] * v[n]
            u_square += u[n] * u[n]
        error = dot + v[width] + u[width] - logs[pair]
        loss += weights[pair] * error * error
        g = rate * min(max(weights[pair] * error, -10), 10)
        squares[w] += g * g * (u_square + 1) / width
        squares[c] += g * g * (v_square + 1) / width
        to_v = np.float32(g / squares[w] ** 0.5)
        to_u = np.float32(g / squares[c] ** 0.5)
        for n in range(width):
            v[n], u[n] = v[n] - to_v * u[n], u[n] - to_u * v[n]
        v[width] -= to_v
        u[width] -= to_u
    return loss
