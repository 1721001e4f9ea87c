"""Which sheet of a workbook is meant. Where the evidence leaves several, the user is asked."""

from collections.abc import Collection

from core.errors import InputError, some_of, unknown_choice
from core.files.header import Row, find_header, has_usual_name, name_words
from core.files.workbook.sheets import Workbook

_ASIDE_ROWS = 25  # Notes, a legend or a summary have no more.
_DWARFED_BY = 5


class _Outline:
    def __init__(self, book: Workbook, sheet: str, top: list[Row]) -> None:
        start, has_names = find_header(top)
        self.sheet, self.rows = sheet, book.heights[sheet] - start - has_names
        self.names = [name for name in top[start] if name and has_names]
        self.has_words = any(  # Some column holds several words in most of its cells.
            2 * sum(len(cell.split()) > 1 or not cell.isascii() for cell in column) > len(column)
            for column in zip(*top[start + has_names :], strict=True)
        )


def choose_sheet(file: str, book: Workbook, chosen: str | None, columns: Collection[str]) -> str:
    """Return the sheet to read. `columns` are any names that the table is expected to have."""
    if not book.names:
        raise InputError(file, "it has no sheet of cells", "Save or export it again.")
    if chosen is not None and len(book.names) > 1:
        alike = [name for name in book.names if name_words(name) == name_words(chosen)]
        if not alike:
            raise unknown_choice(file, "sheet", chosen, book.visible)
        return chosen if chosen in alike else alike[0]

    left = [_Outline(book, s, top) for s in book.visible if (top := book.first_filled_rows(s))]
    if not left:
        return (book.visible or book.names)[0]
    wanted = {tuple(name_words(column)) for column in columns}
    found = {s.sheet: len(wanted & {tuple(name_words(n)) for n in s.names}) for s in left}
    left = [outline for outline in left if found[outline.sheet] == max(found.values())]
    longest = max(left, key=lambda outline: (outline.rows, len(outline.names)))
    left = [outline for outline in left if outline is longest or not _is_aside(outline, longest)]
    if len(left) > 1:
        cause = f"more than one sheet could be meant: {some_of(s.sheet for s in left)}"
        remedy = f"Name one in the setting sheet, as in --set sheet='{longest.sheet}'."
        raise InputError(file, cause, remedy)
    return longest.sheet


def _is_aside(outline: _Outline, longest: _Outline) -> bool:
    """Return whether a sheet is notes, a legend or figures, and so no rival to the longest."""
    if outline.rows and outline.names and outline.names == longest.names:
        return False  # February beside January, however short.
    is_named, rival_is_named = has_usual_name(outline.names), has_usual_name(longest.names)
    if is_named and not rival_is_named:
        return False
    is_dwarfed = outline.rows <= min(_ASIDE_ROWS, longest.rows / _DWARFED_BY)
    is_note = outline.rows <= _ASIDE_ROWS and rival_is_named and not is_named
    return is_dwarfed or (longest.has_words and (is_note or not outline.has_words))
