"""Sizes and pack counts in a product's name, and whether two products agree on them."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from core.text.tokenizer import UNSPACED

TOLERANCE = 0.03  # 12 inches are sold as 30 cm.
PACK = "pack size"
_WRITTEN_WHOLE = ("weight", "volume", "power", "charge", "rotation", "brightness")

# What is measured → the units' spellings → their size. An ounce may be a weight or a volume.
# French Mo and To keep their capitals, unlike "12 mo" and "2 to 4".
_UNITS: dict[str, dict[str, float]] = {
    "weight": {
        "mg мг 毫克": 0.001,
        "g gr gram gramm gramme grammi gramo grama г гр γρ 克 グラム": 1,
        "kg kilo kilogram kilogramm кг κιλά κιλα 千克 公斤": 1000,
        "oz ounce": 28.35,
        "lb pound": 453.6,
    },
    "volume": {
        "ml millilitre milliliter мл 毫升": 1,
        "cl": 10,
        "dl": 100,
        "l lt ltr litre liter litro litri litr litry л λίτρα λιτρα 升 リットル": 1000,
        "oz ounce floz": 29.57,
        "pint": 473.2,
        "qt quart": 946.4,
        "gal gallon": 3785,
    },
    "length": {
        "mm мм 毫米": 1,
        "cm см 厘米": 10,
        "m metre meter mètre metri м": 1000,
        'in inch inche " ” ″ zoll pouce pulgada pollici polegada cali 英寸 インチ': 25.4,
        "ft foot feet": 304.8,
        "yd yard": 914.4,
    },
    "storage": {"mb (?-i:Mo) мб": 0.001, "gb go гб": 1, "tb (?-i:To) тб": 1000},
    "power": {"w watt вт 瓦": 1, "kw квт": 1000},
    "voltage": {"v volt": 1},
    "charge": {"mah мач": 1, "ah": 1000},
    "current": {"amp ampere": 1},
    "frequency": {"hz": 1, "khz": 1e3, "mhz": 1e6, "ghz": 1e9},
    "resolution": {"mp megapixel": 1},
    "rotation": {"rpm": 1},
    "brightness": {"lm lumen": 1},
    PACK: {
        """pack pk pck ct count pc piece pce stk stck stück stueck er erpack erset pièce unité pieza
        tabs capsule kapseln pads rolls rollen rouleaux sachet beutel
        unidade ud pezzi pz stuk szt sztuk sztuki шт τεμ τμχ 個入り 個入 個 个装 个 本入り 本入 本
        枚入り 枚入 枚 瓶装 瓶 罐装 罐 件装 只装 支装""": 1,
        "dozen": 12,
    },
    "users": {"user seat": 1},
}
_READINGS: dict[str, list[tuple[str, float]]] = {}  # By unit: what it may measure, and its size.
for _measure, _sizes in _UNITS.items():
    for _spellings, _size in _sizes.items():
        for _unit in re.sub(r"\(\?-i:|\)", "", _spellings).lower().split():
            _READINGS.setdefault(_unit, []).append((_measure, _size))

_LETTER = rf"[^\W{UNSPACED}]"  # Or a digit. A script without spaces may touch a size.
_AMOUNT = r"\d{1,3}(?:,\d{3})+|\d+(?:[.,]\d+)?|\.\d+"
_UNIT = "|".join(unit for sizes in _UNITS.values() for unit in " ".join(sizes).split())
_UNIT = _UNIT.replace("floz", r"fl\.?\s?oz").replace("er|erpack|erset", r"er[\s-]?(?:pack|set)|er")
_CONTENTS = "|".join(" ".join([*_UNITS["weight"], *_UNITS["volume"]]).split())
_PACK_OF = """(?:pack|case|box|set|pk|lot|paquete|caja|confezione|conf\\.|zestaw|embalagem)
    \\s?(?:(?:of|de|da|di|van|mit)\\s)?"""
_QUANTITY = re.compile(
    rf"""(?<!{_LETTER})(?<![.,/])(?<!\w-)(?:
        (?:(?P<times>\d{{1,3}})\s?[x×х*]\s?)?(?P<amount>{_AMOUNT})[\s-]?
        (?![\d.,\s])(?:  # No unit starts so, and there are hundreds to try.
            (?P<contents>{_CONTENTS})\s?[x×х*]\s?(?P<times_after>\d{{1,2}})
            (?![\d.,]|\s?[x×]|\s?(?:{_UNIT})\b)
            | (?P<unit>{_UNIT})s?
        )
        | {_PACK_OF}(?P<count>\d{{1,4}})
        (?![.,]\d|\s?[x×]\s?[\d.,]+\s?(?:{_CONTENTS})\b|\s?(?:{_UNIT})\b)
    )(?:(?<=[{UNSPACED}])|(?!{_LETTER}|-\d|(?<=in)\s1\b))  # Not a code's start, and not "3 in 1".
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
_MAY_BE_UNTIDY = re.compile(r"[.,]\d")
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
    if _MAY_BE_UNTIDY.search(text):
        text = _UNTIDY_DECIMAL.sub(lambda found: f"{_amount(found[0]):.12g}", text)
    return text


def read_quantities(text: str) -> tuple[Quantity, ...]:
    found = map(_quantities_in, _QUANTITY.finditer(with_decimals(text)))
    return tuple(dict.fromkeys(quantity for each in found for quantity in each))


def split_at_quantities(text: str) -> Iterator[tuple[str, list[Quantity]]]:
    """Cut a text into pieces, each with the quantities that it states, if it is a size."""
    text, end = with_decimals(text), 0
    for match in _QUANTITY.finditer(text):
        yield text[end : match.start()], []
        yield match[0], _quantities_in(match)
        end = match.end()
    yield text[end:], []


def _quantities_in(match: re.Match[str]) -> list[Quantity]:
    if match["count"]:
        return [Quantity(PACK, count := int(match["count"]), count, match[0])]
    unit, found = re.sub(r"[.\s-]", "", (match["unit"] or match["contents"]).lower()), []
    for measure, size in _READINGS.get(unit, []):
        amount = _amount(match["amount"])
        if measure in _WRITTEN_WHOLE and re.fullmatch(r"[1-9]\d?[.,]\d\d0", match["amount"]):
            # 1.500 g and 1,500 g are 1500 g, but 1,500 kg is a kilo and a half.
            amount = int(re.sub(r"\D", "", match["amount"])) / (1 if size <= 1 else 1000)
        found.append(Quantity(measure, size * amount, amount, match[0]))
        if times := int(match["times"] or match["times_after"] or 0):
            # 6 x 330 ml is a pack, and 4 x 6 in are two sides.
            other, each = (measure, size) if measure == "length" else (PACK, 1)
            found.append(Quantity(other, each * times, times, match[0]))
    return found


def is_multipack(quantities: tuple[Quantity, ...]) -> bool:
    return any(quantity.measure == PACK and quantity.size > 1 for quantity in quantities)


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
    tolerance = 0 if a.measure in (PACK, "users") else TOLERANCE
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
