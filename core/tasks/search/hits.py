"""From passages' scores to ranked documents, and to what a person reads of each."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.data.collection.documents import Collection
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
    total = np.where(scores.is_hit, scores.total, -np.inf).astype(np.float32)
    best = np.maximum.reduceat(total, collection.starts)
    count = min(count, len(best))
    contenders = np.flatnonzero(np.isfinite(best) & (best >= np.partition(best, -count)[-count]))
    top = sorted(map(int, contenders), key=lambda n: (-best[n], shuffle_key(collection.ids[n], 0)))
    spans = map(collection.passages_of, top[:count])
    return np.array([span.start + total[span].argmax() for span in spans], int)


def score_passages(ranker: Ranker, query: str) -> PassageScores:
    if len(query) > LONGEST_QUERY:
        cause = f"it passes the limit of {LONGEST_QUERY:,} characters"
        raise InputError(f"The query “{query[:30]}…”", cause, "Shorten it.")
    return ranker.score(query)


def search(
    ranker: Ranker, collection: Collection, analyzer: Analyzer, query: str, count: int
) -> list[Hit]:
    scores, terms, hits = score_passages(ranker, query), set(analyzer(query)), []
    for passage in best_passages(scores, collection, count):
        row = collection.passages.iloc[int(passage)]
        text = _highlight("\n".join(filter(None, [row["snippet"], row["text"]])), terms, analyzer)
        title, source = _highlight(row["title"], terms, analyzer), collection.source_of(passage)
        score, parts = float(scores.total[passage]), scores.parts_of(passage)
        hits.append(Hit(row["id"], score, parts, source, title, _snippet(text), text))
    return hits


def _highlight(text: str, terms: set[str], analyzer: Analyzer) -> Highlighted:
    tokenizer = analyzer.tokenizer
    segments = tokenizer.segments(analyzer.with_names_marked(text))
    words = {segment: tokenizer(with_bare_names(segment)) for segment in set(segments)}
    matching = {segment for segment in words if terms.intersection(analyzer.terms(words[segment]))}
    return [(analyzer.unmarked(segment), segment in matching) for segment in segments]


def plain(text: Highlighted) -> str:
    return "".join(piece for piece, _ in text)


def _snippet(text: Highlighted) -> Highlighted:
    """Cut out the stretch with the most distinct matches, starting a few words before one."""
    starts = [0] + [max(n - 10, 0) for n, (_, is_match) in enumerate(text) if is_match]
    stretches = {n: text[n : n + _SNIPPET_SEGMENTS] for n in starts}
    start = max(starts, key=lambda n: len({word.lower() for word, hit in stretches[n] if hit}))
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
