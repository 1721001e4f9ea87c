"""A run's texts as a corpus of documents, to look words up in and to compare two parts of."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from core.corpus.corpus import Corpus, single_spaced
from core.data.collection.passages import cut

_PASSAGE_WORDS = 300


def corpus_of(texts: pd.DataFrame, partitions: Mapping[str, pd.Series], seed: int) -> Corpus:
    """Make a document of each row that has a group, and otherwise of each file."""
    places = texts[["input", "file"]]
    is_first = (places != places.shift()).any(axis=1) | (texts["group"] != "")
    is_first |= texts["group"].shift(fill_value="") != ""
    document = is_first.cumsum().to_numpy() - 1
    passages, document_of, size = list[list[str]](), list[int](), 0
    for number, text in zip(document.tolist(), single_spaced(texts["text"]), strict=True):
        for n, part in enumerate(cut(text, _PASSAGE_WORDS)):
            if n or size >= _PASSAGE_WORDS or document_of[-1:] != [number]:
                passages.append([])
                document_of.append(number)
                size = 0
            passages[-1].append(part)
            size += part.count(" ") + 1
    columns = pd.DataFrame({"file": texts["file"], **partitions})[is_first].reset_index(drop=True)
    joined = [" ".join(filter(None, parts)) for parts in passages]
    return Corpus(
        joined, np.array(document_of), columns[[*dict.fromkeys([*partitions, "file"])]], seed=seed
    )
