"""Files as rows of text for a model to score, and those files given back with the scores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from core.data.columns import guess_text_column
from core.data.corpus import TextReader, no_text, read_each, table_in
from core.errors import Notices
from core.files.applied import Applied
from core.files.source import Source
from core.files.table import Table
from core.options import CorpusSettings


@dataclass(frozen=True)
class TextRows:
    texts: list[str]  # One for each line, paragraph or row, the blank ones included.
    table: Table | None  # None if no file was a table.

    def with_columns(self, added: Mapping[str, object]) -> Applied:
        """Return the user's table, or else the texts, with columns that have a value a row."""
        if self.table is None:
            return Applied(pd.DataFrame({"text": self.texts, **added}))
        return Applied.of(self.table, added)


def read_rows(paths: Sequence[Path], settings: CorpusSettings, notices: Notices) -> TextRows:
    """Read files in order. Several that include a table become one, with all their columns."""
    reader = TextReader(settings.model_copy(update={"layout": "lines"}), notices)
    parts = list(read_each(paths, lambda source: _rows_of(source, reader), notices))
    if len(parts) == 1:
        return parts[0]
    texts = [text for part in parts for text in part.texts]
    if all(part.table is None for part in parts):
        return TextRows(texts, None)
    frames = (p.table.as_written() if p.table else pd.DataFrame({"text": p.texts}) for p in parts)
    return TextRows(texts, Table(paths[0].name, pd.concat(frames, ignore_index=True).fillna("")))


def _rows_of(source: Source, reader: TextReader) -> TextRows:
    if (table := table_in(source, reader.settings)) is None:
        texts = [text.strip() for text in reader.texts(source)]
    else:
        chosen = reader.settings.text_column if len(table.columns) > 1 else None
        texts = table.frame[column := guess_text_column(table, chosen)].tolist()
        reader.notices.notes += [*table.notes, f"{table.name}: the text is the column “{column}”."]
    if not any(texts):
        raise no_text(source.name)
    return TextRows(texts, table)
