"""Grouping the texts that follow one template, so that a split keeps them on one side."""

import re
from collections.abc import Iterator

import numpy as np

from core.tasks.classify.features.cache import FeatureCache
from core.tasks.classify.features.ngrams import hash_words
from core.tasks.classify.splits.repeats import exact_groups, merged, near_groups
from core.text.tokenizer import Tokenizer

_MAY_HAVE_SLOT = re.compile(r"[\d@]|://")
_PIECE = re.compile(r"(https?://\S+|[a-z\d]+(?:[-_./:,@][a-z\d]+)*)", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d_]+")
_FILLER = "0"
_LARGE_SHARE, _FEWEST_IN_LARGE = 0.25, 6  # Of the distinct texts.
_NEARLY_ALL = 0.9


def without_slots(text: str) -> str:
    """Return the text with one filler for each slot: a number, date, code or address.

    Codes are kept where they are most of what it says, and numbers where they are all of it.
    """
    if not _MAY_HAVE_SLOT.search(text) or not _WORD.search(text):
        return text
    pieces = _PIECE.split(text)  # Every second one is a word, a number or a code.
    slots = [n for n in range(1, len(pieces), 2) if _MAY_HAVE_SLOT.search(pieces[n])]

    def filled(places: list[int]) -> str:
        chosen = set(places)
        return "".join(_FILLER if n in chosen else piece for n, piece in enumerate(pieces))

    numbers, template = [n for n in slots if not _WORD.search(pieces[n])], filled(slots)
    has_more_words = len(_WORD.findall(template)) > len(slots) - len(numbers)
    return template if has_more_words else filled(numbers)


def template_words(texts: list[str], tokenizer: Tokenizer, cache: FeatureCache) -> list[np.ndarray]:
    """Return each text's hashed words, without its slots."""
    words = hash_words(texts, tokenizer, cache)
    for row, text in enumerate(texts):
        if (template := without_slots(text)) != text:
            words[row] = hash_words([template], tokenizer, FeatureCache())[0]
    return words


class Templates:
    def __init__(self, exact: np.ndarray, words: list[np.ndarray], y: np.ndarray) -> None:
        """Take each text's group of exact repeats, its `template_words` and its class."""
        self.exact, self.words, self.y = exact, words, y
        self.same_words = merged(exact, exact_groups([hash(keys.tobytes()) for keys in words]))
        self.ungrouped: set[int] = set()  # Rows whose near-repeats could not be kept together.

    def groups(self, count: int) -> np.ndarray:
        """Return a group's number for each of the first `count` texts."""
        return self._grouped(np.arange(count), self.words[:count], count)

    def _grouped(self, rows: np.ndarray, words: list[np.ndarray], count: int) -> np.ndarray:
        groups = near_groups(words, _renumbered(self.same_words[rows]))
        for inside in list(self._shared_by_classes(rows, groups, count)):
            parts = self._parts(rows[inside], [words[n] for n in inside], count)
            groups[inside] = groups.max() + 1 + parts
        return _renumbered(groups)

    def _shared_by_classes(
        self, rows: np.ndarray, groups: np.ndarray, count: int
    ) -> Iterator[np.ndarray]:
        """Yield the members of each large group that is a fair share of two classes or more.

        What its texts have in common, such as a form or a disclaimer, does not give the label away.
        """
        _, distinct = np.unique(self.exact[rows], return_index=True)
        least = max(_LARGE_SHARE * len(np.unique(self.exact[:count])), _FEWEST_IN_LARGE)
        sizes = np.bincount(self.y[:count])
        for group in np.flatnonzero(np.bincount(groups[distinct]) >= least):
            inside = np.flatnonzero(groups == group)
            found = np.bincount(self.y[rows[inside]], minlength=len(sizes))
            expected = sizes * len(inside) / count
            if (found >= np.maximum(expected / 2, 2)).sum() > 1:
                yield inside

    def _parts(self, rows: np.ndarray, words: list[np.ndarray], count: int) -> np.ndarray:
        """Return the groups that such texts fall into by what they do not have in common."""
        same_words = _renumbered(self.same_words[rows])
        if same_words.max() == 0:
            if len(rows) <= count / 2:
                return same_words
            self.ungrouped.update(rows.tolist())  # Only their numbers can be learned.
            return _renumbered(self.exact[rows])
        _, distinct = np.unique(same_words, return_index=True)
        used = np.concatenate([np.unique(words[n]) for n in distinct])
        keys, uses = np.unique(used, return_counts=True)
        if len(common := keys[uses >= _NEARLY_ALL * len(distinct)]):
            return self._grouped(rows, [text[~np.isin(text, common)] for text in words], count)
        self.ungrouped.update(rows.tolist())
        return same_words


def _renumbered(groups: np.ndarray) -> np.ndarray:
    return np.unique(groups, return_inverse=True)[1]
