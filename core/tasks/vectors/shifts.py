"""Which words are used differently in two corpora.

A word's move is the divergence between the contexts that it has in each. Any two samples differ,
those of a rare word most, so the move is judged against those that the same uses give when they are
dealt at random (Dubossarsky et al. 2017). Aligned vectors (Hamilton et al. 2016) then describe the
move. They do not rank it, since a novel is too short to train them steadily.
"""

from collections.abc import Callable
from itertools import chain, repeat

import numpy as np
import pandas as pd

from core.errors import InputError
from core.model import Context, Step
from core.tasks.vectors.contexts import Contexts
from core.tasks.vectors.resampling import Passages
from core.tasks.vectors.space import Space
from core.tasks.vectors.stability import top_neighbours
from core.text.stream import END_ID
from core.text.token_file import TokenFile

FEWEST_USES = 20
BEYOND_CHANCE = 3.5  # Standard deviations.
DEALS = 100
_FEWEST_WORDS = 20
_ANCHORS = 5000
_USES_AT_ONCE = 500_000  # It bounds the memory.
_ORDINARY_SPREAD = 0.05  # Between any two books, words that keep their sense drift about so much.
_DEALING = 0.2  # Its share of the time.


def study_shifts(
    passages: Passages, learn: Callable[[TokenFile, Context], Space], context: Context
) -> pd.DataFrame:
    """Give a row to each word that both corpora use often, the surest move first."""
    corpora = [passages.corpus(np.flatnonzero(passages.part == side)) for side in (0, 1)]
    table = ranked_moves(corpora, context.part(0, _DEALING, with_losses=False))
    bounds = np.linspace(_DEALING, 1, 3)
    spaces = [
        learn(corpus, context.part(bounds[n], bounds[n + 1], with_losses=False))
        for n, corpus in enumerate(corpora)
    ]
    words = table["word"].tolist()
    anchors = np.argsort(-table[["uses_in_first", "uses_in_second"]].min(axis=1))[:_ANCHORS]
    a, b = (space.directions(words) for space in spaces)
    cosines = (a @ procrustes(a[anchors], b[anchors]) * b).sum(axis=1)
    table["cosine_distance"] = (1 - cosines).clip(min=0)
    for name, space in zip(("first", "second"), spaces, strict=True):
        near, _ = top_neighbours(space, words)
        spellings = np.array(space.vocabulary.words, object)
        table[f"neighbours_in_{name}"] = [", ".join(row) for row in spellings[near[:, :6]]]
    return table


def ranked_moves(corpora: list[TokenFile], context: Context) -> pd.DataFrame:
    """Rank the words of two corpora that number their spellings alike."""
    spellings, fewest = corpora[0].spellings, np.minimum(corpora[0].totals, corpora[1].totals)
    words = np.setdiff1d(np.flatnonzero(fewest >= FEWEST_USES), END_ID)
    if len(words) < _FEWEST_WORDS:
        cause = f"only {len(words)} words occur {FEWEST_USES} times in each"
        raise InputError("The two corpora", cause, "Give each about a novel's worth of text.")
    rng = np.random.default_rng(context.seed)
    ids = [corpus.read(0, len(corpus)) for corpus in corpora]
    uses = np.cumsum((corpora[0].totals + corpora[1].totals)[words])
    lots = np.split(words, np.flatnonzero(np.diff(uses // _USES_AT_ONCE)) + 1)
    divergences: list[np.ndarray] = []
    telling: list[list[list[tuple[int, int]]]] = [[], []]
    for lot in lots:
        contexts = Contexts(ids, lot, rng)
        deals = chain([contexts.sides], map(contexts.dealt, repeat(rng, DEALS)))
        divergences.append(np.array([contexts.divergences(sides) for sides in deals]))
        for side in (0, 1):
            telling[side] += contexts.telling(side, 3)
        context.report(Step(len(divergences) / len(lots)))
    moved, dealt = np.hstack(divergences)[0], np.hstack(divergences)[1:]

    # The excess is a share of the room that chance leaves, so rare and frequent words compare.
    chance = dealt.mean(axis=0)
    room = (1 - chance).clip(min=1e-6)
    excess, noise = (moved - chance) / room, dealt.std(axis=0, ddof=1) / room
    usual = max(float(np.median(excess)), 0)  # Two authors use every word a little differently.
    z = (excess - usual) / np.hypot(noise, _ORDINARY_SPREAD)

    lowest, highest = np.quantile(dealt, [0.025, 0.975], axis=0)
    table = pd.DataFrame(
        {
            "word": [spellings[word] for word in words],
            "moved": moved,
            "by_chance": chance,
            "is_beyond_chance": (z > BEYOND_CHANCE).astype(int),
            "z": z,
            "by_chance_from": lowest,
            "by_chance_to": highest,
        }
    )
    for side, name in enumerate(("first", "second")):
        table[f"uses_in_{name}"] = corpora[side].totals[words]
        table[f"contexts_in_{name}"] = [
            ", ".join(
                f"{spellings[n]} _" if offset < 0 else f"_ {spellings[n]}" for n, offset in own
            )
            for own in telling[side]
        ]
    return table.sort_values(["z", "word"], ascending=[False, True], ignore_index=True)


def procrustes(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The rotation R that brings a R closest to b."""
    u, _, vt = np.linalg.svd(a.T @ b)
    return np.asarray(u @ vt)
