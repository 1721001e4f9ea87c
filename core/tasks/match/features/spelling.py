"""String similarities of words, compiled, since each pair of records needs hundreds."""

from typing import NamedTuple

import numpy as np
from numba import njit

from core.tasks.match.records.parsing import WordLists
from core.tasks.match.records.words import Kind

_WORD, _NUMBER, _CODE = map(int, Kind)
_LONGEST_RUN = 4  # Of words that the other record writes as one: "ps lx 350 h".


class Spellings(NamedTuple):
    """Word n is `letters[starts[n] : starts[n + 1]]`."""

    letters: np.ndarray
    starts: np.ndarray
    kinds: np.ndarray
    numbers: np.ndarray  # The same for 16, 16gb and v16; 0 for a word that is no number.


@njit(cache=True, nogil=True)
def align_lists(
    spellings: Spellings, ours: WordLists, theirs: WordLists, pairs: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    total = (ours.starts[pairs[:, 0] + 1] - ours.starts[pairs[:, 0]]).sum()
    pair, word = np.empty(total, np.int32), np.empty(total, np.int32)
    similarity, counterpart = np.zeros(total, np.float32), np.full(total, -1, np.int32)
    letters, starts, kinds, numbers = spellings
    first = 0
    for n in range(len(pairs)):
        a = ours.ids[ours.starts[pairs[n, 0]] : ours.starts[pairs[n, 0] + 1]]
        b = theirs.ids[theirs.starts[pairs[n, 1]] : theirs.starts[pairs[n, 1] + 1]]
        for i in range(len(a)):
            at = first + i
            pair[at], word[at] = n, a[i]
            for j in range(len(b)):
                x, y = a[i], b[j]
                same_start = letters[starts[x]] == letters[starts[y]]
                run = 0  # Of our words that say exactly what theirs do.
                if same_start:
                    run = _run_spelling(letters, starts, y, a, i)
                    if x == y or _run_spelling(letters, starts, x, b, j):
                        run = 1
                if run:
                    for place in range(at, at + run):
                        similarity[place], counterpart[place] = 1, j
                elif similarity[at] < 1 and (same_start or kinds[x] or kinds[y]):
                    alike = similarity_of(letters, starts, kinds, numbers, x, y)
                    if alike > similarity[at]:
                        similarity[at], counterpart[at] = alike, j
        first += len(a)
    return pair, word, similarity, counterpart


@njit(cache=True)
def _run_spelling(
    letters: np.ndarray, starts: np.ndarray, word: int, others: np.ndarray, first: int
) -> int:
    """Count the `others`, from `first` on, that spell `word` when joined, or return 0."""
    at, end = starts[word], starts[word + 1]
    for run in range(min(_LONGEST_RUN, len(others) - first)):
        for place in range(starts[others[first + run]], starts[others[first + run] + 1]):
            if at == end or letters[at] != letters[place]:
                return 0
            at += 1
        if at == end:
            return run + 1 if end - starts[word] > 2 else 0
    return 0


@njit(cache=True)
def similarity_of(
    letters: np.ndarray, starts: np.ndarray, kinds: np.ndarray, numbers: np.ndarray, x: int, y: int
) -> float:
    """Score two different words. A near miss counts little for codes, and nothing for numbers."""
    if starts[x + 1] - starts[x] > starts[y + 1] - starts[y]:
        x, y = y, x
    short, long = letters[starts[x] : starts[x + 1]], letters[starts[y] : starts[y + 1]]
    share = len(short) / len(long)
    if numbers[x] and numbers[x] == numbers[y]:
        return 0.9 if _is_inside(short, long) else 0.7  # 16 and 16gb; 16in and 16ft
    if kinds[x] == kinds[y] == _WORD:
        if len(short) > 1 and len(long) > 3 and _is_abbreviation(short, long):  # Not AA for AAA.
            return 0.5 + 0.45 * share if len(short) > 2 or len(long) < 6 else 0.4
        common = _common_letters(short, long) / len(long) if len(short) > 4 and share > 0.7 else 0
        return common if common > 0.78 else 0.0
    if len(short) > 2 and kinds[y] == _CODE and _is_inside(short, long):
        return 0.55 + 0.4 * share if kinds[x] != _WORD or len(short) > 3 else 0.4
    if kinds[x] == kinds[y] == _CODE:
        common = _common_letters(short, long)
        if common == len(short) and _digits(short) == _digits(long):  # kx100k and kx100bk
            return 0.4 + 0.4 * share
        return 0.55 * common / len(long) if 2 * common > len(long) else 0.0
    return 0.0


@njit(cache=True)
def _is_inside(short: np.ndarray, long: np.ndarray) -> bool:
    """Return whether `long` contains `short` without cutting a number in two. A long code may gain
    a whole prefix or suffix: kx1000 is not inside kx10000, but 920098 is inside 920098001."""
    for start in range(len(long) - len(short) + 1):
        end, same = start + len(short), 0
        while same < len(short) and short[same] == long[start + same]:
            same += 1
        if same == len(short):
            cut_before = start > 0 and _is_digit(long[start - 1]) and _is_digit(short[0])
            cut_after = end < len(long) and _is_digit(long[end]) and _is_digit(short[-1])
            if 5 < len(short) < len(long) - 1 or not (cut_before or cut_after):
                return True
    return False


@njit(cache=True)
def _is_digit(letter: int) -> bool:
    return ord("0") <= letter <= ord("9")


@njit(cache=True)
def _digits(word: np.ndarray) -> int:
    return sum([_is_digit(letter) for letter in word])


@njit(cache=True)
def _is_abbreviation(short: np.ndarray, long: np.ndarray) -> bool:
    """Return whether `short` is a subsequence of `long`, as blk is of black."""
    found = 0
    for letter in long:
        if found < len(short) and letter == short[found]:
            found += 1
    return found == len(short)


@njit(cache=True)
def _common_letters(a: np.ndarray, b: np.ndarray) -> int:
    """Return the length of the longest common subsequence, bit-parallel (Hyyrö 2004)."""
    state = -1
    for letter in b:
        same = 0
        for place in range(len(a)):
            same |= (a[place] == letter) << place
        state = (state + (state & same)) | (state & ~same)
    count = 0
    for place in range(len(a)):
        count += 1 - (state >> place & 1)
    return count
