"""The part of a matcher's results that compares the sellers' prices."""

from abc import abstractmethod
from functools import lru_cache

import pandas as pd
from pydantic import JsonValue

from core.data.journal import SettingsChange
from core.tasks.match.market.changes import changes, listing
from core.tasks.match.market.prices import Prices
from core.tasks.match.market.products import Products
from core.tasks.match.model import MatchModel
from core.tasks.match.options import MatchOptions, MatchSettings
from core.tasks.match.records.currencies import currency_named
from core.tasks.match.records.offers import offers_of
from core.tasks.match.records.tables import Tables
from core.tasks.results import OptionalTable, Results


class MarketResults(Results[MatchSettings, MatchOptions, MatchModel]):
    before = OptionalTable()  # The offers of the run that this one continues, if they differed

    @property
    @abstractmethod
    def tables(self) -> Tables: ...

    @property
    @abstractmethod
    def products(self) -> Products: ...

    @property
    def prices(self) -> Prices:
        """The price table, by the decisions and the settings that the journal has now."""
        return _prices(self, self.journal.size)

    @property
    def has_prices(self) -> bool:
        """Whether there are several sellers, and prices to compare."""
        offers = offers_of(self.tables)
        return len(offers.sellers) > 1 and bool((offers.field("price") != "").any())

    @property
    def changes(self) -> pd.DataFrame | None:
        """The offers that are new, gone or repriced since the run that this one continues."""
        return None if self.before is None else _changes(self, self.journal.size)

    def change_prices(self, **values: JsonValue) -> None:
        """Save whose prices are ours, or the currency of those that name none."""
        self.journal.append([SettingsChange(values=values)])

    def _priced(self, products: Products, *, is_first_ours: bool) -> Prices:
        chosen = MatchSettings.parse(self.settings.model_dump() | self.journal.settings())
        first = products.offers.sellers[0] if is_first_ours else None
        ours = products.offers.seller_named(chosen.ours or "") or first
        return Prices(products, ours, currency_named(chosen.currency or "") or None)


@lru_cache(maxsize=2)
def _prices(results: MarketResults, journal_size: int) -> Prices:
    return results._priced(results.products, is_first_ours=not results.tables.is_single)


@lru_cache(maxsize=2)
def _changes(results: MarketResults, journal_size: int) -> pd.DataFrame:
    assert results.before is not None
    products = results.prices.products
    found = changes(results.before, listing(products.offers))
    numbers = products.number_of.reindex(found.index).astype("Int64")
    return found.assign(product=numbers.array).reset_index(drop=True)
