"""Clustering offers into products, where a product has many and so no pair is another's rival.

The records of both tables are numbered as the nodes of one graph, the left table's first.
"""

from dataclasses import dataclass
from itertools import chain
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import logit

from core.maths.sparse_rows import row_products, unit_rows
from core.tasks.match.features.blocking import candidates_of
from core.tasks.match.features.comparison import SAME, plain_cells
from core.tasks.match.features.profiling import partners_of
from core.tasks.match.grouping.agglomerative import Dendrogram, Links, agglomerate, membership
from core.tasks.match.models.logistic import LogisticModel
from core.tasks.match.records.parsing import WordLists, parse_records
from core.tasks.match.records.tables import Tables, once_per_tables
from core.tasks.match.records.words import Kind

# The level of two clusters, in log odds, is the sum of these times:
_OF_LOGITS = 0.5  # the mean log odds of the candidates between them,
_OF_COSINE = 10.0  # the mean cosine of all their pairs,
_OF_SIZE = -0.75  # the log of the count of those pairs, where no column of sellers checks growth,
_OF_PARTNERS = 2.0  # the log odds that a record with a partner has several,
_OF_SAME_SELLER = -12.0  # and whether a seller is in both.
_BIAS = -3.7
_LARGEST_LOGIT = 3.0  # The log odds of one candidate, so that it cannot outvote many.
_LOWEST = -4.0
_COPY = 12.0
_KIND_WEIGHTS = np.array([1.0, 1.5, 2.5])  # Of words, numbers and codes.
_LONGEST_RUN = 4  # Of words that spell one code.
_MOST_WITH_NAMING_WORD = 8  # Different texts. A commoner word names a range, and no product.
_FEWEST_REPEATED, _SHARE_REPEATED = 3, 0.02  # Of a seller's titles, for it to repeat them often.
_LARGEST_LISTED = 100  # A larger cluster is held together by its candidates alone.


@dataclass(frozen=True, eq=False)
class Clustering:
    tables: Tables
    node_of: np.ndarray  # (records,). Copies of a record are one node, named by the first.
    dendrogram: Dendrogram

    @classmethod
    def of(cls, tables: Tables, logistic: LogisticModel) -> Self:
        """Cluster twice. The first clusters tell which words the offers of a product agree on."""
        words, importance = _words_of(tables)
        sellers = _sellers(tables, logistic)
        node_of = _first_copies(tables, logistic, words, sellers)
        sellers = membership(node_of) @ sellers
        is_node = (node_of == np.arange(len(node_of))).astype(np.float32)
        pairs = candidates_of(tables)
        logits = logistic.pair_logits(tables, pairs)
        share = np.mean([partners.share_with_several for partners in partners_of(tables)])
        bias = _BIAS + _OF_PARTNERS * np.clip(logit(share), -1, 1)

        def dendrogram(importance: np.ndarray, lowest: float) -> Dendrogram:
            vectors = unit_rows(sparse.csr_array(words * importance * is_node[:, None]))

            def level_of(members: sparse.csr_array, links: Links) -> np.ndarray:
                count = (members @ is_node)[links.pairs].prod(axis=1)
                sums, selling = members @ vectors, members @ sellers
                return np.asarray(
                    bias
                    + _OF_LOGITS * links.totals / links.counts
                    + _OF_COSINE * row_products(sums, sums, links.pairs) / count
                    + _OF_SIZE * np.log(count) * (sellers.nnz == 0)
                    + _OF_SAME_SELLER * (row_products(selling, selling, links.pairs) > 0)
                )

            # Only a barcode gives log odds of 20, and it needs no words to agree.
            values = np.where(logits > 20, logits, logits.clip(max=_LARGEST_LOGIT))
            edges = node_of[tables.numbered_together(pairs)]
            return agglomerate(len(node_of), edges, values, level_of, lowest)

        clusters = dendrogram(importance, 0).clusters(0)
        agreement = _agreement(sparse.csr_array(words * is_node[:, None]), clusters)
        return cls(tables, node_of, dendrogram(importance * agreement, _LOWEST))

    def logits_of(self, pairs: np.ndarray, alone: np.ndarray) -> np.ndarray:
        """Return the level at which each pair joins one cluster. The pairs that never do are
        ranked, below all others, by the logits that they have alone."""
        levels = self.dendrogram.levels(self.node_of[self.tables.numbered_together(pairs)])
        apart = _LOWEST - np.logaddexp(0, -_OF_LOGITS * alone)
        return np.where(levels > -np.inf, levels.clip(max=_COPY), apart)

    def clusters(self, level: float) -> np.ndarray:
        return np.asarray(self.dendrogram.clusters(level)[self.node_of])

    def pairs(self, level: float) -> np.ndarray:
        """Return the (pairs, 2) rows that share a cluster at this level, candidates or not."""
        members = pd.DataFrame({"cluster": self.clusters(level)}).reset_index()
        members = members[members.groupby("cluster").transform("size") <= _LARGEST_LISTED]
        pairs = members.merge(members, on="cluster")[["index_x", "index_y"]].to_numpy(np.int64)
        if self.tables.is_single:
            return pairs[pairs[:, 0] < pairs[:, 1]]
        left = len(self.tables.left)
        return np.asarray(pairs[(pairs[:, 0] < left) & (pairs[:, 1] >= left)] - [0, left])


