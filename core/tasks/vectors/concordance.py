"""A word's uses in the corpus, each with the text around it."""

import re
import unicodedata
from typing import NamedTuple

import numpy as np
import pandas as pd

from core.text.tokenizer import Tokenizer

_MARGIN = 90  # Characters on each side.
_MOST_TRIED = 400


class Quote(NamedTuple):
    file: str
    before: str
    word: str
    after: str


def concordance(texts: pd.DataFrame, word: str, tokenizer: Tokenizer, count: int) -> list[Quote]:
    """Sample uses from the whole corpus, and from only one copy of a repeated text."""
    pattern = re.escape(word).replace("'", "['’]").replace("_", r"[_\s\-,.]+")
    # Arrow narrows the search quickly, and then the tokenizer has the last word.
    bounded = rf"(?:^|[^a-z]){pattern}(?:$|[^a-z])" if word.isascii() else pattern
    rows = np.flatnonzero(texts["text"].str.contains(bounded, case=False))
    rows = np.random.default_rng(0).permutation(rows)[:_MOST_TRIED]
    rows = rows[~texts["text"].iloc[rows].duplicated().to_numpy()]
    quotes: list[Quote] = []
    regex = re.compile(pattern, re.IGNORECASE)
    for row in rows:
        text = unicodedata.normalize("NFKC", texts["text"].iloc[row])
        for found in regex.finditer(text):
            before = text[max(found.start() - _MARGIN, 0) : found.start()]
            after = text[found.end() : found.end() + _MARGIN]
            piece = re.split(r"\s", before)[-1] + found[0] + re.split(r"\s", after)[0]
            if f"_{word}_" in f"_{'_'.join(tokenizer(piece))}_":
                if found.start() > _MARGIN:
                    before = "…" + before.split(" ", 1)[-1]
                if len(text) > found.end() + _MARGIN:
                    after = after.rsplit(" ", 1)[0] + "…"
                quotes.append(Quote(str(texts["file"].iloc[row]), before, found[0], after))
                if len(quotes) == count:
                    return quotes
                if len(rows) >= count:
                    break
    return quotes
