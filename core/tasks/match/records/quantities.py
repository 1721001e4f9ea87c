"""Sizes and pack counts in a product's name, and whether two products agree on them."""

import re
import unicodedata
from typing import NamedTuple

_TOLERANCE = 0.03  # 12 inches are sold as 30 cm.

# What is measured → the units' spellings → their size. An ounce may be a weight or a volume.
_UNITS: dict[str, dict[str, float]] = {
    "weight": {
        "mg": 0.001,
        "g gr gram gramm": 1,
        "kg kilo kilogram": 1000,
        "oz ounce": 28.35,
        "lb pound": 453.6,
    },
    "volume": {
        "ml millilitre milliliter": 1,
        "cl": 10,
        "l lt ltr litre liter": 1000,
        "oz ounce floz": 29.57,
        "pint": 473.2,
        "qt quart": 946.4,
        "gal gallon": 3785,
    },
    "length": {
        "mm": 1,
        "cm": 10,
        "m metre meter": 1000,
        'in inch inche " ” ″': 25.4,
        "ft foot feet": 304.8,
        "yd yard": 914.4,
    },
    "storage": {"mb": 0.001, "gb": 1, "tb": 1000},
    "power": {"w watt": 1, "kw": 1000},
    "voltage": {"v volt": 1},
    "charge": {"mah": 1, "ah": 1000},
    "current": {"amp ampere": 1},
    "frequency": {"hz": 1, "khz": 1e3, "mhz": 1e6, "ghz": 1e9},
    "resolution": {"mp megapixel": 1},
    "rotation": {"rpm": 1},
    "brightness": {"lm lumen": 1},
    "pack size": {"pack pk pck ct count pc piece pce stk stück er": 1, "dozen": 12},
    "users": {"user seat": 1},
}
_READINGS = [
    (unit, measure, size)
    for measure, sizes in _UNITS.items()
    for spellings, size in sizes.items()
    for unit in spellings.split()
]

_AMOUNT = r"\d{1,3}(?:,\d{3})+|\d+(?:[.,]\d+)?|\.\d+"
_UNIT = "|".join(unit for unit, _, _ in _READINGS).replace("floz", r"fl\.?\s?oz")
_QUANTITY = re.compile(
    rf"""(?<![\w.,/])(?<!\w-)(?:
        (?:(?P<times>\d{{1,3}})\s?[x×]\s?)?(?P<amount>{_AMOUNT})[\s-]?(?P<unit>{_UNIT})s?
        | (?:pack|case|box|set|pk)\s?(?:of\s)?(?P<count>\d{{1,4}})(?![.,]\d|\s?(?:{_UNIT})\b)
    )(?!\w|-\d|(?<=in)\s1\b)  # Not the start of a code, and not "3 in 1".
    """,
    re.VERBOSE | re.IGNORECASE,
)

_BEFORE_A_UNIT = rf"(?=[\s-]?(?:{_UNIT})s?(?!\w))"
_NOT_WITHIN_A_CODE = r"(?:(?<![\w.,/])(?<!\w-)|(?<=[\d\"”″¼-¾⅐-⅞][x×]))"
_MAY_HOLD_A_FRACTION = re.compile(r"[/⁄∕]\s?[\d₀-₉]|[¼-¾⅐-⅞]|half|quarter", re.IGNORECASE)
_FRACTION = re.compile(
    rf"""(?:{_NOT_WITHIN_A_CODE}(?P<whole>\d{{1,3}})[\s-]?)?
        (?P<glyphs>[¼-¾⅐-⅞] | [⁰¹²³⁴-⁹]{{1,2}}[/⁄∕][₀-₉]{{1,2}})
    | {_NOT_WITHIN_A_CODE}(?:(?P<units>\d{{1,2}})[\s-])?(?P<over>\d{{1,2}})\s?[/⁄∕]\s?
        (?P<under>[23458]|16|32|64|\d{{1,2}}{_BEFORE_A_UNIT})(?![\d/]|[.,]\d)
    | \b(?:(?P<count>\d{{1,3}})\sand\s)?(?:(?:a|one)[\s-])?(?P<word>half|quarter)(?:\sof)?(?:\san?)?
        (?=[\s-](?!in\b)(?:{_UNIT})s?(?!\w))
    """,
    re.VERBOSE | re.IGNORECASE,
)
_UNTIDY_DECIMAL = re.compile(
    rf"(?=[\d.]){_NOT_WITHIN_A_CODE}(?:\.\d+|\d+[.,]\d0|0[.,]\d+0){_BEFORE_A_UNIT}", re.IGNORECASE
)


