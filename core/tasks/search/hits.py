"""From passages' scores to ranked documents, and to what a person reads of each."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from core.data.collection.documents import Collection
from core.data.collection.names import NAME_MARK
from core.data.collection.terms import Analyzer, with_bare_names
from core.data.splits import shuffle_key
from core.errors import InputError
from core.tasks.search.model import PassageScores, Ranker

LONGEST_QUERY = 20_000
_SNIPPET_SEGMENTS = 90  # Words, and the spaces between them.
_TYPES = {"query_id": "str", "document": "str", "rank": "int", "score": "float", "passage": "int"}

Highlighted = list[tuple[str, bool]]  # Pieces of a text, and whether each matches the query.


@dataclass(frozen=True)
class Hit:
    id: str
    score: float
    parts: dict[str, float]
    source: str
    title: Highlighted
    snippet: Highlighted
    passage: Highlighted


def best_passages(scores: PassageScores, collection: Collection, count: int) -> np.ndarray:
    """Return the best passage of each top document. A hash of the id breaks ties fairly."""
    passages = np.flatnonzero(scores.is_hit)
    total, documents = scores.total.take(passages).astype(np.float32), collection.document_of
    # The best passages are nearly always of enough documents, and the others need no sorting.
    for looked_at in (count * 4**n for n in range(32)):
        least = np.partition(total, -looked_at)[-looked_at] if looked_at < len(total) else -np.inf
        top = np.flatnonzero(total >= least)
        top = top[np.argsort(-total[top], kind="stable")]
        top = top[np.sort(np.unique(documents[passages[top]], return_index=True)[1])]
        if len(top) >= count or looked_at >= len(total):
            break
    contenders = top[total[top] >= total[top[:count]].min(initial=np.inf)].tolist()
    contenders.sort(
        key=lambda n: (-total[n], shuffle_key(collection.ids[documents[passages[n]]], 0))
    )
    return passages[contenders[:count]]


def score_passages(ranker: Ranker, query: str) -> PassageScores:
    if len(query) > LONGEST_QUERY:
        cause = f"it passes the limit of {LONGEST_QUERY:,} characters"
        raise InputError(f"The query “{query[:30]}…”", cause, "Shorten it.")
    return ranker.score(query)


def search(
    ranker: Ranker, collection: Collection, analyzer: Analyzer, query: str, count: int
) -> list[Hit]:
    scores, terms, hits = score_passages(ranker, query), set(analyzer(query)), []
    passages = best_passages(scores, collection, count)
    for passage, parts in zip(passages.tolist(), scores.parts_of(passages), strict=True):
        name, title, *fields = collection.cells(passage, "id", "title", "snippet", "text")
        title, text = (
            _highlight(t, terms, analyzer) for t in (title, "\n".join(filter(None, fields)))
        )
        score, source = float(scores.total[passage]), collection.source_of(passage)
        hits.append(Hit(name, score, parts, source, title, _snippet(text), text))
    return hits


def _highlight(text: str, terms: set[str], analyzer: Analyzer) -> Highlighted:
    if not text:
        return []
    marked, terms_of = analyzer.with_names_marked(text), _terms_of_segments(analyzer)
    segments = analyzer.tokenizer.segments(marked)
    matching = {segment for segment in set(segments) if not terms.isdisjoint(terms_of(segment))}
    shown = [analyzer.unmarked(s) if NAME_MARK in s else s for s in segments]
    return list(zip(shown, map(matching.__contains__, segments), strict=True))


@lru_cache(maxsize=4)
def _terms_of_segments(analyzer: Analyzer) -> Callable[[str], list[str]]:
    @lru_cache(maxsize=1 << 15)
    def terms_of(segment: str) -> list[str]:
        return analyzer.terms(analyzer.tokenizer(with_bare_names(segment)))

    return terms_of


def plain(text: Highlighted) -> str:
    return "".join(piece for piece, _ in text)


def _snippet(text: Highlighted) -> Highlighted:
    """Cut out the stretch with the most distinct matches, starting a few words before one."""
    matches = {n: word.lower() for n, (word, is_match) in enumerate(text) if is_match}

    def distinct_from(start: int) -> int:
        return len({word for n, word in matches.items() if start <= n < start + _SNIPPET_SEGMENTS})

    start = max([0, *(max(n - 10, 0) for n in matches)], key=distinct_from)
    start = max(min(start, len(text) - _SNIPPET_SEGMENTS), 0)
    end, gap = start + _SNIPPET_SEGMENTS, [("…", False)]
    return gap * (start > 0) + text[start:end] + gap * (end < len(text))


def rankings(
    ranker: Ranker, collection: Collection, queries: Mapping[str, str], depth: int
) -> pd.DataFrame:
    """Return a row for each hit. A judged query is ranked by a fold that has not seen it."""
    rows: list[tuple[str, str, int, float, int]] = []
    for query_id, text in queries.items():
        scores = score_passages(ranker.held_out.get(text, ranker), text)
        passages = best_passages(scores, collection, depth)
        ids = (collection.ids[document] for document in collection.document_of[passages])
        hits = zip(ids, _strictly_falling(scores.total[passages]), passages, strict=True)
        rows += [(query_id, id_, rank, score, n) for rank, (id_, score, n) in enumerate(hits, 1)]
    return pd.DataFrame(rows, columns=list(_TYPES)).astype(_TYPES)


def _strictly_falling(scores: np.ndarray) -> np.ndarray:
    """Separate equal scores, since trec_eval ignores ranks and would order ties by their ids."""
    steps = 2e-6 * max(scores.max(initial=0), 1) * np.arange(len(scores))
    return np.asarray((np.minimum.accumulate(scores + steps) - steps).round(6))
