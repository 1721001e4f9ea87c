"""Which of a table's columns are a document's id, title, snippet and body."""

import json
from contextlib import suppress

import pandas as pd

from core.data.collection.settings import CollectionSettings
from core.files.table import Table

NONE = "none"
_ID_NAMES = ["id", "docid", "documentid", "docno", "corpusid", "pid"]
_OTHER_IDS = ["sku", "key", "ref", "doi", "pmid", "isbn", "slug", "url", "number", "no"]
_TITLES = ["title", "headline", "heading", "subject", "name", "question", "titel", "titre"]
_SNIPPETS = ["snippet", "summary", "abstract", "excerpt", "teaser"]
_BODIES = ["text", "body", "content", "contents", "description", "answer", "message"]


def guess_columns(table: Table, settings: CollectionSettings) -> dict[str, str]:
    """By the settings' names, with `NONE` for one that the table lacks."""
    given = {
        role: NONE if name == NONE else table.column(name)
        for role in ("id", "title", "snippet", "text")
        if (name := getattr(settings, f"{role}_column"))
    }
    free = [column for column in table.columns if column not in given.values()]

    def take(role: str, candidates: list[str]) -> None:
        given.setdefault(role, next((column for column in candidates if column in free), NONE))
        with suppress(ValueError):
            free.remove(given[role])

    take("id", _id_columns(table) if len(table.columns) > 1 else [])
    take("title", table.named_like(_TITLES))
    take("snippet", table.named_like(_SNIPPETS))
    bodies = [column for column in free if _could_be_body(table, column)]
    if "text" not in given and bodies:
        body = table.text_column(None, bodies)
        # Beside an abstract, a shorter column such as the authors is not the body.
        is_named = body in table.named_like(_BODIES) or given["snippet"] == NONE
        if is_named or _letters(table, body) > _letters(table, given["snippet"]):
            given["text"] = body
            described = [c for c in table.named_like(["description"], bodies) if c != body]
            if described and not settings.snippet_column and given["snippet"] == NONE:
                given["snippet"] = described[0]
    for role in ("snippet", "title"):  # With no other text, one of these is the body.
        if "text" not in given and given[role] != NONE:
            given["text"], given[role] = given[role], NONE
    if "text" not in given:
        given["text"] = table.text_column(None, free or None)
    return {f"{role}_column": column for role, column in given.items()}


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
    return guess_columns(table, settings.model_copy(update=changes | {"id_column": NONE}))


def _id_columns(table: Table) -> list[str]:
    """A column such as "customer id" names the documents only if no value repeats."""
    frame = table.frame
    plain = [c for c in table.columns if "".join(filter(str.isalnum, c.lower())) in _ID_NAMES]
    numbered = [] if table.has_header else table.columns[:1]
    others = [
        column
        for column in table.named_like(_ID_NAMES + _OTHER_IDS) + numbered
        if frame[column].is_unique and not frame[column].str.contains(r"^$|\s\S+\s").any()
    ]
    return plain + others


def _could_be_body(table: Table, column: str) -> bool:
    cells = table.frame[column][table.frame[column] != ""].head(500)
    if cells.empty or cells.str.startswith("{").all():
        return False
    is_address = cells.str.fullmatch(r"[!-~]+").all()  # A link, a path or a code.
    is_prose = cells.map(len).mean() >= 30 and not is_address
    return column in table.named_like(_BODIES) or is_prose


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
