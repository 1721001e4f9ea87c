"""A table's rows as documents, each with an id that no other has."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import Any

import pandas as pd

from core.data.collection.columns import with_metadata_spread
from core.data.collection.documents import COLUMN_SETTINGS, PASSAGE_COLUMNS
from core.data.columns import NONE
from core.data.corpus import no_text
from core.errors import Notices, counted, some_of
from core.files.table import Table

UncutPassage = tuple[str, str, str, str, int, str]  # In the order of PASSAGE_COLUMNS.
Detail = tuple[str, dict[str, str]]  # A document's id, and the user's cells.


def table_ids(
    table: Table, columns: Mapping[str, str], repeated_ids: str, notices: Notices
) -> list[str]:
    """Return each row's id, if the table has ids. A different document with the id of an earlier
    one gets a number, as in "7 (2)", but a copy of a document keeps its id."""
    given, *fields = _fields(table, columns)
    if not any(given):
        return []
    given = [name or f"row-{row}" for name, row in zip(given, table.frame.index, strict=True)]
    if repeated_ids == "joined" or len(taken := set(given)) == len(given):
        return given
    ids: list[str] = []
    known: dict[tuple[str, ...], str] = {}
    uses, repeats = Counter[str](), []
    for row, document in zip(table.frame.index, zip(given, *fields, strict=True), strict=True):
        if document not in known:
            name = free = document[0]
            uses[name] += 1
            while uses[name] > 1 and (free := f"{name} ({uses[name]})") in taken:
                uses[name] += 1
            known[document] = free
            repeats += [f"“{name}” in row {row} became “{free}”"] * (free != name)
        ids.append(known[document])
    if repeats:
        notices.warnings.append(
            f"{table.name}: {counted(len(repeats), 'row')} repeated the id of a different "
            f"document. All are kept: {some_of(repeats)}. A judgement or link with the plain id "
            "is for the first. If such rows are parts of one document, set repeated_ids=joined."
        )
    return ids


def rows_of(
    table: Table, columns: Mapping[str, str], ids: list[str], notices: Notices
) -> tuple[list[UncutPassage], list[Detail]]:
    frame, (_, titles, snippets, texts) = table.frame, _fields(table, columns)
    roles = (f"the {n.removesuffix('_column')} is “{c}”" for n, c in columns.items() if c != NONE)
    notices.notes += [*table.notes, f"In {table.name}, {', '.join(roles)}."]
    if not any(texts) and not any(titles):
        raise no_text(table.name)
    files, pages = [table.name] * len(frame), [0] * len(frame)
    if {"file", "page"} <= set(frame.columns):
        files, pages = frame["file"].tolist(), _pages(frame)
    parts = list(dict.fromkeys(zip(ids, titles, snippets, files, pages, texts, strict=True)))
    if copies := len(frame) - len(parts):
        notices.notes.append(f"{table.name}: {counted(copies, 'row')} only copied an earlier one.")
    cells: Any = with_metadata_spread(frame).to_dict("records")
    return parts, list(zip(ids, cells, strict=True))


def _fields(table: Table, columns: Mapping[str, str]) -> list[list[str]]:
    """List the ids, titles, snippets and texts."""
    names = (columns[setting] for setting in COLUMN_SETTINGS)
    return [[""] * len(table.frame) if n == NONE else table.frame[n].tolist() for n in names]


def _pages(frame: pd.DataFrame) -> list[int]:
    return [int(page) if re.fullmatch(r"[0-9]{1,6}", page) else 0 for page in frame["page"]]


def is_kept(table: Table) -> bool:
    """Return whether this is the table of passages that a run has stored."""
    return table.name.endswith(".parquet") and table.columns[:6] == PASSAGE_COLUMNS


def stored_rows(passages: pd.DataFrame) -> tuple[list[UncutPassage], list[Detail]]:
    parts: Any = passages[PASSAGE_COLUMNS].assign(page=_pages(passages))
    firsts: Any = passages.drop_duplicates("id").to_dict("records")
    return list(parts.itertuples(index=False, name=None)), [(row["id"], row) for row in firsts]
