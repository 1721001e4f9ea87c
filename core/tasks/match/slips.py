"""Answers that look like slips of the hand. They stand, but the model learns nothing from them."""

import numpy as np

from core.tasks.match.pairs import Pairs

_UNLIKELY_YES, _UNLIKELY_NO = 0.05, 0.999  # Scores. A look-alike that is refused is no surprise.
_FEWEST_FOR_A_PATTERN, _SHARE_FOR_A_PATTERN = 3, 0.05


def are_slips(answers: Pairs, scores: np.ndarray) -> np.ndarray:
    """A mask of the answers that the scores flatly contradict, if they are few.
    Where they are many it is the model that is wrong, and it has most to learn from them."""
    is_unlikely = np.where(answers.is_match, scores < _UNLIKELY_YES, scores > _UNLIKELY_NO)
    enough = max(_FEWEST_FOR_A_PATTERN, _SHARE_FOR_A_PATTERN * len(answers))
    for alike in (answers.is_match, ~answers.is_match):
        if (is_unlikely & alike).sum() >= enough:
            is_unlikely &= ~alike
    return is_unlikely
