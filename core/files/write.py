"""Tables out, in the format that the file's name asks for. Text never becomes a formula."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd
import xlsxwriter

from core.errors import InputError, unknown_choice
from core.files.atomic import replacing
from core.files.header import name_words
from core.files.source import files_at

TABLE_FORMATS = (".csv", ".tsv", ".txt", ".xlsx", ".jsonl", ".parquet")

_FORMULA = re.compile(r"[=+\-@\t\r]")
_SIGNED_NUMBER = re.compile(r"[-+]?\d[\d.,]*([eE][-+]?\d+)?")
# No leading zero and few digits: Excel shows such a number as it was written.
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,8})(\.[0-9]{1,5})?")
_ID_WORDS = {"id", "sku", "code", "no", "number", "ref", "label", "predicted"}
_SHEET_ROWS, _CELL_CHARACTERS = 1_048_575, 32_767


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


def write_table(table: pd.DataFrame, to: Path, file_format: str | None = None) -> None:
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
            separator = "," if suffix == ".csv" else "\t"
            inert = table.map(_inert).rename(columns=_inert)
            text = inert.to_csv(index=False, sep=separator, lineterminator="\n")
            # Excel takes a CSV for UTF-8 only if it opens with a byte-order mark.
            draft.write_bytes(text.encode("utf-8" if text.isascii() else "utf-8-sig"))


def write_workbook(
    sheets: Mapping[str, pd.DataFrame], to: Path, choices: Mapping[str, list[str]] | None = None
) -> None:
    """`choices` are offered in a drop-down list in the columns of those names."""
    with replacing(to) as draft, draft.open("wb") as file:
        book = xlsxwriter.Workbook(file, {"constant_memory": True})
        bold = book.add_format({"bold": True})
        for title, table in sheets.items():
            _check_fits(table, to)
            sheet = book.add_worksheet(title)
            sheet.freeze_panes(1, 0)
            sheet.autofilter(0, 0, len(table), len(table.columns) - 1)
            columns = [_typed(table[name]) for name in table.columns]
            for place, (name, cells) in enumerate(zip(table.columns, columns, strict=True)):
                longest = max(len(str(cell)) for cell in [name, *cells[:200]])
                places = _decimals(table[name]) * any(isinstance(c, float) for c in cells)
                style = book.add_format({"num_format": f"0.{'0' * places}"}) if places else None
                sheet.set_column(place, place, min(longest + 3, 60), style)
                sheet.write_string(0, place, name, bold)
                if choices and name in choices:
                    offer = {"validate": "list", "source": choices[name], "show_error": False}
                    sheet.data_validation(1, place, max(len(table), 1), place, offer)
            for number, row in enumerate(zip(*columns, strict=True), 1):
                for place, cell in enumerate(row):
                    if cell == "" or pd.isna(cell):
                        continue
                    write = sheet.write_string if isinstance(cell, str) else sheet.write_number
                    write(number, place, cell)
        book.close()


def with_columns(table: pd.DataFrame, added: Mapping[str, object]) -> pd.DataFrame:
    """The user's table and ours beside it. A column of theirs with one of our names is kept."""
    renamed = {}
    for name in added:
        free = name
        while free in table.columns:
            free = f"{free}_original"
        renamed[name] = free
    return table.rename(columns=renamed).assign(**added)  # type: ignore[arg-type]


def _inert(cell: object) -> object:
    is_formula = (
        isinstance(cell, str) and _FORMULA.match(cell) and not _SIGNED_NUMBER.fullmatch(cell)
    )
    return f"'{cell}" if is_formula else cell


def _typed(column: pd.Series) -> list[str | float]:
    """A column of plain numbers is written as numbers, so that it sorts and sums; but not ids."""
    cells = column.tolist()
    is_id = set(name_words(str(column.name))) & _ID_WORDS
    if not is_id and all(
        isinstance(c, str) and (not c or _PLAIN_NUMBER.fullmatch(c)) for c in cells
    ):
        numbers = [float(cell) if cell else "" for cell in cells]
        if len(set(numbers)) == len(set(cells)):  # 1.1 and 1.10 may be two codes.
            return numbers
    return cells


def _decimals(column: pd.Series) -> int:
    """The places that all of a column of text shows, as in 10.10 and 11.00; else 0."""
    places = {len(c.partition(".")[2]) for c in column.tolist() if isinstance(c, str) and c}
    return places.pop() if len(places) == 1 else 0


def _check_fits(table: pd.DataFrame, to: Path) -> None:
    cells = (cell for name in table.columns for cell in table[name].tolist())
    if len(table) > _SHEET_ROWS:
        cause = f"a sheet holds at most {_SHEET_ROWS:,} rows"
    elif any(isinstance(cell, str) and len(cell) > _CELL_CHARACTERS for cell in cells):
        cause = f"a cell holds at most {_CELL_CHARACTERS:,} characters, and a text is longer"
    else:
        return
    raise InputError(to.name, cause, "Save the result as CSV.")
