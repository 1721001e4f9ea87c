"""The products as a table of offers, and as a workbook with all that the dashboard shows."""

from pathlib import Path

import pandas as pd

from core.files.write import with_columns, write_table, write_workbook
from core.tasks.match.market.prices import Prices


def write_products(prices: Prices, changes: pd.DataFrame | None, to: Path) -> None:
    if to.suffix.lower() == ".xlsx":
        write_workbook(sheets(prices, changes), to)
    else:
        write_table(offer_table(prices), to)


def offer_table(prices: Prices) -> pd.DataFrame:
    """Return each offer with its product, followed by those of its own columns that add to that."""
    listing, sides = prices.listing, prices.products.offers.tables.sides.values()
    own = pd.concat([records.original for records in sides], ignore_index=True).fillna("")
    own = own.loc[listing.index]
    shown = [listing[name] for name in ("id", "seller", "title", "currency")]
    added = {str(n): cells for n, cells in own.items() if not any(map(cells.equals, shown))}
    added.pop("price", None)
    return with_columns(listing, added).reset_index(drop=True)


def sheets(prices: Prices, changes: pd.DataFrame | None) -> dict[str, pd.DataFrame]:
    found = {"Prices": prices.wide()}
    if prices.ours is not None:
        found |= {f"By {by}": prices.standings(by) for by in ("brand", "category")}
        found["Only they sell"] = prices.only_theirs()
    found["Families"] = prices.families
    if changes is not None:
        found["Changes"] = changes
    found["Notes"] = pd.DataFrame({"note": prices.notes()})
    # The offers come first, so that a program which reads one sheet finds the same as in a CSV.
    always = {"Offers": offer_table(prices), "Prices": found["Prices"]}
    return always | {name: table for name, table in found.items() if len(table)}
