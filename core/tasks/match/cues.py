"""Further measurements of a pair. Common sense cannot say what they mean, but labels can."""

import numpy as np
from rapidfuzz import fuzz, process

from core.tasks.match.alignment import FOUND, Aligned, align
from core.tasks.match.evidence import log_price_ratios, of_one_side
from core.tasks.match.products import Products, stock_of
from core.tasks.match.records import Records, Tables, once_per_tables
from core.tasks.match.words import Kind, plain_text

_OF_EACH_SIDE = "covered", "missing", "spare numbers", "spare code", "has code", "brand found"
_UNKNOWN = -9
_LONGEST = 300  # Characters compared.


def cues(tables: Tables, pairs: np.ndarray) -> np.ndarray:
    """(pairs, cues). Unlike the evidence, they tell the two tables apart."""
    stock, ratios = stock_of(tables), log_price_ratios(tables, pairs)
    dearer = np.fmax(stock.left.prices[pairs[:, 0]], stock.right.prices[pairs[:, 1]])
    columns = [ratios, np.abs(ratios), np.log(dearer)]
    for side, products, rows in zip(
        align(tables, pairs), (stock.left, stock.right), pairs.T, strict=True
    ):
        columns += _of_words(tables, side, products, rows)

    left, right = (
        {name: cells[rows] for name, cells in side.items()}
        for side, rows in zip(_strings_of(tables), pairs.T, strict=True)
    )
    comparisons = [
        ("title", "title", s) for s in (fuzz.ratio, fuzz.partial_ratio, fuzz.token_sort_ratio)
    ]
    comparisons += [("code column", "code column", fuzz.ratio), ("code", "code", fuzz.ratio)]
    comparisons += [
        ("code", "letters", fuzz.partial_ratio),
        ("letters", "code", fuzz.partial_ratio),
    ]
    for ours, theirs, scorer in comparisons:
        similarity = process.cpdist(left[ours], right[theirs], scorer=scorer)
        columns.append(np.where((left[ours] != "") & (right[theirs] != ""), similarity, np.nan))
    return np.nan_to_num(np.column_stack(columns), nan=_UNKNOWN).astype(np.float32)


def _of_words(
    tables: Tables, side: Aligned, products: Products, rows: np.ndarray
) -> list[np.ndarray]:
    stock = stock_of(tables)
    totals, is_spare = of_one_side(stock, side, products.brands[rows]), side.best < FOUND
    kinds = stock.kinds[side.word]
    rarest_spare, worst_code = np.zeros(len(rows)), np.full(len(rows), 2.0)
    np.maximum.at(
        rarest_spare, side.pair, stock.rarity[side.word] * is_spare * (kinds == Kind.WORD)
    )
    np.minimum.at(
        worst_code, side.pair[kinds == Kind.CODE], side.best[kinds == Kind.CODE].astype(float)
    )
    counts = [np.bincount(side.pair, weights, len(rows)) for weights in (None, is_spare)]
    return [*(totals[name] for name in _OF_EACH_SIDE), *counts, rarest_spare, worst_code]


@once_per_tables
def _strings_of(tables: Tables) -> list[dict[str, np.ndarray]]:
    stock = stock_of(tables)

    def of_side(records: Records, products: Products) -> dict[str, np.ndarray]:
        def joined(texts: list[str]) -> list[str]:
            return [plain_text(text[:_LONGEST]).replace(" ", "") for text in texts]

        # A code that is missing from its column has most often strayed to the end of the title.
        ids, starts = products.names
        last_code = np.full(len(records), "", object)
        for place in np.flatnonzero(stock.kinds[ids] == Kind.CODE):
            last_code[np.searchsorted(starts, place, "right") - 1] = stock.words[ids[place]]
        column = joined(records.field("code"))
        strings = {
            "title": [plain_text(title[:_LONGEST]) for title in records.field("title")],
            "letters": joined(records.headlines),
            "code column": column,
            "code": [given or found for given, found in zip(column, last_code, strict=True)],
        }
        return {name: np.array(cells, object) for name, cells in strings.items()}

    return [of_side(tables.left, stock.left), of_side(tables.right, stock.right)]
