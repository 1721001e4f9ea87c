"""Which columns of a product table hold its regular price and its sale price."""

import numpy as np
import pandas as pd

from core.files.header import name_words
from core.files.numbers import read_numbers
from core.files.table import Table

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


def guess_price(table: Table, columns: list[str]) -> str | None:
    """The first column that is named as a price and is not mostly empty beside the others.
    A sale price is taken only where there is no regular one."""
    named = [column for column in _named_as_prices(table, columns) if is_numeric(table, column)]
    regular = [column for column in named if not _has_any(column, _SALE_WORDS | _OTHER_AMOUNTS)]
    if regular and _has_any(named[0], _SALE_WORDS):
        named = regular
    filled = {column: (table.frame[column] != "").sum() for column in named}
    return next((column for column in named if 2 * filled[column] > max(filled.values())), None)


def guess_sale_price(table: Table, price: str, columns: list[str]) -> str | None:
    """Return a column that is named as one, or a sparse and lower one such as "Our price"."""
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
    """The sale price where there is one. Exports write 0 or a dash where there is none."""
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
