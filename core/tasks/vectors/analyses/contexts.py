"""The contexts of each word in two corpora, counted so that its uses can be permuted quickly."""

import numpy as np
from scipy import sparse
from scipy.special import rel_entr

from core.text.stream import END_ID

_WEIGHTS = {-2: 0.5, -1: 1.0, 1: 1.0, 2: 0.5}  # By a context word's place from the word.
_BLOCK = 500  # Tokens. Uses that lie so close are alike, and so are permuted together.
_MOST_BLOCKS = 1_000  # For each word in each corpus.
_FEWEST_CONTEXT_USES = 2


class ContextCounts:
    """A context is a word at a place, such as `the` one to the left.

    Only words that both corpora use count as contexts, so one book's names move nothing.
    A batch is one word's uses in one block of a corpus, and a cell is a word with a context.
    """

    def __init__(
        self, corpora: list[np.ndarray], words: np.ndarray, rng: np.random.Generator
    ) -> None:
        """Count the contexts of the ids in `words`, in two corpora that are arrays of ids."""
        ids, size = np.concatenate(corpora), 1 + max(int(corpus.max()) for corpus in corpora)
        uses = np.array([np.bincount(corpus, minlength=size) for corpus in corpora])
        row = np.full(size, -1, np.int32)
        row[words] = np.arange(len(words))

        places, keys = [], []
        for side, corpus in enumerate(corpora):
            at = np.flatnonzero(row[corpus] >= 0)
            # A frequent word is sampled: block b is taken if its draw is below the word's share.
            draws = rng.permutation(blocks := len(corpus) // _BLOCK + 1) / blocks
            at = at[draws[at // _BLOCK] < _MOST_BLOCKS / uses[side].clip(1, blocks)[corpus[at]]]
            places.append(at + side * len(corpora[0]))
            keys.append((2 * row[corpus[at]].astype(np.int64) + side) * len(ids) + at // _BLOCK)
        at = np.concatenate(places)
        batches, batch = np.unique(np.concatenate(keys), return_inverse=True)
        self._batch_word, self.sides = np.divmod(batches // len(ids), 2)

        is_context = uses.min(axis=0) >= _FEWEST_CONTEXT_USES
        is_context[END_ID] = True
        cells, tables = [], []
        for offset, weight in _WEIGHTS.items():
            # The corpora end in an end mark, so going round their ends meets one.
            context = ids.take(at + offset, mode="wrap")
            is_kept = is_context[context]
            if abs(offset) == 2:
                is_kept &= ids.take(at + offset // 2, mode="wrap") != END_ID
            pairs = self._batch_word[batch[is_kept]] * size + context[is_kept]
            distinct, cell = np.unique(pairs, return_inverse=True)
            entries = np.full(len(cell), weight, np.float32), (cell, batch[is_kept])
            tables.append(sparse.csr_array(entries, (len(distinct), len(batches))))
            cells.append((*np.divmod(distinct, size), np.full(len(distinct), offset)))
        self._counts = sparse.vstack(tables, format="csr")  # (cells, batches)
        self._totals = self._counts.sum(axis=1)
        self._word, self._context, self._offset = map(np.concatenate, zip(*cells, strict=True))
        self._size = len(words)

    def permuted(self, rng: np.random.Generator) -> np.ndarray:
        """Assign each word's batches to the two corpora at random, as many as each really has."""
        return self.sides[np.argsort(self._batch_word + rng.random(len(self.sides)))]

    def divergences(self, sides: np.ndarray) -> np.ndarray:
        """Return each word's Jensen-Shannon divergence in bits: 0 if alike, 1 if disjoint."""
        p, q = self._shares(sides)
        mean = (p + q) / 2
        return np.asarray(self._by_word(rel_entr(p, mean) + rel_entr(q, mean)) / (2 * np.log(2)))

    def distinctive(self, side: int, count: int) -> list[list[tuple[int, int]]]:
        """List each word's adjacent contexts that most favour one side, as ids and places."""
        shares = self._shares(self.sides)
        lead = np.sqrt(shares[side]) - np.sqrt(shares[1 - side])
        cells = np.flatnonzero((lead > 0) & (abs(self._offset) == 1) & (self._context != END_ID))
        cells = cells[np.lexsort([-lead[cells], self._word[cells]])]
        bounds = np.searchsorted(self._word[cells], np.arange(1, self._size))
        return [
            [(int(self._context[cell]), int(self._offset[cell])) for cell in of_word[:count]]
            for of_word in np.split(cells, bounds)
        ]

    def _shares(self, sides: np.ndarray) -> list[np.ndarray]:
        """Return p(context | word) on each side, for every cell."""
        second = self._counts @ sides.astype(np.float32)
        both = self._totals - second, second
        return [counts / self._by_word(counts).clip(min=1e-9)[self._word] for counts in both]

    def _by_word(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self._word, values, self._size)
