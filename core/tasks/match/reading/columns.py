"""Guessing which column of a product table plays which role."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from core.data.columns import ColumnRole, first_word, guess_columns, guess_text_column, has_words
from core.errors import InputError, Notices, counted
from core.files.numbers import read_prices
from core.files.table import Table
from core.tasks.match.records.barcodes import has_check_digit

ROLES = ("id", "title", "description", "brand", "code", "barcode", "price", "sale_price")

_PRICE_NAMES = """price cost unitprice rrp msrp preis prix precio prezzo prijs tarif preço cena цена
τιμή 价格 価格"""
_PRICE = ColumnRole(_PRICE_NAMES, words=f"{_PRICE_NAMES} *preis *price")
_SALE = ColumnRole(
    words="""sale sales saleprice special offer promo promotion promotional discount discounted deal
    reduced clearance angebotspreis aktionspreis sonderpreis soldé promotionnel rebajado oferta
    scontato promocyjna actieprijs"""
)
_CURRENT = ColumnRole(words="our your now current new final unser notre nuestro")
_NOT_PAID = ColumnRole(  # Such a column is no price that a customer pays for the product.
    words="""cost purchase buy buying wholesale trade shipping delivery tax net excl per unit member
    min date start starts end ends from to effective einkaufspreis ek netto ht achat zakupu
    datum data fecha beginnt endet début fin"""
)
_IRREGULAR = ColumnRole(words=f"{_SALE.words} {_NOT_PAID.words}")
_ID = ColumnRole(
    """id sku productcode itemcode itemno itemnumber productno articleno artikelnummer ref reference
    key asin""",
    shares=("barcode", "code"),
)
_ID_FIRST = ColumnRole(words="id", words_in=first_word)
_TITLE = ColumnRole(
    """title name productname product item bezeichnung titel nom nombre titre título titolo nome
    naam nazwa produkt produit producto prodotto название наименование τίτλος 商品名 商品名称""",
    unless="""category subcategory department group type class collection supplier seller store shop
    attribute attribut option option1 option2 option3 colour color size file image seo meta""",
    test=has_words,
)
_DESCRIPTION = ColumnRole(
    "longdescription description details desc bodyhtml text features beschreibung"
)
_BRAND = ColumnRole(
    """brand brands brandname manufacturer make maker mfr vendor marke hersteller marque marca
    marken marques marcas merk marka бренд 品牌 ブランド"""
)
_CODE = ColumnRole(
    """model modelno modelnumber modelcode mpn partno partnumber mfrpart mfrpartno
    manufacturerpartnumber mfrcode manufacturercode modell herstellernummer"""
)
_BARCODE = ColumnRole(
    """barcode ean ean13 upc gtin gtin13 gtin14 isbn isbn13 eancode upccode isbn10 upca upce ean8
    gtin8 gtin12""",
    test=lambda cells: any(cells.head(500)),
    suggested_by=lambda cells: _are_barcodes([cell for cell in cells.head(500) if cell]),
    shares=ROLES,
)
CATEGORY = ColumnRole(
    """category categories producttype productcategory googleproductcategory department kategorie
    kategorien catégorie catégories categoría categorías categoria categorie kategoria категория
    κατηγορία 分类 カテゴリ type""",
    test=lambda cells: any(cells) and not cells.isin(["simple", "variation"]).any(),
)
CURRENCY = ColumnRole("currency currencycode währung devise moneda valuta waluta валюта 货币 通貨")
_NOT_ID = ColumnRole(" ".join(role.names for role in (_TITLE, _DESCRIPTION, _BRAND, _PRICE)))


def guess_roles(
    table: Table, chosen: Mapping[str, str | None], notices: Notices, seller: str | None = None
) -> dict[str, str]:
    """Return a column for each role. What the user chose stands, and "none" leaves a role empty.
    With a column of sellers, ids need only differ within each seller."""
    in_turn = {
        "barcode": replace(_BARCODE, choose=partial(_guess_barcode, notices)),
        "code": _CODE,
        "id": replace(_ID, choose=partial(_guess_id, notices, seller)),
        "brand": _BRAND,
        "price": replace(_PRICE, choose=_guess_price),
        "title": _TITLE,
        "description": _DESCRIPTION,
    }
    filled = [column for column in table.columns if (table.frame[column] != "").any()]
    filled = [column for column in filled if column != seller]
    roles = guess_columns(table, in_turn, chosen, filled)
    if "id" in roles and (fault := _fault_as_id(table, roles["id"], seller)):
        raise InputError(table.name, fault, "Correct it, or choose another id column or none.")

    # One who chose the price's column meant that column alone.
    if "price" in roles and not chosen.get("price") and not chosen.get("sale_price"):
        spare = [column for column in table.columns if column not in roles.values()]
        if column := _guess_sale_price(table, roles["price"], spare):
            roles["sale_price"] = column

    if "title" not in roles:
        wordy = [c for c in filled if c not in roles.values() and has_words(table.frame[c])]
        if shorter := ColumnRole("description desc").named(wordy):
            roles["title"] = shorter[0]
        elif "description" in roles and not chosen.get("description"):
            roles["title"] = roles.pop("description")
        elif wordy:
            roles["title"] = guess_text_column(table, None, wordy)
        else:
            cause = "no column holds product names"
            raise InputError(table.name, cause, "Choose the title column, or check the file.")
    return {role: roles[role] for role in ROLES if role in roles}


def _guess_id(notices: Notices, seller: str | None, table: Table, columns: list[str]) -> str | None:
    named = _ID.find(table, columns) + _ID_FIRST.named(columns)
    if usable := [column for column in named if not _fault_as_id(table, column, seller)]:
        return usable[0]
    if named:
        fault = _fault_as_id(table, named[0], seller)
        notices.warnings.append(f"{table.name}: {fault}, so row numbers serve as ids.")
        return None
    first = table.columns[0]
    is_code = table.frame[first].str.fullmatch(r"\S*\d\S*").all()
    is_free = first in columns and len(columns) > 1 and not _NOT_ID.fits(first)
    return first if is_code and is_free and not _fault_as_id(table, first, seller) else None


def _fault_as_id(table: Table, column: str, seller: str | None) -> str | None:
    values = table.frame[column]
    if (values == "").mean() > 0.2:
        return f"“{column}” is empty in {(values == '').sum():,} rows"
    is_repeat = table.frame.duplicated([column, seller] if seller else column)
    if (repeated := values[is_repeat & (values != "")]).size:
        return f"“{column}” repeats “{repeated.iloc[0]}” in row {repeated.index[0]}"
    return None


def _guess_barcode(notices: Notices, table: Table, columns: list[str]) -> str | None:
    column = _BARCODE.guess(table, columns)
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


def _guess_price(table: Table, columns: list[str]) -> str | None:
    """Find the first column that is named as a price and is not mostly empty beside the others. A
    sale price or a cost is taken only where there is no regular one."""
    named = [column for column in _PRICE.named(columns) if is_numeric(table, column)]
    regular = [column for column in named if not _IRREGULAR.fits(column)]
    if regular and _IRREGULAR.fits(named[0]):
        named = regular
    filled = {column: (table.frame[column] != "").sum() for column in named}
    return next((column for column in named if 2 * filled[column] > max(filled.values())), None)


def _guess_sale_price(table: Table, price: str, columns: list[str]) -> str | None:
    """Find a column that is named as a sale price, or a sparse and lower one like "Our price"."""
    if _IRREGULAR.fits(price):
        return None
    regular = read_prices(table.frame[price])
    for column in _PRICE.named(columns):
        cells, amounts = table.frame[column], read_prices(table.frame[column])
        if _NOT_PAID.fits(column):
            continue
        if _SALE.fits(column) and (is_numeric(table, column) or (cells == "").all()):
            return column
        is_sparse = 2 * (amounts > 0).sum() <= (regular > 0).sum()
        is_lower = (amounts < regular).sum() > 0.8 * (amounts > 0).sum() > 0
        if is_sparse and is_lower and _CURRENT.fits(column):
            return column
    return None


def current_prices(regular: pd.Series, sale: pd.Series) -> pd.Series:
    """Return the sale price where there is one. Exports write 0 or a dash where there is none."""
    return sale.where(read_prices(sale) > 0, regular)


def is_numeric(table: Table, column: str) -> bool:
    cells = [cell for cell in table.frame[column] if any(map(str.isdigit, cell))][:500]
    return bool(cells) and float(np.isfinite(read_prices(cells)).mean()) >= 0.5
