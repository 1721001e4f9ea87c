"""Tables out, in the format that the file's name asks for. Text never becomes a formula."""

import math
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from core.errors import InputError, OutputWarning, counted, unknown_choice
from core.files.atomic import replacing
from core.files.formulas import guarded, is_formula
from core.files.header import name_words
from core.files.source import files_at
from core.files.workbook.cells import LONG_TEXTS, LongTexts, Value

if TYPE_CHECKING:
    from xlsxwriter import Workbook

TABLE_FORMATS = (".csv", ".tsv", ".txt", ".xlsx", ".jsonl", ".parquet")

# No leading zero and few digits: Excel shows such a number as it was written.
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,8})(\.[0-9]{1,5})?")
_ID_WORDS = {"id", "sku", "code", "no", "number", "ref", "label", "predicted"}
_SHEET_ROWS = 1_048_575
_Choices = Mapping[str, list[str]]


@dataclass(frozen=True)
class Dialect:
    separator: str = ","
    decimal_mark: str = "."

    def text(self, value: Value) -> str:
        if isinstance(value, float):
            return repr(value).replace(".", self.decimal_mark)
        return "" if value is None else str(value)


def table_format(to: Path) -> str:
    if (suffix := to.suffix.lower()) not in TABLE_FORMATS:
        raise unknown_choice(to.name, "table format", suffix, TABLE_FORMATS)
    return suffix


def refuse_overwriting(to: Path, inputs: Sequence[Path]) -> None:
    files = (file for path in inputs for _, file in files_at(path))
    if to.is_file() and any(map(to.samefile, files)):
        raise overwrites_input(to)


def overwrites_input(to: Path) -> InputError:
    return InputError(to.name, "the result would overwrite its input", "Name another file.")


def write_table(
    table: pd.DataFrame, to: Path, file_format: str | None = None, dialect: Dialect | None = None
) -> None:
    suffix = table_format(to.with_suffix(f".{file_format.lstrip('.')}") if file_format else to)
    if suffix == ".xlsx":
        write_workbook({"Results": table}, to)
        return
    with replacing(to) as draft:
        if suffix == ".parquet":
            table.to_parquet(draft, index=False)
        elif suffix == ".jsonl":
            table.to_json(draft, orient="records", lines=True, force_ascii=False)
        else:
            dialect = dialect or Dialect("," if suffix == ".csv" else "\t")
            warn(to, guard_note(texts_in(table)))
            table = table.rename(columns=guarded)
            for place, (_, column) in enumerate(table.items()):
                if not is_numeric_dtype(column):
                    table.isetitem(place, column.map(guarded).array)
            separator, mark = dialect.separator, dialect.decimal_mark
            text = table.to_csv(index=False, sep=separator, decimal=mark, lineterminator="\n")
            draft.write_bytes(csv_bytes(text))


def csv_bytes(text: str, *, has_mark: bool = False) -> bytes:
    """Encode as UTF-8, with the byte-order mark that Excel needs for anything outside ASCII."""
    return text.encode("utf-8-sig" if has_mark or not text.isascii() else "utf-8")


def texts_in(table: pd.DataFrame) -> Iterator[str]:
    columns = (cells.tolist() for _, cells in table.items() if not is_numeric_dtype(cells))
    return (cell for cell in chain(table.columns, *columns) if isinstance(cell, str))


def guard_note(texts: Iterable[str]) -> str | None:
    if not (formulas := list(filter(is_formula, texts))):
        return None
    return (
        f"An apostrophe guards {counted(len(formulas), 'cell')} that a spreadsheet would run as a "
        f"formula, such as “{formulas[0].strip()[:40]}”. XLSX needs none."
    )


def warn(to: Path, sentence: str | None) -> None:
    if sentence:
        warnings.warn(f"{to.name}: {sentence}", OutputWarning, stacklevel=3)


def values_of(table: pd.DataFrame) -> list[list[Value]]:
    """Return rows of plain values, with None where a cell is empty."""
    columns = []
    for _, cells in table.items():
        # A float32 is written with its shortest digits, not those of the double that it equals.
        exact = cells.astype(str).astype(float) if cells.dtype == np.float32 else cells
        columns.append(list(map(_value, exact.tolist())))
    return [list(row) for row in zip(*columns, strict=True)] or [[] for _ in table.index]


