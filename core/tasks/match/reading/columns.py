"""Guessing which column of a product table plays which role."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from core.errors import InputError, Notices, counted
from core.files.header import name_words
from core.files.numbers import read_numbers
from core.files.table import Table
from core.tasks.match.records.barcodes import has_check_digit

PRICE_NAMES = "price cost unitprice rrp msrp preis prix precio prezzo prijs tarif".split()

_SALE_WORDS = frozenset(
    """sale sales saleprice special offer promo promotion promotional discount discounted deal
    reduced clearance angebotspreis aktionspreis sonderpreis soldé promotionnel rebajado oferta
    scontato""".split()
)
_CURRENT_WORDS = frozenset("our your now current new final unser notre nuestro".split())
# Such a column is no price that a customer pays for the product.
_OTHER_AMOUNTS = frozenset(
    """cost purchase buy buying wholesale trade shipping delivery tax net excl per unit member min
    date start starts end ends from to effective einkaufspreis""".split()
)
ROLES = ("id", "title", "description", "brand", "code", "barcode", "price", "sale_price")
NO_COLUMN = "none"

_NAMES = {
    "id": """id sku productcode itemcode itemno itemnumber productno articleno artikelnummer ref
        reference key asin""",
    "title": "title name productname product item bezeichnung titel nom nombre",
    "description": """longdescription description details desc bodyhtml text features
        beschreibung""",
    "brand": "brand brandname manufacturer make maker mfr vendor marke hersteller marque marca",
    "code": """model modelno modelnumber modelcode mpn partno partnumber mfrpart mfrpartno
        manufacturerpartnumber mfrcode manufacturercode modell herstellernummer""",
    "barcode": """barcode ean ean13 upc gtin gtin13 gtin14 isbn isbn13 eancode upccode isbn10 upca
        upce ean8 gtin8 gtin12""",
    "price": " ".join(PRICE_NAMES),
}
_OTHER_THINGS = frozenset(
    """category subcategory department group type class collection supplier seller store shop
    option option1 option2 option3 colour color size file image seo meta""".split()
)


def guess_roles(table: Table, chosen: Mapping[str, str | None], notices: Notices) -> dict[str, str]:
    """Return a column for each role. What the user chose stands, and "none" leaves a role empty."""
    declined = {role for role, name in chosen.items() if name == NO_COLUMN and not table.find(name)}
    roles = {r: table.column(name) for r, name in chosen.items() if name and r not in declined}
    if "id" in roles and (fault := _fault_as_id(table, roles["id"])):
        raise InputError(table.name, fault, "Correct it, or choose another id column or none.")

    def free() -> list[str]:
        spare = (column for column in table.columns if column not in roles.values())
        return [column for column in spare if (table.frame[column] != "").any()]

    for role in ("barcode", "code", "id", "brand", "price", "title", "description"):
        if role in roles or role in declined:
            continue
        if role == "id":  # Barcodes or codes may serve as the ids too.
            keys = [roles[key] for key in ("barcode", "code") if key in roles]
            column = _guess_id(table, free() + keys, notices)
        elif role == "barcode":
            column = _guess_barcode(table, notices)
        elif role == "price":
            column = guess_price(table, free())
        elif role == "title":
            column = _guess_title(table, free())
        else:
            column = next(iter(table.named_like(_NAMES[role].split(), free())), None)
        if column:
            roles[role] = column

    # One who chose the price's column meant that column alone.
    if "price" in roles and not chosen.get("price") and not chosen.get("sale_price"):
        spare = [column for column in table.columns if column not in roles.values()]
        if column := guess_sale_price(table, roles["price"], spare):
            roles["sale_price"] = column

    if "title" not in roles:
        wordy = [column for column in free() if _has_words(table, column)]
        if shorter := table.named_like(["description", "desc"], wordy):
            roles["title"] = shorter[0]
        elif "description" in roles and not chosen.get("description"):
            roles["title"] = roles.pop("description")
        elif wordy:
            roles["title"] = table.text_column(None, wordy)
        else:
            cause = "no column holds product names"
            raise InputError(table.name, cause, "Choose the title column, or check the file.")
    return {role: roles[role] for role in ROLES if role in roles}


def _guess_title(table: Table, columns: list[str]) -> str | None:
    """Find the column of names, which is not an "Item" of numbers or a "Category name"."""
    named = table.named_like(_NAMES["title"].split(), columns)
    of_products = (column for column in named if not _OTHER_THINGS & set(name_words(column)))
    return next((column for column in of_products if _has_words(table, column)), None)


def _has_words(table: Table, column: str) -> bool:
    return bool(table.frame[column].str.contains(r"[^\d\s.,:/-]").any())


def _guess_id(table: Table, columns: list[str], notices: Notices) -> str | None:
    named = table.named_like(_NAMES["id"].split(), columns)
    named += [column for column in columns if name_words(column)[:1] == ["id"]]
    if usable := [column for column in named if not _fault_as_id(table, column)]:
        return usable[0]
    if named:
        fault = _fault_as_id(table, named[0])
        notices.warnings.append(f"{table.name}: {fault}, so row numbers serve as ids.")
        return None
    first = table.columns[0]
    is_code = table.frame[first].str.fullmatch(r"\S*\d\S*").all()
    others = ("title", "description", "brand", "price")
    has_role = any(table.named_like(_NAMES[role].split(), [first]) for role in others)
    is_free = first in columns and len(columns) > 1 and not has_role
    return first if is_code and is_free and not _fault_as_id(table, first) else None


def _fault_as_id(table: Table, column: str) -> str | None:
    values = table.frame[column]
    if (values == "").mean() > 0.2:
        return f"“{column}” is empty in {(values == '').sum():,} rows"
    if (repeated := values[values.duplicated() & (values != "")]).size:
        return f"“{column}” repeats “{repeated.iloc[0]}” in row {repeated.index[0]}"
    return None


def _guess_barcode(table: Table, notices: Notices) -> str | None:
    """Find the column of barcodes by its name, or else by its check digits."""
    filled = {c: [cell for cell in table.frame[c].head(500) if cell] for c in table.columns}
    checked = [column for column, cells in filled.items() if _are_barcodes(cells)]
    named = table.named_like(_NAMES["barcode"].split(), [c for c in filled if filled[c]])
    column = next(iter(named + checked), None)
    if column and (rounded := table.frame[column].str.fullmatch(r"\d[.,]\d+[eE]\+\d+")).any():
        notices.warnings.append(
            f"{table.name}: a spreadsheet has rounded {counted(int(rounded.sum()), 'barcode')}, as "
            f"in row {rounded.idxmax()}, so they are not used. Export “{column}” as text."
        )
    return column


def _are_barcodes(cells: list[str]) -> bool:
    """Ask for several valid numbers, since one in ten has a right check digit by chance."""
    valid = set(filter(has_check_digit, cells))
    is_enough = len(valid) > 4 or (len(cells) > 1 and all(len(cell) > 10 for cell in valid))
    return is_enough and len(valid) > 0.8 * len(set(cells))


def guess_price(table: Table, columns: list[str]) -> str | None:
    """Find the first column that is named as a price and is not mostly empty beside the others. A
    sale price is taken only where there is no regular one."""
    named = [column for column in _named_as_prices(table, columns) if is_numeric(table, column)]
    regular = [column for column in named if not _has_any(column, _SALE_WORDS | _OTHER_AMOUNTS)]
    if regular and _has_any(named[0], _SALE_WORDS):
        named = regular
    filled = {column: (table.frame[column] != "").sum() for column in named}
    return next((column for column in named if 2 * filled[column] > max(filled.values())), None)


def guess_sale_price(table: Table, price: str, columns: list[str]) -> str | None:
    """Find a column that is named as a sale price, or a sparse and lower one like "Our price"."""
    if _has_any(price, _SALE_WORDS | _OTHER_AMOUNTS):
        return None
    regular = read_numbers(table.frame[price])
    for column in _named_as_prices(table, columns):
        cells, amounts = table.frame[column], read_numbers(table.frame[column])
        if _has_any(column, _OTHER_AMOUNTS):
            continue
        if _has_any(column, _SALE_WORDS) and (is_numeric(table, column) or (cells == "").all()):
            return column
        is_sparse = 2 * (amounts > 0).sum() <= (regular > 0).sum()
        is_lower = (amounts < regular).sum() > 0.8 * (amounts > 0).sum() > 0
        if is_sparse and is_lower and _has_any(column, _CURRENT_WORDS):
            return column
    return None


def current_prices(regular: pd.Series, sale: pd.Series) -> pd.Series:
    """Return the sale price where there is one. Exports write 0 or a dash where there is none."""
    return sale.where(read_numbers(sale) > 0, regular)


def is_numeric(table: Table, column: str) -> bool:
    cells = [cell for cell in table.frame[column] if any(map(str.isdigit, cell))][:500]
    return bool(cells) and float(np.isfinite(read_numbers(cells)).mean()) >= 0.5


def _named_as_prices(table: Table, columns: list[str]) -> list[str]:
    def is_price(word: str) -> bool:
        return word in PRICE_NAMES or word.endswith(("preis", "price"))

    others = [column for column in columns if any(map(is_price, name_words(column)))]
    return list(dict.fromkeys(table.named_like(PRICE_NAMES, columns) + others))


def _has_any(column: str, words: frozenset[str]) -> bool:
    return not words.isdisjoint(name_words(column))
