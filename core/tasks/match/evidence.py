"""What speaks for and against each pair: its aligned words, codes, numbers, brands and prices."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from rapidfuzz import fuzz, process
from scipy import sparse

from core.compute import parallel
from core.tasks.match.alignment import FOUND, Aligned, align
from core.tasks.match.candidates import candidates_of, index_of
from core.tasks.match.products import Stock, stock_of
from core.tasks.match.quantities import Comparison, compare, unlike_measures
from core.tasks.match.records import VARIANT, Tables, once_per_tables
from core.tasks.match.words import Kind, plain_text

SAME = "same "  # Opens the name of the feature that says whether a column's cells are equal.

_PAIRS_AT_ONCE = 50_000
_SURE_COSINE = 0.6

Columns = dict[str, np.ndarray]


@dataclass(frozen=True)
class Evidence:
    """No feature changes when the two tables change places."""

    features: pd.DataFrame  # (pairs, features)
    differing: sparse.csr_array  # (pairs, words): 1 for a word that only one record has.

    def __getitem__(self, rows: np.ndarray) -> "Evidence":
        return Evidence(self.features.iloc[rows].reset_index(drop=True), self.differing[rows])

    def matrix(self, names: list[str]) -> np.ndarray:
        """A column that these tables lack gives no evidence."""
        return self.features.reindex(columns=names, fill_value=0).to_numpy(np.float32)


def evidence_for(tables: Tables, pairs: np.ndarray) -> Evidence:
    return candidate_evidence(tables) if pairs is candidates_of(tables) else _gather(tables, pairs)


@once_per_tables
def candidate_evidence(tables: Tables) -> Evidence:
    return _gather(tables, candidates_of(tables))


def _gather(tables: Tables, pairs: np.ndarray) -> Evidence:
    _usual_log_price_ratio(tables)  # Worked out once, here, and not by every block's machine.
    parts = np.array_split(pairs, len(pairs) // _PAIRS_AT_ONCE + 1)
    blocks = list(parallel.each(_of_block, tables, parts))
    features = pd.concat([block.features for block in blocks], ignore_index=True)
    return Evidence(features, sparse.vstack([block.differing for block in blocks], format="csr"))


def _of_block(tables: Tables, pairs: np.ndarray) -> Evidence:
    of_words = word_evidence(tables, pairs, align(tables, pairs))
    price_gap = np.abs(log_price_ratios(tables, pairs) - _usual_log_price_ratio(tables))
    features = {
        "cosine": index_of(tables).cosines(pairs),
        "both priced": np.isfinite(price_gap),
        "price gap": np.sqrt(np.nan_to_num(price_gap).clip(max=2)),
        "variants differ": np.zeros(len(pairs), bool),
    }
    for name, sides in plain_cells(tables).items():
        left, right = (cells[rows] for cells, rows in zip(sides, pairs.T, strict=True))
        if not name.startswith(VARIANT):
            features[name] = column_similarity(tables, pairs, name)
            features[SAME + name] = (left == right) & (left != "")
        elif tables.is_single:  # Another table may spell its sizes and colours in another way.
            features["variants differ"] |= (left != right) & (left != "") & (right != "")
    both = pd.concat([of_words.features, pd.DataFrame(features, dtype=np.float32)], axis=1)
    return Evidence(both, of_words.differing)


def word_evidence(tables: Tables, pairs: np.ndarray, sides: tuple[Aligned, Aligned]) -> Evidence:
    """The part that needs no search of the tables, and so is quick enough for a page."""
    stock = stock_of(tables)
    a, b = (
        of_one_side(stock, side, products.brands[rows]) | _of_codes(stock, side, known, len(rows))
        for side, products, rows, known in zip(
            sides, (stock.left, stock.right), pairs.T, stock.in_other_records, strict=True
        )
    )
    less, more = ({name: pick(a[name], b[name]) for name in a} for pick in (np.minimum, np.maximum))
    sizes = _compare_quantities(stock, pairs)
    barcodes = stock.left.barcodes[pairs[:, 0]], stock.right.barcodes[pairs[:, 1]]
    have_barcodes = np.minimum(*barcodes) > 0

    features = {
        "less covered": less["covered"],
        "more covered": more["covered"],
        "less covered anywhere": less["covered anywhere"],
        "more covered anywhere": more["covered anywhere"],
        "shared rarity": np.log1p(less["shared rarity"]),
        "rarest shared": less["rarest shared"],
        "less missing": np.log1p(less["missing"]),
        "more missing": np.log1p(more["missing"]),
        "same code": more["same code"],
        "same short code": more["same short code"] * (more["same code"] == 0),
        "code elsewhere": more["code elsewhere"]
        * (more["same code"] + more["same short code"] == 0),
        "alike code": more["alike code"] * (more["same code"] == 0),
        "near code": more["near code"] * (more["alike code"] == 0),
        "codes conflict": (less["has code"] > 0) & (more["alike code"] == 0),
        "spare codes": less["spare code"],
        "spare code": more["spare code"],
        "shared numbers": np.log1p((less["shared numbers"] - sizes["coinciding"]).clip(min=0)),
        "numbers conflict": less["spare numbers"] > sizes["converted"] + sizes["unlike"],
        "signs conflict": [bool(sign_conflict(stock, *pair)) for pair in pairs.tolist()],
        "spare number": more["spare numbers"] > sizes["converted"],
        "same quantities": sizes["agreeing"] > 0,
        "quantities conflict": sizes["conflict"],
        "same brand": more["brand found"],
        "brands conflict": (less["has brand"] > 0) & (more["brand found"] == 0),
        "colours conflict": less["spare colour"],
        "options conflict": less["spare option"],
        "swapped word": (less["changed"] > 0)
        & (more["changed"] <= 2)
        & (less["kept"] > more["changed"]),
        "same words": (more["changed"] == 0) & (less["kept"] > 0),
        "evenly changed": (less["changed"] > 0) & (less["changed"] == more["changed"]),
        "spare words": np.log1p(more["changed"]),
        "same barcode": have_barcodes & (barcodes[0] == barcodes[1]),
        "barcodes conflict": have_barcodes & (barcodes[0] != barcodes[1]),
    }

    spare = [(side.pair[side.best < FOUND], side.word[side.best < FOUND]) for side in sides]
    rows, words = map(np.concatenate, zip(*spare, strict=True))
    shape = len(pairs), len(stock.words)
    differing = sparse.csr_array((np.ones(len(rows), np.float32), (rows, words)), shape).sign()
    return Evidence(pd.DataFrame(features, dtype=np.float32), differing)


def of_one_side(stock: Stock, side: Aligned, brands: np.ndarray) -> Columns:
    def total(values: np.ndarray) -> np.ndarray:
        return np.bincount(side.pair, values, len(brands))

    def largest(values: np.ndarray) -> np.ndarray:
        result = np.zeros(len(brands))
        np.maximum.at(result, side.pair, values.astype(float))
        return result

    rarity, best = stock.rarity[side.word], side.best
    is_code, is_number = (stock.kinds[side.word] == kind for kind in (Kind.CODE, Kind.NUMBER))
    is_found, is_brand = best >= FOUND, side.word == brands[side.pair]
    # A near miss is a slip in a long word, but makes another product of a code or of AA.
    is_kept = (side.in_name == 1) | ((side.in_name >= FOUND) & stock.is_long_word[side.word])
    weight = total(rarity).clip(min=1e-6)
    return {
        "covered": total(rarity * side.in_name) / weight,
        "covered anywhere": total(rarity * best) / weight,
        "shared rarity": total(rarity * side.in_name),
        "rarest shared": largest(rarity * (side.in_name == 1)),
        "missing": total(rarity * (1 - best)),
        "has code": largest(is_code),
        "same code": largest(is_code * (best == 1) * rarity**2),
        "alike code": largest(is_code * is_found * best * rarity**2),
        "near code": largest(is_code * best),
        "spare code": largest(is_code * ~is_found * rarity),
        "shared numbers": total(is_number & is_found),
        "spare numbers": total(is_number & ~is_found),
        "spare colour": largest(stock.is_colour[side.word] & ~is_found),
        "spare option": largest(stock.is_option[side.word] & ~is_kept),
        "changed": total(~is_kept),
        "kept": total(is_kept),
        "has brand": brands >= 0,
        "brand found": largest(is_brand & is_found),
    }


def _of_codes(stock: Stock, side: Aligned, is_elsewhere: np.ndarray, count: int) -> Columns:
    """A code is "elsewhere" if this pair has only its like, and another record has it exactly."""
    is_short = stock.is_short_code[side.word]
    is_code = is_short | (stock.kinds[side.word] == Kind.CODE)
    is_only_alike = (side.in_name >= FOUND) & (side.best < 1)
    masks = {
        "same short code": is_short & (side.best == 1),
        "code elsewhere": is_code & is_only_alike & is_elsewhere[side.word],
    }
    columns = {name: np.zeros(count) for name in masks}
    for name, mask in masks.items():
        np.maximum.at(columns[name], side.pair[mask], stock.rarity[side.word[mask]] ** 2)
    return columns


def sign_conflict(stock: Stock, left: int, right: int) -> tuple[str, str] | None:
    """A word of both headlines that bears different signs in them, as in C# and C++."""
    signed = stock.left.signed[left], stock.right.signed[right]
    if not any(signed):
        return None
    ours, theirs = (
        {word.plain: signs.get(word.plain, word.shown.strip(",;/()[]-")) for word in words}
        for words, signs in zip(
            (stock.left.words(left), stock.right.words(right)), signed, strict=True
        )
    )
    if "plus" in ours or "plus" in theirs:  # S21 Plus is S21+.
        return None
    both = (word for word in signed[0] | signed[1] if word in ours and word in theirs)
    return next(
        ((ours[w], theirs[w]) for w in both if ours[w].casefold() != theirs[w].casefold()), None
    )


