"""What the self-taught model has learnt, in words, and how it adds up a pair's score."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from core.tasks.match.features.comparison import compare_pairs
from core.tasks.match.features.prior import PRIOR_WEIGHTS
from core.tasks.match.features.traits import DIFFERING
from core.tasks.match.models.correction import Correction
from core.tasks.match.models.self_taught import SelfTaught
from core.tasks.match.records.parsing import parse_records
from core.tasks.match.records.tables import SIDES, Tables
from core.tasks.match.records.words import Kind

_LISTED = 10
_CLEAR_IN_TABLES, _CLEAR_IN_WORDS, _CLEAR_IN_TRAITS = 0.4, 0.25, 0.6  # Weights.
# A feature is in the first part that has a word of its name.
_PARTS = {
    "Barcode": "barcode barcodes",
    "Model codes": "code codes signs",
    "Sizes and numbers": "number numbers quantities",
    "Brand": "brand brands",
    "Price": "price priced",
    "Differing words": "missing colours options swapped spare",
    "Words in common": "cosine covered shared same",
}
_TRAITS = {
    "price ratio": "a higher price in {right} than in {left}",
    "close prices": "nearly the same price",
    "price gap": "an unusual gap in price",
    "same code": "the same model code",
    "alike code": "a code that is only alike",
    "codes conflict": "two different codes",
    "spare code": "a code that only one side gives",
    "numbers conflict": "two different numbers",
    "spare number": "a number that only one side gives",
    "quantities conflict": "two different sizes",
    "same brand": "the same brand",
    "brands conflict": "two different brands",
    "colours conflict": "two different colours",
    "swapped word": "one word swapped for another",
} | {
    f"{side} {name}": f"{meaning} in {{{side}}}"
    for side in SIDES
    for name, meaning in {
        "priced": "a stated price",
        "price": "a dear product",
        "description": "a long description",
        "length": "a long title",
        "brand": "a stated brand",
        "rivals": "other likely partners for the record",
    }.items()
}


def lessons(model: SelfTaught, tables: Tables) -> pd.DataFrame:
    """Return a row for each `topic` on which there is a `lesson`."""
    rows = [*_of_decisions(model.correction, tables)] if model.correction else []
    logistic, kinds = model.logistic, _kinds(tables)
    weights = pd.Series(logistic.weights[1 + len(logistic.features) :], logistic.words)
    is_plain = kinds.reindex(weights.index) == Kind.WORD
    for what, own in (("Words", weights[is_plain]), ("Numbers and codes", weights[~is_plain])):
        parting, idle = _strongest(-own, _CLEAR_IN_TABLES), _strongest(own, _CLEAR_IN_TABLES)
        rows.append((f"{what} that make another product, where only one side has them", parting))
        rows.append((f"{what} that one side may add to the same product", idle))
    rows.append(("The tables", " ".join(model.estimates(tables))))
    return pd.DataFrame([row for row in rows if row[1]], columns=["topic", "lesson"], dtype="str")


def _of_decisions(correction: Correction, tables: Tables) -> Iterator[tuple[str, str]]:
    names = {side: records.name for side, records in zip(SIDES, tables.both, strict=True)}
    traits = pd.Series(correction.dense[1:], correction.scaling.index).reindex(list(_TRAITS))
    traits = traits.rename(lambda name: _TRAITS[name].format(**names))
    for way, sign in (("for", 1), ("against", -1)):
        verb, words = f"speak {way} a match, by your decisions", sign * correction.words
        yield f"Signs that {verb}", _strongest(sign * traits, _CLEAR_IN_TRAITS, "; ")
        places = {side: f"in {name}" for side, name in names.items()}
        for place, where in (places | {DIFFERING: "on one side only"}).items():
            yield f"Words {where} that {verb}", _strongest(words[place], _CLEAR_IN_WORDS)


def _strongest(weights: pd.Series, least: float, gap: str = ", ") -> str:
    return gap.join(weights[weights >= least].nlargest(_LISTED).index)


def _kinds(tables: Tables) -> pd.Series:
    parsed = parse_records(tables)
    return pd.Series(parsed.kinds, parsed.words)


def score_parts(model: SelfTaught, tables: Tables, pairs: np.ndarray) -> pd.DataFrame:
    """Take each pair's own log odds apart. Its rivals and the decisions are not among the parts."""
    logistic = model.logistic
    design = logistic.design(tables, compare_pairs(tables, pairs))
    bias, dense, words = np.split(logistic.weights, [1, 1 + len(logistic.features)])

    def part_of(feature: str) -> str:
        if feature not in {*PRIOR_WEIGHTS, "options conflict"}:
            return "Other columns"
        return next(p for p, signs in _PARTS.items() if set(signs.split()) & set(feature.split()))

    by_feature = pd.DataFrame(
        design.features * dense, columns=list(map(part_of, logistic.features))
    )
    parts = by_feature.T.groupby(level=0, sort=False).sum().T
    parts["Differing words"] += design.words @ words
    parts.insert(0, "Starting odds", bias[0])
    return parts
