"""The price table: each seller's price for each product, and where ours stands."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from core.errors import counted, some_of
from core.files.write import free_names
from core.tasks.match.market.products import Products
from core.tasks.match.records.currencies import KNOWN
from core.tasks.match.records.quantities import PACK, read_quantities

MOST_SELLER_COLUMNS = 100
CHEAPEST, BETWEEN, DEAREST, LEVEL = STANDINGS = "cheapest", "in between", "dearest", "level"

_LIKELY_THE_SAME = 1.5  # Unmarked prices within this factor of marked ones have their currency.
_UNITS = {"volume": "l", "weight": "kg"}


@dataclass(frozen=True, eq=False)
class Prices:
    products: Products
    ours: str | None  # The seller whose prices are ranked.
    currency: str | None  # Of the prices that name none.

    @cached_property
    def listing(self) -> pd.DataFrame:
        """This is `Products.listing`, with the currency filled in wherever it is known."""
        listing = self.products.listing()
        currencies = listing["currency"].where(listing["price"].notna(), "")
        is_unmarked = listing["price"].notna() & (currencies == "")
        if self.currency:
            return listing.assign(currency=currencies.mask(is_unmarked, self.currency))
        if len(marked := set(currencies.unique()) - {""}) != 1:
            return listing.assign(currency=currencies)
        usual = listing["price"].mask(is_unmarked).groupby(listing["product"]).transform("median")
        ratios = (listing["price"] / usual)[is_unmarked].dropna()
        alike = (
            ratios.between(1 / _LIKELY_THE_SAME, _LIKELY_THE_SAME).groupby(listing["seller"]).mean()
        )
        unlike = alike.index[alike < 1 / 3]
        is_alike = is_unmarked & ~listing["seller"].isin(unlike)
        return listing.assign(currency=currencies.mask(is_alike, marked.pop()))

    @cached_property
    def _lowest(self) -> pd.DataFrame:
        """This has each seller's lowest price for each product in each currency, cheapest first."""
        priced = self.listing.dropna(subset="price").sort_values("price", kind="stable")
        return priced.drop_duplicates(["product", "seller", "currency"])

    @property
    def currencies(self) -> list[str]:
        return list(self._lowest["currency"].value_counts().index)

    @property
    def unmarked_currency(self) -> str | None:
        """This is the currency that prices without one are taken to have, if any."""
        is_unmarked = self.listing["price"].notna() & (self.products.offers.currencies == "")
        taken = self.listing["currency"][is_unmarked].unique()
        return taken[0] or None if len(taken) == 1 else None

    @property
    def possible_currencies(self) -> list[str]:
        """These are what unmarked prices may be in, if some are marked and some are not."""
        offers = self.products.offers
        marks = set(offers.currencies[np.isfinite(offers.prices)].unique())
        known = {*marks, *KNOWN, self.currency or ""} - {""}
        return (
            sorted(known, key=lambda c: (c not in marks, c))
            if "" in marks and len(marks) > 1
            else []
        )

    @cached_property
    def table(self) -> pd.DataFrame:
        """This has a row for each product. Its prices are compared in one currency: that of ours,
        or else the one that most of its sellers use."""
        lowest, table = self._lowest, self.products.table.drop(columns=["row", "offers"])
        is_ours = lowest["seller"] == self.ours
        votes = (1 + len(lowest) * is_ours).groupby([lowest["product"], lowest["currency"]]).sum()
        chosen = votes.sort_values(ascending=False, kind="stable").reset_index()
        currency = chosen.drop_duplicates("product").set_index("product")["currency"]
        compared = lowest[lowest["currency"] == lowest["product"].map(currency).astype("str")]
        cheapest = compared.drop_duplicates("product").set_index("product")
        table = table.assign(
            currency=currency.reindex(table.index, fill_value=""),
            cheapest=cheapest["price"],
            cheapest_seller=cheapest["seller"].reindex(table.index, fill_value=""),
            prices_compared=compared["product"].value_counts().reindex(table.index, fill_value=0),
        )
        if self.ours is None:
            return table
        own = self.listing[self.listing["seller"] == self.ours].drop_duplicates("product")
        table.update(own.set_index("product")["title"])
        return table.assign(
            our_id=own.set_index("product")["id"].reindex(table.index, fill_value=""),
            **_our_place(compared[is_ours[compared.index]], compared[~is_ours[compared.index]]),
        ).fillna({"standing": ""})

    def wide(self, products: pd.Index | None = None) -> pd.DataFrame:
        """Return the price table, with a column for each seller and each currency that it uses."""
        table = self.table if products is None else self.table.loc[products]
        lowest = self._lowest[self._lowest["product"].isin(table.index)]
        lists = lowest["seller"]
        if len(self.currencies) > 1:
            lists = lists + " (" + lowest["currency"].replace("", "no currency") + ")"
        place = {seller: n for n, seller in enumerate(self.products.offers.sellers)}
        order = lowest["seller"].map(place | {self.ours: -1}).groupby(lists).first()
        kept = order[lists.value_counts().index[:MOST_SELLER_COLUMNS]].sort_values().index
        shown = lowest.assign(list=lists)[lists.isin(kept)]
        prices = shown.pivot(index="product", columns="list", values="price")
        prices = prices.reindex(index=table.index, columns=kept)
        taken = ["product", *table.columns]
        return table.join(prices.set_axis(free_names(kept, taken), axis=1)).reset_index()

    @property
    def ranked(self) -> pd.DataFrame:
        """These are our products that a rival prices too, the dearest against them first."""
        ranked = self.table[self.table["standing"] != ""]
        return ranked.sort_values("gap", ascending=False, kind="stable")

    def standings(self, by: str) -> pd.DataFrame:
        """Count where we stand in each brand or category, with our median gap there."""
        ranked = self.ranked[self.ranked[by] != ""]
        names = ranked[by].groupby(ranked[by].str.casefold()).transform("first")
        counts = pd.crosstab(names, ranked["standing"]).reindex(columns=STANDINGS, fill_value=0)
        gaps = ranked["gap"].groupby(names).median().round(4)
        found = counts.assign(products=counts.sum(axis=1), median_gap=gaps)
        found = found.sort_values("median_gap", ascending=False, kind="stable")
        return found.rename_axis(index=by, columns=None).reset_index()

    def only_theirs(self) -> pd.DataFrame:
        """Return the products that we do not sell, those that most sellers have first."""
        lacking = self.table[self.table["our_id"] == ""].loc[:, :"cheapest_seller"]
        return lacking.sort_values("sellers", ascending=False, kind="stable").reset_index()

    @cached_property
    def families(self) -> pd.DataFrame:
        """These are the products that have variants. Where their amounts differ, each has a price
        for a litre, a kilogram or a piece."""
        table = self.table.dropna(subset="family").sort_values("family", kind="stable")
        rows = self.products.table["row"][table.index]
        packs = [_pack(self.products.offers.headlines[row]) for row in rows]
        sizes = _amounts(pd.DataFrame(packs, table.index, _Pack._fields), table["family"])
        kinds = sizes.groupby([table["family"], sizes["unit"]])["amount"].transform("nunique")
        sizes = sizes.where(kinds > 1)
        ours = ["our_price"] * (self.ours is not None)
        found = table[
            ["family", "title", "sellers", "currency", "cheapest", "cheapest_seller", *ours]
        ]
        found = found.assign(amount=sizes["amount"], unit=sizes["unit"].fillna("").astype("str"))
        for price in ("cheapest", *ours):
            found[f"{price}_per_unit"] = (found[price] / found["amount"]).round(4)
        return found.reset_index()

    def notes(self) -> list[str]:
        """Say what a reader of the table must know of its currencies and its columns."""
        notes, listing = [], self.listing
        if not self.currencies:
            return ["No offer has a price, so there is nothing to compare."]
        if len(self.currencies) > 1:
            named = ", ".join(currency or "no stated currency" for currency in self.currencies)
            notes.append(f"Prices are in {named}. Only those in one currency are compared.")
        is_priced = listing["price"].notna()
        silent = listing["seller"][is_priced & (self.products.offers.currencies == "")]
        if len(silent) and self.currencies != [""]:
            taken = listing["currency"][silent.index]
            for currency, sellers in silent.groupby(taken):
                how = f"taken to be in {currency}" if currency else "not compared with the others"
                notes.append(f"The prices of {some_of(sellers.unique())} name no currency: {how}.")
        if (more := self._lowest["seller"].nunique() - MOST_SELLER_COLUMNS) > 0:
            notes.append(
                f"The {counted(more, 'seller')} with the fewest prices have no column of their "
                "own. They are compared all the same, and listed with the offers."
            )
        return notes


