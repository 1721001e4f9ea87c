"""The words that keep other company on one side than on the other.

Each document gives a word one vector: the mean of its contexts there. A word has moved if documents
of one side agree with each other more than with those of the other side. Only pairs of different
documents are compared, so the measure has the same mean for a rare word as for a common one, which
distances between two trained spaces have not (Dubossarsky et al. 2017).
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

from core.corpus.chance import FALSE_DISCOVERIES, adjusted
from core.corpus.corpus import Corpus
from core.corpus.groups import Sides
from core.corpus.usage import Neighbourhood, evenly
from core.corpus.vectors import AROUND
from core.errors import InputError
from core.maths.neighbours import unit

FEWEST_USES, FEWEST_UNITS, DEALS = 10, 5, 200

_FEWEST_WORDS, _MOST_WORDS = 20, 10_000
_MOST_UNITS, _MOST_USES = 150, 10  # For a word on each side, and for a word in each unit.
_ADJACENT, _PUNCTUATION = 0.5, 0.35  # Beside the whole window's weight of 1.
_LEAST_AGREEMENT = 0.03  # It keeps a word whose uses share nothing from dividing by noise.
_ORDINARY_SPREAD = 0.05  # Between any two authors, words that keep their sense drift about so much.
_LEAST_Z, _FEWEST_DOCUMENTS = 2, 8
_SIDES = "first", "second"


def unit_of(sides: Sides) -> str:
    """Say what is dealt. The words pool their deals, so fewer documents do than for keyness."""
    return "document" if sides.documents.min() >= _FEWEST_DOCUMENTS else "passage"


def shifts(sides: Sides, seed: int, report: Callable[[float], None]) -> pd.DataFrame:
    """Give a row to each word that both sides use often enough, the surest shift first."""
    corpus, index, rng = sides.corpus, sides.corpus.index, np.random.default_rng(seed)
    side_of = sides.of_passages.astype(np.int8)[index.passage_of]
    is_by_document = unit_of(sides) == "document"
    units = corpus.token_document if is_by_document else index.passage_of
    # In a few documents, a word's window tells more of their subjects than of the word.
    window = 1.0 if is_by_document else 0.4
    both = [_Side(corpus, np.flatnonzero(side_of == side), units, window) for side in (0, 1)]
    fewest = np.minimum(both[0].uses, both[1].uses)
    words = np.flatnonzero(fewest >= FEWEST_USES)[:_MOST_WORDS]

    rows, moves = [], []
    for done, word in enumerate(words):
        report(done / len(words))
        samples = [side.sample(word) for side in both]
        if min(len(starts) for _, starts in samples) < FEWEST_UNITS:
            continue
        vectors = [side.unit_vectors(*sample) for side, sample in zip(both, samples, strict=True)]
        moves.append(_moves(vectors[0], vectors[1], rng))
        rows.append({"word": index.words[word]} | _described(word, both, [at for at, _ in samples]))
    if len(rows) < _FEWEST_WORDS:
        often = f"{FEWEST_USES} times, in {FEWEST_UNITS} {unit_of(sides)}s"
        cause = f"only {len(rows)} words occur on each {often}"
        raise InputError("The two sides", cause, "Give each about a novel's worth of text.")
    described = pd.DataFrame(rows)
    table = pd.concat([described.pop("word"), _judged(np.array(moves)), described], axis=1)
    return table.sort_values(["z", "word"], ascending=[False, True], ignore_index=True)


def _moves(first: np.ndarray, second: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return how far a word moved between two sets of (units, features), and then how far in each
    random deal of those units: 0 if the sides agree with each other as with themselves."""
    a, b, vectors = len(first), len(second), np.vstack([first, second])
    deals = np.tile(np.repeat(np.arange(2, dtype=np.float32), [a, b]), (1 + DEALS, 1))
    deals[1:] = rng.permuted(deals[1:], axis=1)
    likeness = vectors @ vectors.T
    np.fill_diagonal(likeness, 0)
    to_second = deals @ likeness
    within_second = (to_second * deals).sum(axis=1)
    across = to_second.sum(axis=1) - within_second
    within_first = likeness.sum() - within_second - 2 * across
    within = (within_first / (a * (a - 1)) + within_second / (b * (b - 1))) / 2
    agreement = max(within[0], within[1:].mean(), 0) + _LEAST_AGREEMENT
    return np.asarray((within - across / (a * b)) / agreement, float)


