"""A corpus: passages of documents, with each document's own columns."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Protocol, Self

import numpy as np
import pandas as pd
from scipy import sparse

from core.corpus.index import Index
from core.corpus.terms import Terms
from core.corpus.vectors import ContextVectors
from core.data.collection.documents import Collection
from core.data.collection.languages import FUNCTION_WORDS, guess_language
from core.data.collection.reading import sample_words
from core.data.columns import NONE
from core.files.write import free_name, free_names

DIMENSIONS = 100

_LONGEST_DETAIL = 80


class Parts(Protocol):
    """These take seconds to compute from a corpus's passages, so a run may store them."""

    @property
    def index(self) -> Index: ...

    @property
    def terms(self) -> Terms: ...

    @property
    def vectors(self) -> ContextVectors: ...


@dataclass(frozen=True, eq=False)
class Corpus:
    passages: list[str]  # With single spaces as their only white space.
    document_of: np.ndarray  # (passages,), ascending from 0
    documents: pd.DataFrame  # A row of text cells for each.
    pages: np.ndarray | None = None  # (passages,), with 0 for none
    language: str = "auto"
    seed: int = 0
    # The columns that a run has added, each with what parts several groups in a cell, if anything.
    own_columns: Mapping[str, str] = field(default_factory=dict)
    parts: Parts | None = None  # Without them, each is computed when it is first needed.

    @classmethod
    def of_rows(cls, texts: Iterable[str], columns: pd.DataFrame) -> Self:
        """Return a corpus in which each text is a document."""
        passages = single_spaced(texts)
        return cls(passages, np.arange(len(passages)), short_columns(columns))

    @classmethod
    def of_collection(cls, collection: Collection, settings: Mapping[str, object]) -> Self:
        """Return a collection's corpus. A title counts once, and a file's name not at all."""
        rows, details = collection.passages, collection.details
        is_first = np.diff(collection.document_of, prepend=-1) > 0
        has_titles = settings.get("title_column") not in (None, NONE)
        fields = (rows[name].tolist() for name in ("title", "snippet", "text"))
        texts = (
            _with_headings(text, title * has_titles, snippet) if starts else text
            for starts, title, snippet, text in zip(is_first, *fields, strict=True)
        )
        firsts = details[~collection.detail_ids.duplicated().to_numpy()]
        firsts = firsts.set_axis(pd.Index(collection.detail_ids.unique())).loc[collection.ids]
        prose = [settings.get("text_column") or "text", settings.get("snippet_column")]
        own = short_columns(
            firsts.drop(columns=prose, errors="ignore"), settings.get("title_column")
        )
        files = rows["file"].iloc[collection.starts].to_numpy()
        if "file" not in own and len(set(files)) > 1:
            own["file"] = files
        if not any(own[column].is_unique for column in own):  # A line must say where it is from.
            own[free_name("document", own)] = collection.ids
        pages = rows["page"].to_numpy()
        return cls(
            single_spaced(texts),
            collection.document_of,
            own,
            pages if pages.any() and "page" not in own else None,
            str(settings.get("language", "auto")),
            int(str(settings.get("seed", 0))),
        )

    def tables(self) -> dict[str, pd.DataFrame]:
        passages = pd.DataFrame({"text": self.passages, "document": self.document_of})
        pages = {} if self.pages is None else {"page": self.pages}
        return {"passages": passages.assign(**pages), "documents": self.documents}

    @classmethod
    def from_tables(
        cls, passages: pd.DataFrame, documents: pd.DataFrame, language: str, seed: int, parts: Parts
    ) -> Self:
        pages = passages["page"].to_numpy() if "page" in passages else None
        texts, document_of = passages["text"].tolist(), passages["document"].to_numpy()
        return cls(texts, document_of, documents, pages, language, seed, parts=parts)

    def with_columns(self, columns: Mapping[str, Iterable[str]], separator: str = "") -> Self:
        """Return the same texts with more columns, which come first, such as a run's labels."""
        names = free_names(list(columns), self.documents.columns)
        added = pd.DataFrame(
            dict(zip(names, map(list, columns.values()), strict=True)), dtype="str"
        )
        documents = pd.concat([added, self.documents], axis=1)
        separators = dict.fromkeys(names, separator)
        return replace(self, documents=documents, own_columns=separators, parts=self)

    @cached_property
    def index(self) -> Index:
        return self.parts.index if self.parts else Index.of(self.passages)

    @cached_property
    def terms(self) -> Terms:
        if self.parts:
            return self.parts.terms
        return Terms.of(self.index, self.is_content, self.is_joined, len(self.passages))

    @cached_property
    def vectors(self) -> ContextVectors:
        if self.parts:
            return self.parts.vectors
        return ContextVectors.of(self.index, self.token_document, DIMENSIONS, self.seed)

    @cached_property
    def token_document(self) -> np.ndarray:
        return np.repeat(self.document_of.astype(np.int32), self.passage_words)  # (tokens,)

    @cached_property
    def passage_words(self) -> np.ndarray:
        ends = np.arange(len(self.passages) + 1, dtype=self.index.passage_of.dtype)
        return np.diff(self.index.passage_of.searchsorted(ends))

    @cached_property
    def document_words(self) -> np.ndarray:
        return np.bincount(self.document_of, self.passage_words).astype(int)

    @cached_property
    def is_joined(self) -> np.ndarray:
        """Mask the tokens that neither punctuation nor a document's start parts from the last."""
        return ~self.index.follows_mark & (np.diff(self.token_document, prepend=-1) == 0)

    @cached_property
    def is_content(self) -> np.ndarray:
        """Mask the index's words that have a letter, and are not function words."""
        language = self.language
        if language == "auto":
            language = guess_language(sample_words(self.passages))
        words = pd.Series(self.index.words, dtype="str")
        is_function = words.isin(FUNCTION_WORDS.get(language, ())) | words.str.contains("^'|'$")
        return np.asarray(~is_function & ~words.str.fullmatch(r"[\d.,:]+"))

    def beside(self, at: np.ndarray, offset: int) -> np.ndarray:
        """Return the id so many words from each token, or −1 where its document has ended."""
        there = (at + offset).clip(0, len(self.index.ids) - 1)
        is_inside = (there == at + offset) & (self.token_document[there] == self.token_document[at])
        return np.where(is_inside, self.index.ids[there], -1)

    def adjacent(self, at: np.ndarray, offset: int) -> np.ndarray:
        """Return the id just before or after each token, or −1 where punctuation is between."""
        is_joined = self.is_joined.take(at + (offset > 0), mode="wrap")
        return np.where(is_joined, self.index.ids.take(at + offset, mode="wrap"), -1)

    def contexts(self, at: np.ndarray, by: Mapping[int, float]) -> sparse.csr_array:
        """Return a row for each token, of the words round it with the weights of their offsets."""
        words = len(self.vectors.units)
        ids = np.stack([self.beside(at, offset) for offset in by])
        offset, use = np.nonzero((ids >= 0) & (ids < words))
        weights = np.array(list(by.values()), np.float32)[offset]
        return sparse.csr_array((weights, (use, ids[offset, use])), (len(at), words))


def single_spaced(texts: Iterable[str]) -> list[str]:
    return [" ".join(text.split()) for text in texts]


def short_columns(table: pd.DataFrame, *kept: object) -> pd.DataFrame:
    """Leave out the columns that hold running text."""
    is_short = (c in kept or table[c].str.len().mean() < _LONGEST_DETAIL for c in table)
    return table.loc[:, list(is_short)].reset_index(drop=True)


def _with_headings(text: str, *headings: str) -> str:
    new = [h for h in headings if h and not text.startswith(h)]
    return " — ".join(filter(None, [*new, text]))
