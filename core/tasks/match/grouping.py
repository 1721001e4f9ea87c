"""Offers gathered into products, where a product has many and so no pair is another's rival.

The records of both tables are numbered in one run, the left table's first.
"""

from dataclasses import dataclass
from itertools import chain
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import logit

from core.tasks.match.candidates import candidates_of, row_products, unit_rows
from core.tasks.match.evidence import SAME, plain_cells
from core.tasks.match.linkage import Dendrogram, Links, agglomerate, membership
from core.tasks.match.offers import partners_of
from core.tasks.match.products import WordLists, stock_of
from core.tasks.match.records import Tables, once_per_tables
from core.tasks.match.weights import Weights
from core.tasks.match.words import Kind

# The level of two groups, in log odds, is the sum of these times:
_OF_EVIDENCE = 0.5  # the mean log odds of the candidates between them,
_OF_COSINE = 10.0  # the mean cosine of all their pairs,
_OF_SIZE = -0.75  # the log of the count of those pairs, where no column of sellers checks growth,
_OF_CROWDING = 2.0  # the log odds that a record with a partner has several,
_OF_SAME_SELLER = -12.0  # and whether a seller is in both.
_BIAS = -3.7
_SUREST = 3.0  # The log odds of one candidate, so that it cannot outvote many.
_LOWEST = -4.0
_COPY = 12.0
_KIND_WEIGHTS = np.array([1.0, 1.5, 2.5])  # Of words, numbers and codes.
_LONGEST_RUN = 4  # Of words that spell one code.
_MOST_WITH_NAMING_WORD = 8  # Different texts. A commoner word names a range, and no product.
_FEWEST_REPEATED, _SHARE_REPEATED = 3, 0.02  # Of a seller's titles, for it to repeat them often.
_LARGEST_LISTED = 100  # A larger group is held together by its candidates alone.


@dataclass(frozen=True, eq=False)
class Grouping:
    tables: Tables
    node_of: np.ndarray  # (records,). Copies of a record are one node, named by the first.
    dendrogram: Dendrogram

    @classmethod
    def of(cls, tables: Tables, weights: Weights) -> Self:
        """Groups are made twice. The first tell which words the offers of a product agree on."""
        words, importance = _words_of(tables)
        sellers = _sellers(tables, weights)
        node_of = _first_copies(tables, weights, words, sellers)
        sellers = membership(node_of) @ sellers
        is_node = (node_of == np.arange(len(node_of))).astype(np.float32)
        pairs = candidates_of(tables)
        logits = weights.of_pairs(tables, pairs)
        share = np.mean([partners.share_with_several for partners in partners_of(tables)])
        bias = _BIAS + _OF_CROWDING * np.clip(logit(share), -1, 1)

        def dendrogram(importance: np.ndarray, lowest: float) -> Dendrogram:
            vectors = unit_rows(sparse.csr_array(words * importance * is_node[:, None]))

            def level_of(members: sparse.csr_array, links: Links) -> np.ndarray:
                count = (members @ is_node)[links.pairs].prod(axis=1)
                sums, selling = members @ vectors, members @ sellers
                return np.asarray(
                    bias
                    + _OF_EVIDENCE * links.totals / links.counts
                    + _OF_COSINE * row_products(sums, sums, links.pairs) / count
                    + _OF_SIZE * np.log(count) * (sellers.nnz == 0)
                    + _OF_SAME_SELLER * (row_products(selling, selling, links.pairs) > 0)
                )

            # Only a barcode gives log odds of 20, and it needs no words to agree.
            values = np.where(logits > 20, logits, logits.clip(max=_SUREST))
            edges = node_of[_in_one_run(tables, pairs)]
            return agglomerate(len(node_of), edges, values, level_of, lowest)

        groups = dendrogram(importance, 0).groups(0)
        agreement = _agreement(sparse.csr_array(words * is_node[:, None]), groups)
        return cls(tables, node_of, dendrogram(importance * agreement, _LOWEST))

    def logits_of(self, pairs: np.ndarray, alone: np.ndarray) -> np.ndarray:
        """The level at which each pair comes into one group. The pairs that never do are ranked,
        below all others, by the log odds that they have alone."""
        levels = self.dendrogram.levels(self.node_of[_in_one_run(self.tables, pairs)])
        apart = _LOWEST - np.logaddexp(0, -_OF_EVIDENCE * alone)
        return np.where(levels > -np.inf, levels.clip(max=_COPY), apart)

    def groups(self, level: float) -> np.ndarray:
        return np.asarray(self.dendrogram.groups(level)[self.node_of])

    def pairs(self, level: float) -> np.ndarray:
        """(pairs, 2): the rows that share a group at this level, whether candidates or not."""
        members = pd.DataFrame({"group": self.groups(level)}).reset_index()
        members = members[members.groupby("group").transform("size") <= _LARGEST_LISTED]
        pairs = members.merge(members, on="group")[["index_x", "index_y"]].to_numpy(np.int64)
        if self.tables.is_single:
            return pairs[pairs[:, 0] < pairs[:, 1]]
        left = len(self.tables.left)
        return np.asarray(pairs[(pairs[:, 0] < left) & (pairs[:, 1] >= left)] - [0, left])


