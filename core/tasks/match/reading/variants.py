"""A product's variants: their rows in a shop's export, and columns that say nothing of them."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse
from sparse_dot_topn import sp_matmul_topn

from core.data.columns import ColumnRole
from core.errors import Notices, some_of
from core.files.header import name_words
from core.files.table import Table
from core.maths.sparse_rows import unit_rows
from core.tasks.match.features.profiling import FEWEST_MATCHES, SIGNIFICANT, z_score
from core.tasks.match.reading.shops import PARENT
from core.tasks.match.records.parsing import WordLists
from core.tasks.match.records.tables import VARIANT, Records, Tables
from core.tasks.match.records.words import plain_text

_FAMILY = ColumnRole(f"handle urlhandle handleid {PARENT.names} itemgroupid", is_exact=True)
_PICTURE = ColumnRole(words="image images img picture pictures photo photos media bild")
_MOST_OPTIONS = 3  # That tell a product's variants apart within one table.
_SAMPLED = 1_000
_LEAST_COSINE, _LEAST_MARGIN = 0.3, 0.1
_LEAST_OVERLAP = 0.5  # Of the two tables' values. Below it they may only be spelt differently.


def family_column(table: Table) -> str | None:
    """Find the column whose value all the rows of one product share in a shop's export."""
    return _FAMILY.guess(table, table.columns)


def picture_rows(table: Table) -> pd.Series:
    """Return whether each row adds only a picture to what its product's first row says."""
    frame, family = table.frame, family_column(table)
    pictures = _PICTURE.named(table.columns)
    if not pictures or len(pictures) == len(table.columns):
        return pd.Series(False, frame.index)
    firsts = pd.DataFrame("", frame.index, frame.columns)
    if family:
        is_later = frame[family].duplicated() & (frame[family] != "")
        firsts = frame.groupby(frame[family].to_numpy()).transform("first")
        firsts = firsts.where(is_later, "", axis=0)
    is_news = (frame != "") & (frame != firsts)
    return is_news[pictures].any(axis=1) & ~is_news.drop(columns=pictures).any(axis=1)


def without_noisy_variants(tables: Tables, notices: Notices) -> Tables:
    """Drop the variant columns on which records with similar titles agree only by chance."""
    left, right = map(_variant_fields, tables.both)
    fewest = 1 + _MOST_OPTIONS * tables.is_single
    if len(names := [name for name in left if name in right]) < fewest:
        return tables
    if len(pairs := _mutual_nearest(tables)) < 2 * FEWEST_MATCHES:
        return tables
    dropped = [n for n in names if _agrees_by_chance(tables, left[n], right[n], pairs)]
    if len(dropped) < fewest:
        return tables
    named = some_of(f"“{left[name].removeprefix(VARIANT)}”" for name in dropped)
    notices.notes.append(f"Not read as part of the name, since like titles differ there: {named}.")
    sides = [
        replace(records, fields=records.fields.drop(columns=[fields[name] for name in dropped]))
        for records, fields in zip(tables.sides.values(), (left, right), strict=False)
    ]
    return Tables(sides[0], sides[-1], tables.candidates_each)


def _variant_fields(records: Records) -> dict[str, str]:
    return {" ".join(name_words(field)): field for field in records.fields_named(VARIANT)}


def _agrees_by_chance(tables: Tables, ours: str, theirs: str, pairs: np.ndarray) -> bool:
    left = tables.left.fields[ours].iloc[pairs[:, 0]].map(plain_text).to_numpy(object)
    right = tables.right.fields[theirs].iloc[pairs[:, 1]].map(plain_text).to_numpy(object)
    are_filled = (left != "") & (right != "")
    left, right = left[are_filled], right[are_filled]
    if len(left) < 2 * FEWEST_MATCHES or np.isin(left, right).mean() < _LEAST_OVERLAP:
        return False
    is_same, by_chance = left == right, left[:, None] == right
    # A column of nearly one value cannot beat chance, and does no harm by agreeing.
    return bool(is_same.mean() < 0.75 and z_score(is_same, by_chance.ravel()) < SIGNIFICANT)


def _mutual_nearest(tables: Tables) -> np.ndarray:
    """Return the pairs that are each other's nearest by their words, with a clear margin. A product
    that comes in several variants has no such pair."""
    ids: dict[str, int] = {}
    lists = [
        WordLists.of([[ids.setdefault(word, len(ids)) for word in text.split()] for text in texts])
        for texts in map(_names, tables.sides.values())
    ]
    counts = [each.matrix(len(ids) + 1) for each in lists]
    frequencies = sum(each.sum(axis=0) for each in counts)
    idf = np.log((len(tables.left) + len(tables.right)) / np.maximum(frequencies, 1))
    vectors = [unit_rows(sparse.csr_array(each * idf)) for each in counts]

    def nearest(side: int, rows: np.ndarray) -> np.ndarray:
        """Return, for each row, its clear nearest in the other table, or -1."""
        ours, theirs = sparse.csr_matrix(vectors[-side][rows]), vectors[side - 1]
        top = sp_matmul_topn(ours, sparse.csr_matrix(theirs.T), 3, sort=True)
        found = np.full(len(rows), -1)
        for n, row in enumerate(rows):
            places = slice(top.indptr[n], top.indptr[n + 1])
            is_other = (top.indices[places] != row) | (not tables.is_single)
            first, second = np.append(top.data[places][is_other], [0, 0])[:2]
            if first >= max(_LEAST_COSINE, second + _LEAST_MARGIN):
                found[n] = top.indices[places][is_other][0]
        return found

    rows = np.random.default_rng(0).permutation(len(tables.left))[:_SAMPLED]
    pairs = np.column_stack([rows, nearest(0, rows)])
    pairs = pairs[pairs[:, 1] > (pairs[:, 0] if tables.is_single else -1)]
    return np.asarray(pairs[nearest(1, pairs[:, 1]) == pairs[:, 0]] if len(pairs) else pairs)


def _names(records: Records) -> list[str]:
    rows = zip(*map(records.field, ("title", "brand", "code")), strict=True)
    return [plain_text(" ".join(cells)[:1000]) for cells in rows]
