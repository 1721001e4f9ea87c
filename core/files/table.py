"""Any table as named columns of text. Only an empty cell is missing, and nothing is converted."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import pandas as pd

from core.catalogue import FileSettings
from core.errors import InputError, counted, some_of, unknown_choice
from core.files import structured
from core.files.delimited import NumberedRows, split_rows
from core.files.header import Row, find_header, has_usual_name, name_words
from core.files.origin import Origin
from core.files.source import Source, check_row_count, open_source, open_sources

WORKBOOK_SUFFIXES = frozenset({".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"})
JSON_SUFFIXES = frozenset({".jsonl", ".ndjson", ".json"})
TABLE_SUFFIXES = WORKBOOK_SUFFIXES | JSON_SUFFIXES | {".csv", ".tsv", ".tab", ".parquet"}

_DOCUMENT_SUFFIXES = frozenset({".pdf", ".docx", ".doc", ".odt", ".rtf", ".pptx"})
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_TEXT_NAMES = "text message body content review sentence comment comments description".split()


@dataclass(frozen=True)
class Table:
    name: str
    frame: pd.DataFrame  # Indexed by the row numbers that the user sees in their own program.
    notes: tuple[str, ...] = ()
    has_header: bool = True
    origin: Origin | None = None  # A table that was made of several files has none.

    @property
    def columns(self) -> list[str]:
        return list(self.frame.columns)

    def find(self, name: str) -> str | None:
        """The column of this name, however it is cased or spaced."""
        alike = (column for column in self.columns if name_words(column) == name_words(name))
        return name if name in self.columns else next(alike, None)

    def column(self, name: str) -> str:
        if (column := self.find(name)) is None:
            raise unknown_choice(self.name, "column", name, self.columns)
        return column

    def named_like(self, names: Sequence[str], among: Sequence[str] | None = None) -> list[str]:
        """Columns called one of `names`, best first; then those whose name ends in one."""
        words = {column: name_words(column) for column in self.columns if _among(column, among)}
        whole = [c for name in names for c in words if "".join(words[c]) == name]
        ending = [c for name in names for c in words if words[c][-1:] == [name]]
        return list(dict.fromkeys(whole + ending))

    def text_column(self, chosen: str | None, among: Sequence[str] | None = None) -> str:
        """The chosen column, or else one named like text, or else the wordiest."""
        if chosen is not None:
            return self.column(chosen)
        letters = {
            column: sum(map(str.isalpha, "".join(self.frame[column].head(2000).unique())))
            for column in self.columns
            if _among(column, among)
        }
        wordiest = max(letters, key=letters.__getitem__)
        for column in self.named_like(_TEXT_NAMES, among):
            if not letters[column] and self.find("text") == column:
                raise InputError(self.name, f"the column “{column}” has no words", "Fill it in.")
            if letters[column] >= letters[wordiest] / 5:
                return column
        return wordiest


def _among(column: str, among: Sequence[str] | None) -> bool:
    return among is None or column in among


def read_table(path: Path, settings: FileSettings) -> Table:
    return parse_table(open_source(path), settings)


def read_tables(paths: Sequence[Path], settings: FileSettings) -> Table:
    """Several files, or a folder or ZIP of them, as one table."""
    sources = list(open_sources(paths))
    if len(sources) > 1 and all(map(_is_one_text, sources)):
        return _of_texts(paths[0].name, sources, settings)
    return stack([parse_table(source, settings) for source in sources])


def _is_one_text(source: Source) -> bool:
    is_plain = source.suffix in {".txt", ".md"} and b"\t" not in source.data[:2000]
    return is_plain and source.bundled and "/" in source.name


def _of_texts(name: str, sources: Sequence[Source], settings: FileSettings) -> Table:
    """Text files sorted into folders: a row for each, labelled with its folder's name."""
    check_row_count(name, len(sources))
    rows = [
        (s.name, s.text(settings.encoding, []).strip() if s.data.strip() else "", _folder(s))
        for s in sources
    ]
    frame = pd.DataFrame(rows, range(1, len(rows) + 1), ["file", "text", "label"], "str")
    return Table(name, frame, (f"{name}: each file is a text, and its folder is its label.",))


def _folder(source: Source) -> str:
    return source.name.split("/")[-2]


def column_names(paths: Sequence[Path], settings: FileSettings) -> list[list[str]]:
    """Of the first two tables among the files, for the user to choose from."""
    names = []
    with suppress(InputError):
        for source in islice(open_sources(paths), 2):
            if source.suffix in TABLE_SUFFIXES or b"\t" in source.data[:2000]:
                names.append(parse_table(source, settings).columns)
    return names


