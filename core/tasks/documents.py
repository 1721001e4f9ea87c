"""What a run stores of a collection of documents. Search and topics share this."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import PurePosixPath

import pandas as pd

from core.corpus.corpus import Corpus
from core.data.collection.documents import COLUMN_SETTINGS, Collection
from core.files.applied import from_stored, to_stored
from core.files.table import Table
from core.files.write import free_name
from core.tasks.corpora import TextResults
from core.tasks.results import (
    SOURCES,
    OptionalTable,
    Retrainable,
    StoredTable,
    TrainingFiles,
)
from core.tasks.spec import ModelT_co, OptionsT_co, SettingsT_co

_LONGEST_DETAIL = 80


def source_tables(tables: Sequence[Table]) -> dict[str, pd.DataFrame]:
    """Return the user's files for a run to store, if every one of them is a table."""
    kept = [file for file in map(to_stored, tables) if file is not None]
    return {SOURCES: pd.concat(kept)} if kept and len(kept) == len(tables) else {}


class DocumentResults(TextResults[SettingsT_co, OptionsT_co, ModelT_co], Retrainable):
    _passages = StoredTable("files")
    _details = StoredTable("details")
    _detail_ids = StoredTable("ids")
    _sources = OptionalTable(SOURCES)

    @property
    def collection(self) -> Collection:
        return _collection(self)

    def _read_corpus(self) -> Corpus:
        return Corpus.of_collection(self.collection, dict(self.settings))

    def source_table(self) -> Table | None:
        """Return the user's table, if the run's documents were the rows of just one."""
        sources = self._sources
        return from_stored(sources) if sources is not None and len(sources) == 1 else None

    def _passage_table(self) -> pd.DataFrame:
        """Return each passage's text, and then its document's own columns that are not prose."""
        documents = self.collection
        details = documents.details.groupby(documents.detail_ids.to_numpy()).first()
        short = details[[c for c in details if details[c].str.len().mean() < _LONGEST_DETAIL]]
        short = short.drop(columns=self._text_column, errors="ignore")
        texts = pd.Series(documents.texts, name=free_name("Passage", short), dtype="str")
        return pd.concat([texts, short.loc[documents.passages["id"]].set_axis(texts.index)], axis=1)

    @property
    def _text_column(self) -> str:
        return str(dict(self.settings).get("text_column"))

    def training_files(self) -> TrainingFiles:
        stored = self._tables_as_files("files", "test", "labels", "queries", "links")
        files = {role: [(f"{role}.parquet", data)] for role, [(_, data)] in stored.items()}
        if (sources := self._sources) is None:  # The passages' columns say nothing of the user's.
            columns = {n: column for n, column in self.settings if n in COLUMN_SETTINGS and column}
            return TrainingFiles(files, columns)
        originals = [
            (PurePosixPath(n).name, data) for n, data in sources[["name", "data"]].to_numpy()
        ]
        return TrainingFiles(files | {"files": originals})


@lru_cache(maxsize=4)
def _collection(results: DocumentResults) -> Collection:
    return Collection(results._passages, results._details, results._detail_ids["id"])
