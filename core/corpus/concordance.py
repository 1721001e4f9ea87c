"""A query's uses as lines of text, each with its document's own columns."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from core.corpus.corpus import Corpus
from core.corpus.query import Hits
from core.corpus.question import Order
from core.files.write import free_names

MARGIN = 90  # Characters on each side.

_SORTED_WORDS = 3
_MOST_PASSAGES = 20  # That a line may reach across.


@dataclass(frozen=True, eq=False)
class Concordance:
    corpus: Corpus
    hits: Hits  # In the order of the lines.

    @classmethod
    def of(cls, corpus: Corpus, hits: Hits, order: Order) -> Self:
        """Sort by the nearest three words to the left or the right, or by the match itself."""
        if order == "document":
            return cls(corpus, hits)
        steps = range(1, _SORTED_WORDS + 1)
        if order == "left":
            beside = [corpus.beside(hits.first, -step) for step in steps]
        elif order == "right":
            beside = [corpus.beside(hits.last, step) for step in steps]
        else:
            beside = [corpus.beside(hits.first, step - 1) for step in steps]
        places, key = (
            np.append(corpus.index.alphabetical + 1, 0),
            np.zeros(len(hits.first), np.int64),
        )
        for ids in beside:
            key = key << 21 | places[ids].clip(max=2**21 - 1)
        return cls(corpus, hits.where(np.argsort(key, kind="stable")))

    def __len__(self) -> int:
        return len(self.hits.first)

    @property
    def documents(self) -> int:
        return int(np.count_nonzero(np.bincount(self.corpus.token_document[self.hits.first])))

    def lines(self, start: int = 0, count: int | None = None, margin: int = MARGIN) -> pd.DataFrame:
        """Return the documents' columns, and last the text to the left, the match and the right."""
        corpus, index = self.corpus, self.corpus.index
        first, last = (at[start:][:count] for at in self.hits)
        passages, ends = index.passage_of[first], index.starts[last] + index.lengths[last]
        places = np.stack([passages, index.starts[first], index.passage_of[last], ends], axis=1)
        quoted = [self._quoted(margin, *place) for place in places.tolist()]
        table = corpus.documents.iloc[corpus.document_of[passages]].reset_index(drop=True)
        if corpus.pages is not None:
            table["page"] = pd.Series(corpus.pages[passages], dtype="Int64").replace(0, pd.NA)
        names = free_names(["left", "match", "right"], table.columns)
        return pd.concat([table, pd.DataFrame(quoted, columns=names, dtype="str")], axis=1)

    def _quoted(self, margin: int, first: int, start: int, last: int, end: int) -> list[str]:
        texts, document_of = self.corpus.passages, self.corpus.document_of
        left, right = (
            texts[first][max(start - margin - 1, 0) : start],
            texts[last][end:][: margin + 1],
        )
        match = texts[first][start:end]
        if first != last:
            match = " ".join([texts[first][start:], *texts[first + 1 : last], texts[last][:end]])
        for earlier in range(first - 1, max(first - _MOST_PASSAGES, -1), -1):
            if len(left) > margin or document_of[earlier] != document_of[first]:
                break
            left = f"{texts[earlier][-margin:]} {left}"
        for later in range(last + 1, min(last + _MOST_PASSAGES, len(texts))):
            if len(right) > margin or document_of[later] != document_of[last]:
                break
            right = f"{right} {texts[later][:margin]}"
        if len(left) > margin:
            left = "…" + (left[-margin:].partition(" ")[2] or left[-margin:])
        if len(right) > margin:
            right = (right[:margin].rpartition(" ")[0] or right[:margin]) + "…"
        return [left, match, right]
