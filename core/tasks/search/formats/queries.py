"""Files of queries: a list, a table, a JSON object, or TREC's topics."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from html import unescape

from core.data.columns import ColumnRole, guess_text_column
from core.errors import InputError, Notices
from core.files.delimited import find_separator
from core.files.source import Source
from core.files.table import Table
from core.options import FileSettings
from core.tasks.search.formats.lists import ID, QUERY, are_names, read_list

_TREC_TOPIC = re.compile(
    r"<num>\s*(?:Number:)?\s*([^\s<]+).*?<title>\s*(?:Topic:)?([^<]*)", re.S | re.I
)
_XML_TOPIC = re.compile(r"""<topic\s+number=["']([^"']+)[^>]*>.*?<query>([^<]*)""", re.S | re.I)

Rows = list[tuple[str, str]]  # An id, which may be empty, and a text.


@dataclass(frozen=True)
class Queries:
    texts: dict[str, str]  # By id.
    table: Table | None  # The user's, if the queries are the rows of just one.
    row_ids: list[str]  # The id of each row's query, which is empty if the row has none.


def read_queries(
    sources: Sequence[Source], settings: FileSettings, notices: Notices, column: str | None = None
) -> Queries:
    """Read queries. Those of a file without ids are numbered from 1."""
    texts: dict[str, str] = {}
    table, row_ids = None, []
    for source in sources:
        if (rows := _read_non_table(source, settings, notices)) is None:
            table = read_list(source, settings, notices)
            rows = _rows_of(table, column, notices)
        before, has_ids = len(texts), any(given for given, _ in rows)
        for number, (given, text) in enumerate(rows, before + 1):
            name, text = given or f"{'row-' * has_ids}{number}", " ".join(text.split())
            if text and texts.setdefault(name, text) != text:
                cause = f"two queries have the id “{name}”"
                raise InputError(source.name, cause, "Give each an id of its own.")
            row_ids.append(name if text else "")
        if not texts:
            raise InputError(source.name, "it holds no queries", "Put one on each line.")
    return Queries(texts, table if len(sources) == 1 else None, row_ids)


def _read_non_table(source: Source, settings: FileSettings, notices: Notices) -> Rows | None:
    """Read the queries of a file that is not a table. For a table, return None."""
    if source.suffix == ".json" and (by_id := _texts_by_id(source.text(settings.encoding, []))):
        return by_id
    if source.is_table:
        return None
    text = source.text(settings.encoding, notices.notes)
    if topics := _TREC_TOPIC.findall(text) or _XML_TOPIC.findall(text):
        return [(name, unescape(query)) for name, query in topics]
    first = text.strip().split("\n")[0].split(find_separator(text) or "\t")
    if re.search(r"\S\t+\S", text) or (first[1:] and are_names(first)):
        return None
    return [("", line) for line in text.split("\n") if line.strip()]


def _rows_of(table: Table, column: str | None, notices: Notices) -> Rows:
    frame = table.frame
    ids = ID.named(table.columns) if len(table.columns) > 1 else []
    others = [name for name in table.columns if name not in ids] or table.columns
    likely = ColumnRole(words="text").named(others) + QUERY.named(others)
    exact = [c for c in likely if are_names([c]) and frame[c].str.contains(r"[^\W\d]").any()]
    if len(table.columns) == 1 or table.columns == ["id", "text"]:
        column = None  # There is no choice to make.
    column = guess_text_column(table, column, exact or likely or others)
    is_named_as_ids = table.columns == ID.named(table.columns)[:1]
    if is_named_as_ids and not frame[column].str.contains(r"[^\W\d]{3}").any():
        cause = f"its column “{column}” holds ids, and it has no column of queries"
        raise InputError(table.name, cause, "Add one, or name this one “query”.")
    if len(others) > 1:
        notices.notes.append(f"In {table.name}, the query is “{column}”.")
    # A column such as "customer id" names the queries only if no value repeats.
    ids = [c for c in ids if c != column and (are_names([c]) or frame[c].is_unique)]
    if not ids and (first := table.columns[0]) != column:
        ids = [first] * (frame[first].is_unique or not table.has_header)
    elif not ids and not table.has_header:  # After the text, a bare number may be a count.
        ids = [c for c in table.columns[1:] if frame[c].str.fullmatch(r"[^\W\d]\S*\d").all()]
    given = frame[ids[0]] if ids else [""] * len(frame)
    return list(zip(given, frame[column], strict=True))


def _texts_by_id(text: str) -> Rows:
    """Read one JSON object, such as {"q1": "red apple"}."""
    with suppress(ValueError, RecursionError):
        found = json.loads(text)
        is_map = isinstance(found, dict) and all(isinstance(v, str) for v in found.values())
        if is_map and not any(are_names([key]) for key in found):
            return list(found.items())
    return []
