"""Whether word vectors pass any test by more than chance would."""

import numpy as np
from scipy.special import bdtrc

from core.tasks.contract import Trained
from core.tasks.vectors.scores import standard_pairs

# With fewer, vectors that have learnt something could still fail by bad luck.
_FEWEST_PAIRS, _FEWEST_ANALOGIES = 100, 500
_LUCK = 0.01
_GUESS = 0.001  # The chance of guessing an analogy's answer among a thousand words.


def why_unfit(trained: Trained) -> str | None:
    """Say why the vectors are of no use, or return None if no test shows that."""
    key, metrics = trained.spec.key, trained.metrics
    if key == "one-hot":
        return (
            "one-hot is not fit to use: every cosine is 0, so no word is nearer than another. "
            "It is a baseline. Use skipgram."
        )
    asked, right = map(int, trained.table("analogies")[["asked", "right"]].sum())
    tests = [
        (metrics[name], round(metrics[f"{name}_coverage"] * pairs))
        for name, pairs in standard_pairs().items()
        if name in metrics
    ]
    if asked < _FEWEST_ANALOGIES or sum(pairs for _, pairs in tests) < _FEWEST_PAIRS:
        return None
    # By chance, a rank correlation over n pairs has a standard deviation of 1 / √(n − 1).
    if any(rho * np.sqrt(pairs - 1) > 2.33 for rho, pairs in tests):
        return None
    if right and bdtrc(right - 1, asked, _GUESS) < _LUCK:
        return None
    return (
        f"{key} is not fit to use: it answers {right:,} of {asked:,} analogies, and agrees with "
        "people's ratings of word pairs no better than chance. Give it more text, or more epochs."
    )
