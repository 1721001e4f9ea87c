"""A finished ranker's hits, answers and scores.

A run stores its rankings of the judged queries. They are scored afresh against the files and the
journal, so a judgement made on the page counts at once.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np
import pandas as pd

from core.data.collection.terms import Analyzer
from core.errors import Notices, unknown_choice
from core.files.applied import Applied
from core.files.atomic import write_text
from core.files.sections import Section
from core.files.source import open_sources
from core.files.write import write_table
from core.maps.points import BY_MEANING, BY_WORDS, Points
from core.maps.texts import text_vectors
from core.model import Context, Step
from core.options import FileSettings
from core.pretrained.encoders import Encoder
from core.tasks.documents import DocumentResults
from core.tasks.results import (
    Analysable,
    Analysis,
    Answer,
    Continuable,
    KeepsItsSplit,
    Mappable,
    Metrics,
    OptionalTable,
    Rescorable,
    StoredTable,
    Summarisable,
)
from core.tasks.search import answers, hits, judgements
from core.tasks.search.answers import NO_ANSWER, AnswerSpan, count_questions, from_passage
from core.tasks.search.catalogue import GRADED_NDCG, NDCG, UNGRADED_NDCG
from core.tasks.search.formats.queries import read_queries
from core.tasks.search.hits import Highlighted, Hit, plain
from core.tasks.search.judgements import Judgement, LooseKey, query_key, query_texts, trec_id
from core.tasks.search.metrics import means, scores_by_query, unfit, with_p_values
from core.tasks.search.model import DenseRanker, Ranker
from core.tasks.search.options import SearchOptions, SearchSettings
from core.tasks.search.similarity import cosines
from core.tasks.spec import Ability

__all__ = ["NO_ANSWER", "AnswerSpan", "Highlighted", "Hit", "count_questions", "from_passage"]

NO_RESULTS = "There are no results: no document has the query's words, or comes near its meaning."
_ENCODER = "encoder"
_FEW_QUERIES = 25
_FORMAT_BY_ENDING = {".trec": "trec", ".run": "trec", ".qrels": "qrels"}


class SearchResults(
    DocumentResults[SearchSettings, SearchOptions, Ranker],
    Rescorable,
    Continuable,
    Summarisable,
    KeepsItsSplit,
    Analysable,
    Mappable,
):
    feature_weights = OptionalTable("weights")  # `feature`, `weight`, `lowest`, `highest`, `alone`
    _queries = StoredTable("queries")  # `id` and `text`, judged or not
    _labels = StoredTable("labels")  # `query_id`, `query`, `document` and `grade`
    _test = StoredTable("test")  # As `labels`.
    _scored = StoredTable("scored")  # The `query_id` and `query` of each stored ranking.
    _rankings = StoredTable("rankings")  # `query_id`, `document`, `rank`, `score` and `passage`
    _before_letters = OptionalTable("before_letters")  # `stem`

    def search(self, query: str, count: int = 10) -> list[Hit]:
        return hits.search(self.model, self.collection, _analyzer(self), query, count)

    def ask(self, text: str) -> Answer:
        found = self.search(text)
        rows = [(h.id, h.score, plain(h.title), h.source, plain(h.snippet)) for h in found]
        return Answer(rows, "" if rows else NO_RESULTS)

    def answer(self, question: str) -> AnswerSpan | None:
        return answers.from_collection(self.model, self.collection, question)

    def score_answers(self, file: Path, report: Callable[[float], None]) -> pd.DataFrame:
        return answers.scored(file, self.answer, report)

    def answer_scoring(self, file: Path, is_searched: bool) -> Analysis:
        """Return the analysis that answers a SQuAD file from its own passages, or by a search."""
        kind = "retrieval" if is_searched else "given"
        return Analysis(model=self.key, kind=kind, choices=[[str(file)]])

    def analyse(self, analysis: Analysis, context: Context) -> pd.DataFrame:
        file, answer = analysis.choices[0][0], self.answer if analysis.kind == "retrieval" else None
        return answers.scored(Path(file), answer, lambda done: context.report(Step(done)))

    def similarities(
        self, pairs: Sequence[tuple[str, str]], keys: Sequence[str], with_encoder: bool
    ) -> pd.DataFrame:
        """Compare pairs of texts by their terms, and by each of the named models that embeds."""
        models = {k: self.of(k).model for k in keys if Ability.EMBEDS in self.of(k).spec.abilities}
        embedders = {key: m.embed for key, m in models.items() if isinstance(m, DenseRanker)}
        if with_encoder:
            from core.tasks.search.models.pretrained import embed_queries

            embedders["encoder"] = lambda texts: embed_queries(texts, Encoder("small", bits=8))
        return cosines(pairs, Analyzer.of(self.settings, self.settings.language), embedders)

    def points(self) -> Points:
        has_encoder = _ENCODER in set(self.leaderboard()["model"])
        bases = (BY_MEANING, BY_WORDS) if has_encoder else (BY_WORDS, BY_MEANING)
        order = np.flatnonzero(self.collection.has_text)
        return Points.of("passage", self._passage_table(), {}, bases, order)

    def point_vectors(self, points: np.ndarray, basis: str, context: Context) -> np.ndarray:
        if basis == BY_MEANING and _ENCODER in set(self.leaderboard()["model"]):
            encoder = self.of(_ENCODER).model
            assert isinstance(encoder, DenseRanker)
            return encoder.vectors[points]
        return text_vectors([self.collection.texts[n] for n in points], basis, context)

    def judgements(self) -> pd.DataFrame:
        """Return the judgements in the files and in the journal, except those of test queries."""
        judged = judgements.with_journal(self._labels, self.journal, self.collection, Notices())
        return judged[~judgements.is_tested(judged, self._test)]

    def all_judgements(self) -> pd.DataFrame:
        return pd.concat([self.judgements(), self._test], ignore_index=True)

    def known_queries(self) -> list[str]:
        return list(dict.fromkeys([*self.all_judgements()["query"], *self._queries["text"]]))

    def example_query(self) -> str:
        """Return a query to start from: the user's first, or else a document's opening words."""
        texts = self.collection.texts
        return next(iter(self._queries["text"]), " ".join(texts[len(texts) // 2].split()[:4]))

    def grades(self, query: str) -> dict[str, int]:
        """Return the grade of each document that has been judged for the query."""
        rows = self.all_judgements()[["query", "document", "grade"]].to_numpy()
        return {id_: grade for text, id_, grade in rows if query_key(text) == query_key(query)}

    def is_test_query(self, query: str) -> bool:
        return query_key(query) in map(query_key, self._test["query"])

    def judge(self, query: str, document: str, grade: int | None) -> None:
        key = self.collection.key_of(self.collection.numbers[document])
        judgement = Judgement(query=" ".join(query.split()), id=document, key=key, grade=grade)
        self.journal.append([judgement])

    def entries_for_next_run(self) -> list[LooseKey]:
        judged, documents = {j.id for j in self.journal.read(Judgement)}, self.collection
        numbers = (number for name, number in documents.numbers.items() if name in judged)
        return [LooseKey(key=documents.key_of(n), loose=documents.loose_key_of(n)) for n in numbers]

    def _ranked(self, queries: Mapping[str, str]) -> pd.DataFrame:
        """Rank documents for queries. One that the run was scored on keeps its stored ranking,
        which for a ranker that learns from judgements came from a fold that had not seen it."""
        ids = dict(self._scored[["query", "query_id"]].to_numpy())
        stored = self._rankings[self._rankings["rank"] <= self.settings.depth]
        rows, parts = stored.groupby("query_id").indices, [stored.head(0)]
        for query_id, text in queries.items():
            ranked = stored.iloc[rows.get(ids[text], [])] if text in ids else _ranking(self, text)
            parts.append(ranked.assign(query_id=query_id))
        return pd.concat(parts, ignore_index=True)

    def _scores_by_query(self, judged: pd.DataFrame) -> pd.DataFrame:
        table = scores_by_query(self._ranked(query_texts(judged)), judged)
        if GRADED_NDCG.key in self.metrics and judged["grade"].max() > 1:
            return table.rename(columns={NDCG.key: GRADED_NDCG.key, UNGRADED_NDCG.key: NDCG.key})
        return table

    def rescore(self) -> Metrics:
        judged = self.judgements()
        return {r.key: means(r._scores_by_query(judged)) for r in self.of_every_model()}

    def paired_tests(self) -> pd.DataFrame:
        """Return the leaderboard, with a p-value for each ranker's gap from the first."""
        if (judged := self.judgements()).empty:
            return self.leaderboard()
        scores = {ranker.key: ranker._scores_by_query(judged) for ranker in self.of_every_model()}
        stored = self.leaderboard().filter(regex="^(model|seconds|test_.*)$")
        return with_p_values(scores).merge(stored, on="model")

    def wins(self, first: str, second: str) -> pd.DataFrame:
        """Return each query's nDCG@10 under two rankers, sorted by the first one's lead."""
        judged, keys = self.judgements(), (first, second)
        table = pd.DataFrame({key: self.of(key)._scores_by_query(judged)[NDCG.key] for key in keys})
        table.insert(0, "query", table.index.map(query_texts(judged)))
        return table.assign(lead=table[first] - table[second]).sort_values("lead", ascending=False)

    def unfit(self) -> str | None:
        if not self.metrics and self._test.empty:
            return None
        board = self.leaderboard().set_index("model")
        if (column := NDCG.key if NDCG.key in board else f"test_{NDCG.key}") not in board:
            return None
        judged = self.judgements() if column == NDCG.key else self._test
        return unfit(self.key, board[column], judged, len(self.collection.ids))

    def warnings(self) -> list[str]:
        count = self.judgements()["query_id"].nunique()
        warning = f"It began with only {count} judged queries, so chance may have picked the best."
        return [warning] if 0 < count < _FEW_QUERIES else []

    def summary(self) -> dict[str, str]:
        judged = self.all_judgements()
        return {
            "Documents": f"{len(self.collection.ids):,}",
            "Judged queries": f"{judged['query_id'].nunique():,}",
            "Relevant hits": f"{(judged['grade'] > 0).sum():,}",
            "Hits that are not relevant": f"{(judged['grade'] == 0).sum():,}",
        }

    def scored_records(self) -> Hashable:
        judged = self.all_judgements()
        rows = zip(judged["query"].map(query_key), judged["document"], judged["grade"], strict=True)
        return frozenset(self.collection.ids), frozenset(rows)

    def apply(self, files: tuple[Path, ...], notices: Notices) -> Applied:
        how_saved = FileSettings(**self.settings.model_dump(include=set(FileSettings.model_fields)))
        sources = list(open_sources(files))
        queries = read_queries(sources, how_saved, notices, self.settings.query_column)
        ranked = self._ranked(queries.texts)
        if missed := len(queries.texts) - ranked["query_id"].nunique():
            notices.warnings.append(f"There are no results for {missed:,} of the queries.")
        scored_to = self._rankings["rank"].max()
        if scored_to < self.settings.depth and ranked["rank"].max() > scored_to:
            notices.notes.append(f"Judged queries keep the {scored_to} hits that were scored.")
        ranked.insert(1, "query", ranked["query_id"].map(queries.texts))
        passages = self.collection.passages.iloc[ranked.pop("passage")].reset_index(drop=True)
        passages["text"] = passages["text"].str[:300]
        passages["page"] = passages["page"].astype("Int64").mask(passages["page"] == 0)
        ranked = ranked.join(passages[["title", "file", "page", "text"]])
        if queries.table is None:
            return Applied(ranked)
        best = ranked[ranked["rank"] == 1].set_index("query_id").reindex(queries.row_ids)
        names = ["document", "score", *["title"] * bool(ranked["title"].ne("").any()), "text"]
        applied = Applied.with_summary(queries.table, {f"best_{n}": best[n] for n in names}, ranked)
        return applied.row_for_row() if self.settings.best_only else applied

    def write_applied(self, applied: Applied, to: Path) -> None:
        if _FORMAT_BY_ENDING.get(to.suffix.lower()) == "trec":
            _write_trec(applied.frame, to)
        else:
            applied.write(to)

    def export(self, to: Path, file_format: str | None) -> None:
        judged = self.all_judgements()
        match file_format or _FORMAT_BY_ENDING.get(to.suffix.lower()):
            case None:
                write_table(self.paired_tests(), to)
            case "trec":
                _write_trec(self._ranked(dict(self._queries.to_numpy()) | query_texts(judged)), to)
            case "qrels":
                rows = judged[["query_id", "document", "grade"]].to_numpy()
                write_text(to, "".join(f"{trec_id(q)} 0 {trec_id(d)} {g}\n" for q, d, g in rows))
            case "judgements":
                write_table(judged, to)
            case unknown:
                raise unknown_choice("--format", "format", unknown, ["trec", "qrels", "judgements"])

    def report(self) -> list[Section]:
        if self.judgements().empty:
            return [Section("Rankers", "No query has been judged, so none can be called the best.")]
        text = (
            "On all the judgements so far. The p-value is that of a paired t-test against the top "
            "row's nDCG@10, with no allowance for the number of rankers."
        )
        sections = [Section("Paired test", text, self.paired_tests())]
        for ranker in self.of_every_model():
            if (weights := ranker.feature_weights) is not None:
                text = "Each feature's weight, its range over the folds, and its nDCG@10 alone."
                sections.append(Section(f"Weights of {ranker.key}", text, weights))
        return sections


@lru_cache(maxsize=2048)
def _ranking(results: SearchResults, query: str) -> pd.DataFrame:
    return hits.rankings(results.model, results.collection, {"": query}, results.settings.depth)


def _write_trec(ranked: pd.DataFrame, to: Path) -> None:
    rows = ranked[["query_id", "document", "rank", "score"]].to_numpy()
    lines = (f"{trec_id(q)} Q0 {trec_id(d)} {n} {score:.6f} wordbench\n" for q, d, n, score in rows)
    write_text(to, "".join(lines))


@lru_cache(maxsize=4)
def _analyzer(results: SearchResults) -> Analyzer:
    analyzer = Analyzer.of(results.settings, results.settings.language)
    if (stems := results._before_letters) is None:  # An old run, where C# and IT are no names.
        tokenizer = replace(analyzer.tokenizer, signs=False)
        return replace(analyzer, tokenizer=tokenizer, before_letters=None)
    return replace(analyzer, before_letters=frozenset(stems["stem"]))