def _in_one_run(tables: Tables, pairs: np.ndarray) -> np.ndarray:
    return np.asarray(pairs + np.array([0, 0 if tables.is_single else len(tables.left)]))


@once_per_tables
def _words_of(tables: Tables) -> tuple[sparse.csr_array, np.ndarray]:
    """A (records, words) matrix, and each word's importance. A run of words that spells a code
    or a number of another record, as "kx 100" does, counts as that."""
    stock = stock_of(tables)
    spelt = {word: n for n, word in enumerate(stock.words) if stock.kinds[n] != Kind.WORD}

    def joined(ids: list[int]) -> list[int]:
        words, found, start = [stock.words[n] for n in ids], [], 0
        while start < len(ids):
            ends = range(min(start + _LONGEST_RUN, len(ids)), start + 1, -1)
            end = next((end for end in ends if "".join(words[start:end]) in spelt), start + 1)
            found.append(spelt.get("".join(words[start:end]), ids[start]))
            start = end
        return found

    sides = [getattr(stock, side) for side in tables.sides]
    lists = [
        joined(ids.tolist()) for s in sides for ids in np.split(s.names.ids, s.names.starts[1:-1])
    ]
    signed: dict[str, int] = {}  # A name with a sign, such as S21+, is a further code.
    for ids, names in zip(lists, chain.from_iterable(side.signed for side in sides), strict=True):
        ids += [
            signed.setdefault(n.casefold(), len(stock.words) + len(signed)) for n in names.values()
        ]
    kinds = np.append(stock.kinds, np.full(len(signed), Kind.CODE))
    words = WordLists.of(lists).matrix(len(kinds))
    idf = np.log((len(lists) + 20) / words.sum(axis=0).clip(min=1))
    return words, (idf * _KIND_WEIGHTS[kinds]).astype(np.float32)


def _agreement(words: sparse.csr_array, groups: np.ndarray) -> np.ndarray:
    """For each word, the chance that another offer in a group has it, given that one does."""
    members = membership(groups)
    having, sizes = (members @ words).tocoo(), members @ (words.sum(axis=1) > 0)
    others = sizes[having.row] - 1
    count = having.data * (others > 0)
    agreeing = np.bincount(having.col, count * (count - 1) / others.clip(min=1), words.shape[1])
    return np.asarray((agreeing + 1) / (np.bincount(having.col, count, words.shape[1]) + 2), "f4")


def _cells(tables: Tables, name: str) -> np.ndarray:
    return np.concatenate(plain_cells(tables)[name][: len(tables.sides)])


def _sellers(tables: Tables, weights: Weights) -> sparse.csr_array:
    """(records, sellers), by the columns in which the weights take agreement for one seller's."""
    records = sum(map(len, tables.sides.values()))
    columns = [sparse.csr_array((records, 1), dtype=np.float32)]
    for name in (n for n in tables.shared_fields if SAME + n in weights.features):
        cells = _cells(tables, name)
        rows = np.flatnonzero(cells != "")
        places = rows, pd.factorize(cells[rows])[0]
        columns.append(sparse.csr_array((np.ones(len(rows), "f4"), places), (records, records)))
    return sparse.hstack(columns, format="csr")


def _first_copies(
    tables: Tables, weights: Weights, words: sparse.csr_array, sellers: sparse.csr_array
) -> np.ndarray:
    """For each record, the first with its text, barcode and telling columns. Some sellers give
    many products one bare title, such as "washing machine", so those are no copies."""
    stock, rows = stock_of(tables), np.arange(words.shape[0])
    sides = [getattr(stock, side) for side in tables.sides]
    keys = pd.DataFrame(
        {name: _cells(tables, name) for name in tables.shared_fields if name in weights.features}
        | {"text": [" ".join(text.casefold().split()) for s in sides for text in s.headlines]}
        | {"barcode": np.concatenate([side.barcodes for side in sides])}
    )
    first = pd.Series(rows).groupby([keys[c] for c in keys]).transform("first").to_numpy()
    listings = membership(first) @ sellers  # (texts, sellers)
    repeated, listed = (listings > 1).sum(axis=0), (listings > 0).sum(axis=0)
    often_repeats = repeated >= np.maximum(_FEWEST_REPEATED, _SHARE_REPEATED * listed)
    is_naming = words[first == rows].sum(axis=0) <= _MOST_WITH_NAMING_WORD
    is_bare = (sellers @ often_repeats > 0) & (words @ is_naming == 0)
    return np.where(is_bare | (words.sum(axis=1) == 0), rows, first)
