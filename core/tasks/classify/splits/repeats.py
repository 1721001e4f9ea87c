"""Finding the texts that repeat one another, exactly or nearly."""

import re
import unicodedata
from collections.abc import Hashable, Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np
from scipy import sparse

from core.tasks.classify.features.ngrams import find_ngrams, in_chunks

_ALIKE = 0.7  # The Jaccard similarity, of words and word pairs, that makes a near-repeat.
# Emoji, signs and a number's own marks tell texts apart, so they are not among these.
_INCIDENTAL = re.compile(
    r"""[\s;!?'"`‘’“”«»。、\u00ad\u200b]|[.,:](?![\d()])|(?<!\d)[.,]|[-–—](?!\d)"""
)
# MinHash then proposes 99% of such pairs. datasketch hashes one text at a time, and takes 15 times
# as long: about a minute for the 200,000 texts of `benchmarks/classify/costs.py`.
_BANDS, _ROWS = 12, 3


def normalise_text(text: str) -> str:
    """Return what exact repeats share, however they are cased, spaced or punctuated."""
    return _INCIDENTAL.sub("", unicodedata.normalize("NFKC", text).casefold()) or text


def exact_groups(values: Sequence[Hashable]) -> np.ndarray:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values], np.int64)


def near_groups(words: Sequence[np.ndarray], exact: np.ndarray) -> np.ndarray:
    """Return a group for each text, given its hashed words. A chain of near-repeats is one."""
    _, firsts = np.unique(exact, return_index=True)
    texts = [words[n] if len(words[n]) else np.array([2 + n], np.uint64) for n in firsts]

    @lru_cache(maxsize=4096)
    def shingles(number: int) -> set[object]:
        keys = texts[number].tolist()
        return {*keys, *pairwise(keys)}

    def are_alike(a: int, b: int) -> bool:
        return len(shingles(a) & shingles(b)) >= _ALIKE * len(shingles(a) | shingles(b))

    proposed = _candidate_pairs(np.concatenate([_signatures(part) for part in in_chunks(texts)]))
    links = proposed[np.array([are_alike(a, b) for a, b in proposed.tolist()], bool)]
    graph = sparse.coo_array((np.ones(len(links)), tuple(links.T)), shape=(len(texts),) * 2)
    return np.asarray(sparse.csgraph.connected_components(graph, directed=False)[1][exact])


def merged(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return groups in which rows are together if either grouping has them so."""
    offset = first.max() + 1
    size = offset + second.max() + 1
    graph = sparse.coo_array((np.ones(len(first)), (first, offset + second)), shape=(size, size))
    return np.asarray(sparse.csgraph.connected_components(graph, directed=False)[1][first])


def _signatures(texts: Sequence[np.ndarray]) -> np.ndarray:
    """Return (texts, hashes) MinHash signatures: each text's least shingle in several orders."""
    ngrams = find_ngrams(texts, 2, plain=True)
    order = np.argsort(ngrams.text, kind="stable")
    keys, starts = ngrams.key[order], np.searchsorted(ngrams.text[order], np.arange(len(texts)))
    orderings = np.random.default_rng(0).integers(2**63, size=_BANDS * _ROWS, dtype=np.uint64)
    return np.stack([np.minimum.reduceat(keys * (2 * n + 1), starts) for n in orderings], axis=1)


def _candidate_pairs(signatures: np.ndarray) -> np.ndarray:
    """Return the (pairs, 2) texts whose signatures agree in a whole band, and in much else."""
    pairs = []
    for band in np.split(signatures, _BANDS, axis=1):
        bucket = band.sum(axis=1)
        order = np.argsort(bucket, kind="stable")
        for gap in (1, 2, 3):
            a, b = order[:-gap], order[gap:]
            a, b = (side[bucket[a] == bucket[b]] for side in (a, b))
            is_close = (signatures[a] == signatures[b]).mean(axis=1) >= _ALIKE - 0.25
            pairs.append(np.stack([a[is_close], b[is_close]], axis=1))
    return np.unique(np.concatenate(pairs), axis=0)
