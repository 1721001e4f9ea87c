"""Any table as named columns of text. Only an empty cell or an error is missing."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import pandas as pd

from core.errors import InputError, some_of, unknown_choice
from core.files import kinds, layout
from core.files.cells import cell_notes, cleaned, refuse_unsaved_columns
from core.files.formulas import unguarded
from core.files.grid import Origin, read_grid
from core.files.header import NumberedRows, Row, name_words
from core.files.source import Source, check_row_count, open_source, open_sources
from core.options import FileSettings


@dataclass(frozen=True)
class Table:
    name: str
    frame: pd.DataFrame  # Indexed by the row numbers that the user sees in their own program.
    notes: tuple[str, ...] = ()
    has_header: bool = True
    origin: Origin | None = None  # A table that was made of several files has none.
    written: pd.DataFrame | None = None  # The frame before HTML and errors were taken out.

    @property
    def columns(self) -> list[str]:
        return list(self.frame.columns)

    def as_written(self) -> pd.DataFrame:
        written = self.written
        if written is None or written is self.frame or not set(self.frame) <= set(written):
            return self.frame
        if written.index.equals(self.frame.index):
            return written[self.columns]
        is_a_selection = written.index.is_unique and self.frame.index.is_unique
        return written.reindex(self.frame.index)[self.columns] if is_a_selection else self.frame

    def find(self, name: str) -> str | None:
        """Return the column of this name, however it is cased or spaced."""
        alike = (column for column in self.columns if name_words(column) == name_words(name))
        return name if name in self.columns else next(alike, None)

    def column(self, name: str) -> str:
        if (column := self.find(name)) is None:
            raise unknown_choice(self.name, "column", name, self.columns)
        return column


def read_table(path: Path, settings: FileSettings) -> Table:
    return parse_table(open_source(path), settings)


def read_tables(paths: Sequence[Path], settings: FileSettings) -> Table:
    sources, name = list(open_sources(paths)), paths[0].name
    if len(sources) == 1 or not all(map(_is_text_in_a_folder, sources)):
        return stack([parse_table(source, settings) for source in sources])
    check_row_count(name, len(sources))
    texts = [s.text(settings.encoding, []).strip() if s.data.strip() else "" for s in sources]
    rows = [(s.name, text, s.name.split("/")[-2]) for s, text in zip(sources, texts, strict=True)]
    frame = pd.DataFrame(rows, range(1, len(rows) + 1), ["file", "text", "label"], "str")
    return Table(name, frame, (f"{name}: each file is a text, and its folder is its label.",))


def _is_text_in_a_folder(source: Source) -> bool:
    is_plain = source.suffix in {".txt", ".md"} and b"\t" not in source.head(2000)
    return is_plain and source.is_in_folder and "/" in source.name


def column_names(paths: Sequence[Path], settings: FileSettings) -> list[list[str]]:
    """Return the columns of the first two tables among the files, for the user to choose from."""
    names = []
    with suppress(InputError):
        for source in islice(open_sources(paths), 2):
            if source.is_table or b"\t" in source.head(2000):
                names.append(parse_table(source, settings).columns)
    return names


def parse_table(source: Source, settings: FileSettings, *, keeps_totals: bool = False) -> Table:
    """Read one table. The columns that `settings` name help to choose a workbook's sheet."""
    notes: list[str] = []
    grid = read_grid(source, settings, notes)
    stripped = [(number, [cell.strip() for cell in row]) for number, row in grid.rows]
    rows = [(number, row) for number, row in stripped if any(row)]
    if not rows:
        raise InputError(source.name, "the table is empty", "Save or export it again.")

    header_row, names = None, grid.names or []
    if grid.names is None:
        header, rows = layout.take_header(source.name, rows, settings.header_row, notes)
        header_row, names = header or (None, [])
        rows = layout.without_units(source.name, rows, notes) if header else rows
        rows = rows if keeps_totals else layout.without_totals(source.name, rows, notes)
    refuse_unsaved_columns(source.name, grid.display, names, rows, settings.named_columns())
    if not rows:
        raise InputError(source.name, "it has a header but no rows", "Add the rows below it.")

    is_one_column = all(len(row) <= 1 for _, row in stripped)
    if is_one_column:  # There, an empty cell is a whole row.
        blanks = [(n, row) for n, row in stripped if row == [""] and rows[0][0] < n < rows[-1][0]]
        rows = sorted(rows + blanks)
    check_row_count(source.name, len(rows))
    written, places = _frame(source.name, names, rows)
    notes += cell_notes(source.name, written, places, grid.display)

    first, last = header_row or rows[0][0], rows[-1][0]
    if len(places) == 1:  # Empty cells at the top and the foot of one column are rows too.
        first, last = header_row or 0, max(number for number, row in stripped if row)
    filled = {number for number, row in stripped if any(row)} | {number for number, _ in rows}
    inside = (n for n, row in stripped if first < n <= last and (row or is_one_column))
    blank = tuple(number for number in inside if number not in filled)
    origin = Origin(
        source, grid.kind, places, header_row, blank, grid.sheet, settings.encoding, grid.separator
    )
    frame = cleaned(written, is_delimited=grid.kind == "delimited")
    kept = None if grid.kind == "feed" else origin  # A feed has no place for a new column.
    return Table(source.name, frame, tuple(notes), bool(names), kept, written)


def every_sheet(source: Source) -> list[Table]:
    """Return a workbook's tables, each named with its sheet, or any other file's one table."""
    if not kinds.is_workbook(source.data):
        return [parse_table(source, FileSettings())]
    tables = []
    from core.files.workbook.sheets import Workbook

    for sheet in Workbook(source).visible:
        with suppress(InputError):  # An empty sheet, or one of notes.
            table = parse_table(source, FileSettings(sheet=sheet))
            tables.append(replace(table, name=f"{source.name}, {sheet}", notes=()))
    return tables


def stack(tables: Sequence[Table]) -> Table:
    first = tables[0]
    if len(tables) == 1:
        return first
    frames, written = [], []
    for table in tables:
        names = {found: name for name in first.columns if (found := table.find(name))}
        if len(names) < min(len(first.columns), len(table.columns)):
            cause = f"its columns are not those of {first.name} ({some_of(first.columns)})"
            raise InputError(table.name, cause, "Name the columns alike in every file.")
        frames.append(table.frame.rename(columns=names))
        written.append(table.as_written().rename(columns=names))
    check_row_count(first.name, sum(map(len, frames)))
    notes = tuple(note for table in tables for note in table.notes)
    frame, as_written = pd.concat(frames).fillna(""), pd.concat(written).fillna("")
    return replace(first, frame=frame, notes=notes, origin=None, written=as_written)


def _frame(name: str, names: Row, rows: NumberedRows) -> tuple[pd.DataFrame, dict[str, int]]:
    """Return the cells under distinct names, and the position of each column in the file."""
    width = len(names) or max(len(row) for _, row in rows)
    for number, row in rows:
        if any(row[width:]):
            cause = f"row {number} has {len(row)} cells, but the header names {width}"
            raise InputError(name, cause, "Put quotes round any text that contains the separator.")

    columns, places = {}, dict[str, int]()
    for place in range(width):
        cells = [row[place] if place < len(row) else "" for _, row in rows]
        given = " ".join(unguarded(names[place]).split()) if names else ""
        if given or any(cells):
            title = given or f"column {place + 1}"
            title = f"{title} ({place + 1})" if title in places else title
            columns[title], places[title] = cells, place
    return pd.DataFrame(columns, index=[number for number, _ in rows], dtype="str"), places
