"""Files of queries, judgements and links: TREC's, BEIR's, or a table that someone typed."""

import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from html import unescape

import pandas as pd

from core.catalogue import FileSettings
from core.errors import InputError, counted
from core.files.delimited import find_separator
from core.files.header import name_words
from core.files.numbers import read_numbers
from core.files.source import Source
from core.files.table import JSON_SUFFIXES, TABLE_SUFFIXES, Table, parse_table
from core.remarks import Remarks

IsId = Callable[[str], bool]

_QUERY = {"query", "queries", "qid", "queryid", "q", "topic", "topicid", "question", "search"}
_DOCUMENT = {"doc", "docid", "docno", "did", "document", "corpus", "pid", "passage", "file"}
_GRADE = {"grade", "rel", "relevance", "relevant", "label", "judgement", "judgment", "rating"}
_ID = {"id", "qid", "queryid", "topicid", "num", "number", "no"}
_PLACE = {"rank", "position", "page", "iteration", "round", "row", "index"}
_FROM, _TO = {"from", "source", "src", "citing"}, {"to", "target", "dst", "destination", "cited"}
_NAMES = _QUERY | _DOCUMENT | _GRADE | _ID | _FROM | _TO | {"text", "title", "score"}
_GRADE_WORDS = dict.fromkeys(["yes", "y", "true", "x", "relevant"], "1") | dict.fromkeys(
    ["no", "n", "false", "irrelevant", "not relevant"], "0"
)
_MOST_TITLE_ROWS = 10
_TREC_TOPIC = re.compile(
    r"<num>\s*(?:Number:)?\s*([^\s<]+).*?<title>\s*(?:Topic:)?([^<]*)", re.S | re.I
)
_XML_TOPIC = re.compile(r"""<topic\s+number=["']([^"']+)[^>]*>.*?<query>([^<]*)""", re.S | re.I)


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
    if source.suffix == ".json" and (by_id := _texts_by_id(source.text(settings.encoding, []))):
        return by_id
    if source.suffix not in TABLE_SUFFIXES:
        text = source.text(settings.encoding, remarks.notes)
        if topics := _TREC_TOPIC.findall(text) or _XML_TOPIC.findall(text):
            return [(own, unescape(query)) for own, query in topics]
        first = text.strip().split("\n")[0].split(find_separator(text) or "\t")
        if not re.search(r"\S\t+\S", text) and not (first[1:] and _are_names(first)):
            return [("", line) for line in text.split("\n") if line.strip()]
    table = _table(source, settings, remarks)
    ids = _id_columns(table) if len(table.columns) > 1 else []
    others = [column for column in table.columns if column not in ids] or table.columns
    named = [c for c in _named(table, {"text"}) + _named(table, _QUERY) if c in others]
    text_column = table.text_column(None, named or others)
    if not ids and (first_column := table.columns[0]) != text_column:
        ids = [first_column] * (table.frame[first_column].is_unique or not table.has_header)
    elif not ids and not table.has_header:  # After the text, a bare number may be a count.
        ids = [c for c in table.columns[1:] if table.frame[c].str.fullmatch(r"[^\W\d]\S*\d").all()]
    given = table.frame[ids[0]] if ids else [""] * len(table.frame)
    return list(zip(given, table.frame[text_column], strict=True))


def _texts_by_id(text: str) -> list[tuple[str, str]]:
    """One JSON object, such as {"q1": "red apple"}."""
    with suppress(ValueError, RecursionError):
        found = json.loads(text)
        is_map = isinstance(found, dict) and all(isinstance(own, str) for own in found.values())
        if is_map and not any(_are_names([key]) for key in found):
            return list(found.items())
    return []


def read_judgements(source: Source, is_id: IsId, remarks: Remarks) -> pd.DataFrame:
    """Its columns are query, text (the query's, where given), document and grade."""
    table = _table(_with_tabs(source), FileSettings(), remarks, is_id)
    frame = table.frame
    if len(table.columns) < 2:
        remedy = "Give a query, a document's id and a grade on each row."
        raise InputError(source.name, "it has only one column", remedy)
    queries, document, grade = _judgement_columns(table, is_id)
    graded = f"the grade is “{grade}”" if grade else "every row counts as relevant"
    roles = f"the query is “{queries[0]}”, the document is “{document}”, and {graded}"
    remarks.notes.append(f"In {source.name}, {roles}.")
    # A sheet may name a query only on its first row.
    named_on = pd.Series(frame.index, frame.index).where(frame[queries[0]] != "").ffill()
    asked = frame[queries].reindex(named_on).set_axis(frame.index).fillna("")
    judged = pd.DataFrame({"query": asked[queries[0]], "document": frame[document]})
    judged["text"] = asked[queries[1]] if queries[1:] else ""
    judged["grade"] = _grades(source.name, frame[grade]) if grade else 1
    is_whole = (judged["query"] != "") & (judged["document"] != "") & judged["grade"].notna()
    if not is_whole.any():
        cause = "no row has a query, a document and a grade"
        raise InputError(source.name, cause, "Fill in the empty column.")
    if partial := int((~is_whole).sum()):
        remarks.notes.append(f"{source.name}: left out {counted(partial, 'incomplete row')}.")
    return judged[is_whole].astype({"grade": int})


