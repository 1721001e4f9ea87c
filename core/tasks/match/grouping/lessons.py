"""What grouping has learnt from the offers and from a reviewer's decisions, in words."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from core.errors import counted, some_of
from core.tasks.match.grouping.features import FEATURES
from core.tasks.match.grouping.merging import Grouping
from core.tasks.match.grouping.scoring import PRIOR
from core.tasks.match.grouping.statistics import price_levels
from core.tasks.match.grouping.terms import Role
from core.tasks.match.records.offers import Offers
from core.tasks.match.records.tables import SHARED

_LISTED = 12
_OFTEN, _SELDOM_AGREED = 8, 0.2
_FIRM, _LOOSE = 3.0, 1.5  # Conflicts in about one product in twenty, and in one in four.
_CLEAR_CHANGE = 0.2  # Of a weight, as a share of its prior.
_MEANINGS = {
    "cosine": "the share of words in common",
    "rarest shared": "a rare word in common",
    "alike code": "a code that is only alike",
    "codes conflict": "two different codes",
    "spare code": "a code that only one side gives",
    "numbers conflict": "two different numbers",
    "spare number": "a number that only one side gives",
    "words conflict": "a telling word on each side",
    "spare word": "a telling word that only one side has",
    "variant words": "two words that part variants",
    "like swap": "a number, a code or a size swapped for its like",
    "spare edition": "a word such as “pro” on one side",
    "sizes conflict": "two different sizes",
    "columns conflict": "a difference in another column",
    "same seller": "one seller in both",
    "price gap": "a gap in price",
}


def lessons(grouping: Grouping, offers: Offers, variants: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each `topic` on which there is a `lesson`."""
    rows = [
        *_of_decisions(grouping),
        *_of_words(grouping, variants),
        *_of_sellers(grouping, offers),
    ]
    return pd.DataFrame([row for row in rows if row[1]], columns=["topic", "lesson"], dtype="str")


def _of_decisions(grouping: Grouping) -> Iterator[tuple[str, str]]:
    ratios = dict(zip(FEATURES, (grouping.scorer.weights / PRIOR).tolist(), strict=True))
    for way, sign in (("more", 1), ("less", -1)):
        changed = [m for name, m in _MEANINGS.items() if sign * (ratios[name] - 1) > _CLEAR_CHANGE]
        yield f"By your decisions, these count for {way}", "; ".join(changed)


def _of_words(grouping: Grouping, variants: pd.DataFrame) -> Iterator[tuple[str, str]]:
    terms, statistics = grouping.scorer.terms, grouping.scorer.statistics
    pairs = variants[["one", "other"]].head(_LISTED).to_numpy()
    swaps = (f"{terms.names[a]} or {terms.names[b]}" for a, b in pairs)
    yield "Words that part variants", ", ".join(swaps)

    frequencies = terms.stated.sum(axis=0)
    is_idle = (statistics.agreement < _SELDOM_AGREED) & (frequencies >= _OFTEN)
    idle = np.flatnonzero(is_idle & (terms.roles == Role.WORD))
    commonest = idle[np.argsort(-frequencies[idle], kind="stable")[:_LISTED]]
    yield "Words that say little of a product", ", ".join(terms.names[n] for n in commonest)

    is_used = (terms.roles >= Role.SIZE) & (terms.roles < Role.SELLER)
    is_used &= terms.counts.sum(axis=0) > 0
    found = pd.Series(statistics.conflict[is_used]).groupby(terms.attribute_of[is_used])
    conflicts = found.first()[found.size() > 1]
    names = pd.Series([name.removeprefix(SHARED) for name in terms.attributes])[conflicts.index]
    yield "A difference here makes another product", ", ".join(names[conflicts > _FIRM])
    is_loose = (conflicts < _LOOSE) & ~pd.Series(terms.attributes).str.startswith(SHARED)[
        names.index
    ]
    yield "Offers of one product often differ here", ", ".join(names[is_loose])


def _of_sellers(grouping: Grouping, offers: Offers) -> Iterator[tuple[str, str]]:
    sellers = np.array(offers.sellers, object)
    twice = some_of(sellers[grouping.repeats]) if grouping.repeats.any() else "none"
    yield "Sellers who list a product more than once", twice

    is_code = (grouping.scorer.terms.roles == Role.CODE).astype("f4")
    by_seller = pd.Series(grouping.scorer.terms.stated @ is_code > 0).groupby(offers.seller_of)
    shares = by_seller.mean()[by_seller.size() >= _OFTEN]
    if shares.max() > 0.5 and len(silent := shares.index[shares < 0.1]):
        yield "Sellers who seldom give a model code", some_of(sellers[silent])

    if offers.currencies.nunique() == 1:
        markups = price_levels(offers, grouping.groups)[1].groupby(offers.seller_of).median()
        clear = np.expm1(markups[markups.abs() > 0.02].sort_values())
        said = [f"{sellers[n]} {gap:+.0%}" for n, gap in zip(clear.index, clear, strict=True)]
        if len(said) > _LISTED:
            between = counted(len(said) - _LISTED, "other")
            said = [*said[: _LISTED // 2], between, *said[-_LISTED // 2 :]]
        yield "Usual prices, against the other sellers'", ", ".join(said)
