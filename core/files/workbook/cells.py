"""What all workbook formats have in common: how cells are displayed, and how they are changed."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from xlsxwriter.utility import xl_rowcol_to_cell

Place = tuple[int, int]  # A row, from 1, and a column, from 0.
Value = str | float | bool | None


@dataclass
class Display:
    """All that decides what a sheet shows, besides its values."""

    formats: dict[Place, str] = field(default_factory=dict)  # Of numbers.
    texts: dict[Place, str] = field(default_factory=dict)  # Shown in place of the value.
    formulas: set[Place] = field(default_factory=set)
    unsaved: set[Place] = field(default_factory=set)  # Formulas that were never calculated.
    merged: list[tuple[Place, Place]] = field(default_factory=list)
    hidden_rows: set[int] = field(default_factory=set)
    last_row: int = 0  # That the file lists, even if it is empty.


@dataclass(frozen=True)
class Changes:
    """Cells to write into one sheet, and sheets to add."""

    sheet: str
    rows: dict[int, dict[int, Value]]
    header_row: int | None
    first_column: int  # Of those that are new.
    names: Sequence[str]  # Of the new columns.
    new_sheets: dict[str, list[list[Value]]]


def address(row: int, column: int) -> str:
    return str(xl_rowcol_to_cell(row - 1, column))
