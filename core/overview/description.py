"""All that is said of one table, or of one file or folder that was read as a table."""

from dataclasses import dataclass, replace

import pandas as pd

from core.data.columns import guess_text_column
from core.overview.columns import Column, describe_column
from core.overview.reading import Part, Shape
from core.overview.texts import Texts, describe_texts

MOST_COLUMNS = 200
_MOST_TEXT_COLUMNS, _FIRST_ROWS = 3, 50


@dataclass(frozen=True)
class Description:
    name: str
    shape: Shape
    unit: str
    rows: int
    counts: dict[str, int]  # Such as its columns, tokens or dimensions.
    columns: list[Column]
    texts: list[Texts]  # The main column's come first.
    first_rows: pd.DataFrame

    def column(self, name: str) -> Column | None:
        return next((column for column in self.columns if column.name == name), None)


def describe(part: Part) -> Description:
    frame, counts, columns = part.table.frame, part.counts, []
    if part.shape in ("table", "labelled lines"):
        counts = {"columns": len(frame.columns)}
        columns = [describe_column(name, frame[name]) for name in part.table.columns[:MOST_COLUMNS]]
    elif part.tags is not None:
        columns = [describe_column("tag", part.tags)]
    elif "folder" in frame:
        columns = [describe_column("folder", frame["folder"])]
    texts = [describe_texts(name, frame[name]) for name in _text_columns(part, columns)]
    first = frame.iloc[:_FIRST_ROWS, :MOST_COLUMNS].map(_shortened)
    name = part.table.name
    return Description(name, part.shape, part.unit, len(frame), counts, columns, texts, first)


def _text_columns(part: Part, columns: list[Column]) -> list[str]:
    if part.shape != "table":
        return ["text"] * (part.shape != "vectors" and bool((part.table.frame["text"] != "").any()))
    by_words = sorted(columns, key=lambda column: -column.mean_words * column.filled)
    if not (names := [column.name for column in by_words if column.mean_words]):
        return []
    main = guess_text_column(replace(part.table, frame=part.table.frame[names]))
    usual = [c.name for c in by_words if c.mean_words and c.filled >= len(part.table.frame) / 10]
    return list(dict.fromkeys([main, *usual]))[:_MOST_TEXT_COLUMNS]


def _shortened(cell: str) -> str:
    return cell if len(cell) <= 300 else f"{cell[:299]}…"