class Quantity(NamedTuple):
    measure: str
    size: float
    number: float  # As it was written, before the unit was applied.
    shown: str


class SizeComparison(NamedTuple):
    agreeing: int = 0
    converted: int = 0  # Agreeing sizes that are written with other numbers: 1 l and 1000 ml.
    unrelated: int = 0  # Different numbers that measure different things: 12 in and 500 g.
    coinciding: int = 0  # Equal numbers that measure different things: 12 in and 12 V.
    conflict: tuple[Quantity, Quantity] | None = None
    conversion: tuple[Quantity, Quantity] | None = None  # The first of the converted sizes.


def with_decimals(text: str) -> str:
    """Spell a text's amounts in one way: 2½, 2 1/2, 2-1/2 and 2.50 lb all become 2.5."""
    if _MAY_HOLD_A_FRACTION.search(text):  # Few texts do, and this is far quicker to ask.
        text = _FRACTION.sub(_as_decimal, text)
    return _UNTIDY_DECIMAL.sub(lambda found: f"{_amount(found[0]):.12g}", text)


def read_quantities(text: str) -> tuple[Quantity, ...]:
    found = []
    for match in _QUANTITY.finditer(with_decimals(text)):
        if match["count"]:
            found.append(Quantity("pack size", count := int(match["count"]), count, match[0]))
            continue
        unit, amount = re.sub(r"[.\s]", "", match["unit"].lower()), _amount(match["amount"])
        for measure, size in (reading[1:] for reading in _READINGS if reading[0] == unit):
            found.append(Quantity(measure, size * amount, amount, match[0]))
            if match["times"]:  # 6 x 330 ml is a pack, and 4 x 6 in are two sides.
                times = int(match["times"])
                other, each = (measure, size) if measure == "length" else ("pack size", 1)
                found.append(Quantity(other, each * times, times, match[0]))
    return tuple(dict.fromkeys(found))


def is_multipack(quantities: tuple[Quantity, ...]) -> bool:
    return any(quantity.measure == "pack size" and quantity.size > 1 for quantity in quantities)


def compare_sizes(ours: tuple[Quantity, ...], theirs: tuple[Quantity, ...]) -> SizeComparison:
    """Compare two records' sizes. They conflict if, in one measure, each has a size of its own."""
    alike = [(a, b) for a in ours for b in theirs if _are_equal(a, b)]
    spare_ours = [a for a in ours if all(a != pair[0] for pair in alike)]
    spare_theirs = [b for b in theirs if all(b != pair[1] for pair in alike)]
    conflicts = ((a, b) for a in spare_ours for b in spare_theirs if a.measure == b.measure)
    written = {(a.number, b.number) for a, b in alike}
    conversion = next(((a, b) for a, b in alike if a.number != b.number), None)
    converted = sum(a != b for a, b in written)
    left, right = _of_other_measures(ours, theirs), _of_other_measures(theirs, ours)
    counts = len(written), converted, min(len(left - right), len(right - left)), len(left & right)
    return SizeComparison(*counts, next(conflicts, None), conversion)


def _of_other_measures(ours: tuple[Quantity, ...], theirs: tuple[Quantity, ...]) -> set[float]:
    """Return our numbers that, however their unit is read, measure nothing that theirs do."""
    measures = {quantity.measure for quantity in theirs}
    return {q.number for q in ours} - {q.number for q in ours if q.measure in measures}


def _are_equal(a: Quantity, b: Quantity) -> bool:
    tolerance = 0 if a.measure in ("pack size", "users") else _TOLERANCE
    return a.measure == b.measure and abs(a.size - b.size) <= tolerance * max(a.size, b.size)


def _as_decimal(fraction: re.Match[str]) -> str:
    if fraction["word"]:
        over, under = 1, 2 if fraction["word"].lower() == "half" else 4
    elif fraction["glyphs"]:
        over, under = map(int, re.split("[/⁄∕]", unicodedata.normalize("NFKC", fraction["glyphs"])))
    else:
        over, under = int(fraction["over"]), int(fraction["under"])
    if not 0 < over < under:  # 5/2 is a date or a choice of two.
        return fraction[0]
    whole = int(fraction["whole"] or fraction["units"] or fraction["count"] or 0)
    before = fraction.string[fraction.start() - 1 : fraction.start()]
    gap = " " if re.match(r"[^\W\dx×]", before) else ""
    return f"{gap}{round(whole + over / under, 6):.12g}"


def _amount(written: str) -> float:
    is_grouped = re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+", written)
    return float(written.replace(",", "" if is_grouped or written.count(",") > 1 else "."))