def _judgement_columns(table: Table, is_id: IsId) -> tuple[list[str], str, str | None]:
    """The query's, with its id first; the document's; and the grade's."""
    frame, columns = table.frame, table.columns
    if not table.has_header and len(columns) >= 4:
        is_qrels = frame[columns[1]].str.fullmatch(r"(?i)q0|[\d.]+").all()
        if len(columns) == 6 and is_qrels:
            remedy = "Give qrels: a query, 0, a document and a grade on each line."
            raise InputError(table.name, "it is a TREC run, with ranks and no judgements", remedy)
        if is_qrels and _are_grades(frame[columns[3]]):
            return columns[:1], columns[2], columns[3]
    grades = _named(table, _GRADE) + _named(table, {"score"})
    queries = [c for c in _named(table, _QUERY) if c not in grades] or columns[:1]
    queries.sort(key=lambda column: column not in _id_columns(table))
    rest = [c for c in columns if c not in queries + grades + _named(table, _PLACE)]
    if not rest:
        raise InputError(table.name, "it has no column of documents", "Name one “document”.")
    known = [c for c in rest if frame[c].head(200).map(is_id).mean() > 0.5] or rest
    document = next(
        (c for c in _named(table, _DOCUMENT) + _id_columns(table) if c in known), known[0]
    )
    others = [c for c in rest if c != document and c not in _id_columns(table)]
    grades += [c for c in others if not table.has_header or _are_grades(frame[c])]
    return queries, document, next(iter(grades), None)


def _as_numbers(cells: pd.Series) -> pd.Series:
    """NaN for a cell that is no grade."""
    grades = pd.Series(read_numbers(cells.str.lower().replace(_GRADE_WORDS)), cells.index)
    return grades.where((grades % 1 == 0) & (grades.abs() <= 100))


def _are_grades(cells: pd.Series) -> bool:
    return bool((cells != "").any() and _as_numbers(cells[cells != ""]).notna().all())


def _grades(name: str, cells: pd.Series) -> pd.Series:
    """An empty cell is no judgement."""
    grades = _as_numbers(cells)
    if len(odd := cells[(cells != "") & grades.isna()]):
        cause = f"row {odd.index[0]} has the grade “{odd.iloc[0]}”"
        raise InputError(name, cause, "Use whole numbers up to 100, with 0 for not relevant.")
    return grades.clip(lower=0)


def read_links(source: Source, is_id: IsId, remarks: Remarks) -> list[tuple[str, str]]:
    table = _table(_with_tabs(source), FileSettings(), remarks, is_id)
    if len(table.columns) < 2:
        remedy = "Give the id of the document that links, and then that of the one linked to."
        raise InputError(source.name, "it has only one column", remedy)
    named = _named(table, _FROM)[:1] + _named(table, _TO)[:1]
    start, end = named if len(set(named)) == 2 else table.columns[:2]
    return list(zip(table.frame[start], table.frame[end], strict=True))


def _named(table: Table, names: set[str]) -> list[str]:
    return [column for column in table.columns if names.intersection(name_words(column))]


def _id_columns(table: Table) -> list[str]:
    """Such as "topic number", but not "number of searches"."""
    return [column for column in table.columns if _ID.intersection(name_words(column)[-1:])]


def _table(
    source: Source, settings: FileSettings, remarks: Remarks, is_id: IsId = lambda cell: False
) -> Table:
    """These files often have no header, and short ids look much like one."""

    def from_row(header_row: int | None) -> Table:
        return parse_table(source, settings.model_copy(update={"header_row": header_row}))

    if settings.header_row is not None or source.suffix in JSON_SUFFIXES | {".parquet"}:
        return parse_table(source, settings)
    table = from_row(0)
    is_list = len(table.columns) == 1
    top = table.frame.head(1 if is_list else _MOST_TITLE_ROWS)
    names = (n for n, *row in top.itertuples() if _are_names(row, is_id))
    if (header := next(names, None)) is not None:
        table = from_row(header)
    elif not is_list and _starts_with_data(below := _below_titles(table), is_id):
        table = below
    elif not (is_list and re.search(r"\d", str(top.iloc[0, 0]))):
        table = from_row(None)
    remarks.notes += [note for note in table.notes if "column names" not in note]
    return table


def _below_titles(table: Table) -> Table:
    frame = table.frame
    is_row = ((frame != "").sum(axis=1) > 1) & ~frame.iloc[:, 0].str.startswith("#")
    return replace(table, frame=frame[is_row.cummax()]) if is_row.any() else table


def _starts_with_data(table: Table, is_id: IsId) -> bool:
    first, second = table.frame.iloc[0, :2]
    is_lettered = table.frame.iloc[:, 0].str.len().max() == 1
    return is_lettered or any(is_id(cell) or re.search(r"\d", cell) for cell in (first, second))


def _are_names(row: list[str], is_id: IsId = lambda cell: False) -> bool:
    known = [cell for cell in row if cell and set(name_words(cell)) <= _NAMES and not is_id(cell)]
    return len(known) >= min(len(row), 2) and all(map(name_words, known))


def _with_tabs(source: Source) -> Source:
    """TREC's files have any white space between their cells."""
    if source.suffix in TABLE_SUFFIXES - {".csv", ".tsv", ".tab"}:
        return source
    text = re.sub(r"(?m)^# .*$", "", source.text(None, []))
    lines = [line for line in text.split("\n") if line.strip()]
    widths = {len(line.split()) for line in lines}
    has_tabs_only = "\t" in text and len({line.count("\t") for line in lines}) == 1
    is_trec = widths == {4} and all(line.split()[1].upper() in ("0", "Q0") for line in lines)
    if is_trec or (len(widths) == 1 and not has_tabs_only and not re.search("[,;|]", text)):
        rows = ("\t".join(line.split()) for line in text.split("\n"))
        return Source(source.name, "\n".join(rows).encode("utf-8-sig"))
    return source
