"""How much of each period's text is of some kind, with an interval that allows for bursts."""

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from core.corpus.groups import Groups
from core.maths.intervals import wilson_interval

FEWEST_DOCUMENTS = 5  # With fewer in a period, its passages show the variation.


def shares(
    parts: np.ndarray, words: np.ndarray, document_of: np.ndarray, groups: Groups
) -> pd.DataFrame:
    """Return each group's share, from each passage's words and the part of them that counts."""
    passages = pd.DataFrame({"document": document_of, "part": parts, "words": words})
    passages = passages[words > 0].join(groups.of_documents.rename("group"), "document", "inner")
    rows = []
    for name, own in passages.groupby("group", observed=True):
        documents = own.groupby("document")[["part", "words"]].sum()
        units = documents if len(documents) >= FEWEST_DOCUMENTS else own
        found = share_with_interval(units["part"].to_numpy(), units["words"].to_numpy())
        rows.append((name, len(documents), own["words"].sum(), own["part"].sum(), *found))
    return pd.DataFrame(
        rows, columns=["period", "documents", "words", "part", "share", "low", "high"]
    )


def share_with_interval(parts: np.ndarray, sizes: np.ndarray) -> tuple[float, float, float]:
    """Return Wilson's 95% interval for as many independent words as would vary as much as these
    units do (Korn and Graubard 1998)."""
    units, total = len(sizes), sizes.sum()
    share = float(np.clip(parts.sum() / total, 0, 1))
    variance = ((parts - share * sizes) ** 2).sum() / total**2 * units / max(units - 1, 1)
    effective = total
    if units > 1 and variance > 0:
        widening = (stdtrit(units - 1, 0.975) / 1.96) ** 2
        effective = min(total, share * (1 - share) / variance / widening)
    return share, *wilson_interval(share, effective)
