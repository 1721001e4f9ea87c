"""What a model made of a user's file, and that file given back with the result in it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from core.errors import counted
from core.files.give_back import Additions, give_back
from core.files.grid import Origin
from core.files.numbers import decimal_mark
from core.files.source import Source
from core.files.table import Table, parse_table
from core.files.workbook.cells import LONG_TEXTS, is_too_long
from core.files.write import Dialect, free_names, guard_note, texts_in, with_columns, write_table
from core.options import FileSettings

_DELIMITED = (".csv", ".tsv", ".txt")
_SAMPLED_ROWS = 1000


@dataclass(frozen=True)
class Applied:
    """Holds a model's result as a data frame, with the user's table if one came in."""

    frame: pd.DataFrame
    table: Table | None = None
    added: pd.DataFrame = field(default_factory=pd.DataFrame)  # Indexed as the table is.
    replaced: pd.DataFrame = field(default_factory=pd.DataFrame)
    is_row_for_row: bool = False

    @classmethod
    def of(
        cls, table: Table, added: Mapping[str, object], replaced: Mapping[str, object] | None = None
    ) -> Self:
        """Return the table with columns added and cells replaced, given a value for each row."""
        new, changed = _columns(table, added), _columns(table, replaced or {})
        is_new = changed != table.frame[changed.columns]
        frame = table.as_written().copy()
        for name in changed:
            frame[name] = np.where(is_new[name], changed[name], frame[name])
        arrays = {name: new[name].array for name in added}
        frame = _with_blank_rows(with_columns(frame.reset_index(drop=True), arrays), table)
        return cls(frame, table, new, changed.where(is_new), is_row_for_row=True)

    @classmethod
    def with_summary(cls, table: Table, added: Mapping[str, object], frame: pd.DataFrame) -> Self:
        """Return a result whose rows are not the table's. `added` sums it up for each row."""
        return cls(frame, table, _columns(table, added))

    def row_for_row(self) -> Self:
        """Return the user's table with only the added columns, whatever the result's shape."""
        if self.is_row_for_row or not self.table:
            return self
        return self.of(self.table, dict(self.added))

    @property
    def original_suffix(self) -> str | None:
        """Return the ending under which the user's file comes back whole, if it can."""
        if (origin := self._origin) is None:
            return None
        if origin.kind == "workbook":
            return origin.source.suffix if origin.source.suffix in (".xlsm", ".ods") else ".xlsx"
        if origin.kind == "delimited" and origin.source.suffix not in _DELIMITED:
            return ".tsv" if origin.separator == "\t" else ".csv"
        return origin.source.suffix if self.is_row_for_row else None

    @cached_property
    def format_notes(self) -> list[str]:
        """Say what each format will alter, for a page to show before the download."""
        texts, notes = list(texts_in(self.frame)), []
        if sentence := guard_note(texts):
            notes.append(f"CSV: {sentence}")
        if long := sum(map(is_too_long, texts)):
            where = f"cut short, and whole on the sheet “{LONG_TEXTS}”"
            notes.append(f"XLSX: {counted(long, 'text')} too long for a cell will be {where}.")
        if self._origin and self._origin.source.suffix in (".xls", ".xlsb"):
            notes.append("XLSX: to keep your formulas and styles too, upload the file as XLSX.")
        return notes

    def write(self, to: Path) -> None:
        """Write in the format that the name asks for, into a copy of the user's file if it can."""
        suffix = to.suffix.lower()
        origin, dialect = self._origin, self._dialect(suffix)
        if origin is None or not self._gives_back(origin, suffix, dialect):
            write_table(self.frame, to, dialect=dialect)
            return
        columns = self.added.set_axis(free_names(self.added.columns, origin.places), axis=1)
        sheet = None if self.is_row_for_row else self.frame
        changed = ((str(name), cells.dropna()) for name, cells in self.replaced.items())
        replaced = {name: dict(zip(cells.index, cells, strict=True)) for name, cells in changed}
        give_back(origin, Additions(columns, replaced, sheet, dialect), to)

    @property
    def _origin(self) -> Origin | None:
        """Return where the table lies in its file, unless rows were split into several."""
        return self.table.origin if self.table and self.table.frame.index.is_unique else None

    def _gives_back(self, origin: Origin, suffix: str, dialect: Dialect) -> bool:
        if origin.kind == "workbook":
            return suffix in (".xlsx", self.original_suffix)
        if not self.is_row_for_row:
            return False
        if origin.kind == "delimited":
            is_one_column = origin.separator is None and suffix == origin.source.suffix
            return suffix in _DELIMITED and (dialect.separator == origin.separator or is_one_column)
        return suffix == self.original_suffix or (origin.kind, suffix) == ("json", ".jsonl")

    def _dialect(self, suffix: str) -> Dialect:
        """Return the user's separator and decimal mark, unless the ending asks for others."""
        usual = Dialect("," if suffix == ".csv" else "\t")
        if not (self.table and (origin := self.table.origin) and origin.separator):
            return usual
        has_tabs = origin.separator == "\t"
        is_alike = suffix == origin.source.suffix or (suffix == ".csv") != has_tabs
        if not is_alike or (suffix == ".tsv" and not has_tabs):
            return usual
        mark = decimal_mark(self.table.frame.head(_SAMPLED_ROWS).to_numpy().ravel())
        return Dialect(origin.separator, mark or ("," if origin.separator == ";" else "."))


def _with_blank_rows(frame: pd.DataFrame, table: Table) -> pd.DataFrame:
    """Put the file's blank rows back, so that a column can be pasted beside the user's."""
    if not (table.origin and table.origin.blank_rows and table.frame.index.is_unique):
        return frame
    numbers = table.frame.index.union(pd.Index(table.origin.blank_rows))
    nullable = {"i": "Int64", "u": "Int64", "b": "boolean"}
    dtypes = {name: nullable[t.kind] for name, t in frame.dtypes.items() if t.kind in nullable}
    frame = frame.astype(dtypes).set_axis(table.frame.index).reindex(numbers)
    texts = {name: "" for name, cells in frame.items() if not is_numeric_dtype(cells)}
    return frame.fillna(texts).reset_index(drop=True)


def _columns(table: Table, values: Mapping[str, object]) -> pd.DataFrame:
    """Return the values in order as columns of the table, whatever index they have."""
    columns = {name: v.array if isinstance(v, pd.Series) else v for name, v in values.items()}
    return pd.DataFrame(columns, index=table.frame.index)


def to_stored(table: Table) -> pd.DataFrame | None:
    """Return the table's file as a frame for a run to store; None if it was several files."""
    if (origin := table.origin) is None:
        return None
    file = {"name": origin.source.name, "data": origin.source.data, "sheet": origin.sheet or ""}
    reading = {"encoding": origin.encoding or "", "header_row": origin.header_row or 0}
    return pd.DataFrame([{**file, **reading, "rows": table.frame.index.tolist()}])


def from_stored(kept: pd.DataFrame) -> Table:
    file = kept.iloc[0]
    sheet, encoding = file["sheet"] or None, file["encoding"] or None
    settings = FileSettings(sheet=sheet, encoding=encoding, header_row=int(file["header_row"]))
    table = parse_table(Source(file["name"], file["data"]), settings)
    return replace(table, frame=table.frame.reindex(list(file["rows"]), fill_value=""))
