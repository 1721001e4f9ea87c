"""What a model made of a user's file, and that file given back with the result in it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from core.errors import counted
from core.files.give_back import Additions, give_back
from core.files.numbers import decimal_mark
from core.files.origin import Origin
from core.files.source import Source
from core.files.table import Table, parse_table
from core.files.workbook.long_texts import LONG_TEXTS, is_too_long
from core.files.write import (
    Dialect,
    free_names,
    guards,
    texts_in,
    with_columns,
    write_table,
)
from core.options import FileSettings

_DELIMITED = (".csv", ".tsv", ".txt")
_SAMPLED_ROWS = 1000


@dataclass(frozen=True)
class Applied:
    """A result as a data frame, with the user's table if one came in."""

    frame: pd.DataFrame
    table: Table | None = None
    added: pd.DataFrame = field(default_factory=pd.DataFrame)  # Indexed as the table is.
    replaced: pd.DataFrame = field(default_factory=pd.DataFrame)
    is_row_for_row: bool = False

    @classmethod
    def of(
        cls, table: Table, added: Mapping[str, Any], replaced: Mapping[str, Any] | None = None
    ) -> Self:
        """The table with new columns, and new values in old ones, each a value for every row."""
        new, changed = _columns(table, added), _columns(table, replaced or {})
        is_new = changed != table.frame[changed.columns]
        frame = table.as_written().copy()
        for name in changed:
            frame[name] = np.where(is_new[name], changed[name], frame[name])
        frame = with_columns(
            frame.reset_index(drop=True), {name: new[name].array for name in added}
        )
        frame = _with_blank_rows(frame, table)
        return cls(frame, table, new, changed.where(is_new), is_row_for_row=True)

    @classmethod
    def beside(cls, table: Table, added: Mapping[str, Any], frame: pd.DataFrame) -> Self:
        """A result of another shape than the table, of which `added` is the gist for each row."""
        return cls(frame, table, _columns(table, added))

    def row_for_row(self) -> Self:
        """Return the user's table with only the gist added, whatever shape the result has."""
        return (
            self if self.is_row_for_row or not self.table else self.of(self.table, dict(self.added))
        )

    @property
    def own_suffix(self) -> str | None:
        """The ending under which the user's file comes back whole, if it can."""
        if (origin := self._origin) is None:
            return None
        if origin.kind == "workbook":
            return origin.source.suffix if origin.source.suffix in (".xlsm", ".ods") else ".xlsx"
        if origin.kind == "delimited" and origin.source.suffix not in _DELIMITED:
            return ".tsv" if origin.separator == "\t" else ".csv"
        return origin.source.suffix if self.is_row_for_row else None

    @cached_property
    def format_notes(self) -> list[str]:
        """What will not be written just as it is, for a page to say before the download."""
        texts, notes = list(texts_in(self.frame)), []
        if sentence := guards(texts):
            notes.append(f"CSV: {sentence}")
        if long := sum(map(is_too_long, texts)):
            where = f"cut short, and whole on the sheet “{LONG_TEXTS}”"
            notes.append(f"XLSX: {counted(long, 'text')} too long for a cell will be {where}.")
        if self._origin and self._origin.source.suffix in (".xls", ".xlsb"):
            notes.append("XLSX: to keep your formulas and styles too, upload the file as XLSX.")
        return notes

    def write(self, to: Path) -> None:
        """In the format that the name asks for: the user's own file, where that is its format."""
        suffix = to.suffix.lower()
        origin, dialect = self._origin, self._dialect(suffix)
        if origin is None or not self._gives_back(origin, suffix, dialect):
            write_table(self.frame, to, dialect=dialect)
            return
        columns = self.added.set_axis(free_names(self.added.columns, origin.places), axis=1)
        sheet = None if self.is_row_for_row else self.frame
        give_back(origin, Additions(columns, self.replaced, sheet), to, dialect)

    @property
    def _origin(self) -> Origin | None:
        """A table whose rows were split into several has no place for them in its file."""
        return self.table.origin if self.table and self.table.frame.index.is_unique else None

    def _gives_back(self, origin: Origin, suffix: str, dialect: Dialect) -> bool:
        if origin.kind == "workbook":
            return suffix in (".xlsx", self.own_suffix)
        if not self.is_row_for_row:
            return False
        if origin.kind == "delimited":
            is_one_column = origin.separator is None and suffix == origin.source.suffix
            return suffix in _DELIMITED and (dialect.separator == origin.separator or is_one_column)
        return suffix == self.own_suffix or (origin.kind, suffix) == ("json", ".jsonl")

    def _dialect(self, suffix: str) -> Dialect:
        """The user's separator, unless the name asks for another, and their decimal mark."""
        usual = Dialect("," if suffix == ".csv" else "\t")
        if not (self.table and (origin := self.table.origin) and origin.separator):
            return usual
        is_alike = suffix == origin.source.suffix or (suffix == ".csv") == (
            origin.separator != "\t"
        )
        if not is_alike or (suffix == ".tsv" and origin.separator != "\t"):
            return usual
        mark = decimal_mark(self.table.frame.head(_SAMPLED_ROWS).to_numpy().ravel())
        return Dialect(origin.separator, mark or ("," if origin.separator == ";" else "."))


def _with_blank_rows(frame: pd.DataFrame, table: Table) -> pd.DataFrame:
    """A row out for each row in, so that a column can be pasted back beside the user's."""
    if not (table.origin and table.origin.blank_rows and table.frame.index.is_unique):
        return frame
    numbers = table.frame.index.union(pd.Index(table.origin.blank_rows))
    nullable = {"i": "Int64", "u": "Int64", "b": "boolean"}
    kinds = {
        n: nullable[cells.dtype.kind] for n, cells in frame.items() if cells.dtype.kind in nullable
    }
    frame = frame.astype(kinds).set_axis(table.frame.index).reindex(numbers)
    texts = {name: "" for name, cells in frame.items() if not is_numeric_dtype(cells)}
    return frame.fillna(texts).reset_index(drop=True)


def _columns(table: Table, values: Mapping[str, Any]) -> pd.DataFrame:
    """Values are taken in order, whatever index they have."""
    columns = {name: getattr(column, "array", column) for name, column in values.items()}
    return pd.DataFrame(columns, index=table.frame.index)


def as_kept(table: Table) -> pd.DataFrame | None:
    """The table's file in a form that a run can store, unless it was made of several."""
    if (origin := table.origin) is None:
        return None
    return pd.DataFrame(
        {
            "name": [origin.source.name],
            "data": [origin.source.data],
            "sheet": [origin.sheet or ""],
            "encoding": [origin.encoding or ""],
            "header_row": [origin.header_row or 0],
            "rows": [table.frame.index.tolist()],
        }
    )


def from_kept(kept: pd.DataFrame) -> Table:
    """The table that `as_kept` was given, with the same rows."""
    file = kept.iloc[0]
    settings = FileSettings(
        sheet=file["sheet"] or None,
        encoding=file["encoding"] or None,
        header_row=int(file["header_row"]),
    )
    table = parse_table(Source(file["name"], file["data"]), settings)
    return replace(table, frame=table.frame.reindex(list(file["rows"]), fill_value=""))
