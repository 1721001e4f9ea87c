"""The first rows of users' tables, with long texts wrapped so that no column is cut off."""

import math
from collections.abc import Mapping
from typing import Any

import pandas as pd
import streamlit as st

_PAGE_PIXELS, _LETTER_PIXELS, _LINE_PIXELS, _PADDING_PIXELS = 1040, 6.5, 21, 18
_NARROWEST, _MOST_LINES = 220, 5
_WRAPPING_PIXELS = 66  # Streamlit wraps text only in rows that are over 4 rem high.
_LONG = 40  # Characters.


def previews(tables: Mapping[str, pd.DataFrame]) -> None:
    """Give each wide table a row of its own, unless there is room for a small one beside it."""
    wide = [title for title, table in tables.items() if _pixels(table).sum() > _PAGE_PIXELS / 3]
    small = [title for title in tables if title not in wide]
    if len(small) == 1 and wide and len(tables[wide[0]].columns) <= 3:
        left, right = st.columns([5, 2])
        with left:
            preview(tables[wide[0]], wide[0], share=0.7)
        with right:
            preview(tables[small[0]], small[0])
        wide, small = wide[1:], []
    for title in wide:
        preview(tables[title], title)
    for column, title in zip(st.columns(len(small)) if small else [], small, strict=True):
        with column:
            preview(tables[title], title)


def preview(rows: pd.DataFrame, description: str, share: float = 1) -> None:
    """Show rows in this share of the page's width."""
    wanted = _pixels(rows)
    long = wanted[wanted > _LONG * _LETTER_PIXELS]
    room = share * _PAGE_PIXELS - wanted.drop(long.index).sum()
    widths = (long * min(room / max(long.sum(), 1), 1)).clip(lower=_NARROWEST)
    lines = min(math.ceil(max(long / widths, default=1)), _MOST_LINES)
    row_height = max(14 + _LINE_PIXELS * lines, _WRAPPING_PIXELS if lines > 1 else 0)
    columns: dict[Any, Any] = {
        name: st.column_config.Column(width=int(pixels)) for name, pixels in widths.items()
    }
    st.dataframe(
        rows,
        hide_index=True,
        height=min(305, 38 + row_height * len(rows)),
        row_height=row_height,
        column_config=columns,
        placeholder="",
        alt=description,
    )


def _pixels(rows: pd.DataFrame) -> pd.Series:
    """Estimate the width that each column would take on one line."""
    letters = {
        name: max([len(str(name)), *(len(str(cell)) for cell in cells)])
        for name, cells in rows.items()
    }
    return pd.Series(letters, dtype=float) * _LETTER_PIXELS + _PADDING_PIXELS
