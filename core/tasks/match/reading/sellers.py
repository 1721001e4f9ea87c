"""Several sellers' tables as one: the column that names the seller, and a table for each."""

from collections.abc import Sequence

import pandas as pd

from core.data.columns import NONE, ColumnRole
from core.errors import InputError
from core.files.header import name_words
from core.files.source import check_row_count
from core.files.table import Table
from core.files.write import free_name
from core.tasks.match.records.offers import Offers
from core.tasks.match.records.sellers import names_of_files
from core.tasks.match.records.tables import FAMILY, SELLER, Records, Tables

# A role's column in the stacked table.
STACKED = {role: role for role in ("id", "title", "brand", "code", "barcode", "price")}
STACKED |= {"description": "description"}

_NAMES = """seller shop store merchant retailer competitor supplier source site website marketplace
händler haendler verkäufer anbieter vendeur marchand boutique magasin enseigne vendedor tienda loja
venditore negozio verkoper winkel sprzedawca sklep продавец магазин κατάστημα 店舗 店铺 商家 卖家"""
_SELLER = ColumnRole(
    " ".join(f"{name} {name}name {name}id" for name in _NAMES.split()),
    is_exact=True,
    test=lambda cells: _name_sellers(cells),
)
# In a shop's own export, this is the brand.
_VENDOR = ColumnRole("vendor vendorname vendorid", is_exact=True, test=_SELLER.test)
_BRAND = ColumnRole("brand manufacturer handle urlhandle")


def seller_column(table: Table, chosen: str | None) -> str | None:
    if chosen and (chosen != NONE or table.find(chosen)):
        column = table.column(chosen)
        if not (table.frame[column] != "").any():
            raise InputError(table.name, f"“{column}” names no seller", "Choose another column.")
        return column
    if chosen:
        return None
    is_vendor_free = any(not n.casefold().endswith("handle") for n in _BRAND.named(table.columns))
    return next(iter(_SELLER.find(table) + _VENDOR.find(table) * is_vendor_free), None)


def with_one_spelling(sellers: pd.Series) -> pd.Series:
    """Spell each seller as it first is, whatever its letter case and spacing later."""
    folded = sellers.str.casefold().str.replace(r"\s+", " ", regex=True)
    return sellers.groupby(folded).transform("first").replace("", "(no seller)")


def stacked(sides: Sequence[Records]) -> Table:
    """Return all the sellers' offers under shared names, followed by their other columns."""
    names, frames = names_of_files([records.name for records in sides]), []
    spellings: dict[str, str] = {}
    for name, records in zip(names, sides, strict=True):
        offers = Offers(Tables(records, records))
        prices = pd.Series(offers.prices).map("{:.12g}".format).replace("nan", "")
        own = {
            SELLER: offers.field(SELLER) if SELLER in records.fields else name,
            **{column: offers.field(role) for role, column in STACKED.items()},
            "id": offers.ids,
            "price": prices.str.replace(r"(\.\d{3})$", r"\g<1>0", regex=True),  # 1.299 is no 1299.
            "currency": offers.currencies,
            "category": offers.field("category"),
            "variant": offers.options,
            "handle": offers.field(FAMILY),
        }
        for column in (c for c in records.original if c not in records.used_columns):
            spelling = spellings.setdefault(" ".join(name_words(str(column))), str(column))
            own[free_name(spelling, own, ignore_case=True)] = records.original[column]
        frames.append(pd.DataFrame(own, dtype="str")[~records.is_blank])
    check_row_count(sides[0].name, sum(map(len, frames)))
    frame = pd.concat(frames, ignore_index=True).fillna("")
    return Table("The offers", frame.loc[:, (frame != "").any()].set_axis(frame.index + 1))


def _name_sellers(cells: pd.Series) -> bool:
    """Return whether nearly every row has one of several names, most of which recur."""
    return bool(
        (cells != "").mean() > 0.9 and 1 < cells.str.casefold().nunique() <= 0.7 * len(cells)
    )