@once_per_tables
def _words_of(tables: Tables) -> tuple[sparse.csr_array, np.ndarray]:
    """Return a (records, words) matrix, and each word's importance. A run of words that spells a
    code or a number of another record, as "kx 100" does, counts as that."""
    parsed = parse_records(tables)
    spelt = {word: n for n, word in enumerate(parsed.words) if parsed.kinds[n] != Kind.WORD}

    def joined(ids: list[int]) -> list[int]:
        words, found, start = [parsed.words[n] for n in ids], [], 0
        while start < len(ids):
            ends = range(min(start + _LONGEST_RUN, len(ids)), start + 1, -1)
            end = next((end for end in ends if "".join(words[start:end]) in spelt), start + 1)
            found.append(spelt.get("".join(words[start:end]), ids[start]))
            start = end
        return found

    split = (np.split(side.names.ids, side.names.starts[1:-1]) for side in parsed.sides)
    lists = [joined(ids.tolist()) for ids in chain.from_iterable(split)]
    signed: dict[str, int] = {}  # A name with a sign, such as S21+, is a further code.
    for ids, names in zip(lists, chain(*(side.signed for side in parsed.sides)), strict=True):
        for name in names.values():
            ids.append(signed.setdefault(name.casefold(), len(parsed.words) + len(signed)))
    kinds = np.append(parsed.kinds, np.full(len(signed), Kind.CODE))
    words = WordLists.of(lists).matrix(len(kinds))
    idf = np.log((len(lists) + 20) / words.sum(axis=0).clip(min=1))
    return words, (idf * _KIND_WEIGHTS[kinds]).astype(np.float32)


def _agreement(words: sparse.csr_array, clusters: np.ndarray) -> np.ndarray:
    """Return, for each word, the chance that a second offer in a cluster has it, if one does."""
    members = membership(clusters)
    having, sizes = (members @ words).tocoo(), members @ (words.sum(axis=1) > 0)
    others = sizes[having.row] - 1
    count = having.data * (others > 0)
    agreeing = np.bincount(having.col, count * (count - 1) / others.clip(min=1), words.shape[1])
    return np.asarray((agreeing + 1) / (np.bincount(having.col, count, words.shape[1]) + 2), "f4")


def _cells(tables: Tables, name: str) -> np.ndarray:
    return np.concatenate(plain_cells(tables)[name][: len(tables.sides)])


def _sellers(tables: Tables, logistic: LogisticModel) -> sparse.csr_array:
    """Return a (records, sellers) matrix, from the columns that the model takes for sellers."""
    records = tables.record_count
    columns = [sparse.csr_array((records, 1), dtype=np.float32)]
    for name in (n for n in tables.shared_fields if SAME + n in logistic.features):
        cells = _cells(tables, name)
        rows = np.flatnonzero(cells != "")
        places = rows, pd.factorize(cells[rows])[0]
        columns.append(sparse.csr_array((np.ones(len(rows), "f4"), places), (records, records)))
    return sparse.hstack(columns, format="csr")


def _first_copies(
    tables: Tables, logistic: LogisticModel, words: sparse.csr_array, sellers: sparse.csr_array
) -> np.ndarray:
    """Return, for each record, the first with its text, barcode and informative columns. Some
    sellers give many products one bare title, such as "washing machine", so those are no copies."""
    sides, rows = parse_records(tables).sides, np.arange(words.shape[0])
    keys = pd.DataFrame(
        {name: _cells(tables, name) for name in tables.shared_fields if name in logistic.features}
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
