"""Which words are used differently in two parts of a corpus (Hamilton et al. 2016).

Retraining alone moves every word, and rare ones most. So the passages are also dealt at random into
two parts of the same sizes, and a word's move is judged against its own moves there (Dubossarsky et
al. 2017).
"""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd

from core.errors import InputError
from core.files.dates import are_dates, order_of_dates, periods_of
from core.model import Context
from core.text.token_file import TokenFile
from core.vectors.resampling import Passages
from core.vectors.space import Space
from core.vectors.stability import top_neighbours

FEWEST_USES = 20
_CONTROLS = 2
_FEWEST_WORDS = 20
_ANCHORS = 5000
_BEYOND_CHANCE = 3.5  # Standard deviations.


def groups_of(texts: pd.DataFrame) -> pd.Series:
    """The first of these that tells the texts apart: the chosen column, which of two inputs they
    came from, their folder, their file."""
    folders = texts["file"].str.replace(r"/[^/]*$|^[^/]*$", "", regex=True)
    is_pair = texts["input"].nunique() == 2
    ways = [_by_period(texts["group"]), *[texts["input"]] * is_pair, folders, texts["file"]]
    return next((way for way in ways if way.nunique() > 1), texts["file"])


def _by_period(cells: pd.Series) -> pd.Series:
    distinct = cells[cells != ""].drop_duplicates()
    if (periods := periods_of(distinct)) is None:
        return cells
    return cells.map(dict(zip(distinct, periods, strict=True))).fillna("")


def in_order(groups: pd.Series) -> pd.Series:
    """Each group's number of texts. Inputs stay as they were given, and 9 comes before 10."""

    def natural(name: str) -> list[object]:
        return [int(p) if n % 2 else p for n, p in enumerate(re.split(r"(\d+)", name.casefold()))]

    sizes = groups[groups != ""].value_counts(sort=False)
    if groups.name == "input":
        return sizes
    if groups.name == "group" and are_dates(names := pd.Series(sizes.index, name="group")):
        return sizes.iloc[order_of_dates(names, "The texts").argsort().to_numpy()]
    return sizes[sorted(sizes.index, key=natural)]


def halves(groups: pd.Series) -> tuple[list[str], list[str]]:
    if len(sizes := in_order(groups)) < 2:
        remedy = "Train on two files, folders or ZIPs, or on a table with a group_column."
        raise InputError("This corpus", "it has only one part", remedy)
    cut = 1 + int((sizes.cumsum()[:-1] - sizes.sum() / 2).abs().argmin())
    return list(sizes.index[:cut]), list(sizes.index[cut:])


def study_shifts(
    passages: Passages, learn: Callable[[TokenFile, Context], Space], context: Context
) -> pd.DataFrame:
    """A row for each word that both parts use often, those that moved most beyond chance first."""
    rng = np.random.default_rng(context.seed)
    deals = [passages.part, *(rng.permutation(passages.part) for _ in range(_CONTROLS))]
    corpora = [passages.corpus(np.flatnonzero(deal == side)) for deal in deals for side in (0, 1)]
    counts = {"first": corpora[0].counts, "second": corpora[1].counts}
    uses = pd.DataFrame({name: dict(own) for name, own in counts.items()}).dropna().astype(int)
    uses = uses[uses.min(axis=1) >= FEWEST_USES].sort_index().sort_values("first", ascending=False)
    if len(uses) < _FEWEST_WORDS:
        cause = f"only {len(uses)} words occur {FEWEST_USES} times in each"
        raise InputError("The two parts", cause, "Give each about a novel's worth of text.")
    spaces = [
        learn(corpus, context.part(n / len(corpora), (n + 1) / len(corpora), with_losses=False))
        for n, corpus in enumerate(corpora)
    ]
    words = [word for word in uses.index if all(word in space.vocabulary for space in spaces)]
    pairs = list(zip(spaces[::2], spaces[1::2], strict=True))
    moved, *by_chance = (np.log(_distances(*pair, words) + 1e-6) for pair in pairs)
    rarity, *usual_rarity = (_rarity(*pair, words) for pair in pairs)

    # A word that is rare in one part moves further than it does when its uses are shared out.
    trend = np.poly1d(np.polyfit(np.ravel(usual_rarity), np.ravel(by_chance), 2))
    expected = np.mean(by_chance, axis=0) + trend(rarity) - trend(np.mean(usual_rarity, axis=0))
    by_rarity = pd.Series(np.var(by_chance, axis=0, ddof=1))[np.argsort(rarity)]
    variance = by_rarity.rolling(301, center=True, min_periods=1).mean().sort_index().to_numpy()
    z = (moved - expected) / np.sqrt(variance * (1 + 1 / _CONTROLS))

    table = pd.DataFrame({"word": words, "moved": np.exp(moved), "by_chance": np.exp(expected)})
    table["is_beyond_chance"] = (z > _BEYOND_CHANCE).astype(int)
    for side, name in enumerate(("first", "second")):
        near, _ = top_neighbours(spaces[side], words)
        table[f"uses_in_{name}"] = uses[name][words].to_numpy()
        spellings = np.array(spaces[side].vocabulary.words, object)
        table[f"neighbours_in_{name}"] = [", ".join(row) for row in spellings[near[:, :6]]]
    order = np.lexsort([table["by_chance"] - table["moved"], -table["is_beyond_chance"]])
    return table.iloc[order].reset_index(drop=True)


def procrustes(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The rotation R that brings a R closest to b."""
    u, _, vt = np.linalg.svd(a.T @ b)
    return np.asarray(u @ vt)


def _distances(first: Space, second: Space, words: list[str]) -> np.ndarray:
    a, b = first.directions(words), second.directions(words)
    return np.asarray(1 - (a @ procrustes(a[:_ANCHORS], b[:_ANCHORS]) * b).sum(axis=1)).clip(min=0)


def _rarity(first: Space, second: Space, words: list[str]) -> np.ndarray:
    return np.log(sum(1 / s.counts[s.vocabulary.encode(words)] for s in (first, second)))
