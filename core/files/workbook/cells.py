"""What all workbook formats have in common: how cells are shown and changed, and what they hold."""

from dataclasses import dataclass, field

from core.errors import some_of

Place = tuple[int, int]  # A row, from 1, and a column, from 0.
Value = str | float | bool | None
LONG_TEXTS = "Long texts"
_CELL_UNITS = 32_767  # Of UTF-16, in which an emoji takes two.
_PIECE = _CELL_UNITS // 2


@dataclass
class Display:
    """Holds all that decides what a sheet shows, besides its values."""

    formats: dict[Place, str] = field(default_factory=dict)  # The format code of each number.
    texts: dict[Place, str] = field(default_factory=dict)  # Shown in place of the value.
    formulas: set[Place] = field(default_factory=set)
    unsaved: set[Place] = field(default_factory=set)  # Formulas that were never calculated.
    merged: list[tuple[Place, Place]] = field(default_factory=list)
    hidden_rows: set[int] = field(default_factory=set)
    last_row: int = 0  # The last row that the file lists, even if it is empty.


@dataclass(frozen=True)
class Changes:
    sheet: str
    rows: dict[int, dict[int, Value]]
    header_row: int | None
    first_column: int  # The position of the first new column.
    names: list[str]  # The names of the new columns.
    new_sheets: dict[str, list[list[Value]]]

    @property
    def last_column(self) -> int:
        return self.first_column + len(self.names) - 1


def address(row: int, column: int) -> str:
    from xlsxwriter.utility import xl_rowcol_to_cell

    return str(xl_rowcol_to_cell(row - 1, column))


def is_too_long(value: object) -> bool:
    is_long = isinstance(value, str) and len(value) > _PIECE
    return is_long and len(str(value).encode("utf-16-le", "replace")) > 2 * _CELL_UNITS


@dataclass
class LongTexts:
    """Cuts short a text that no cell can hold, and keeps it whole for another sheet."""

    rows: list[list[Value]] = field(default_factory=list)

    def cut(self, sheet: str, row: int, column: int, value: Value) -> Value:
        if not (isinstance(value, str) and is_too_long(value)):
            return value
        for part, start in enumerate(range(0, len(value), _PIECE), 1):
            self.rows.append([sheet, address(row, column), part, value[start : start + _PIECE]])
        fitting = value.encode("utf-16-le", "replace")[: 2 * (_CELL_UNITS - 1)]
        return fitting.decode("utf-16-le", "ignore") + "…"

    def sheet(self) -> list[list[Value]]:
        return [["sheet", "cell", "part", "text"], *self.rows]

    def warning(self, sheet: str) -> str:
        cells = some_of(f"{name}!{cell}" for name, cell, part, _ in self.rows if part == 1)
        return (
            f"a cell holds {_CELL_UNITS:,} characters, so the text in {cells} is cut short. "
            f"The sheet “{sheet}” has it whole."
        )
