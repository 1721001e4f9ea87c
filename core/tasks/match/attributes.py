"""Attributes pulled out of free text, so that a column-by-column matcher has columns to compare."""

import re
from collections import Counter

from core.tasks.match.products import stock_of
from core.tasks.match.quantities import read_quantities
from core.tasks.match.records import Tables, once_per_tables
from core.tasks.match.words import COLOURS, Kind

_BY_WORD = {
    word: attribute
    for attribute, words in {
        "colour": " ".join(COLOURS),
        "material": """steel aluminium aluminum plastic wood wooden glass leather cotton wool nylon
            ceramic rubber copper brass""",
        "platform": "windows win mac macintosh linux android ios xbox playstation",
        "edition": "standard professional pro premium deluxe upgrade academic home student",
        "condition": "new used refurbished",
    }.items()
    for word in words.split()
}
_COUNTED = re.compile(r"(?<![\w.-])(\d+(?:\.\d+)?)[ -]?([a-z]{2,}?)s?\b")  # 10 megapixels, 5-disc
_NO_UNITS = {*"and for with the to in of or by at on".split(), *_BY_WORD}
_LONGEST = 1_000  # Characters read.

Attributes = dict[str, str]


@once_per_tables
def attributes_of(tables: Tables) -> tuple[list[Attributes], list[Attributes]]:
    """For each record of the left table, and of the right."""
    stock, sides = stock_of(tables), []
    codes = {word for word, kind in zip(stock.words, stock.kinds, strict=True) if kind == Kind.CODE}
    for side, records in tables.sides.items():
        products, found = getattr(stock, side), []
        for row, text in enumerate(records.texts):
            words = [word.plain for word in products.words(row)]
            brand = stock.words[products.brands[row]] if products.brands[row] >= 0 else ""
            named = {
                "brand": brand or next(iter(words), ""),
                "model": max((word for word in words if word in codes), key=len, default=""),
            }
            found.append(
                _in_text(text[:_LONGEST].casefold()) | {n: v for n, v in named.items() if v}
            )
        sides.append(found)
    return sides[0], sides[-1]


def commonest_attributes(tables: Tables, count: int) -> list[str]:
    """Those that the most records of both tables have."""
    left, right = (
        Counter(name for found in side for name in found) for side in attributes_of(tables)
    )
    return sorted(left & right, key=lambda name: (-left[name] * right[name], name))[:count]


def _in_text(text: str) -> Attributes:
    """The first mention of each."""
    mentions = [(_BY_WORD[word], word) for word in re.findall(r"\w+", text) if word in _BY_WORD]
    for quantity in read_quantities(text):
        mentions.append((quantity.measure, f"{quantity.size:.3g}"))
        text = text.replace(quantity.shown, " ")
    mentions += [(unit, number) for number, unit in _COUNTED.findall(text) if unit not in _NO_UNITS]
    return dict(reversed(mentions))
