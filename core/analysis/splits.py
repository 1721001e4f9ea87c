"""Holding records out by their content, so that neither order nor file format changes a split."""

import hashlib
from collections import defaultdict
from collections.abc import Hashable, Sequence

import numpy as np


def shuffle_key(content: str, seed: int) -> bytes:
    return hashlib.blake2b(f"{seed}:{content}".encode(), digest_size=8).digest()


def hold_out(
    contents: Sequence[str], strata: Sequence[Hashable], share: float, seed: int
) -> np.ndarray:
    """A mask of about `share` of each stratum. Records with the same content stay together,
    and every stratum keeps at least one of its contents."""
    strata_of: dict[str, set[Hashable]] = defaultdict(set)
    for content, stratum in zip(contents, strata, strict=True):
        strata_of[content].add(stratum)
    members: dict[Hashable, list[str]] = defaultdict(list)
    for content, found in strata_of.items():
        members[min(found, key=lambda s: shuffle_key(f"{content}:{s}", seed))].append(content)

    held: set[str] = set()
    for group in members.values():
        count = min(max(round(share * len(group)), len(group) > 2), len(group) - 1)
        held.update(sorted(group, key=lambda content: shuffle_key(content, seed))[:count])
    return np.array([content in held for content in contents], dtype=bool)
