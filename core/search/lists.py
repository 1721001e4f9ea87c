"""Files of queries, judgements and links: TREC's, BEIR's, or a table that someone typed."""

import re
from collections.abc import Callable, Sequence

import pandas as pd

from core.catalogue import FileSettings
from core.errors import InputError
from core.files.header import name_words
from core.files.numbers import read_numbers
from core.files.source import Source
from core.files.table import JSON_SUFFIXES, TABLE_SUFFIXES, Table, parse_table
from core.remarks import Remarks

_QUERY = {"query", "queries", "qid", "queryid", "q", "topic", "topicid", "question", "search"}
_DOCUMENT = {"doc", "docid", "docno", "did", "document", "corpus", "pid", "passage", "file"}
_GRADE = {"score", "grade", "rel", "relevance", "relevant", "label", "judgement", "judgment"}
_ID = {"id", "qid", "queryid", "topicid", "num", "number", "no"}
_FROM, _TO = {"from", "source", "src", "citing"}, {"to", "target", "dst", "destination", "cited"}
_NAMES = _QUERY | _DOCUMENT | _GRADE | _ID | _FROM | _TO | {"text", "title"}
_GRADE_WORDS = dict.fromkeys(["yes", "y", "true", "x", "relevant"], "1") | dict.fromkeys(
    ["no", "n", "false", "irrelevant", "not relevant"], "0"
)
_MOST_TITLE_ROWS = 10
_TREC_TOPIC = re.compile(
    r"<num>\s*(?:Number:)?\s*([^\s<]+).*?<title>\s*(?:Topic:)?([^<]*)", re.S | re.I
)


def read_queries(
    sources: Sequence[Source], settings: FileSettings, remarks: Remarks
) -> dict[str, str]:
    """Texts by id. Where a file has no ids, its queries are numbered from 1."""
    queries: dict[str, str] = {}
    for source in sources:
        rows = _queries_in(source, settings, remarks)
        before = len(queries)
        for number, (given, text) in enumerate(rows, 1):
            own, text = given or str(before + number), " ".join(text.split())
            if text and queries.setdefault(own, text) != text:
                cause = f"two queries have the id “{own}”"
                raise InputError(source.name, cause, "Give each an id of its own.")
        if len(queries) == before == 0:
            raise InputError(source.name, "it holds no queries", "Put one on each line.")
    return queries


def _queries_in(source: Source, settings: FileSettings, remarks: Remarks) -> list[tuple[str, str]]:
    if source.suffix not in TABLE_SUFFIXES:
        text = source.text(settings.encoding, remarks.notes)
        if topics := _TREC_TOPIC.findall(text):
            return topics
        if not re.search(r"\S\t+\S", text):
            return [("", line) for line in text.split("\n") if line.strip()]
    table = _table(source, settings, remarks)
    ids = _named(table, _ID) if len(table.columns) > 1 else []
    others = [column for column in table.columns if column not in ids] or table.columns
    named = [c for c in _named(table, {"text"}) + _named(table, _QUERY) if c in others]
    text_column = table.text_column(None, named or others)
    first = table.columns[0]
    if not ids and first != text_column and (table.frame[first].is_unique or not table.has_header):
        ids = [first]
    given = table.frame[ids[0]] if ids else [""] * len(table.frame)
    return list(zip(given, table.frame[text_column], strict=True))


