"""A text that is too long for a cell is cut short there, and given whole on another sheet."""

from dataclasses import dataclass, field

from core.errors import some_of
from core.files.workbook.cells import Value, address

LONG_TEXTS = "Long texts"
_CELL_UNITS = 32_767  # Of UTF-16, in which an emoji takes two.
_PIECE = _CELL_UNITS // 2


def is_too_long(value: object) -> bool:
    is_long = isinstance(value, str) and len(value) > _PIECE
    return is_long and len(str(value).encode("utf-16-le", "replace")) > 2 * _CELL_UNITS


@dataclass
class LongTexts:
    rows: list[list[Value]] = field(default_factory=list)

    def cut(self, sheet: str, row: int, column: int, value: Value) -> Value:
        if not (isinstance(value, str) and is_too_long(value)):
            return value
        for part, start in enumerate(range(0, len(value), _PIECE), 1):
            self.rows.append([sheet, address(row, column), part, value[start : start + _PIECE]])
        fitting = value.encode("utf-16-le", "replace")[: 2 * (_CELL_UNITS - 1)]
        return fitting.decode("utf-16-le", "ignore") + "…"

    def cut_rows(self, sheet: str, rows: list[list[Value]]) -> list[list[Value]]:
        return [
            [self.cut(sheet, number, column, value) for column, value in enumerate(row)]
            for number, row in enumerate(rows, 1)
        ]

    def sheet(self) -> list[list[Value]]:
        return [["sheet", "cell", "part", "text"], *self.rows]

    def warning(self, file: str, sheet: str) -> str:
        cells = some_of(f"{name}!{cell}" for name, cell, part, _ in self.rows if part == 1)
        return (
            f"{file}: a cell holds {_CELL_UNITS:,} characters, so the text in {cells} is cut "
            f"short. The sheet “{sheet}” has it whole."
        )
