"""Which documents are relevant to which queries: from files, and from marks made on the page."""

import hashlib
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from pathlib import PurePosixPath
from typing import Any

import pandas as pd

from core.data.collection.documents import Collection
from core.data.journal import Journal
from core.errors import InputError, Notices, counted, some_of
from core.files.source import Source
from core.tasks.search.lists import read_judgements

COLUMNS = ["query_id", "query", "document", "grade"]


def folded(query: str) -> str:
    return " ".join(query.casefold().split())


def trec_id(own: str) -> str:
    return re.sub(r"\s", "_", own)


def unpadded(name: str) -> str:
    """Spell an id without the zeros that TREC's topics and spreadsheets put round its numbers."""
    return re.sub(r"(?<![\d.])0+(?=\d)", "", re.sub(r"^(\d+)[.,]0$", r"\1", name))


def id_finder(ids: Iterable[str]) -> Callable[[str], str | None]:
    """An id as it is given; or else in another case, a file's without its folder or ending, or
    one with other leading zeros. A spelling that two ids share finds neither."""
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
        return by_spelling(str).get(loose) or by_spelling(unpadded).get(unpadded(loose))

    return find


def judgements_in(
    sources: Sequence[Source], queries: Mapping[str, str], collection: Collection, notices: Notices
) -> pd.DataFrame:
    """As COLUMNS, with each pair once."""
    rows: list[tuple[str, str, str, int]] = []
    find_query, find_document = id_finder(queries), id_finder(collection.ids)
    by_text = {folded(text): own for own, text in queries.items()}
    first_ids: dict[tuple[str, str], str] = {}
    for source in sources:
        table = read_judgements(source, lambda own: find_document(own) is not None, notices)
        are_texts = not queries and not table["query"].str.fullmatch(r"\S*\d\S*").all()
        strangers, absent, before = {}, {}, len(rows)
        for query, document, text, grade in table.itertuples(index=False):
            if (own := find_query(query) or by_text.get(folded(query))) is not None:
                text = queries[own]
            elif text or are_texts:
                own, text = (query, text) if text else (new_id(query), query)
                own = first_ids.setdefault((unpadded(own), folded(text)), own)
            else:
                strangers[query] = True
                continue
            if (found := find_document(document)) is None:
                absent[document] = True
            rows.append((own, text, found or document, grade))
        _check_ids(source.name, list(strangers), list(absent), rows[before:], notices)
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
    return pd.DataFrame(rows, columns=COLUMNS).astype(
        dict.fromkeys(COLUMNS[:3], "str") | {"grade": int}
    )


def new_id(query: str) -> str:
    return "q-" + hashlib.blake2b(folded(query).encode(), digest_size=5).hexdigest()


def mark(
    journal: Journal, collection: Collection, query: str, document: str, grade: int | None
) -> None:
    """A grade of None takes the judgement back."""
    key = collection.key_of(collection.numbers[document])
    entry = {"kind": "judgement", "query": " ".join(query.split()), "id": document, "key": key}
    journal.append([entry | {"grade": grade}])


def loose_keys(journal: Journal, collection: Collection) -> list[dict[str, str]]:
    """Return entries by which a run that reads them otherwise finds the judged documents."""
    ids = {entry.get("id") for entry in journal.entries() if entry.get("kind") == "judgement"}
    return [
        {"kind": "loose key", "key": collection.key_of(n), "loose": collection.loose_key_of(n)}
        for name, n in collection.numbers.items()
        if name in ids
    ]


def with_marks(
    judged: pd.DataFrame,
    entries: Sequence[Mapping[str, Any]],
    collection: Collection,
    notices: Notices,
) -> pd.DataFrame:
    """A mark overrules a file. It follows its document's words, whatever the id is now."""
    marks = [entry for entry in entries if entry.get("kind") == "judgement"]
    if not marks:
        return judged
    rows = {(row[0], row[2]): row for row in judged.itertuples(index=False, name=None)}
    queries = {folded(text): (own, text) for own, text, _, _ in rows.values()}
    by_key: dict[str, str] = {}
    loose = {e.get("key"): e.get("loose") for e in entries if e.get("kind") == "loose key"}
    lost = set()
    for entry in marks:
        document, key, text = (str(entry.get(name)) for name in ("id", "key", "query"))
        number = collection.numbers.get(document)
        if number is None or collection.key_of(number) != key:
            by_key = by_key or {
                key_of(n): own
                for key_of in (collection.loose_key_of, collection.key_of)
                for own, n in collection.numbers.items()
            }
            key = key if key in by_key else str(loose.get(key))
            if key not in by_key:
                lost.add(document)
                continue
            document = by_key[key]
        own, text = queries.setdefault(folded(text), (new_id(text), text))
        rows.pop((own, document), None)
        if isinstance(grade := entry.get("grade"), int):
            rows[own, document] = (own, text, document, grade)
    if lost:
        notices.warnings.append(
            f"The marks on {counted(len(lost), 'document')} are not used, because the text has "
            f"gone or changed: {some_of(sorted(lost))}."
        )
    return _frame(list(rows.values()))
