"""Reading a search run's files: documents, and any queries, judgements and links."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

import numpy as np
import pandas as pd

from core.data.collection.documents import Collection
from core.data.collection.reading import read_collection, sources_by_role
from core.data.collection.terms import Analyzer
from core.data.splits import assign_folds, shuffle_key
from core.errors import InputError, Notices, counted, some_of
from core.files.source import Source, open_sources
from core.files.table import Table
from core.model import Context
from core.options import FileSettings
from core.tasks.contract import Data, Inputs
from core.tasks.search import judgements
from core.tasks.search.formats.lists import read_links
from core.tasks.search.formats.queries import read_queries
from core.tasks.search.formats.squad import is_squad, read_squad
from core.tasks.search.index import Index
from core.tasks.search.judgements import Judgement, LooseKey, id_finder, query_key
from core.tasks.search.model import Ranker
from core.tasks.search.options import FILE_ROLES, FOLDS, SearchOptions, SearchSettings
from core.tasks.spec import ModelSpec, Need

_MOST_WORDS_FOR_AN_ENCODER = 2_000_000

RankerSpec = ModelSpec[SearchOptions, Ranker]


class RankerCache(dict[tuple[str, SearchOptions], Ranker]):
    """Rankers share their members through this, so a run encodes its passages only once."""

    def fit(self, spec: RankerSpec, data: Data, options: SearchOptions, context: Context) -> Ranker:
        if (spec.key, options) not in self:
            self[spec.key, options] = spec.load().fit(data, options, context)
        return self[spec.key, options]


@dataclass(frozen=True, kw_only=True)
class SearchData(Data):
    collection: Collection
    queries: dict[str, str]  # By id, judged or not.
    judged_in_files: pd.DataFrame
    judged: pd.DataFrame  # In the files and in the journal.
    test: pd.DataFrame
    relevant: dict[str, list[int]]  # The numbers of the relevant documents, by each query's text.
    links: np.ndarray  # (links, 2): the numbers of the documents that link and are linked to
    settings: SearchSettings
    ranker_cache: RankerCache

    @cached_property
    def analyzer(self) -> Analyzer:
        analyzer = Analyzer.of(self.settings, str(self.guesses["language"]))
        return analyzer.fitted_to(self.collection.texts)

    @cached_property
    def index(self) -> Index:
        return Index.of(self.collection.passages, self.analyzer)

    @cached_property
    def folds(self) -> dict[str, int]:
        """Map each judged query's text to its fold, unless there are too few to learn from."""
        if Need.JUDGED_QUERIES not in self.met_needs:
            return {}
        useful, seed = set(map(query_key, self.relevant)), self.settings.seed
        distinct = set(map(query_key, self.judged["query"]))
        keys = sorted(distinct, key=lambda key: (key not in useful, shuffle_key(key, seed)))
        folds = dict(zip(keys, assign_folds(keys, [k in useful for k in keys], FOLDS), strict=True))
        return {query: folds[query_key(query)] for query in self.judged["query"]}


def read_data(inputs: Inputs, settings: SearchSettings) -> SearchData:
    notices, skipped, journal = Notices(), list[InputError](), inputs.earlier_journal
    sources = _by_role(inputs, skipped)
    documents = [_paragraphs(s) if is_squad(s) else s for s in sources["files"]]
    reading = read_collection(documents, settings, notices, skipped)
    collection = reading.collection
    queries = read_queries(sources["queries"], FileSettings(), notices, settings.query_column).texts
    in_files = judgements.read_files(sources["labels"], queries, collection, notices)
    test = judgements.read_files(sources["test"], queries, collection, notices)
    judged = judgements.with_journal(in_files, journal, collection, notices)
    is_tested = judgements.is_tested(judged, test)
    if tested := set(judged["query_id"][is_tested]):
        warning = f"The test file has {len(tested):,} of the judged queries. They only test."
        notices.warnings.append(warning)
    in_files, judged = in_files[~in_files["query_id"].isin(tested)], judged[~is_tested]
    asked = {*judged["query_id"], *test["query_id"]}
    if asked and (unjudged := [name for name in queries if name not in asked]):
        notices.notes.append(f"Unjudged queries, which no score counts: {some_of(unjudged, 15)}.")
    links, relevant = _links(sources["links"], collection, notices), _relevant(judged, collection)

    met_needs = {
        Need.DOWNLOAD: True,
        Need.LINKS: len(links) > 0,
        Need.JUDGED_QUERIES: len(set(map(query_key, relevant))) >= FOLDS,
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
        guesses=reading.guesses,
        journal=[*journal.read(Judgement), *journal.read(LooseKey)],
        collection=collection,
        queries=queries,
        judged_in_files=in_files,
        judged=judged,
        test=test,
        relevant=relevant,
        links=links,
        settings=settings,
        ranker_cache=RankerCache(),
    )


def _by_role(inputs: Inputs, skipped: list[InputError]) -> dict[str, list[Source]]:
    """Open the files by role. One that the user names replaces that of a BEIR folder."""
    found = sources_by_role(inputs.files, skipped)
    labels = found.get("labels", [])
    tests = [s for s in labels if PurePosixPath(s.name).stem == "test" and len(labels) > 1]
    found |= {"labels": [s for s in labels if s not in tests], "test": tests}
    for role in FILE_ROLES:
        found[role.key] = list(open_sources(inputs[role])) or found.get(role.key, [])
    return found


def _paragraphs(source: Source) -> Table:
    rows = dict.fromkeys((question.title, question.passage) for question in read_squad(source))
    return Table(source.name, pd.DataFrame(list(rows), columns=["title", "text"], dtype="str"))


def _relevant(judged: pd.DataFrame, collection: Collection) -> dict[str, list[int]]:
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
        if len(known) < len(pairs):
            left_out = counted(len(pairs) - len(known), "link")
            notices.warnings.append(f"{source.name}: left out {left_out} with an unknown id.")
        links |= {(collection.numbers[a], collection.numbers[b]) for a, b in known if a != b}
    return np.array(sorted(links), int).reshape(-1, 2)
