"""Families: products that are one model in several sizes, colours, capacities or packs."""

import re

import numpy as np
import pandas as pd
from scipy import sparse

from core.maths.sparse_rows import row_products, unit_rows
from core.tasks.match.grouping.agglomerative import Links, agglomerate, membership
from core.tasks.match.grouping.candidates import siblings
from core.tasks.match.grouping.features import FEATURES
from core.tasks.match.grouping.merging import Grouping
from core.tasks.match.grouping.terms import EDITION, Role
from core.tasks.match.records.offers import Offers

_LEAST_COSINE, _AKIN = 0.75, 0.25
_MODEL = re.compile(r"(?<=\d\d)[^\W\d]+\d?$")  # What is added to a code for a colour or a market.
_FEWEST_SWAPS = 2


def variant_terms(grouping: Grouping, offers: Offers) -> pd.DataFrame:
    """List the pairs of words that part one seller's offers often, and one product's seldom."""
    terms, statistics = grouping.scorer.terms, grouping.scorer.statistics
    swapped = statistics.swapped.matrix()
    spare = (swapped - _FEWEST_SWAPS * statistics.together.matrix()).tocoo()
    found = pd.DataFrame({"one": spare.row, "other": spare.col, "swaps": spare.data})
    found = found[found["swaps"] >= _FEWEST_SWAPS]
    # A word that mostly opens a title is a brand, and another brand's product is no variant.
    openings = pd.Series([text.partition(" ")[0].casefold() for text in offers.headlines])
    opens = openings.value_counts().reindex(terms.names, fill_value=0).to_numpy()
    is_brand = 2 * opens > terms.stated.sum(axis=0)
    may_vary = ~is_brand & ((terms.roles == Role.WORD) | (statistics.parting >= 1))
    found = found[may_vary[found["one"]] & may_vary[found["other"]]]
    return found.sort_values("swaps", ascending=False, kind="stable")


def may_be_variants(evidence: np.ndarray) -> np.ndarray:
    """Mask the pairs of products that share a name or a model, and differ in a size or a word."""
    found = pd.DataFrame(evidence, columns=FEATURES)
    vary = found[["variant words", "sizes conflict"]].max(axis=1) > 1
    vary |= found["like swap"] > 0.5
    are_akin = found[["rarest shared", "alike code"]].max(axis=1) > _AKIN
    return np.asarray(vary & are_akin & (found["columns conflict"] < 1))


def families(
    grouping: Grouping, offers: Offers, variants: pd.DataFrame, links: np.ndarray
) -> np.ndarray:
    """Return each offer's family, named by its first offer. `links` pair the products that may be
    variants, and these join if they are alike in all but sizes and the variants' words."""
    terms, statistics = grouping.scorer.terms, grouping.scorer.statistics
    is_kept = (terms.roles < Role.SIZE) & ((terms.roles > Role.WORD) | (terms.shapes <= EDITION))
    is_kept[variants[["one", "other"]].to_numpy()] = is_kept[statistics.parting >= 1] = False
    codes = zip(terms.names, terms.roles == Role.CODE, strict=True)
    models = pd.factorize(pd.Series([_MODEL.sub("", n) if code else n for n, code in codes]))[0]
    weights = (statistics.weight * is_kept).astype("f4"), (np.arange(len(models)), models)
    products = membership(grouping.groups) @ terms.stated
    centres = unit_rows(sparse.csr_array(products @ sparse.csr_array(weights)))
    is_product = (grouping.groups == np.arange(len(offers))).astype("f4")

    def level_of(members: sparse.csr_array, found: Links) -> np.ndarray:
        sums, counts = members @ centres, (members @ is_product)[found.pairs].prod(axis=1)
        return np.asarray(row_products(sums, sums, found.pairs) / counts + (found.totals > 0))

    listed = grouping.groups[siblings(offers)]
    is_listed = np.repeat([0.0, 1.0], [len(links), len(listed)])
    merges = agglomerate(
        len(offers), np.vstack([links, listed]), is_listed, level_of, _LEAST_COSINE
    )
    return np.asarray(merges.clusters(_LEAST_COSINE)[grouping.groups])
