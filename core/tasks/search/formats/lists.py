"""Files of judgements and links: TREC's, BEIR's, or a table that someone typed."""

import re
from collections.abc import Callable
from dataclasses import replace

import pandas as pd

from core.data.columns import ColumnRole, last_word
from core.errors import InputError, Notices, counted
from core.files.header import name_words
from core.files.numbers import read_numbers
from core.files.source import Source
from core.files.table import Table, parse_table
from core.options import FileSettings

IsId = Callable[[str], bool]

QUERY = ColumnRole(words="query queries qid queryid q topic topicid question search")
# "Topic number" is an id, and "number of searches" is not.
ID = ColumnRole(words="id qid queryid topicid num number no", words_in=last_word)
_DOCUMENT = ColumnRole(words="doc docid docno did document corpus pid passage file")
_GRADE = ColumnRole(words="grade rel relevance relevant label judgement judgment rating")
_SCORE = ColumnRole(words="score")
_PLACE = ColumnRole(words="rank position page iteration round row index")
_FROM = ColumnRole(words="from source src citing")
_TO = ColumnRole(words="to target dst destination cited")
_HEADER_WORDS = {"text", "title"}.union(
    *(role.words.split() for role in (QUERY, ID, _DOCUMENT, _GRADE, _SCORE, _FROM, _TO))
)
_GRADE_WORDS = dict.fromkeys(["yes", "y", "true", "x", "relevant"], "1") | dict.fromkeys(
    ["no", "n", "false", "irrelevant", "not relevant"], "0"
)
_MOST_TITLE_ROWS = 10


def read_judgements(source: Source, is_id: IsId, notices: Notices) -> pd.DataFrame:
    """Return the columns query, document, text (the query's, where given) and grade."""
    table = read_list(_with_tabs(source), FileSettings(), notices, is_id)
    frame = table.frame
    if len(table.columns) < 2:
        remedy = "Give a query, a document's id and a grade on each row."
        raise InputError(source.name, "it has only one column", remedy)
    queries, document, grade = _judgement_columns(table, is_id)
    graded = f"the grade is “{grade}”" if grade else "every row counts as relevant"
    roles = f"the query is “{queries[0]}”, the document is “{document}”, and {graded}"
    notices.notes.append(f"In {source.name}, {roles}.")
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
        notices.notes.append(f"{source.name}: left out {counted(partial, 'incomplete row')}.")
    return judged[is_whole].astype({"grade": int})


def _judgement_columns(table: Table, is_id: IsId) -> tuple[list[str], str, str | None]:
    """Guess the columns of the query (its id first), of the document and of the grade."""
    frame, columns = table.frame, table.columns
    if not table.has_header and len(columns) >= 4:
        is_qrels = frame[columns[1]].str.fullmatch(r"(?i)q0|[\d.]+").all()
        if len(columns) == 6 and is_qrels:
            remedy = "Give qrels: a query, 0, a document and a grade on each line."
            raise InputError(table.name, "it is a TREC run, with ranks and no judgements", remedy)
        if is_qrels and _are_grades(frame[columns[3]]):
            return columns[:1], columns[2], columns[3]
    grades, ids = _GRADE.named(columns) + _SCORE.named(columns), ID.named(columns)
    queries = [c for c in QUERY.named(columns) if c not in grades] or columns[:1]
    queries.sort(key=lambda column: column not in ids)
    rest = [c for c in columns if c not in queries + grades and not _PLACE.fits(c)]
    if not rest:
        raise InputError(table.name, "it has no column of documents", "Name one “document”.")
    known = [c for c in rest if frame[c].head(200).map(is_id).mean() > 0.5] or rest
    document = next(c for c in _DOCUMENT.named(columns) + ids + known if c in known)
    others = [c for c in rest if c != document and c not in ids]
    grades += [c for c in others if not table.has_header or _are_grades(frame[c])]
    return queries, document, next(iter(grades), None)


def _as_numbers(cells: pd.Series) -> pd.Series:
    """Read cells as grades, with NaN for one that is not a grade."""
    grades = pd.Series(read_numbers(cells.str.lower().replace(_GRADE_WORDS)), cells.index)
    return grades.where((grades % 1 == 0) & (grades.abs() <= 100))


def _are_grades(cells: pd.Series) -> bool:
    return bool((cells != "").any() and _as_numbers(cells[cells != ""]).notna().all())


def _grades(name: str, cells: pd.Series) -> pd.Series:
    """Read cells as grades, and refuse one that is neither a grade nor empty."""
    grades = _as_numbers(cells)
    if len(odd := cells[(cells != "") & grades.isna()]):
        cause = f"row {odd.index[0]} has the grade “{odd.iloc[0]}”"
        raise InputError(name, cause, "Use whole numbers up to 100, with 0 for not relevant.")
    return grades.clip(lower=0)


def read_links(source: Source, is_id: IsId, notices: Notices) -> list[tuple[str, str]]:
    table = read_list(_with_tabs(source), FileSettings(), notices, is_id)
    if len(table.columns) < 2:
        remedy = "Give the id of the document that links, and then that of the one linked to."
        raise InputError(source.name, "it has only one column", remedy)
    ends = _FROM.named(table.columns)[:1] + _TO.named(table.columns)[:1]
    start, end = ends if len(set(ends)) == 2 else table.columns[:2]
    return list(zip(table.frame[start], table.frame[end], strict=True))


def read_list(
    source: Source, settings: FileSettings, notices: Notices, is_id: IsId = lambda cell: False
) -> Table:
    """Read a table that often has no header, and whose short ids look much like one."""

    def from_row(header_row: int | None) -> Table:
        return parse_table(source, settings.model_copy(update={"header_row": header_row}))

    if settings.header_row is not None or source.kind in ("json", "parquet"):
        return parse_table(source, settings)
    table = from_row(0)
    is_list = len(table.columns) == 1
    top = table.frame.head(1 if is_list else _MOST_TITLE_ROWS)
    names = (n for n, *row in top.itertuples() if are_names(row, is_id))
    if (header := next(names, None)) is not None:
        table = from_row(header)
    elif not is_list and _starts_with_data(below := _below_titles(table), is_id):
        table = below
    elif not (is_list and re.search(r"\d", str(top.iloc[0, 0]))):
        table = from_row(None)
    notices.notes += [note for note in table.notes if "column names" not in note]
    return table


def _below_titles(table: Table) -> Table:
    frame = table.frame
    is_row = ((frame != "").sum(axis=1) > 1) & ~frame.iloc[:, 0].str.startswith("#")
    return replace(table, frame=frame[is_row.cummax()]) if is_row.any() else table


def _starts_with_data(table: Table, is_id: IsId) -> bool:
    first, second = table.frame.iloc[0, :2]
    is_lettered = table.frame.iloc[:, 0].str.len().max() == 1
    return is_lettered or any(is_id(cell) or re.search(r"\d", cell) for cell in (first, second))


def are_names(row: list[str], is_id: IsId = lambda cell: False) -> bool:
    known = [c for c in row if c and set(name_words(c)) <= _HEADER_WORDS and not is_id(c)]
    return len(known) >= min(len(row), 2) and all(map(name_words, known))


def _with_tabs(source: Source) -> Source:
    """Put tabs between the cells of a file that, as TREC's do, has any white space there."""
    if source.is_structured:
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
