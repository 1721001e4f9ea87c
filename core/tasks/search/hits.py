"""From passages' scores to ranked documents, and to what a person reads of each."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from core.data.collection.documents import Collection
from core.data.collection.terms import Analyzer, with_bare_names
from core.data.splits import shuffle_key
from core.errors import InputError
from core.tasks.search.model import Ranker, Scores

LONGEST_QUERY = 20_000
_SNIPPET_SEGMENTS = 90  # Words, and the spaces between them.

Marked = list[tuple[str, bool]]  # Runs of text, and whether each matches the query.


@dataclass(frozen=True)
class Hit:
    id: str
    score: float
    parts: dict[str, float]
    source: str
    title: Marked
    snippet: Marked
    passage: Marked


def best_passages(scores: Scores, collection: Collection, count: int) -> np.ndarray:
    """The best of each of the best documents. Ties go by a hash of the id, not by any order."""
    total = np.where(scores.is_hit, scores.total, -np.inf).astype(np.float32)
    best = np.maximum.reduceat(total, collection.starts)
    count = min(count, len(best))
    contenders = np.flatnonzero(np.isfinite(best) & (best >= np.partition(best, -count)[-count]))
    ranked = sorted(
        contenders.tolist(), key=lambda n: (-best[n], shuffle_key(collection.ids[n], 0))
    )
    spans = map(collection.passages_of, ranked[:count])
    return np.array([own.start + total[own].argmax() for own in spans], int)


def scored(ranker: Ranker, query: str) -> Scores:
    if len(query) > LONGEST_QUERY:
        cause = f"it passes the limit of {LONGEST_QUERY:,} characters"
        raise InputError(f"The query “{query[:30]}…”", cause, "Shorten it.")
    return ranker.score(query)


def search(
    ranker: Ranker, collection: Collection, analyzer: Analyzer, query: str, count: int = 10
) -> list[Hit]:
    scores, terms, hits = scored(ranker, query), set(analyzer(query)), []
    for passage in best_passages(scores, collection, count):
        row = collection.passages.iloc[int(passage)]
        text = marked("\n".join(filter(None, [row["snippet"], row["text"]])), terms, analyzer)
        hits.append(
            Hit(
                id=row["id"],
                score=float(scores.total[passage]),
                parts=scores.taken_apart(passage),
                source=collection.source_of(passage),
                title=marked(row["title"], terms, analyzer),
                snippet=_around_the_matches(text),
                passage=text,
            )
        )
    return hits


def marked(text: str, terms: set[str], analyzer: Analyzer) -> Marked:
    tokenizer = analyzer.tokenizer
    segments = tokenizer.segments(analyzer.with_names_marked(text))
    words = {segment: tokenizer(with_bare_names(segment)) for segment in set(segments)}
    matching = {segment for segment in words if terms.intersection(analyzer.terms(words[segment]))}
    return [(analyzer.unmarked(segment), segment in matching) for segment in segments]


def _around_the_matches(text: Marked) -> Marked:
    """The stretch with the most distinct matches, starting a few words before one of them."""
    starts = [0] + [max(n - 10, 0) for n, (_, is_match) in enumerate(text) if is_match]
    start = max(
        starts,
        key=lambda n: len({own.lower() for own, hit in text[n : n + _SNIPPET_SEGMENTS] if hit}),
    )
    start = max(min(start, len(text) - _SNIPPET_SEGMENTS), 0)
    end, gap = start + _SNIPPET_SEGMENTS, [("…", False)]
    return gap * (start > 0) + text[start:end] + gap * (end < len(text))


def rankings(
    ranker: Ranker, collection: Collection, queries: Mapping[str, str], depth: int
) -> pd.DataFrame:
    """A row for each hit: query_id, document, rank, score and the passage's number."""
    rows: list[tuple[str, str, int, float, int]] = []
    for own, text in queries.items():
        scores = scored(ranker.held_out.get(text, ranker), text)
        passages = best_passages(scores, collection, depth)
        ids = (collection.ids[document] for document in collection.document_of[passages])
        hits = zip(ids, _strictly_falling(scores.total[passages]), passages, strict=True)
        rows += [(own, id_, rank, score, n) for rank, (id_, score, n) in enumerate(hits, 1)]
    types: dict[str, Any] = {
        "query_id": "str",
        "document": "str",
        "rank": int,
        "score": float,
        "passage": int,
    }
    return pd.DataFrame(rows, columns=list(types)).astype(types)


def _strictly_falling(scores: np.ndarray) -> np.ndarray:
    """trec_eval ignores ranks, and would order equal 32-bit scores by their documents' ids."""
    steps = 2e-6 * max(scores.max(initial=0), 1) * np.arange(len(scores))
    return np.asarray((np.minimum.accumulate(scores + steps) - steps).round(6))