def parse_table(source: Source, settings: FileSettings, *, keeps_totals: bool = False) -> Table:
    notes: list[str] = []
    names: Row | None = None
    if source.suffix in _DOCUMENT_SUFFIXES:
        raise _not_a_table(source)
    if source.data.startswith(_WORKBOOK_SIGNATURES):
        rows = structured.workbook_rows(source, settings.sheet, notes)
    elif source.suffix == ".parquet":
        names, rows = structured.parquet_rows(source)
    else:
        text = source.text(settings.encoding, notes)
        if re.match(r"\s*(<!doctype|<html|<\?xml|<table|%PDF)", text, flags=re.IGNORECASE):
            raise _not_a_table(source)
        if source.suffix in JSON_SUFFIXES:
            names, rows = structured.json_rows(source.name, text)
        else:
            check_row_count(source.name, text.count("\n") // 10)  # Spare the parsing.
            rows = split_rows(source.name, text)

    stripped = [(number, [cell.strip() for cell in row]) for number, row in rows]
    rows = [(number, row) for number, row in stripped if any(row)]
    if not rows:
        raise InputError(source.name, "the table is empty", "Save or export it again.")
    if names is None:
        names, rows = _take_header(source.name, rows, settings.header_row, notes)
        rows = rows if keeps_totals else _without_total(source.name, rows, notes)
    if not rows:
        raise InputError(source.name, "it has a header but no rows", "Add the rows below it.")
    if all(len(row) <= 1 for _, row in stripped):  # In one column, an empty cell is a whole row.
        blanks = [(n, row) for n, row in stripped if row == [""] and rows[0][0] < n < rows[-1][0]]
        rows = sorted(rows + blanks)
    check_row_count(source.name, len(rows))
    return Table(source.name, _frame(source.name, names, rows), tuple(notes), bool(names))


def every_sheet(source: Source) -> list[Table]:
    """A workbook's tables, each named with its sheet; or the one table of any other file."""
    if not source.data.startswith(_WORKBOOK_SIGNATURES):
        return [parse_table(source, FileSettings())]
    tables = []
    for sheet in structured.sheet_names(source):
        with suppress(InputError):  # An empty sheet, or one of notes.
            table = parse_table(source, FileSettings(sheet=sheet))
            tables.append(replace(table, name=f"{source.name}, {sheet}", notes=()))
    return tables


def _not_a_table(source: Source) -> InputError:
    cause = "it is a web page or a document, not a table"
    return InputError(source.name, cause, "Export the table as CSV or XLSX.")


def stack(tables: Sequence[Table]) -> Table:
    first = tables[0]
    frames = []
    for table in tables:
        names = {own: name for name in first.columns if (own := table.find(name))}
        if len(names) < min(len(first.columns), len(table.columns)):
            cause = f"its columns are not those of {first.name} ({some_of(first.columns)})"
            raise InputError(table.name, cause, "Name the columns alike in every file.")
        frames.append(table.frame.rename(columns=names))
    frame = pd.concat(frames).fillna("")
    check_row_count(first.name, len(frame))
    return replace(first, frame=frame, notes=tuple(n for table in tables for n in table.notes))


def _take_header(
    name: str, rows: NumberedRows, header_row: int | None, notes: list[str]
) -> tuple[Row, NumberedRows]:
    if header_row is None:
        start, has_names = find_header([row for _, row in rows])
    else:
        start = next((n for n, (line, _) in enumerate(rows) if line >= header_row), len(rows) - 1)
        has_names = header_row > 0
    if start:
        notes.append(f"{name}: skipped {counted(start, 'row')} above the table.")
    if not has_names:
        notes.append(f"{name}: found no row of column names, so the columns are numbered.")
        return [], rows[start:]
    names = rows[start][1]
    if len(names) == 1 and not has_usual_name(names):
        notes.append(f"{name}: took the first row, “{names[0]}”, for the column's name.")
    return names, [(number, row) for number, row in rows[start + 1 :] if row != names]


def _without_total(name: str, rows: NumberedRows, notes: list[str]) -> NumberedRows:
    if not rows or len(rows[-1][1]) == 1:
        return rows
    first, *others = filter(None, rows[-1][1])
    is_total = re.fullmatch(r"(grand )?totals?:?|sum|summe|gesamt", first, flags=re.IGNORECASE)
    if not is_total or any(re.search(r"[^\W\d]{4}", cell) for cell in others):
        return rows
    notes.append(f"{name}: skipped the totals in row {rows[-1][0]}.")
    return rows[:-1]


def _frame(name: str, names: Row, rows: NumberedRows) -> pd.DataFrame:
    width = len(names) or max(len(row) for _, row in rows)
    for number, row in rows:
        if any(row[width:]):
            cause = f"row {number} has {len(row)} cells, but the header names {width}"
            raise InputError(name, cause, "Put quotes round any text that contains the separator.")

    columns: dict[str, list[str]] = {}
    for place in range(width):
        cells = [row[place] if place < len(row) else "" for _, row in rows]
        given = " ".join(names[place].split()) if names else ""
        if given or any(cells):
            title = given or f"column {place + 1}"
            columns[f"{title} ({place + 1})" if title in columns else title] = cells
    return pd.DataFrame(columns, index=[number for number, _ in rows], dtype="str")
