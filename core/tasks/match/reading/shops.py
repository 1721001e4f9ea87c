"""Exports in which a variant's row points to its parent's, as WooCommerce's do."""

from dataclasses import replace

import pandas as pd

from core.data.columns import ColumnRole
from core.files.table import Table

PARENT = ColumnRole(
    "parent parentsku parentid übergeordnetesprodukt superior genitore hoofd", is_exact=True
)
_KEYS = ColumnRole("id sku artikelnummer ugs cod", is_exact=True)
_ATTRIBUTE = ColumnRole(words="attribut* atributo eigenschap")
_VALUES = ColumnRole(words="value values wert werte valeur valeurs valor valores valore waarde")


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
    is_parent[parents.unique()] = True

    frame, inherited = frame.copy(), frame.loc[parents].set_axis(parents.index)
    attributes = attribute_columns(table)
    for name in table.columns:
        if name in attributes:  # A list of values describes no one variant.
            frame[name] = frame[name].mask(frame[name].str.contains(", |\\|"), "")
        elif not _is_a_variants_own(name):
            frame[name] = frame[name].mask(frame[name] == "", inherited[name]).fillna("")
    frame.loc[parents.index, column] = "row " + parents.astype(str)
    return replace(table, frame=frame), is_parent


def _is_a_variants_own(column: str) -> bool:
    return _KEYS.fits(column) or ColumnRole(words="gtin ean upc isbn barcode mpn").fits(column)
