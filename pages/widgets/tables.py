"""Tables that fit the page: with titles in words, and long texts wrapped rather than cut off."""

from collections.abc import Collection, Mapping
from typing import Any

import pandas as pd
import streamlit as st

from pages.widgets.wording import label_of

# What the terms that head columns mean, by the columns' names.
MEANINGS = {
    "precision": "Of those that the model claimed, the share that were right.",
    "recall": "Of those that it should have found, the share that it did.",
    "f1": "Precision and recall in one figure: their harmonic mean.",
    "confidence": "How likely the model thinks it is that it is right.",
}

_PAGE_WIDTH, _LETTER_WIDTH, _PADDING = 1_100, 6.6, 30  # Pixels
_LONG = 36  # Letters
_LOW_ROW, _TALL_ROW = 35, 70  # Streamlit wraps text only in a row of over 64 pixels.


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
        title = name if has_titles else "F1" if name == "f1" else label_of(name)
        hint = None if has_titles else MEANINGS.get(name)
        config[name] = st.column_config.Column(title, help=hint)
        if name in shares:
            config[name] = st.column_config.NumberColumn(title, help=hint, format="%.1f%%")
    config |= {
        name: config[name] | {"label": own} if isinstance(own, str) else own
        for name, own in (columns or {}).items()
        if name in config
    }
    row = _share_out_width(table, config, part_of_page * _PAGE_WIDTH)
    return st.dataframe(
        table.assign(**{name: 100 * table[name] for name in shares}),
        column_config=config,
        hide_index=True,
        placeholder="",
        row_height=row,
        height=min(_LOW_ROW + 3 + row * max(len(table), 1), most_height),
        alt=description,
        **selection,
    )


def _share_out_width(table: pd.DataFrame, config: dict[str, Any], width: float) -> int:
    """Narrow the columns of long texts until all fit, and return the height that a row needs."""
    some = table.head(200).rename(columns=str)
    letters = {
        name: some[name].astype("str").str.len().quantile(0.95)
        if some[name].dtype in ("str", object)
        else 6
        for name in config
    }
    wanted = pd.Series({n: max(len(config[n]["label"] or n) + 3, letters[n]) for n in config})
    is_long, wanted = wanted > _LONG, wanted.clip(upper=200) * _LETTER_WIDTH + _PADDING
    if wanted.sum() <= width or not is_long.any():
        return _LOW_ROW
    room = max(width - wanted[~is_long].sum(), 170 * is_long.sum())
    for name, share in (wanted[is_long] / wanted[is_long].sum()).items():
        config[str(name)] = config[str(name)] | {"width": int(room * share)}
    return _TALL_ROW
