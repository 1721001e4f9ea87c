"""The currency of each price, from its own cell, a column of currencies or its seller's habit."""

import re

import numpy as np
import pandas as pd

# A sign that several currencies use, such as $ or kr, is a currency of its own.
_SIGNS = {
    "EUR": "€ euro euros",
    "GBP": "£",
    "USD": "us$",
    "CAD": "ca$ c$",
    "AUD": "au$ a$",
    "NZD": "nz$",
    "BRL": "r$",
    "PLN": "zł zl",
    "CZK": "kč kc",
    "HUF": "ft",
    "RON": "lei",
    "CHF": "fr sfr",
    "RUB": "₽ руб р",
    "UAH": "₴ грн",
    "TRY": "₺ tl",
    "INR": "₹ rs",
    "KRW": "₩ 원",
    "JPY": "円",
    "CNY": "元 rmb",
    "THB": "฿ บาท",
}
_SHARED_SIGNS = {"$": "USD CAD AUD NZD MXN SGD HKD", "kr": "SEK NOK DKK ISK", "¥": "JPY CNY"}
_BY_SIGN = {sign: code for code, signs in _SIGNS.items() for sign in signs.split()}
_BY_SIGN |= {sign: sign for sign in _SHARED_SIGNS} | {"￥": "¥"}
KNOWN = {*_SIGNS, *" ".join(_SHARED_SIGNS.values()).split()}
_WORDS = re.compile(r"[^\W\d_]+\$?|[^\w\s]")
_TAXES = "VAT", "TTC", "TVA", "IVA", "BTW", "UVP", "RRP"


def currency_named(text: str) -> str:
    """Return the currency whose sign or code is in a text, or else an empty string."""
    sign = re.sub(r"[\d\s.,'()\[\]−:-]", "", text)
    for word in (sign, *_WORDS.findall(text)):
        if word.casefold() in _BY_SIGN or word.upper() in KNOWN:
            return _BY_SIGN.get(word.casefold(), word.upper())
    return sign if re.fullmatch(r"[A-Z]{3}", sign) and sign not in _TAXES else ""


def currency_in_heading(name: str) -> str:
    """Return the currency of a column called "Price (EUR)" or "Preis €", if it names one."""
    found = (currency_named(word) for word in re.findall(r"[^\W_]+\$?|[^\w\s()]", name)[1:])
    return next((code for code in found if code in KNOWN or code in _SHARED_SIGNS), "")


def currencies_of(prices: pd.Series, stated: pd.Series, seller_of: np.ndarray) -> pd.Series:
    """Return each price's currency, or an empty string where its seller gives no sign of one."""

    def named(cells: pd.Series) -> pd.Series:
        places, signs = pd.factorize(cells.str.replace(r"[\d.,]", "", regex=True))
        return pd.Series(np.array(list(map(currency_named, signs)), object)[places], dtype="str")

    in_cell, in_column = named(prices), named(stated)
    is_unknown = (in_column == "") & stated.str.fullmatch(r"[^\W\d][^\d/]*")
    in_column = in_column.mask(is_unknown, stated.str.upper())  # It is still no other currency.
    is_vague = in_cell.isin(["", *_SHARED_SIGNS]) & (in_column != "")
    found = in_cell.mask(is_vague, in_column)
    if (
        "USD" in (codes := set(found.unique()))
        and len(codes & set(_SHARED_SIGNS["$"].split())) == 1
    ):
        found = found.replace("$", "USD")  # Others write their own dollar's name.
    by_seller = found.mask(found == "").groupby(seller_of)
    only = by_seller.transform("first").where(by_seller.transform("nunique") == 1, "")
    return found.mask(found == "", only)
