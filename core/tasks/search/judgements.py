"""Which documents are relevant to which queries: from files, and from the run's journal."""

import hashlib
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from pathlib import PurePosixPath
from typing import Literal

import pandas as pd

from core.data.collection.documents import Collection
from core.data.journal import Annotation, Entry, Journal
from core.errors import InputError, Notices, counted, some_of
from core.files.source import Source
from core.tasks.search.formats.lists import read_judgements

_TYPES = {"query_id": "str", "query": "str", "document": "str", "grade": "int"}


class Judgement(Annotation, frozen=True):
    kind: Literal["judgement"] = "judgement"
    query: str
    id: str
    key: str  # A hash of the document's words, by which it is found if its id changes.
    grade: int | None  # None takes an earlier judgement back.

    @property
    def subject(self) -> tuple[str, str]:
        return query_key(self.query), self.id


class LooseKey(Entry, frozen=True):
    """A loose key finds a judged document in a later run that reads its markup differently."""

    kind: Literal["loose key"] = "loose key"
    key: str
    loose: str


def query_key(query: str) -> str:
    return " ".join(query.casefold().split())


def query_texts(judged: pd.DataFrame) -> dict[str, str]:
    return dict(zip(judged["query_id"], judged["query"], strict=True))


def is_tested(judged: pd.DataFrame, test: pd.DataFrame) -> pd.Series:
    return judged["query"].map(query_key).isin(set(map(query_key, test["query"])))


def trec_id(name: str) -> str:
    return re.sub(r"\s", "_", name)


def _unpadded(name: str) -> str:
    """Spell an id without the zeros that TREC's topics and spreadsheets put round its numbers."""
    return re.sub(r"(?<![\d.])0+(?=\d)", "", re.sub(r"^(\d+)[.,]0$", r"\1", name))


def id_finder(ids: Iterable[str]) -> Callable[[str], str | None]:
    """Return a function that finds an id in any case, with any leading zeros, and without a
    file's folder or ending. A spelling that two ids share finds neither."""
    known = dict.fromkeys(ids)

    @cache
    def by_spelling(spell: Callable[[str], str]) -> dict[str, str | None]:
        found: dict[str, str | None] = {}
        for name in known:
            path = PurePosixPath(whole := trec_id(name).casefold())
            stem = path.stem if path.suffix[1:2].isalpha() else path.name  # 1.5 has no ending.
            for spelling in set(map(spell, (whole, path.name, stem))):
                found[spelling] = None if spelling in found else name
        return found

    def find(given: str) -> str | None:
        if given in known:
            return given
        loose = trec_id(given).casefold()
        return by_spelling(str).get(loose) or by_spelling(_unpadded).get(_unpadded(loose))

    return find


def read_files(
    sources: Sequence[Source], queries: Mapping[str, str], collection: Collection, notices: Notices
) -> pd.DataFrame:
    """Read files of judgements, with a row for each pair of a query and a document."""
    rows: list[tuple[str, str, str, int]] = []
    find_query, find_document = id_finder(queries), id_finder(collection.ids)
    by_text = {query_key(text): name for name, text in queries.items()}
    first_ids: dict[tuple[str, str], str] = {}
    for source in sources:
        table = read_judgements(source, lambda cell: find_document(cell) is not None, notices)
        are_texts = not queries and not table["query"].str.fullmatch(r"\S*\d\S*").all()
        unknown, absent, before = {}, {}, len(rows)
        for query, document, text, grade in table.itertuples(index=False):
            if (query_id := find_query(query) or by_text.get(query_key(query))) is not None:
                text = queries[query_id]
            elif text or are_texts:
                query_id, text = (query, text) if text else (_new_id(query), query)
                query_id = first_ids.setdefault((_unpadded(query_id), query_key(text)), query_id)
            else:
                unknown[query] = True
                continue
            if (found := find_document(document)) is None:
                absent[document] = True
            rows.append((query_id, text, found or document, grade))
        _check_ids(source.name, list(unknown), list(absent), rows[before:], notices)
    return _each_pair_once(_frame(rows), notices)


def _check_ids(
    name: str, queries: list[str], documents: list[str], rows: Sequence[tuple], notices: Notices
) -> None:
    if not rows:
        cause = f"the text of none of its queries ({some_of(queries, 3)}) is known"
        raise InputError(name, cause, "Add the file of queries that has these ids (--queries).")
    if len(documents) == len({row[2] for row in rows}):
        cause = f"no document has any of its ids ({some_of(documents, 3)})"
        raise InputError(name, cause, "Check the ids, or choose the documents' id_column.")
    if queries:
        notices.warnings.append(f"{name}: left out unknown queries: {some_of(queries)}.")
    if documents:
        notices.warnings.append(
            f"{name}: {counted(len(documents), 'judged document')} cannot be found by any ranker, "
            f"as there is no such id: {some_of(documents)}."
        )


def _each_pair_once(judged: pd.DataFrame, notices: Notices) -> pd.DataFrame:
    distinct = judged.drop_duplicates(["query_id", "document", "grade"], keep="last")
    kept = distinct.drop_duplicates(["query_id", "document"], keep="last")
    if repeats := len(judged) - len(distinct):
        notices.notes.append(f"Dropped {counted(repeats, 'repeated judgement')}.")
    if clashes := len(distinct) - len(kept):
        notices.warnings.append(f"{counted(clashes, 'pair')} had two grades. The last was kept.")
    return kept.reset_index(drop=True)


def _frame(rows: Sequence[tuple[str, str, str, int]]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=list(_TYPES)).astype(_TYPES)


def _new_id(query: str) -> str:
    return "q-" + hashlib.blake2b(query_key(query).encode(), digest_size=5).hexdigest()


def with_journal(
    judged: pd.DataFrame, journal: Journal, collection: Collection, notices: Notices
) -> pd.DataFrame:
    """Overrule the files' judgements by the journal's. Those are replayed in order, because only
    the collection can tell which of them are about the same document."""
    if not (judgements := journal.read(Judgement)):
        return judged
    rows = {(row[0], row[2]): row for row in judged.itertuples(index=False, name=None)}
    queries = {query_key(text): (query_id, text) for query_id, text, _, _ in rows.values()}
    loose = {entry.key: entry.loose for entry in journal.read(LooseKey)}
    by_key: dict[str | None, str] = {}
    lost = set()
    for judgement in judgements:
        document, key, text = judgement.id, judgement.key, judgement.query
        number = collection.numbers.get(document)
        if number is None or collection.key_of(number) != key:
            by_key = by_key or {
                key_of(n): name
                for key_of in (collection.loose_key_of, collection.key_of)
                for name, n in collection.numbers.items()
            }
            if not (document := by_key.get(key) or by_key.get(loose.get(key), "")):
                lost.add(judgement.id)
                continue
        query_id, text = queries.setdefault(query_key(text), (_new_id(text), text))
        rows.pop((query_id, document), None)
        if judgement.grade is not None:
            rows[query_id, document] = (query_id, text, document, judgement.grade)
    if lost:
        notices.warnings.append(
            f"The marks on {counted(len(lost), 'document')} are not used, because the text has "
            f"gone or changed: {some_of(sorted(lost))}."
        )
    return _frame(list(rows.values()))