def _compare_quantities(stock: Stock, pairs: np.ndarray) -> Columns:
    left, right, nothing = stock.left.quantities, stock.right.quantities, Comparison()
    found = [
        compare(left[a], right[b]) if left[a] and right[b] else nothing for a, b in pairs.tolist()
    ]
    unlike = [
        unlike_measures(left[a], right[b]) if left[a] and right[b] else (0, 0)
        for a, b in pairs.tolist()
    ]
    differing, coinciding = np.array(unlike, int).reshape(-1, 2).T
    return {
        "unlike": differing,
        "coinciding": coinciding,
        "agreeing": np.array([comparison.agreeing for comparison in found]),
        "converted": np.array([comparison.converted for comparison in found]),
        "conflict": np.array([comparison.conflict is not None for comparison in found], bool),
    }


def log_price_ratios(tables: Tables, pairs: np.ndarray) -> np.ndarray:
    stock = stock_of(tables)
    return np.asarray(np.log(stock.right.prices[pairs[:, 1]] / stock.left.prices[pairs[:, 0]]))


@once_per_tables
def _usual_log_price_ratio(tables: Tables) -> float:
    """One table may have costs and the other retail prices, or another currency."""
    pairs = candidates_of(tables)
    ratios = log_price_ratios(tables, pairs)
    sample = np.flatnonzero(np.isfinite(ratios))[:_PAIRS_AT_ONCE]
    alike = ratios[sample[index_of(tables).cosines(pairs[sample]) > _SURE_COSINE]]
    return float(np.median(alike)) if len(alike) and not tables.is_single else 0.0


def column_similarity(tables: Tables, pairs: np.ndarray, name: str) -> np.ndarray:
    """From -1 to 1, and 0 where either cell is empty."""
    left, right = (
        cells[rows] for cells, rows in zip(plain_cells(tables)[name], pairs.T, strict=True)
    )
    similarity = process.cpdist(left, right, scorer=fuzz.token_sort_ratio) / 100
    return np.where((left != "") & (right != ""), 2 * similarity**2 - 1, 0)


@once_per_tables
def plain_cells(tables: Tables) -> dict[str, list[np.ndarray]]:
    """The left and the right cells of each shared column, and of one table's variant columns."""
    variants = [
        str(f) for f in tables.left.fields if str(f).startswith(VARIANT) and tables.is_single
    ]
    return {
        name: [
            np.array([plain_text(cell[:200]) for cell in side.field(name)], object)
            for side in (tables.left, tables.right)
        ]
        for name in tables.shared_fields + variants
    }
