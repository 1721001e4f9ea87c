"""Labels that are given as a column for each, with a 1 or a tick where it applies."""

import re
from collections.abc import Sequence

import pandas as pd

from core.errors import InputError
from core.files.table import Table
from core.tasks.classify.label_sets import NO_LABEL, SEPARATOR, cells_of, labels_in
from core.tasks.classify.reading.labels import normalise_label

_YES = frozenset("1 true yes y x ✓ ✔ wahr ja oui vrai sí si sim verdadero".split())
_NO = frozenset({"", *"0 false no n - falsch nein non faux não falso".split()})
_STRAY = 0.05  # Of a column's cells.


def are_ticks(cells: pd.Series) -> bool:
    """A stray word does not count against a column, so that it is refused and not passed over."""
    sizes = cells.value_counts()
    values = sizes.index.astype(str).map(_plain)
    others = ~values.isin(_YES | _NO)
    is_a_count = values[others].str.fullmatch(r"\d+").any()
    are_strays = not is_a_count and sizes[others].sum() <= _STRAY * len(cells)
    return bool(are_strays and values.isin(_YES).any())


def _plain(cell: str) -> str:
    return re.sub(r"^([01])(\.0*)?e\+0+$", r"\1", normalise_label(cell))


def cells_from_ticks(table: Table, columns: Sequence[str]) -> pd.Series:
    """Join each row's ticked columns into one cell.

    A row of blanks is unlabelled, unless the file has no other way to say that a label is absent.
    """
    cells = table.frame[list(columns)].map(_plain)
    for name, column in cells.items():
        if len(odd := column[~column.isin(_YES | _NO)]):
            cause = f"row {odd.index[0]} has “{table.frame[name].loc[odd.index[0]]}” under “{name}”"
            raise InputError(table.name, cause, "Write 1 where a label applies, and 0 or nothing.")
    is_ticked, is_blank = cells.isin(_YES).to_numpy(), (cells == "").to_numpy()
    says_no = (~is_ticked & ~is_blank).any()
    joined = pd.Series(cells_of(is_ticked, list(map(_label_of, columns))), table.frame.index, "str")
    return joined.mask((joined == "") & ~(is_blank.all(axis=1) & says_no), NO_LABEL)


def ticks_with(
    frame: pd.DataFrame, columns: Sequence[str], changes: dict[int, str]
) -> dict[str, list[str]]:
    """Return the columns with some rows' labels changed, ticked as the file ticks them."""
    used = pd.Series(frame[list(columns)].to_numpy().ravel()).value_counts().index
    yes, no = (next((c for c in used if _plain(c) in said), "") for said in (_YES, _NO))
    changed = {name: frame[name].tolist() for name in columns}
    for row, cell in changes.items():
        for name, cells in changed.items():
            applies = _label_of(name) in labels_in(cell)
            if applies != (_plain(cells[row]) in _YES):
                cells[row] = yes if applies else no
    return changed


def _label_of(column: str) -> str:
    return column.replace(SEPARATOR.strip(), ",")
