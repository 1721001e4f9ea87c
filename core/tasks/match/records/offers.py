"""A run's records as offers: who sells what, and at which price."""

from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
import pandas as pd

from core.files.numbers import read_prices
from core.tasks.match.records.barcodes import barcodes_of
from core.tasks.match.records.currencies import currencies_of
from core.tasks.match.records.sellers import names_of_files, renamed
from core.tasks.match.records.tables import FAMILY, SELLER, VARIANT, Tables, once_per_tables
from core.tasks.match.records.words import plain_text

OFFER_ID = "offer id"  # The field with a seller's own id, where two sellers may use the same.
_LONGEST_CELL, _MOST_COMPARED = 200, 8


@dataclass(frozen=True, eq=False)
class Offers:
    """Offers are the records of both tables, the left one's first, or those of the only one."""

    tables: Tables

    def __len__(self) -> int:
        return self.tables.record_count

    def field(self, name: str) -> pd.Series:
        sides = (records.fields for records in self.tables.sides.values())
        cells = [side[name] if name in side else pd.Series("", side.index, "str") for side in sides]
        return pd.concat(cells, ignore_index=True)

    @cached_property
    def _sellers(self) -> tuple[np.ndarray, pd.Index]:
        if self.tables.has_sellers:
            return pd.factorize(self.field(SELLER))
        sides = self.tables.sides.values()
        names = names_of_files([records.name for records in sides])
        return np.repeat(range(len(names)), list(map(len, sides))), pd.Index(names)

    @property
    def seller_of(self) -> np.ndarray:
        return self._sellers[0]

    @property
    def sellers(self) -> list[str]:
        return self._sellers[1].tolist()

    def seller_named(self, name: str) -> str | None:
        """Find a seller in any letter case, by its file's name, or by its name of last month."""
        spellings = name.strip().casefold(), name.rpartition(".")[0].casefold()
        found = (seller for seller in self.sellers if seller.casefold() in spellings)
        return next(found, renamed([name], self.sellers).get(name))

    @cached_property
    def seller_names(self) -> pd.Series:
        return pd.Series(self._sellers[1].take(self.seller_of), dtype="str")

    @cached_property
    def ids(self) -> pd.Series:
        return self.field(OFFER_ID if OFFER_ID in self.tables.left.fields else "id")

    @cached_property
    def headlines(self) -> list[str]:
        parts = (zip(r.headlines, r.details, strict=True) for r in self.tables.sides.values())
        return [headline or details for headline, details in chain.from_iterable(parts)]

    @property
    def descriptions(self) -> list[str]:
        return [text for records in self.tables.sides.values() for text in records.details]

    @cached_property
    def titles(self) -> pd.Series:
        """These are the titles to show, each with what tells its variant from the others."""
        parts = (records.full_titles for records in self.tables.sides.values())
        return pd.Series(list(chain.from_iterable(parts)), dtype="str")

    @cached_property
    def is_blank(self) -> np.ndarray:
        return np.concatenate([records.is_blank for records in self.tables.sides.values()])

    @cached_property
    def barcodes(self) -> np.ndarray:
        return np.concatenate(barcodes_of(self.tables))

    @cached_property
    def prices(self) -> np.ndarray:
        """Each seller's cells are read by that seller's convention. NaN is no price."""
        prices = np.full(len(self), np.nan)
        cells = self.field("price")
        for rows in cells.groupby(self.seller_of).indices.values():
            prices[rows] = read_prices(cells.iloc[rows])
        return np.where(prices > 0, prices, np.nan)  # Exports write 0 for "unknown".

    @cached_property
    def currencies(self) -> pd.Series:
        return currencies_of(self.field("price"), self.field("currency"), self.seller_of)

    @cached_property
    def siblings(self) -> np.ndarray:
        """This numbers the sets of offers that their seller lists as variants. Others have -1."""
        handles = self.field(FAMILY)
        numbers = handles.groupby([self.seller_of, handles]).ngroup().to_numpy()
        return np.where(handles == "", -1, numbers)

    @cached_property
    def options(self) -> pd.Series:
        """These are the cells of each offer's size, colour and the like, joined."""
        names = (n for records in self.tables.both for n in records.fields_named(VARIANT))
        joined = pd.Series("", range(len(self)), "str")
        for name in dict.fromkeys(names):
            joined = (joined + " " + self.field(name)).str.strip()
        return joined

    @property
    def compared(self) -> dict[str, pd.Series]:
        """These are the plain cells of the other columns that several sellers fill in."""
        found = {}
        is_filled = {name: self.field(name) != "" for name in self.tables.shared_fields}
        names = [n for n, mask in is_filled.items() if len(np.unique(self.seller_of[mask])) > 1]
        names = [name for name in names if not self.field(name).equals(self.field(SELLER))]
        for name in sorted(names, key=lambda name: -is_filled[name].sum())[:_MOST_COMPARED]:
            places, cells = pd.factorize(self.field(name))
            plain = [plain_text(cell[:_LONGEST_CELL]) for cell in cells]
            found[name.replace("=", " ")] = pd.Series(plain, dtype="str").take(places)
        return found


offers_of = once_per_tables(Offers)