def _judged(moves: np.ndarray) -> pd.DataFrame:
    """Set each word's move against all the words' deals, which together show the far tail."""
    moved, dealt = moves[:, 0], moves[:, 1:]
    chance, noise = dealt.mean(axis=1), np.hypot(dealt.std(axis=1), _ORDINARY_SPREAD)
    usual = max(float(np.median(moved - chance)), 0)  # Two ages use every word a little otherwise.
    z = (moved - chance - usual) / noise
    by_chance = np.sort((dealt - chance[:, None]) / noise[:, None], axis=None)
    p = (1 + len(by_chance) - by_chance.searchsorted(z)) / (1 + len(by_chance))
    # With very many uses, the deals hardly vary, and the least drift would be beyond them all.
    q = adjusted(np.where(z > _LEAST_Z, p, 1))
    low, high = np.quantile(dealt, [0.025, 0.975], axis=1)
    return pd.DataFrame(
        {
            "moved": moved,
            "by_chance": chance,
            "by_chance_from": low,
            "by_chance_to": high,
            "is_beyond_chance": (q <= FALSE_DISCOVERIES).astype(int),
            "z": z,
            "q": q,
        }
    )


class _Side:
    """This holds one side's uses of every word."""

    def __init__(self, corpus: Corpus, at: np.ndarray, units: np.ndarray, window: float) -> None:
        self._window = window
        self.corpus, self._unit_of, ids = corpus, units, corpus.index.ids[at]
        self.uses = np.bincount(ids, minlength=len(corpus.index.words))
        self.neighbourhood = Neighbourhood(corpus, self.uses)
        self._at, self._ends = at[np.argsort(ids, kind="stable")], self.uses.cumsum()
        # What all of a side's words share, such as its age's vocabulary, is no word's own change.
        self._centre = self._features(evenly(at, 20_000)).mean(axis=0)

    def sample(self, word: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the places of some uses, and where each unit's start among them."""
        at = self._at[self._ends[word] - self.uses[word] : self._ends[word]]
        starts = np.flatnonzero(np.diff(self._unit_of[at], prepend=-1))
        chosen = evenly(np.arange(len(starts)), _MOST_UNITS)
        sizes = np.diff(starts, append=len(at))[chosen]
        taken = sizes.clip(max=_MOST_USES)
        owner, firsts = np.repeat(np.arange(len(chosen)), taken), taken.cumsum() - taken
        turn = np.arange(len(owner)) - firsts[owner]
        return at[starts[chosen][owner] + turn * sizes[owner] // taken[owner]], firsts

    def unit_vectors(self, at: np.ndarray, starts: np.ndarray) -> np.ndarray:
        sizes = np.diff(starts, append=len(at)).astype(np.float32)[:, None]
        return np.asarray(np.add.reduceat(self._features(at), starts) / sizes - self._centre)

    def _features(self, at: np.ndarray) -> np.ndarray:
        """Describe each use by its window's subject, and by what stands directly on either side."""
        corpus, vectors = self.corpus, self.corpus.vectors
        size = len(vectors.units)
        window = corpus.contexts(at, AROUND)
        window.data *= vectors.weights[window.indices]
        parts = [self._window * unit(window @ vectors.units)]
        for offset in (-1, 1):
            ids = corpus.adjacent(at, offset)[:, None]
            is_known = (ids >= 0) & (ids < size)
            parts.append(_ADJACENT * is_known * vectors.units[(ids * is_known)[:, 0]])
            parts.append(_PUNCTUATION * (ids < 0))
        return np.hstack(parts, dtype=np.float32)


def _described(word: int, sides: list[_Side], samples: list[np.ndarray]) -> dict[str, object]:
    corpus = sides[0].corpus
    size, words = len(corpus.index.words), corpus.index.words
    # A context is an adjacent word, numbered from `size` if it stands to the right.
    found = [np.stack([corpus.adjacent(at, -1), corpus.adjacent(at, 1)]) for at in samples]
    contexts = [(ids + np.array([[0], [size]]))[ids >= 0] for ids in found]
    distinct, places = np.unique(np.concatenate(contexts), return_inverse=True)
    parts = zip(np.split(places, [len(contexts[0])]), samples, strict=True)
    counts = [(np.bincount(own, minlength=len(distinct)), len(at)) for own, at in parts]
    lead = np.subtract(*(np.sqrt(count / uses) for count, uses in counts))

    row: dict[str, object] = {}
    for n, (name, side, sign) in enumerate(zip(_SIDES, sides, (1, -1), strict=True)):
        order = np.argsort(-sign * lead, kind="stable")
        own = distinct[order[(sign * lead[order] > 0) & (counts[n][0][order] > 1)][:3]]
        written = (f"{words[c]} _" if c < size else f"_ {words[c - size]}" for c in own)
        row[f"uses_in_{name}"] = int(side.uses[word])
        row[f"contexts_in_{name}"] = ", ".join(written)
        row[f"neighbours_in_{name}"] = ", ".join(side.neighbourhood.words_near(samples[n], word))
    return row
