from collections.abc import Hashable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from core.data.collection.documents import collection_of
from core.data.collection.terms import Analyzer
from core.errors import Notices, unknown_choice
from core.files.applied import Applied
from core.files.atomic import write_text
from core.files.source import open_sources
from core.files.write import write_table
from core.model import Context, Step
from core.options import FileSettings, Options
from core.tasks.contract import Answer, Evaluation, Inputs, Section, Task, Trained
from core.tasks.search import answers, fitness, hits, results, scoring
from core.tasks.search.catalogue import NDCG, SearchSettings
from core.tasks.search.data import SearchData, read_data
from core.tasks.search.judgements import folded, loose_keys, trec_id
from core.tasks.search.model import Ranker, fitted
from core.tasks.search.models.learned import LearnedRanker
from core.tasks.search.options import RerankOptions
from core.tasks.search.queries import read_queries
from core.tasks.spec import ModelSpec

NO_RESULTS = "There are no results: no document has the query's words, or comes near its meaning."
_FEW_QUERIES = 25
_RERANKED_WORDS_A_SECOND = 2500
_FORMATS = ("trec", "qrels", "judgements")


class SearchTask(Task[SearchSettings, SearchData]):
    def read(self, inputs: Inputs) -> SearchData:
        return read_data(inputs, self.settings)

    def keep(self, data: SearchData) -> dict[str, pd.DataFrame]:
        return data.collection.tables() | {
            "queries": pd.DataFrame(data.queries.items(), columns=["id", "text"], dtype="str"),
            "before_letters": pd.DataFrame(
                {"stem": sorted(data.analyzer.before_letters or ())}, dtype="str"
            ),
            "labels": data.given,
            "test": data.test,
            "links": pd.DataFrame(
                np.array(data.collection.ids)[data.links], columns=["from", "to"]
            ),
        }

    def seconds(self, spec: ModelSpec, data: SearchData, options: Options) -> float:
        read = options.reranked if isinstance(options, RerankOptions) else 0
        each = 0.005 + read * data.size / data.counts["passages"] / _RERANKED_WORDS_A_SECOND
        return spec.seconds(data.size, options) + each * data.counts.get("judged queries", 0)

    def fit(self, spec: ModelSpec, data: SearchData, options: Options, context: Context) -> Ranker:
        ranker: Ranker = fitted(spec.key, data, context, options)
        return ranker

    def evaluate(self, model: Ranker, data: SearchData) -> Evaluation:
        queries = results.queries_of(pd.concat([data.judged, data.test]))
        ranked = hits.rankings(model, data.collection, queries, self.settings.depth)
        scored = pd.DataFrame(queries.items(), columns=["query_id", "query"], dtype="str")
        tables = {"rankings": ranked, "scored": scored}
        if isinstance(model, LearnedRanker):
            tables["weights"] = _with_each_alone(model, data)
        metrics = (scoring.means(ranked, judged) for judged in (data.judged, data.test))
        return Evaluation(next(metrics), next(metrics), tables, built_on=model.built_on)

    def handed_on(self, trained: Trained) -> list[dict[str, str]]:
        return loose_keys(trained.journal, collection_of(trained))

    def unfit(self, trained: Trained) -> str | None:
        return fitness.unfit(trained)

    def figures(self, trained: Trained) -> dict[str, str]:
        judged = results.all_judged(trained)
        counts = {
            "Documents": len(collection_of(trained).ids),
            "Judged queries": judged["query_id"].nunique(),
            "Relevant hits": (judged["grade"] > 0).sum(),
            "Hits that are not relevant": (judged["grade"] == 0).sum(),
        }
        return {title: f"{count:,}" for title, count in counts.items()}

    def scored_on(self, trained: Trained) -> Hashable:
        judged = results.all_judged(trained)
        rows = zip(judged["query"].map(folded), judged["document"], judged["grade"], strict=True)
        return frozenset(collection_of(trained).ids), frozenset(rows)

    def verdict(self, trained: Trained) -> list[str]:
        if 0 < (count := results.judged(trained)["query_id"].nunique()) < _FEW_QUERIES:
            return [
                f"It began with only {count} judged queries, so chance may have picked the best."
            ]
        return []

    @property
    def analyzer(self) -> Analyzer:
        return Analyzer.of(self.settings, self.settings.language)

    def search(self, trained: Trained, query: str, count: int = 10) -> list[hits.Hit]:
        analyzer = self._as_trained(trained)
        return hits.search(trained.model, collection_of(trained), analyzer, query, count)

    def _as_trained(self, trained: Trained) -> Analyzer:
        """A run that keeps no such stems took neither signs nor function words for names."""
        analyzer = self.analyzer
        if not trained.has_table("before_letters"):
            tokenizer = replace(analyzer.tokenizer, signs=False)
            return replace(analyzer, tokenizer=tokenizer, before_letters=None)
        return replace(analyzer, before_letters=frozenset(trained.table("before_letters")["stem"]))

    def ask(self, trained: Trained, text: str) -> Answer:
        found = self.search(trained, text)
        rows: list[tuple[str | float, ...]] = [
            (hit.id, hit.score, _unmarked(hit.title), hit.source, _unmarked(hit.snippet))
            for hit in found
        ]
        return Answer(rows, "" if found else NO_RESULTS)

    def apply(self, trained: Trained, files: tuple[Path, ...], notices: Notices) -> Applied:
        how_saved = FileSettings(**self.settings.model_dump(include=set(FileSettings.model_fields)))
        asked = read_queries(
            list(open_sources(files)), how_saved, notices, self.settings.query_column
        )
        queries = asked.texts
        ranked = results.ranked(trained, queries, self.settings.depth)
        if missed := len(queries) - ranked["query_id"].nunique():
            notices.warnings.append(f"There are no results for {missed:,} of the queries.")
        scored_to = trained.table("rankings")["rank"].max()
        if scored_to < self.settings.depth and ranked["rank"].max() > scored_to:
            notices.notes.append(f"Judged queries keep the {scored_to} hits that were scored.")
        ranked.insert(1, "query", ranked["query_id"].map(queries))
        passages = (
            collection_of(trained).passages.iloc[ranked.pop("passage")].reset_index(drop=True)
        )
        passages["text"] = passages["text"].str[:300]
        passages["page"] = passages["page"].astype("Int64").mask(passages["page"] == 0)
        ranked = ranked.join(passages[["title", "file", "page", "text"]])
        if asked.table is None:
            return Applied(ranked)
        best = ranked[ranked["rank"] == 1].set_index("query_id").reindex(asked.row_ids)
        gist = ["document", "score", *["title"] * bool(ranked["title"].ne("").any()), "text"]
        applied = Applied.beside(asked.table, {f"best_{name}": best[name] for name in gist}, ranked)
        return applied.row_for_row() if self.settings.best_only else applied

    def write_applied(self, applied: Applied, to: Path) -> None:
        if to.suffix.lower() in (".trec", ".run"):
            _write_trec(applied.frame, to)
        else:
            applied.write(to)

    def export(self, trained: Trained, to: Path, file_format: str | None) -> None:
        by_ending = {".trec": "trec", ".run": "trec", ".qrels": "qrels"}.get(to.suffix.lower())
        kind, judged = file_format or by_ending, results.all_judged(trained)
        if kind == "trec":
            queries = dict(trained.table("queries").to_numpy()) | results.queries_of(judged)
            _write_trec(results.ranked(trained, queries, self.settings.depth), to)
        elif kind == "qrels":
            rows = judged[["query_id", "document", "grade"]].to_numpy()
            write_text(
                to, "".join(f"{trec_id(q)} 0 {trec_id(d)} {grade}\n" for q, d, grade in rows)
            )
        elif kind == "judgements":
            write_table(judged, to)
        elif kind is None:
            write_table(self.leaderboard(trained), to)
        else:
            raise unknown_choice("--format", "format", kind, _FORMATS)

    def leaderboard(self, trained: Trained) -> pd.DataFrame:
        if (judged := results.judged(trained)).empty:
            return trained.leaderboard()
        return results.leaderboard(trained, results.by_query(trained, judged, self.settings.depth))

    def study(
        self, trained: Trained, kind: str, choices: list[list[str]], context: Context
    ) -> pd.DataFrame:
        """Scores a SQuAD file, "given" each passage or after "retrieval"."""
        searched = trained if kind == "retrieval" else None
        return answers.scored(
            Path(choices[0][0]), searched, lambda done: context.report(Step(done))
        )

    def report(self, trained: Trained) -> list[Section]:
        if results.judged(trained).empty:
            return [Section("Rankers", "No query has been judged, so none can be called the best.")]
        text = (
            "On all the judgements so far. The p-value is that of a paired t-test against the top "
            "row's nDCG@10, with no allowance for the number of rankers."
        )
        sections = [Section("Paired test", text, self.leaderboard(trained))]
        for model in map(trained.sibling, trained.leaderboard()["model"]):
            if model.has_table("weights"):
                text = "Each feature's weight, its range over the folds, and its nDCG@10 alone."
                sections.append(
                    Section(f"Weights of {model.spec.key}", text, model.table("weights"))
                )
        return sections


def _with_each_alone(model: LearnedRanker, data: SearchData) -> pd.DataFrame:
    queries, alone = results.queries_of(data.judged), []
    for single in map(model.with_weights, np.eye(len(model.weights))):
        ranked = hits.rankings(single, data.collection, queries, 10)
        alone.append(scoring.means(ranked, data.judged)[NDCG.key])
    return model.weight_table().assign(alone=alone)


def _unmarked(text: hits.Marked) -> str:
    return "".join(run for run, _ in text)


def _write_trec(ranked: pd.DataFrame, to: Path) -> None:
    rows = ranked[["query_id", "document", "rank", "score"]].to_numpy()
    lines = (
        f"{trec_id(q)} Q0 {trec_id(d)} {rank} {score:.6f} wordbench\n" for q, d, rank, score in rows
    )
    write_text(to, "".join(lines))
