"""Tables that fit the page: with titles in words, and long texts wrapped rather than cut off."""

import math
from collections.abc import Collection, Mapping
from typing import Any

import pandas as pd
import streamlit as st

# What the terms that head columns mean, by the columns' names.
_MEANINGS = {
    "precision": "Of those that the model claimed, the share that were right.",
    "recall": "Of those that it should have found, the share that it did.",
    "f1": "Precision and recall in one figure: their harmonic mean.",
    "confidence": "How likely the model thinks it is that it is right.",
}

_PAGE, _LETTER, _LINE, _PADDING, _HEADER = 1_040, 6.5, 21, 18, 38  # Pixels
_NARROWEST, _LONG = 180, 240
_WRAPPING = 66  # Streamlit wraps text only in rows that are over 4 rem high.
_MOST_LINES = 5


def show(
    table: pd.DataFrame,
    description: str,
    *,
    shares: Collection[str] = (),
    columns: Mapping[str, Any] | None = None,
    has_titles: bool = False,  # Whether its columns' names are fit to show as they are.
    part_of_page: float = 1,
    most_height: int = 420,
    **selection: Any,
) -> Any:
    """Draw a table. `shares` run from 0 to 1, and `columns` are Streamlit's settings for some."""
    config: dict[str, Any] = {}
    for name in map(str, table.columns):
        title = name if has_titles else name.replace("_", " ").capitalize()
        hint = None if has_titles else _MEANINGS.get(name)
        config[name] = st.column_config.Column(title, help=hint)
        if name in shares:
            config[name] = st.column_config.NumberColumn(title, help=hint, format="%.1f%%")
    config |= {
        name: config[name] | {"label": own} if isinstance(own, str) else own
        for name, own in (columns or {}).items()
        if name in config
    }
    wanted = _widths(table.set_axis([c["label"] or n for n, c in config.items()], axis=1))
    long = wanted.set_axis(list(config))[wanted.to_numpy() > _LONG]
    room = part_of_page * _PAGE - (wanted.sum() - long.sum())
    widths = (long * min(room / max(long.sum(), 1), 1)).clip(lower=_NARROWEST)
    config |= {str(n): config[str(n)] | {"width": int(width)} for n, width in widths.items()}
    lines = min(math.ceil(max(long / widths, default=1)), _MOST_LINES)
    row = max(14 + _LINE * lines, _WRAPPING * (lines > 1))
    return st.dataframe(
        table.assign(**{name: 100 * table[name] for name in shares}),
        column_config=config,
        hide_index=True,
        placeholder="",
        row_height=row,
        height=min(_HEADER + row * max(len(table), 1), most_height),
        alt=description,
        **selection,
    )


def preview(rows: pd.DataFrame, description: str, part_of_page: float = 1) -> None:
    show(rows, description, has_titles=True, part_of_page=part_of_page, most_height=305)


def previews(tables: Mapping[str, pd.DataFrame]) -> None:
    """Give each wide table a row of its own, unless there is room for a small one beside it."""
    wide = [title for title, table in tables.items() if _widths(table).sum() > _PAGE / 3]
    small = [title for title in tables if title not in wide]
    if len(small) == 1 and wide and len(tables[wide[0]].columns) <= 3:
        left, right = st.columns([5, 2])
        with left:
            preview(tables[wide[0]], wide[0], part_of_page=0.7)
        with right:
            preview(tables[small[0]], small[0])
        wide, small = wide[1:], []
    for title in wide:
        preview(tables[title], title)
    for column, title in zip(st.columns(len(small)) if small else [], small, strict=True):
        with column:
            preview(tables[title], title)


def _widths(table: pd.DataFrame) -> pd.Series:
    """Estimate the width that each column would take on one line, from its first rows."""

    def letters(cells: pd.Series) -> int:
        return max((len(cell) if isinstance(cell, str) else 8 for cell in cells), default=0)

    longest = [max(len(str(name)) + 2, letters(cells)) for name, cells in table.head(200).items()]
    return pd.Series(longest, dtype=float) * _LETTER + _PADDING