def _value(cell: object) -> Value:
    cell = cell.item() if isinstance(cell, np.generic) else cell
    if cell is None or cell is pd.NA or cell is pd.NaT or cell == "":
        return None
    if isinstance(cell, float) and not math.isfinite(cell):
        return None if math.isnan(cell) else str(cell)
    return cell if isinstance(cell, str | int | float) else str(cell)


def write_workbook(
    sheets: Mapping[str, pd.DataFrame], to: Path, choices: _Choices | None = None
) -> None:
    """Write a sheet for each table. A column named in `choices` gets a drop-down list."""
    long = LongTexts()
    if any(len(table) > _SHEET_ROWS for table in sheets.values()):
        cause = f"a sheet holds at most {_SHEET_ROWS:,} rows"
        raise InputError(to.name, cause, "Save the result as CSV.")
    with replacing(to) as draft, draft.open("wb") as file:
        from xlsxwriter import Workbook

        book = Workbook(file, {"constant_memory": True})
        for title, table in sheets.items():
            _write_sheet(book, title, table, choices or {}, long)
        if long.rows:
            names, *rows = long.sheet()
            _write_sheet(book, LONG_TEXTS, pd.DataFrame(rows, columns=names), {}, long)
            warn(to, long.warning(LONG_TEXTS))
        book.close()


def _write_sheet(
    book: "Workbook", title: str, table: pd.DataFrame, choices: _Choices, long: LongTexts
) -> None:
    sheet, bold = book.add_worksheet(title), book.add_format({"bold": True})
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, len(table), len(table.columns) - 1)
    columns = [_typed(table[name]) for name in table.columns]
    for place, (name, cells) in enumerate(zip(table.columns, columns, strict=True)):
        longest = max(len(str(cell)) for cell in [name, *cells[:200]])
        places = _decimals(table[name]) * any(isinstance(c, float) for c in cells)
        style = book.add_format({"num_format": f"0.{'0' * places}"}) if places else None
        sheet.set_column(place, place, min(longest + 3, 60), style)
        sheet.write_string(0, place, name, bold)
        if name in choices:
            offer = {"validate": "list", "source": choices[name], "show_error": False}
            sheet.data_validation(1, place, max(len(table), 1), place, offer)
    for number, row in enumerate(zip(*columns, strict=True), 1):
        for place, cell in enumerate(map(_value, row)):
            if isinstance(cell, str):
                sheet.write_string(number, place, long.cut(title, number + 1, place, cell))
            elif cell is not None:
                sheet.write_number(number, place, cell)


def with_columns(table: pd.DataFrame, added: Mapping[str, object]) -> pd.DataFrame:
    """Return the table with columns added. Where a name is taken, the new column gives way."""
    new = pd.DataFrame(added, index=table.index).set_axis(free_names(added, table), axis=1)
    return pd.concat([table, new], axis=1)


def free_names(names: Iterable[str], taken: Iterable[object]) -> list[str]:
    names, used = list(names), {str(name) for name in taken}
    return [free_name(name, [*used, *names]) if name in used else name for name in names]


def free_name(name: str, taken: Iterable[object], *, ignore_case: bool = False) -> str:
    """Return the name, or else the first of `name (2)`, `name (3)`… that is not taken."""
    fold = str.casefold if ignore_case else str
    used = {fold(str(other)) for other in taken}
    names = chain([name], (f"{name} ({number})" for number in count(2)))
    return next(free for free in names if fold(free) not in used)


def _typed(column: pd.Series) -> list[str | float]:
    """Turn a column of plain numbers into numbers, so that it sorts and sums, unless it is ids."""
    cells = column.tolist()
    is_id = set(name_words(str(column.name))) & _ID_WORDS
    are_plain = (isinstance(c, str) and (not c or _PLAIN_NUMBER.fullmatch(c)) for c in cells)
    if not is_id and all(are_plain):
        numbers = [float(cell) if cell else "" for cell in cells]
        if len(set(numbers)) == len(set(cells)):  # 1.1 and 1.10 may be two codes.
            return numbers
    return cells


def _decimals(column: pd.Series) -> int:
    """Return the decimal places that all cells show, as in 10.10 and 11.00, or else 0."""
    places = {len(c.partition(".")[2]) for c in column.tolist() if isinstance(c, str) and c}
    return places.pop() if len(places) == 1 else 0
