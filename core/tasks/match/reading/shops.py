"""What is particular to shops' exports: WooCommerce's parents, and Merchant feeds' sale periods."""

from dataclasses import replace
from datetime import date

import pandas as pd

from core.data.columns import ColumnRole
from core.errors import counted
from core.files.table import Table

PARENT = ColumnRole(
    "parent parentsku parentid übergeordnetesprodukt superior genitore hoofd nadrzędny",
    is_exact=True,
)
_KEYS = ColumnRole("id sku artikelnummer ugs cod identyfikator", is_exact=True)
_ATTRIBUTE = ColumnRole(words="attribut* atributo eigenschap atrybutu")
_VALUES = ColumnRole(words="value* wert werte valeur* valor* waarde* wartości")


def attribute_columns(table: Table) -> list[str]:
    """Find the columns called "Attribute 1 value(s)" and the like."""
    return _VALUES.named(_ATTRIBUTE.named(table.columns))


def with_parents(table: Table) -> tuple[Table, pd.Series]:
    """Give each variant its parent's cells where it has none. Also return a mask of the parents,
    which only stand for their variants."""
    frame, is_parent = table.frame, pd.Series(False, table.frame.index)
    if not (column := PARENT.guess(table, table.columns)):
        return table, is_parent
    named = frame[column].str.removeprefix("id:")
    found = pd.Series(float("nan"), frame.index)
    for key in _KEYS.named(table.columns):
        rows = pd.Series(frame.index, frame[key])
        found = found.fillna(named.map(rows[~rows.index.duplicated() & (rows.index != "")]))
    parents = found[found != frame.index].dropna().astype(int)
    if parents.empty:
        return table, is_parent
    is_parent[parents.unique()] = True

    frame, inherited = frame.copy(), frame.loc[parents].set_axis(parents.index)
    attributes = attribute_columns(table)
    for name in table.columns:
        if name in attributes:  # A list of values describes no one variant.
            frame[name] = frame[name].mask(frame[name].str.contains(", |\\|"), "")
            frame[name] = frame[name].str.replace("\\,", ",")
        elif not _is_a_variants_own(name):
            frame[name] = frame[name].mask(frame[name] == "", inherited[name]).fillna("")
    return replace(table, frame=frame), is_parent


def _is_a_variants_own(column: str) -> bool:
    return _KEYS.fits(column) or ColumnRole(words="gtin ean upc isbn barcode mpn").fits(column)


def without_expired_sales(table: Table, today: date) -> Table:
    """Drop a feed's sale prices whose period, such as 2026-03-01/2026-03-08, is not now."""
    sale, period = table.find("sale_price"), table.find("sale_price_effective_date")
    if not (sale and period):
        return table
    days = table.frame[period].str.extract(r"(\d{4}-\d\d-\d\d)[^/]*/\s*(\d{4}-\d\d-\d\d)")
    is_off = (days[0] > today.isoformat()) | (days[1] < today.isoformat())
    if not is_off.any():
        return table
    note = f"{table.name}: left out {counted(int(is_off.sum()), 'sale price')} not in force today."
    frame = table.frame.assign(**{sale: table.frame[sale].mask(is_off, "")})
    return replace(table, frame=frame, notes=(*table.notes, note))
