"""Ordering the doubtful pairs so that each answer settles as much of the others as it can."""

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from core.tasks.match.features.traits import SUREST, Traits, other_claims
from core.tasks.match.records.tables import Tables, rows_of

_MOST_PAIRS, _MOST_QUESTIONS = 2_500, 400
_WIDTH = 2.0  # Log odds from the threshold within which a pair may yet change sides.


def question_turns(resolved: pd.DataFrame, tables: Tables, threshold: float) -> np.ndarray:
    """Return each pair's turn in the review, or NaN if it has none.

    A correction to the scores is a Gaussian process over the pairs' traits. The next question is
    the one whose answer would most shrink its variance on the pairs near the threshold.
    """
    turns, scores = np.full(len(resolved), np.nan), resolved["score"].to_numpy()
    logits = logit(scores.clip(1e-6, 1 - 1e-6))
    distances = np.abs(logits.clip(*SUREST) - logit(threshold))
    rows = np.argsort(distances, kind="stable")[:_MOST_PAIRS]
    is_open = resolved["needs_review"].to_numpy()[rows] == 1
    if is_open.sum() < 2:
        return turns
    pairs = rows_of(resolved)
    claims = other_claims(pairs, scores, pairs[rows], logits[rows])
    traits = Traits.of(tables, pairs[rows], logits[rows], claims)
    x = traits.matrix(traits.scaling()).astype("f4")
    dense, words = x[:, : -traits.words.shape[1]].toarray(), x[:, -traits.words.shape[1] :]
    covariance = dense @ dense.T + (words @ words.T).toarray()

    sureness = expit(logits[rows].clip(*SUREST))
    noise = (1 / (sureness * (1 - sureness))).astype("f4")
    stakes = np.exp(-((distances[rows] / _WIDTH) ** 2) / 2).astype("f4")
    answered = np.flatnonzero(resolved["decision"].notna().to_numpy()[rows])[:_MOST_QUESTIONS]
    count = len(answered) + min(int(is_open.sum()), _MOST_QUESTIONS)
    # The covariance given the answers so far is the prior one less `factors.T @ factors`.
    factors = np.zeros((count, len(rows)), "f4")
    variances, gains = covariance.diagonal().copy(), covariance**2 @ stakes
    for turn in range(count):
        worth = np.where(is_open, gains / (variances + noise), -np.inf)
        n = answered[turn] if turn < len(answered) else worth.argmax()
        known = factors[:turn]
        u = (covariance[n] - known[:, n] @ known) / np.sqrt(variances[n] + noise[n])
        moved = covariance @ (u * stakes) - (known @ (u * stakes)) @ known
        gains += u**2 * (u**2 @ stakes) - 2 * u * moved
        variances -= u**2
        factors[turn], is_open[n], turns[rows[n]] = u, False, turn
    return turns
