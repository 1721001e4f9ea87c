"""What is new, gone and repriced since an earlier run's offers."""

import numpy as np
import pandas as pd

from core.tasks.match.labels.decisions import is_reworded
from core.tasks.match.records.offers import Offers
from core.tasks.match.records.sellers import renamed

NEW, GONE, REPRICED = CHANGES = "new", "gone", "repriced"

_SAME_SELLER = 0.4  # The share of a renamed seller's offers that it must have had before.


def listing(offers: Offers) -> pd.DataFrame:
    columns = {"seller": offers.seller_names, "id": offers.ids, "title": offers.titles}
    return pd.DataFrame(columns | {"price": offers.prices, "currency": offers.currencies})[
        ~offers.is_blank
    ]


def changes(before: pd.DataFrame, now: pd.DataFrame) -> pd.DataFrame:
    """Compare two listings. The result is indexed by the offers' rows now, or -1 if gone."""
    before = before.reset_index(drop=True)
    before["seller"] = before["seller"].replace(_renamed_sellers(before, now))
    earlier = _same_offers(before, now)
    old = before.loc[earlier].set_axis(earlier.index)
    kept = now.loc[earlier.index].assign(old_price=old["price"], old_currency=old["currency"])
    is_comparable = (kept["currency"] == kept["old_currency"]) | (kept["old_currency"] == "")
    is_comparable |= kept["currency"] == ""
    is_repriced = (kept["price"].fillna(0) != kept["old_price"].fillna(0)) | ~is_comparable
    kept["by"] = (kept["price"] / kept["old_price"] - 1).round(4).where(is_comparable)
    gone = before.drop(earlier).rename(columns={"price": "old_price"})
    parts = {
        REPRICED: kept[is_repriced].sort_values("by", key=lambda by: -by.abs(), kind="stable"),
        NEW: now.drop(earlier.index),
        GONE: gone.set_axis([-1] * len(gone)),
    }
    found = pd.concat(part.assign(change=name) for name, part in parts.items())
    found["old_currency"] = found["old_currency"].mask(found["old_currency"] == found["currency"])
    columns = ["change", "seller", "id", "title", "old_price", "price", "by", "currency"]
    return found[columns + ["old_currency"] * bool(found["old_currency"].fillna("").any())]


def _renamed_sellers(before: pd.DataFrame, now: pd.DataFrame) -> dict[str, str]:
    """Pair the sellers that are gone with new ones by their names, or else by having the same
    offers at the same prices. Titles alone will not do, since rivals copy the maker's."""
    found = renamed(before["seller"].unique().tolist(), now["seller"].unique().tolist())
    old = before[~before["seller"].isin([*now["seller"].unique(), *found])]
    new = now[~now["seller"].isin([*before["seller"].unique(), *found.values()])]
    keys = ["title", "price"]
    shared = old.drop_duplicates(["seller", *keys]).merge(
        new.drop_duplicates(["seller", *keys]), on=keys
    )
    counts = shared.value_counts(["seller_x", "seller_y"]).reset_index()
    sizes = [side["seller"].value_counts() for side in (old, new)]
    smaller = np.minimum(counts["seller_x"].map(sizes[0]), counts["seller_y"].map(sizes[1]))
    for was, now_is, _ in counts[counts["count"] >= _SAME_SELLER * smaller].to_numpy():
        if was not in found and now_is not in found.values():
            found[was] = now_is
    return found


def _same_offers(before: pd.DataFrame, now: pd.DataFrame) -> pd.Series:
    """Return the earlier row of each offer that was there before, by its title or else its id."""
    found = []
    for keys in (["seller", "id", "title"], ["seller", "title"], ["seller", "id"]):
        old, new = (
            side.assign(turn=side.groupby(keys).cumcount()).reset_index(names="row")
            for side in (before, now)
        )
        pairs = new.merge(old, on=[*keys, "turn"])
        if "title" not in keys:  # An id may only be a row's number, which another offer has now.
            pairs = pairs.loc[list(map(is_reworded, pairs["title_y"], pairs["title_x"]))]
        found.append(pairs.set_index("row_x")["row_y"])
        before, now = before.drop(pairs["row_y"]), now.drop(pairs["row_x"])
    return pd.concat(found).sort_index()