def read_judgements(source: Source, remarks: Remarks) -> pd.DataFrame:
    """Its columns are query, text (the query's, where given), document and grade."""
    table = _table(_with_tabs(source), FileSettings(), remarks)
    frame, columns = table.frame, table.columns
    if len(columns) < 2:
        remedy = "Give a query, a document's id and a grade on each row."
        raise InputError(source.name, "it has only one column", remedy)
    grades = _named(table, _GRADE)
    queries = [c for c in _named(table, _QUERY) if c not in grades] or columns[:1]
    is_trec = len(columns) >= 4 and frame[columns[1]].str.fullmatch(r"(?i)q?0").all()
    rest = [c for c in columns if c not in queries + grades + columns[1:2] * bool(is_trec)]
    if not rest:
        raise InputError(source.name, "it has no column of documents", "Name one “document”.")
    document = next((c for c in _named(table, _DOCUMENT) if c in rest), rest[0])
    if not grades and not _named(table, _NAMES):
        grades = [c for c in rest if c != document][:1]
    query = next((c for c in queries if c in _named(table, _ID)), queries[0])
    texts = [c for c in queries if c != query]
    judged = pd.DataFrame({"query": frame[query], "document": frame[document]})
    judged["text"] = frame[texts[0]] if texts else ""
    judged["grade"] = _grades(source.name, frame[grades[0]]) if grades else 1
    is_whole = (judged["query"] != "") & (judged["document"] != "") & judged["grade"].notna()
    return judged[is_whole].astype({"grade": int})


def _grades(name: str, cells: pd.Series) -> pd.Series:
    """An empty cell is no judgement."""
    spelt = cells.str.lower().replace(_GRADE_WORDS)
    grades = pd.Series(read_numbers(spelt), cells.index)
    if len(odd := cells[(cells != "") & ~((grades % 1 == 0) & (grades.abs() <= 100))]):
        cause = f"row {odd.index[0]} has the grade “{odd.iloc[0]}”"
        raise InputError(name, cause, "Use whole numbers up to 100, with 0 for not relevant.")
    return grades.clip(lower=0)


def read_links(
    source: Source, is_id: Callable[[str], bool], remarks: Remarks
) -> list[tuple[str, str]]:
    table = _table(_with_tabs(source), FileSettings(), remarks, is_id)
    if len(table.columns) < 2:
        remedy = "Give the id of the document that links, and then that of the one linked to."
        raise InputError(source.name, "it has only one column", remedy)
    named = _named(table, _FROM)[:1] + _named(table, _TO)[:1]
    start, end = named if len(set(named)) == 2 else table.columns[:2]
    return list(zip(table.frame[start], table.frame[end], strict=True))


def _named(table: Table, names: set[str]) -> list[str]:
    return [column for column in table.columns if names.intersection(name_words(column))]


def _table(
    source: Source,
    settings: FileSettings,
    remarks: Remarks,
    is_id: Callable[[str], bool] = lambda cell: False,
) -> Table:
    """These files often have no header, and short ids look much like one."""

    def from_row(header_row: int | None) -> Table:
        return parse_table(source, settings.model_copy(update={"header_row": header_row}))

    if settings.header_row is not None or source.suffix in JSON_SUFFIXES | {".parquet"}:
        return parse_table(source, settings)
    table = from_row(0)
    top = table.frame.head(_MOST_TITLE_ROWS)
    names = (n for n, *row in top.itertuples() if _are_names(row, is_id))
    if (header := next(names, None)) is not None:
        table = from_row(header)
    elif not any(is_id(cell) or re.search(r"\d", cell) for cell in top.iloc[0, :2]):
        table = from_row(None)
    remarks.notes += [note for note in table.notes if "column names" not in note]
    return table


def _are_names(row: list[str], is_id: Callable[[str], bool]) -> bool:
    known = [cell for cell in row if cell and set(name_words(cell)) <= _NAMES and not is_id(cell)]
    return len(known) >= min(len(row), 2) and all(map(name_words, known))


def _with_tabs(source: Source) -> Source:
    """TREC's files have any white space between their cells."""
    if source.suffix in TABLE_SUFFIXES - {".csv", ".tsv", ".tab"}:
        return source
    text = source.text(None, [])
    rows = [line.split() for line in text.split("\n")]
    widths = {len(row) for row in rows if row}
    has_tabs_only = (
        "\t" in text and len({line.count("\t") for line in text.strip().split("\n")}) == 1
    )
    is_trec = widths == {4} and all(row[1].upper() in ("0", "Q0") for row in rows if row)
    if is_trec or (len(widths) == 1 and not has_tabs_only and not re.search("[,;|]", text)):
        return Source(source.name, "\n".join(map("\t".join, rows)).encode("utf-8-sig"))
    return source
