"""Products: numbered groups of offers, each with a title and a family."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from core.tasks.match.records.offers import Offers, offers_of
from core.tasks.match.records.tables import rows_of
from core.tasks.match.review.linkage import Linkage


@dataclass(frozen=True, eq=False)
class Products:
    """Each array has an entry for every offer, and names a group by any number."""

    offers: Offers
    groups: np.ndarray
    families: np.ndarray
    typicality: np.ndarray  # A product is shown by its offer with the most.

    @classmethod
    def of_pairs(cls, linkage: Linkage) -> Self:
        """Return the products that matched pairs make, in the families that an export lists. A pair
        whose sizes or barcodes conflict counts only once a person has said yes to it."""
        tables, offers = linkage.tables, offers_of(linkage.tables)
        matches = linkage.pairs[linkage.pairs["is_match"] == 1]
        conflicts = matches[["quantities_conflict", "barcodes_conflict"]].any(axis=1)
        pairs = rows_of(matches[~conflicts | (matches["decision"] == 1)])
        pairs = tables.numbered_together(pairs)
        graph = sparse.coo_array((np.ones(len(pairs)), pairs.T), (len(offers), len(offers)))
        groups = connected_components(graph, directed=False)[1]
        siblings = pd.Series(offers.siblings).where(offers.siblings >= 0)
        listed = siblings.groupby(groups).transform("first").fillna(pd.Series(-1 - groups))
        return cls(offers, groups, listed.to_numpy(int), np.zeros(len(offers)))

    @cached_property
    def number_of(self) -> pd.Series:
        """This is each offer's product, from 1. Rows that name no product are left out."""
        rows = np.flatnonzero(~self.offers.is_blank)
        return pd.Series(pd.factorize(self.groups[rows])[0] + 1, rows)

    @cached_property
    def table(self) -> pd.DataFrame:
        """This has a row for each product, by its number, with the `row` of its typical offer."""
        offers, numbers = self.offers, self.number_of
        order = numbers.iloc[np.argsort(-self.typicality[numbers.index], kind="stable")]
        rows = pd.Series(order.index, order).groupby(level=0).first().rename_axis("product")

        def first_filled(field: str) -> pd.Series:
            cells = offers.field(field)[numbers.index]
            return cells[cells != ""].groupby(numbers).first().reindex(rows.index, fill_value="")

        families = pd.Series(self.families[rows], rows.index)
        families = families[families.duplicated(keep=False)]
        return pd.DataFrame(
            {
                "title": offers.titles.iloc[rows].array,
                "brand": first_filled("brand"),
                "category": first_filled("category"),
                "family": pd.Series(pd.factorize(families)[0] + 1, families.index, "Int64"),
                "offers": numbers.value_counts(),
                "sellers": offers.seller_names[numbers.index].groupby(numbers).nunique(),
                "row": rows,
            },
            rows.index,
        )

    def rows_of(self, product: int) -> np.ndarray:
        return self.number_of.index[self.number_of == product].to_numpy()

    def listing(self) -> pd.DataFrame:
        """Return a row for each offer, indexed by its row, with those of one product together."""
        numbers, offers = self.number_of.sort_values(kind="stable"), self.offers
        rows, products = numbers.index, self.table.loc[numbers]
        columns = {
            "id": offers.ids[rows],
            "seller": offers.seller_names[rows],
            "product": numbers,
            "family": products["family"].array,
            "title": offers.titles[rows],
            "price": offers.prices[rows],
            "currency": offers.currencies[rows],
            "product_title": products["title"].array,
        }
        return pd.DataFrame(columns, rows)

    def search(self, words: str) -> pd.Index:
        """Return the products of which some offer has all the words, or has them as its id."""
        titles, has_all = self.offers.titles, pd.Series(True, range(len(self.offers)))
        for word in words.split():
            has_all &= titles.str.contains(word, case=False, regex=False)
        is_found = has_all | (self.offers.ids == words.strip())
        return pd.Index(self.number_of[is_found].unique())