def _our_place(ours: pd.DataFrame, rivals: pd.DataFrame) -> dict[str, pd.Series]:
    """Return, by product, our price and its place. Sellers with one price share a rank."""
    price = ours.set_index("product")["price"]
    rivals = rivals[rivals["product"].isin(price.index)]
    difference = rivals["price"] - rivals["product"].map(price)
    below, above = (
        mask.groupby(rivals["product"]).sum() for mask in (difference < 0, difference > 0)
    )
    cheapest = rivals["price"].groupby(rivals["product"]).min()
    cases = [(below == 0) & (above == 0), below == 0, above == 0]
    return {
        "our_price": price,
        "our_rank": (1 + below).astype("Int64"),
        "standing": pd.Series(
            np.select(cases, [LEVEL, CHEAPEST, DEAREST], BETWEEN), below.index, "str"
        ),
        "cheapest_rival": cheapest,
        "gap": (price / cheapest - 1).round(4),
    }


class _Pack(NamedTuple):
    pieces: float
    contents: float  # NaN if none are stated.
    unit: str
    is_each: bool  # The contents are surely those of one piece, as in 6 x 330 ml.


def _pack(headline: str) -> _Pack:
    quantities = read_quantities(headline)
    pack = next((q for q in quantities if q.measure == PACK and q.size), None)
    contents = next((q for q in quantities if q.measure in _UNITS and q.size), None)
    if contents is None:
        return _Pack(pack.size if pack else 1, np.nan, "piece", False)
    is_each = pack is not None and pack.shown == contents.shown
    return _Pack(pack.size if pack else 1, contents.size / 1000, _UNITS[contents.measure], is_each)


def _amounts(packs: pd.DataFrame, family: pd.Series) -> pd.DataFrame:
    """Return the `amount` that each pack holds in all, and its `unit`.

    In "20 pcs 60 l", the litres may be those of each piece, of all, or no contents at all. So a
    family that differs only in pieces is priced by the piece, and contents that grow with the
    pieces are totals.
    """
    packs = packs.astype({"pieces": float, "contents": float, "is_each": bool})
    by_family, each = packs.groupby(family), (packs["contents"] / packs["pieces"]).groupby(family)
    is_counted = (by_family["contents"].transform("nunique") < 2) & ~by_family["is_each"].transform(
        "any"
    )
    is_counted |= packs["contents"].isna()
    is_total = (each.transform("max") < 1.2 * each.transform("min")) & ~packs["is_each"]
    amounts = (packs["contents"] * packs["pieces"].mask(is_total, 1)).mask(
        is_counted, packs["pieces"]
    )
    return pd.DataFrame(
        {"amount": amounts.round(6), "unit": packs["unit"].mask(is_counted, "piece")}
    )
