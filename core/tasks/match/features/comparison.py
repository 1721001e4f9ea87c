"""Comparison features: how far a pair's words, codes, numbers, brands and prices agree."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from rapidfuzz import fuzz, process
from scipy import sparse

from core.compute import parallel
from core.compute.memory import release_freed_memory
from core.tasks.match.features.alignment import FOUND, Aligned, align
from core.tasks.match.features.blocking import candidates_of, cosines_of
from core.tasks.match.records.parsing import ParsedTables, parse_records
from core.tasks.match.records.quantities import SizeComparison, compare_sizes
from core.tasks.match.records.tables import VARIANT, Tables, in_blocks, once_per_tables
from core.tasks.match.records.words import Kind, plain_text

SAME = "same "  # The prefix of the feature that says whether a column's cells are equal.

_PAIRS_AT_ONCE, _PRICES_COMPARED = 20_000, 50_000
_SURE_COSINE = 0.6

Columns = dict[str, np.ndarray]


@dataclass(frozen=True)
class Comparisons:
    """These are some pairs' comparison features. None changes if the two tables change places."""

    features: pd.DataFrame  # (pairs, features)
    differing: sparse.csr_array  # (pairs, words): 1 for a word that only one record has.

    def __getitem__(self, rows: np.ndarray) -> "Comparisons":
        return Comparisons(self.features.iloc[rows].reset_index(drop=True), self.differing[rows])

    def matrix(self, names: list[str]) -> np.ndarray:
        """Return the named features. One that these tables lack is 0."""
        return self.features.reindex(columns=names, fill_value=0).to_numpy(np.float32)

    def weighted_sum(self, weights: Mapping[str, float]) -> np.ndarray:
        """Return `matrix` times the weights, without making that matrix."""
        total = np.zeros(len(self.features))
        for name in filter(self.features.__contains__, weights):
            total += np.float64(weights[name]) * self.features[name].to_numpy()
        return total

    def has(self, *names: str) -> np.ndarray:
        """Return a mask of the pairs for which any of the named features is not 0."""
        return np.asarray(self.matrix(list(names)).any(axis=1))


def compare_pairs(tables: Tables, pairs: np.ndarray) -> Comparisons:
    return compare_candidates(tables) if pairs is candidates_of(tables) else _gather(tables, pairs)


@once_per_tables
def compare_candidates(tables: Tables) -> Comparisons:
    candidates = candidates_of(tables)
    release_freed_memory()
    compared = _gather(tables, candidates)
    release_freed_memory()
    return compared


def _gather(tables: Tables, pairs: np.ndarray) -> Comparisons:
    names = _of_block(tables, pairs[:0]).features.columns  # This also works out what blocks share.
    features, differing, done = np.empty((len(names), len(pairs)), np.float32), [], 0
    for block in parallel.map_in_threads(_of_block, tables, in_blocks(pairs, _PAIRS_AT_ONCE)):
        features[:, done : (done := done + len(block.features))] = block.features.to_numpy().T
        differing.append(block.differing)
    return Comparisons(
        pd.DataFrame(features.T, columns=names, copy=False), sparse.vstack(differing, "csr")
    )


def _of_block(tables: Tables, pairs: np.ndarray) -> Comparisons:
    of_words = compare_words(tables, pairs, align(tables, pairs))
    price_gap = np.abs(log_price_ratios(tables, pairs) - _usual_log_price_ratio(tables))
    features = {
        "cosine": cosines_of(tables, pairs),
        "both priced": np.isfinite(price_gap),
        "price gap": np.sqrt(np.nan_to_num(price_gap).clip(max=2)),
        "variants differ": np.zeros(len(pairs), bool),
    }
    for name, cells in plain_cells(tables).items():
        left, right = cells[0][pairs[:, 0]], cells[1][pairs[:, 1]]
        if not name.startswith(VARIANT):
            features[name] = column_similarity(tables, pairs, name)
            features[SAME + name] = (left == right) & (left != "")
        elif tables.is_single:  # Another table may spell its sizes and colours in another way.
            features["variants differ"] |= (left != right) & (left != "") & (right != "")
    both = pd.concat([of_words.features, pd.DataFrame(features, dtype=np.float32)], axis=1)
    return Comparisons(both, of_words.differing)


