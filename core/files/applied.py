"""What a model made of a user's file, and that file given back with the result in it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import pandas as pd

from core.catalogue import FileSettings
from core.files.source import Source
from core.files.table import Table, parse_table
from core.files.write import with_columns, write_table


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
        frame = table.frame.assign(**{name: changed[name].array for name in changed})
        frame = with_columns(frame, {name: new[name].array for name in new})
        return cls(frame.reset_index(drop=True), table, new, changed, is_row_for_row=True)

    @classmethod
    def beside(cls, table: Table, added: Mapping[str, Any], frame: pd.DataFrame) -> Self:
        """A result of another shape than the table, of which `added` is the gist for each row."""
        return cls(frame, table, _columns(table, added))

    def write(self, to: Path) -> None:
        write_table(self.frame, to)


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
