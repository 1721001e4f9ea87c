"""Which of a table's columns are a document's id, title, snippet and body."""

import json

import pandas as pd

from core.data.collection.settings import CollectionSettings
from core.data.columns import NONE, ColumnRole, guess_columns, guess_text_column, whole_name
from core.files.table import Table

_ID_NAMES = "id docid documentid docno corpusid pid"
_BODY = ColumnRole("text body content contents description answer message")


def _are_ids(cells: pd.Series) -> bool:
    return cells.is_unique and not cells.str.contains(r"^$|\s\S+\s").any()


def _guess_id(table: Table, free: list[str]) -> str | None:
    """Find the ids. A column such as "customer id" names the documents only if no value repeats."""
    found = _PLAIN_ID.named(free) + _OTHER_ID.find(table, free)
    if not table.has_header:
        found += [c for c in table.columns[:1] if c in free and _are_ids(table.frame[c])]
    return found[0] if found and len(table.columns) > 1 else None


_PLAIN_ID = ColumnRole(words=_ID_NAMES, words_in=whole_name)
_OTHER_ID = ColumnRole(f"{_ID_NAMES} sku key ref doi pmid isbn slug url number no", test=_are_ids)
_ROLES = {
    "id": ColumnRole(choose=_guess_id),
    "title": ColumnRole("title headline heading subject name question titel titre"),
    "snippet": ColumnRole("snippet summary abstract excerpt teaser"),
    "text": ColumnRole(),  # It depends on the others, so it is found after them.
}


def document_columns(table: Table, settings: CollectionSettings) -> dict[str, str]:
    """Return each setting's column, or "none". That word is never read as a column's name."""
    chosen = {key: name for key in _ROLES if (name := dict(settings)[f"{key}_column"]) != NONE}
    found = guess_columns(table, {key: _ROLES[key] for key in chosen}, chosen)
    free = [column for column in table.columns if column not in (NONE, *found.values())]
    bodies = [] if settings.text_column else [c for c in free if _could_be_body(table, c)]
    if bodies:
        body, snippet = guess_text_column(table, None, bodies), found.get("snippet")
        # Beside an abstract, a shorter column such as the authors is not the body.
        if not snippet or _BODY.fits(body) or _letters(table, body) > _letters(table, snippet):
            described = ColumnRole("description").named([c for c in bodies if c != body])
            if described and not settings.snippet_column:
                found.setdefault("snippet", described[0])
            found["text"] = body
    if not settings.text_column and "text" not in found:  # The snippet or title may be the body.
        stand_in = found.pop("snippet", None) or found.pop("title", None)
        found["text"] = stand_in or guess_text_column(table, None, free)
    return {f"{key}_column": found.get(key, NONE) for key in (*found, *_ROLES)}


def trained_columns(table: Table, settings: CollectionSettings) -> dict[str, str]:
    """Choose a new table's columns as a run's settings name them. Every row is a document, and a
    title or snippet may be missing, but no other column stands in for the text."""
    if len(table.columns) == 1:
        changes = {"title_column": NONE, "snippet_column": NONE, "text_column": table.columns[0]}
    else:
        changes = {
            name: NONE
            for name in ("title_column", "snippet_column")
            if (column := getattr(settings, name))
            and table.find(column) in (None, table.find(settings.text_column or ""))
        }
    return document_columns(table, settings.model_copy(update=changes | {"id_column": NONE}))


def _could_be_body(table: Table, column: str) -> bool:
    cells = table.frame[column][table.frame[column] != ""].head(500)
    if cells.empty or cells.str.startswith("{").all():
        return False
    is_address = cells.str.fullmatch(r"[!-~]+").all()  # A link, a path or a code.
    is_prose = cells.map(len).mean() >= 30 and not is_address
    return _BODY.fits(column) or is_prose


def _letters(table: Table, column: str) -> int:
    return int(table.frame[column].head(500).str.len().sum())


def with_metadata_spread(frame: pd.DataFrame) -> pd.DataFrame:
    """BEIR keeps a document's other columns inside one, as JSON."""
    try:
        records = [dict(json.loads(cell or "{}")) for cell in frame["metadata"]]
    except (KeyError, ValueError, TypeError, RecursionError):
        return frame
    spread = pd.DataFrame(records, frame.index).fillna("").astype("str")
    new = [column for column in spread.columns if column not in frame.columns]
    return frame.drop(columns="metadata").join(spread[new])
