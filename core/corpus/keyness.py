"""The words and phrases that set one side apart from the other.

The size of a lead is its log-odds with a prior (Monroe et al. 2008). That takes every use for new
evidence, though words come in bursts. So whether a lead is more than chance is judged by the
documents that hold the uses (Lijffijt et al. 2016).
"""

import numpy as np
import pandas as pd
from scipy import sparse

from core.corpus.chance import FALSE_DISCOVERIES, adjusted, chance_of
from core.corpus.groups import Sides
from core.corpus.terms import FEWEST_USES, LONGEST_PHRASE, Terms

PRIOR = 0.1  # Each side gets this share of its length again, used as both sides use words.
PER = 10_000  # Rates are for so many words.
WIDESPREAD = 0.002  # The p by documents that a term needs too, when passages are tested.

_BEST_DEALS = 4  # With few documents, a lead must be as large as so few deals could give.
_STEADY = 1.64  # The z that a term must keep without the document that uses it most.
_OWN_LEAD = 0.3  # Log-odds by which “too big” must pass “too” and “big”, to be worth a row.
_MOSTLY = 0.8


def log_odds(uses: np.ndarray, words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return Monroe's δ and its z, from (2, terms) uses in (2,) totals of words."""
    n = words[:, None]
    y = uses + PRIOR * n * uses.sum(axis=0).clip(min=1) / n.sum()
    odds = np.log(y / ((1 + PRIOR) * n - y).clip(min=0.5))
    return (delta := odds[0] - odds[1]), delta / np.sqrt((1 / y).sum(axis=0))


def keyness(sides: Sides) -> pd.DataFrame:
    """Return a row for each term, indexed as the corpus's are. The first side's come first, and
    each side's start with its strongest."""
    corpus, terms, words = sides.corpus, sides.corpus.terms, sides.words
    by_document = _by_document(terms.counts, corpus.document_of)
    of_sides = [by_document[mask] for mask in sides.masks]
    uses = np.array([side.sum(axis=0) for side in of_sides])
    delta, z = log_odds(uses, words)
    most = np.array(list(map(_most_in_a_row, of_sides))) * np.array([delta > 0, delta < 0])
    steady = np.sign(delta) * log_odds(uses - most, words)[1]

    is_listed = (uses.sum(axis=0) >= FEWEST_USES) & _stand_alone(terms, delta)
    listed = np.flatnonzero(is_listed & ~_are_fragments(terms, uses.sum(axis=0), is_listed))
    of_documents = by_document[:, listed], corpus.document_words, sides.of_documents
    is_widespread = np.ones(len(listed), bool)
    if sides.is_by_document:
        p = _chance(*of_documents)
    else:
        p = _chance(terms.counts[:, listed], corpus.passage_words, sides.of_passages)
        if (most_p := max(WIDESPREAD, _BEST_DEALS / sides.deals)) < 1:
            is_widespread = _chance(*of_documents) <= most_p
    q, is_word = np.ones(len(p)), terms.table["words"].to_numpy()[listed] == 1
    for family in (is_word, ~is_word):
        q[family] = adjusted(p[family])

    delta, steady = delta[listed], steady[listed]
    is_distinctive = (q <= FALSE_DISCOVERIES) & (steady >= _STEADY) & is_widespread
    columns = {
        "term": terms.table["term"].array[listed],
        "side": np.where(delta > 0, *sides.names),
        "is_distinctive": is_distinctive.astype(int),
        "times_as_often": np.exp(abs(delta)),
        "log_odds": delta,
        "z": z[listed],
        "p": p,
        "q": q,
    }
    for side, name in enumerate(("first", "second")):
        having = np.bincount(of_sides[side].indices, minlength=len(terms.table))
        columns[f"uses_in_{name}"] = uses[side, listed]
        columns[f"documents_in_{name}"] = having[listed]
        columns[f"rate_in_{name}"] = PER * uses[side, listed] / words[side]
    return pd.DataFrame(columns, listed).iloc[np.lexsort([-steady, ~is_distinctive, delta <= 0])]


def _chance(counts: sparse.csr_array, lengths: np.ndarray, side_of: np.ndarray) -> np.ndarray:
    units = np.flatnonzero(side_of >= 0)
    return chance_of(counts[units], lengths[units], side_of[units] == 0)


def _by_document(counts: sparse.csr_array, document_of: np.ndarray) -> sparse.csr_array:
    if len(document_of) == document_of[-1] + 1:
        return counts
    places = np.array([document_of, np.arange(len(document_of))], np.int32)
    return sparse.csr_array((np.ones(len(document_of), counts.dtype), places)) @ counts


def _most_in_a_row(counts: sparse.csr_array) -> np.ndarray:
    """Return each term's uses in its busiest document, unless that is the only one."""
    most = np.zeros(counts.shape[1], counts.dtype)
    if counts.shape[0] > 1:
        np.maximum.at(most, counts.indices, counts.data)
    return most


def _stand_alone(terms: Terms, delta: np.ndarray) -> np.ndarray:
    """Mask the words, and the phrases that end in a content word. One that starts with a function
    word must also say more than its parts, as “too big” does and “the dress” does not."""
    table, sign = terms.table, np.sign(delta)
    of_parts = np.maximum(*(sign * delta[table[part].to_numpy()] for part in ("head", "tail")))
    is_whole = table["starts_content"] | (abs(delta) > of_parts + _OWN_LEAD)
    is_whole &= ~table["term"].str.startswith("'")
    return np.asarray((table["words"] == 1) | (table["ends_content"] & is_whole))


def _are_fragments(terms: Terms, uses: np.ndarray, is_listed: np.ndarray) -> np.ndarray:
    """Mask the phrases whose uses are mostly those of a longer one that is listed."""
    within, table = np.zeros(len(uses)), terms.table
    for length in range(LONGEST_PHRASE, 2, -1):
        rows = np.flatnonzero(table["words"] == length)
        held = np.maximum(uses[rows] * is_listed[rows], within[rows])
        for part in ("head", "tail"):
            np.maximum.at(within, table[part].to_numpy()[rows], held)
    return np.asarray(within >= _MOSTLY * uses)
