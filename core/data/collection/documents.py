"""Documents, each a run of passages that remember their file and page."""

import hashlib
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from core.files.markup import text_of_cell

PASSAGE_COLUMNS = ["id", "title", "snippet", "file", "page", "text"]
COLUMN_SETTINGS = [f"{role}_column" for role in ("id", "title", "snippet", "text")]


@dataclass(frozen=True)
class Collection:
    passages: pd.DataFrame  # PASSAGE_COLUMNS. Each document has one or more adjacent rows.
    details: pd.DataFrame  # The user's own rows, or a row for each file.
    detail_ids: pd.Series  # The document that each of those belongs to.

    @classmethod
    def of(cls, passages: pd.DataFrame, details: Sequence[tuple[str, dict[str, str]]]) -> Self:
        order = np.argsort(pd.factorize(passages["id"])[0], kind="stable")
        ids, cells = zip(*details, strict=True)
        frame = pd.DataFrame(list(cells)).fillna("")
        return cls(passages.iloc[order].reset_index(drop=True), frame, pd.Series(ids, name="id"))

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the tables that a run stores. "files" can be read again as the same documents."""
        firsts = self.details[~self.detail_ids.duplicated()].set_axis(self.detail_ids.unique())
        short = [c for c in firsts if c not in PASSAGE_COLUMNS and firsts[c].str.len().mean() < 80]
        files = self.passages.join(firsts[short], on="id")
        return {"files": files, "details": self.details, "ids": self.detail_ids.to_frame()}

    def counts(self) -> dict[str, int]:
        return {"documents": len(self.starts), "passages": len(self.passages), "words": self.words}

    def preview(self, rows: int = 50) -> pd.DataFrame:
        some = self.passages.iloc[:: max(len(self.passages) // rows, 1)]
        used = [name for name in PASSAGE_COLUMNS if some[name].astype(bool).any()]
        return some.assign(text=some["text"].str[:300])[used]

    @cached_property
    def document_of(self) -> np.ndarray:
        return np.asarray(pd.factorize(self.passages["id"])[0])  # (passages,), counted from 0

    @cached_property
    def starts(self) -> np.ndarray:
        """This holds the number of each document's first passage."""
        return np.flatnonzero(np.diff(self.document_of, prepend=-1))

    @cached_property
    def ids(self) -> list[str]:
        return self.passages["id"].iloc[self.starts].tolist()

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.ids)}

    @cached_property
    def texts(self) -> list[str]:
        """A model reads these texts, in which each passage follows its title and snippet."""
        fields = (self.passages[name].tolist() for name in ("title", "snippet", "text"))
        return list(map(_joined, *fields))

    @cached_property
    def has_text(self) -> pd.Series:
        return (self.passages[["title", "snippet", "text"]] != "").any(axis=1)

    @cached_property
    def words(self) -> int:
        return sum(text.count(" ") + bool(text) for text in self.texts)

    def passages_of(self, document: int) -> slice:
        end = self.starts[document + 1] if document + 1 < len(self.starts) else len(self.passages)
        return slice(self.starts[document], end)

    def key_of(self, document: int) -> str:
        """Hash a document's words, whatever its id, its place or its cut into passages."""
        passages = self.passages.iloc[self.passages_of(document)]
        letters = "".join("".join([passages["title"].iloc[0], *passages["text"]]).split())
        return hashlib.blake2b(letters.encode(), digest_size=10).hexdigest()

    def loose_key_of(self, document: int) -> str:
        """Hash a document's letters and digits, whatever its markup, ligatures and hyphens."""
        passages = self.passages.iloc[self.passages_of(document)]
        text = text_of_cell(passages["title"].iloc[0]) + text_of_cell(" ".join(passages["text"]))
        letters = "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text)))
        return hashlib.blake2b(letters.encode(), digest_size=10).hexdigest()

    def cells(self, passage: int, *columns: str) -> list[Any]:
        """Return some of a passage's cells, ten times as quickly as `iloc` does."""
        return [self._columns[name][passage] for name in columns]

    @cached_property
    def _columns(self) -> dict[str, ExtensionArray]:
        return {name: self.passages[name].array for name in PASSAGE_COLUMNS}

    def source_of(self, passage: int) -> str:
        name, file, page = self.cells(passage, "id", "file", "page")
        place = name if name.startswith(file) else f"{file}, {name}"
        return f"{place}, page {page}" if page else str(place)


def _joined(title: str, snippet: str, text: str) -> str:
    return "\n".join(filter(None, ["" if text.startswith(title) else title, snippet, text]))