def compare_words(tables: Tables, pairs: np.ndarray, sides: tuple[Aligned, Aligned]) -> Comparisons:
    """Compute the features that need no search of the tables, which a page can wait for."""
    parsed = parse_records(tables)
    a, b = (side_features(parsed, n, sides[n], pairs[:, n]) for n in (0, 1))
    less, more = ({name: pick(a[name], b[name]) for name in a} for pick in (np.minimum, np.maximum))
    agreeing, converted, unrelated, coinciding, conflicting = _size_counts(parsed, pairs)
    has_no_same_code = more["same code"] + more["same short code"] == 0
    barcodes = parsed.left.barcodes[pairs[:, 0]], parsed.right.barcodes[pairs[:, 1]]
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
        "code elsewhere": more["code elsewhere"] * has_no_same_code,
        "alike code": more["alike code"] * (more["same code"] == 0),
        "near code": more["near code"] * (more["alike code"] == 0),
        "codes conflict": (less["has code"] > 0) & (more["alike code"] == 0),
        "spare codes": less["spare code"],
        "spare code": more["spare code"],
        "shared numbers": np.log1p((less["shared numbers"] - coinciding).clip(min=0)),
        "numbers conflict": less["spare numbers"] > converted + unrelated,
        "signs conflict": _signs_conflict(parsed, pairs),
        "spare number": more["spare numbers"] > converted,
        "same quantities": agreeing > 0,
        "quantities conflict": conflicting,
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
    shape = len(pairs), len(parsed.words)
    differing = sparse.csr_array((np.ones(len(rows), np.float32), (rows, words)), shape).sign()
    return Comparisons(pd.DataFrame(features, dtype=np.float32), differing)


def side_features(parsed: ParsedTables, number: int, side: Aligned, rows: np.ndarray) -> Columns:
    """Summarise the aligned words of each pair's left (0) or right (1) record."""

    def total(values: np.ndarray) -> np.ndarray:
        return np.bincount(side.pair, values, len(rows))

    def largest(values: np.ndarray) -> np.ndarray:
        result = np.zeros(len(rows))
        np.maximum.at(result, side.pair, values.astype(float))
        return result

    rarity, best, brands = parsed.rarity[side.word], side.best, parsed.both[number].brands[rows]
    is_code, is_number = (parsed.kinds[side.word] == kind for kind in (Kind.CODE, Kind.NUMBER))
    is_found, is_brand = best >= FOUND, side.word == brands[side.pair]
    is_short = parsed.is_short_code[side.word]
    # A code is "elsewhere" if this pair has only its like, and another record has it exactly.
    is_elsewhere = (side.in_name >= FOUND) & (best < 1) & parsed.in_other_records[number][side.word]
    # A near miss is a typo in a long word, but makes another product of a code or of AA.
    is_kept = (side.in_name == 1) | ((side.in_name >= FOUND) & parsed.is_long_word[side.word])
    weight = total(rarity).clip(min=1e-6)
    return {
        "covered": total(rarity * side.in_name) / weight,
        "covered anywhere": total(rarity * best) / weight,
        "shared rarity": total(rarity * side.in_name),
        "rarest shared": largest(rarity * (side.in_name == 1)),
        "missing": total(rarity * (1 - best)),
        "has code": largest(is_code),
        "same code": largest(is_code * (best == 1) * rarity**2),
        "same short code": largest(is_short * (best == 1) * rarity**2),
        "code elsewhere": largest((is_code | is_short) * is_elsewhere * rarity**2),
        "alike code": largest(is_code * is_found * best * rarity**2),
        "near code": largest(is_code * best),
        "spare code": largest(is_code * ~is_found * rarity),
        "shared numbers": total(is_number & is_found),
        "spare numbers": total(is_number & ~is_found),
        "spare colour": largest(parsed.is_colour[side.word] & ~is_found),
        "spare option": largest(parsed.is_option[side.word] & ~is_kept),
        "changed": total(~is_kept),
        "kept": total(is_kept),
        "has brand": brands >= 0,
        "brand found": largest(is_brand & is_found),
    }


