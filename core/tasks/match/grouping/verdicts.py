"""What a reviewer has said of groups of offers, as rows, and the groups that follow from it."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np

Action = Literal["split", "merge", "confirm"]


class Verdict(NamedTuple):
    """Our offers are to be split from theirs, or merged with them. To confirm is to say that ours
    are one product, and theirs another."""

    action: Action
    ours: np.ndarray  # The least certain first.
    theirs: np.ndarray

    def examples(self) -> Iterator[tuple[np.ndarray, np.ndarray, bool]]:
        """Yield pairs of groups to learn from, with whether they are one product."""
        if len(self.ours) and len(self.theirs):
            yield self.ours, self.theirs, self.action == "merge"
        if self.action == "confirm" and len(self.ours) > 1:
            yield self.ours[:1], self.ours[1:], True


def obeying(groups: np.ndarray, verdicts: Sequence[Verdict]) -> np.ndarray:
    """Change the groups as each verdict says, in turn. A group is named by its first offer."""
    groups, unused = groups.copy(), iter(range(len(groups), 1 << 62))
    for action, ours, theirs in verdicts:
        if action == "merge":
            # A lone offer stands for its group. Of a listed group, a stray brings no others along.
            listed = np.concatenate([ours, theirs])
            whole = [np.bincount(groups[side]).argmax() for side in (ours, theirs) if len(side)]
            groups[np.isin(groups, whole)] = groups[listed] = next(unused)
            continue
        if action == "confirm" and len(ours):
            groups[ours] = np.bincount(groups[ours]).argmax()
        leaving, staying = (theirs, ours) if action == "confirm" else (ours, theirs)
        for group in np.intersect1d(groups[leaving], groups[staying]):
            groups[leaving[groups[leaving] == group]] = next(unused)
    _, first, place = np.unique(groups, return_index=True, return_inverse=True)
    return np.asarray(first[place])
