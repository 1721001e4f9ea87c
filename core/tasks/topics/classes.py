"""Turning topics into the classes of a classifier, and their documents into its table."""

from collections.abc import Sequence
from itertools import chain, zip_longest
from textwrap import shorten

import pandas as pd

from core.data.collection.documents import Collection

_WORDS = 10
_LETTERS_OF_A_TEXT = 160


def describe(words: Sequence[Sequence[str]], texts: Sequence[str]) -> str:
    """Describe a class in one line, by the words of each of its topics and by typical texts.
    The topics take turns, so that every one that was merged is heard."""
    in_turn = dict.fromkeys(filter(None, chain.from_iterable(zip_longest(*words))))
    listed = ", ".join(list(in_turn)[: max(_WORDS, 3 * len(words))])
    examples = (shorten(text, _LETTERS_OF_A_TEXT, placeholder="…") for text in texts)
    return " ".join([f"{listed}.", *(f"“{example}”" for example in examples)])


def document_table(collection: Collection, text_column: str) -> pd.DataFrame:
    """Return a row for each file or row that the user gave, with its whole text."""
    texts = collection.passages.groupby("id")["text"].agg("\n".join)
    return collection.details.assign(**{text_column: collection.detail_ids.map(texts)})