def sign_conflict(parsed: ParsedTables, left: int, right: int) -> tuple[str, str] | None:
    """Find a word of both headlines that bears different signs in them, as in C# and C++."""
    signed = parsed.left.signed[left], parsed.right.signed[right]
    if not any(signed):
        return None
    headlines = parsed.left.words(left), parsed.right.words(right)
    ours, theirs = (
        {word.plain: signs.get(word.plain, word.shown.strip(",;/()[]-")) for word in words}
        for words, signs in zip(headlines, signed, strict=True)
    )
    if "plus" in ours or "plus" in theirs:  # S21 Plus is S21+.
        return None
    both = (word for word in signed[0] | signed[1] if word in ours and word in theirs)
    differing = (word for word in both if ours[word].casefold() != theirs[word].casefold())
    return next(((ours[word], theirs[word]) for word in differing), None)


def _signs_conflict(parsed: ParsedTables, pairs: np.ndarray) -> np.ndarray:
    conflicts = parsed.left.is_signed[pairs[:, 0]] | parsed.right.is_signed[pairs[:, 1]]
    conflicts[conflicts] = [
        bool(sign_conflict(parsed, *pair)) for pair in pairs[conflicts].tolist()
    ]
    return np.asarray(conflicts)


def _size_counts(parsed: ParsedTables, pairs: np.ndarray) -> np.ndarray:
    """Compare each distinct pair of sizes once."""
    (in_left, left), (in_right, right) = (side.distinct_quantities for side in parsed.both)
    places, keys = pd.factorize(in_left[pairs[:, 0]] * len(right) + in_right[pairs[:, 1]])
    sizes = ((left[key // len(right)], right[key % len(right)]) for key in keys.tolist())
    found = (compare_sizes(*pair) if all(pair) else SizeComparison() for pair in sizes)
    counts = [(c.agreeing, c.converted, c.unrelated, c.coinciding, bool(c.conflict)) for c in found]
    return np.array(counts, int).reshape(-1, 5)[places].T


def log_price_ratios(tables: Tables, pairs: np.ndarray) -> np.ndarray:
    parsed = parse_records(tables)
    return np.asarray(np.log(parsed.right.prices[pairs[:, 1]] / parsed.left.prices[pairs[:, 0]]))


@once_per_tables
def _usual_log_price_ratio(tables: Tables) -> float:
    """Estimate the tables' price ratio: one may list costs, or use another currency."""
    pairs = candidates_of(tables)
    ratios = log_price_ratios(tables, pairs)
    sample = np.flatnonzero(np.isfinite(ratios))[:_PRICES_COMPARED]
    alike = ratios[sample[cosines_of(tables, pairs[sample]) > _SURE_COSINE]]
    return float(np.median(alike)) if len(alike) and not tables.is_single else 0.0


def column_similarity(tables: Tables, pairs: np.ndarray, name: str) -> np.ndarray:
    """Return similarities from -1 to 1, and 0 where either cell is empty."""
    left, right = (plain_cells(tables)[name][n][pairs[:, n]] for n in (0, 1))
    similarity = process.cpdist(left, right, scorer=fuzz.token_sort_ratio) / 100
    return np.where((left != "") & (right != ""), 2 * similarity**2 - 1, 0)


@once_per_tables
def plain_cells(tables: Tables) -> dict[str, list[np.ndarray]]:
    """Return the left and right cells of each shared column, and of one table's variants."""
    variants = tables.left.fields_named(VARIANT) if tables.is_single else []
    return {
        name: [
            np.array([plain_text(cell[:200]) for cell in side.field(name)], object)
            for side in tables.both
        ]
        for name in tables.shared_fields + variants
    }
