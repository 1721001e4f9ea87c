"""What a table's cells mean, and what the user is told of those that cannot be read."""

from collections.abc import Collection, Iterable, Mapping

import pandas as pd

from core.errors import InputError, counted, some_of
from core.files.formulas import unguarded
from core.files.header import NumberedRows, Row, name_words
from core.files.markup import text_of_cell
from core.files.workbook.cells import Display, Place, address

_ERRORS = "#N/A #REF! #VALUE! #DIV/0! #NAME? #NUM! #NULL! #SPILL! #CALC! #NV #BEZUG! #WERT!".split()
_NEEDED = ("text", "label", "title")
_SAVE_AGAIN = "Open the workbook in a spreadsheet program, and save it again."


def cleaned(written: pd.DataFrame, *, is_delimited: bool) -> pd.DataFrame:
    """Turn HTML into its text, empty the errors, and drop the apostrophe before a formula."""

    def clean(cell: str) -> str:
        return "" if cell in _ERRORS else text_of_cell(unguarded(cell) if is_delimited else cell)

    changed = {}
    for name, cells in written.items():
        if (may_change := cells.str.contains(r"^['#]|<[/a-zA-Z]|&#?\w+;")).any():
            changed[str(name)] = cells.mask(may_change, cells[may_change].map(clean))
    return written.assign(**changed) if changed else written


def cell_notes(
    name: str, written: pd.DataFrame, places: Mapping[str, int], display: Display
) -> list[str]:
    error_rows = {place: written.index[written[c].isin(_ERRORS)] for c, place in places.items()}
    errors = [(row, place) for place, rows in error_rows.items() for row in rows]
    unsaved = [place for place in display.unsaved if place[0] >= written.index[0]]
    notes = []
    if errors:
        notes.append(f"{name}: errors such as #N/A were read as empty, in {_listed(errors)}.")
    if unsaved:
        cause = "formulas with no saved value were read as empty"
        notes.append(f"{name}: {cause}, in {_listed(unsaved)}. {_SAVE_AGAIN}")
    if hidden := sorted(display.hidden_rows.intersection(written.index)):
        notes.append(f"{name}: also read {counted(len(hidden), 'hidden row')}: {some_of(hidden)}.")
    return notes


def refuse_unsaved_columns(
    name: str, display: Display, names: Row, rows: NumberedRows, chosen: Collection[str]
) -> None:
    """Refuse a table if a needed column has only formulas that were never calculated."""
    needed = [name_words(column) for column in (*_NEEDED, *chosen)]
    for place in sorted({column for _, column in display.unsaved}):
        is_needed = not rows or (place < len(names) and name_words(names[place]) in needed)
        if is_needed and not any(row[place] for _, row in rows if place < len(row)):
            where = _listed(cell for cell in display.unsaved if cell[1] == place)
            raise InputError(name, f"the formulas in {where} have no saved values", _SAVE_AGAIN)


def _listed(places: Iterable[Place]) -> str:
    return some_of(address(*place) for place in sorted(places))
