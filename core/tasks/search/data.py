"""A search run's files, read: documents, and any queries, judgements and links."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

import numpy as np
import pandas as pd

from core.data.collection.documents import Collection
from core.data.collection.reading import read_collection, sources_by_role
from core.data.collection.terms import Analyzer
from core.data.journal import Journal
from core.data.splits import shuffle_key
from core.errors import InputError, Notices, counted, some_of
from core.files.source import Source, open_sources
from core.files.table import Table
from core.options import FileSettings, Options
from core.tasks.contract import Data, Inputs
from core.tasks.search.catalogue import SearchSettings
from core.tasks.search.index import Index
from core.tasks.search.judgements import folded, id_finder, judgements_in, with_marks
from core.tasks.search.lists import read_links
from core.tasks.search.queries import read_queries
from core.tasks.search.squad import is_squad, read_squad
from core.tasks.spec import Need

FOLDS = 5
_MOST_WORDS_FOR_AN_ENCODER = 2_000_000


@dataclass(frozen=True, kw_only=True)
class SearchData(Data):
    collection: Collection
    plain_analyzer: Analyzer  # The preview has no use for a fitted one.
    queries: dict[str, str]  # By id, judged or not.
    given: pd.DataFrame  # The judgements in files.
    judged: pd.DataFrame  # Those, and the user's marks.
    test: pd.DataFrame
    links: np.ndarray  # (links, 2): the numbers of the documents that link and are linked to
    seed: int
    rankers: dict[tuple[str, Options], Any] = field(default_factory=dict)  # Fitted so far.

    @cached_property
    def analyzer(self) -> Analyzer:
        return self.plain_analyzer.fitted_to(self.collection.texts)

    @cached_property
    def index(self) -> Index:
        return Index.of(self.collection.passages, self.analyzer)

    @cached_property
    def relevant(self) -> dict[str, list[int]]:
        return _relevant(self.judged, self.collection)

    @cached_property
    def folds(self) -> dict[str, int]:
        """By each judged query's text; empty if they are too few to learn from."""
        if Need.JUDGED_QUERIES not in self.met_needs:
            return {}
        useful = set(map(folded, self.relevant))
        distinct = sorted(
            set(map(folded, self.judged["query"])),
            key=lambda query: (query not in useful, shuffle_key(query, self.seed)),
        )
        folds = {query: number % FOLDS for number, query in enumerate(distinct)}
        return {query: folds[folded(query)] for query in self.judged["query"]}


def read_data(inputs: Inputs, settings: SearchSettings) -> SearchData:
    notices, skipped = Notices(), list[InputError]()
    sources = _by_role(inputs, skipped)
    documents = [_paragraphs(s) if is_squad(s) else s for s in sources["files"]]
    reading = read_collection(documents, settings, notices, skipped)
    collection, guesses = reading.collection, reading.guesses
    queries = read_queries(sources["queries"], FileSettings(), notices, settings.query_column).texts
    given, test = (
        judgements_in(sources[role], queries, collection, notices) for role in ("labels", "test")
    )
    journal = [entry for path in inputs.journal for entry in Journal(path).entries()]
    judged = with_marks(given, journal, collection, notices)
    is_tested = judged["query"].map(folded).isin(set(map(folded, test["query"])))
    if both := judged["query_id"][is_tested].nunique():
        notices.warnings.append(
            f"The test file has {both:,} of the judged queries. They only test."
        )
    given, judged = (
        given[~given["query_id"].isin(judged["query_id"][is_tested])],
        judged[~is_tested],
    )
    asked = {*judged["query_id"], *test["query_id"]}
    if asked and (unjudged := [own for own in queries if own not in asked]):
        notices.notes.append(f"Unjudged queries, which no score counts: {some_of(unjudged, 15)}.")
    links = _links(sources["links"], collection, notices)

    met_needs = {
        Need.DOWNLOAD: True,
        Need.LINKS: len(links) > 0,
        Need.JUDGED_QUERIES: len(set(map(folded, _relevant(judged, collection)))) >= FOLDS,
        Need.FEW_PASSAGES: collection.words <= _MOST_WORDS_FOR_AN_ENCODER,
    }
    counts = {
        "judged queries": len(asked),
        "judgements": len(judged) + len(test),
        "links": len(links),
    }
    return SearchData(
        size=collection.words,
        met_needs=frozenset(need for need, is_met in met_needs.items() if is_met),
        counts=collection.counts() | {name: count for name, count in counts.items() if count},
        notices=notices,
        previews={"Passages": collection.preview()}
        | ({"Judgements": judged.head(50)} if len(judged) else {}),
        guesses=guesses,
        journal=journal,
        collection=collection,
        plain_analyzer=Analyzer.of(settings, guesses["language"]),
        queries=queries,
        given=given,
        judged=judged,
        test=test,
        links=links,
        seed=settings.seed,
    )


def _by_role(inputs: Inputs, skipped: list[InputError]) -> dict[str, list[Source]]:
    """A file that the user names for a role takes the place of one in a BEIR folder."""
    found = sources_by_role(inputs.files, skipped)
    labels = found.get("labels", [])
    tests = [s for s in labels if PurePosixPath(s.name).stem == "test" and len(labels) > 1]
    found |= {"labels": [s for s in labels if s not in tests], "test": tests}
    for role in ("queries", "labels", "test", "links"):
        found[role] = list(open_sources(getattr(inputs, role))) or found.get(role, [])
    return found


def _paragraphs(source: Source) -> Table:
    rows = dict.fromkeys((question.title, question.passage) for question in read_squad(source))
    return Table(source.name, pd.DataFrame(list(rows), columns=["title", "text"], dtype="str"))


def _relevant(judged: pd.DataFrame, collection: Collection) -> dict[str, list[int]]:
    """By a query's text, the numbers of its relevant documents."""
    relevant: dict[str, list[int]] = {}
    for _, query, document, grade in judged.sort_values(["query", "document"]).to_numpy():
        if grade > 0 and document in collection.numbers:
            relevant.setdefault(query, []).append(collection.numbers[document])
    return relevant


def _links(sources: list[Source], collection: Collection, notices: Notices) -> np.ndarray:
    find, links = id_finder(collection.ids), set()
    for source in sources:
        pairs = read_links(source, lambda cell: find(cell) is not None, notices)
        known = [(a, b) for start, end in pairs if (a := find(start)) and (b := find(end))]
        if not known:
            cause = "none of its links joins two of the documents"
            raise InputError(source.name, cause, "Check the ids, or choose the id_column.")
        if strays := len(pairs) - len(known):
            notices.warnings.append(
                f"{source.name}: left out {counted(strays, 'link')} with an unknown id."
            )
        links |= {(collection.numbers[a], collection.numbers[b]) for a, b in known if a != b}
    return np.array(sorted(links), int).reshape(-1, 2)
