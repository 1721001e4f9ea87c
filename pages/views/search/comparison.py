"""Which ranker serves the judged queries, what a learned one trusts, and how the kinds differ."""

import re
from functools import partial

import pandas as pd
import streamlit as st

from core.errors import counted
from core.runs.run import StoredRun
from core.tasks.search.catalogue import FOLDS, SEARCH
from core.tasks.search.results import SearchResults
from pages.widgets import analyses, charts, inputs, scores, tables, text
from pages.widgets.retraining import train_again

_MOST_PAIRS = 100
_EXAMPLES = [
    ("seattle best hotel", "seattle best hotels"),
    ("pool schedule", "swimmingpool schedule"),
    ("natural logarithm transformation", "logarithm transformation"),
    ("china kong", "china hong kong"),
    ("why are windows so expensive", "why are macs so expensive"),
]


def compare(run: StoredRun, results: SearchResults) -> None:
    if (judged := results.judgements()).empty:
        if run.manifest.test_metrics:
            scores.score_table(run.spec, results.leaderboard())
        st.caption(
            "Mark hits as relevant under Search, or give a file of judgements with a new run. "
            "About 25 queries begin to tell rankers apart."
        )
        return
    with st.spinner("Ranking the judged queries…"):
        board = results.paired_tests()
    p_value = st.column_config.NumberColumn("p, against the first", format="%.3f")
    scores.score_table(run.spec, board, {"p_value": p_value})
    st.caption(run.spec.scores_help)
    st.caption(
        f"On {counted(len(judged), 'judgement')}, yours included. The p-value is a paired t-test's "
        "over the queries: above 0.05, the gap in nDCG@10 may be chance. Judge the hits of every "
        "ranker that you compare, since an unjudged hit counts against it."
    )
    if len(board) > 1:
        _wins(run, results, board["model"].tolist())


def _wins(run: StoredRun, results: SearchResults, keys: list[str]) -> None:
    with st.container(horizontal=True):
        titles = run.spec.titles(keys)
        first = inputs.menu("One ranker", "first", titles, width=260)
        others = {key: title for key, title in titles.items() if key != first}
        second = inputs.menu("Another", "second", others, "bm25", width=260)
    table = results.wins(first, second)
    wins = {first: table[table["lead"] > 0], second: table[table["lead"] < 0][::-1]}
    with st.grid(2, min_column_width=340):
        for key, won in wins.items():
            with st.container():
                st.markdown(f"**{titles[key]}** wins {len(won):,} of {len(table):,}")
                rows, description = won[[*wins, "query"]].round(2), f"Where {titles[key]} wins"
                tables.show(rows, description, columns=titles, part_of_page=0.5, most_height=280)
    analyses.table_button(run, table, "Every query's nDCG@10", "queries")


def weights(run: StoredRun, results: SearchResults) -> None:
    tables = {key: results.of(key).feature_weights for key in (results.key, *run.manifest.models)}
    learned = [(key, table) for key, table in tables.items() if table is not None]
    if learned:
        _feature_weights(run.spec.model(learned[0][0]).title, learned[0][1])
    useful = results.judgements().query("grade > 0")["query_id"].nunique()
    with st.container(horizontal=True, vertical_alignment="center"):
        is_early = useful < FOLDS or run.manifest.is_active
        if st.button("Learn from all the judgements", disabled=is_early, icon=":material/school:"):
            models = [key for key in run.manifest.models if key != "word-vectors"]
            models += ["ltr-listwise"] * (not learned)
            train_again(run, results, ", with judgements", models=models)
        st.caption(f"It takes {FOLDS} queries with a relevant hit. You have {useful:,}.")


def _feature_weights(title: str, table: pd.DataFrame) -> None:
    keys = re.compile(rf"\b({'|'.join(SEARCH.titles())})\b")
    features = table["feature"].str.replace(keys, lambda m: SEARCH.model(m[0]).title, regex=True)
    table = table.assign(feature=features).sort_values("weight")
    figure = charts.with_ranges(table[["feature", "weight", "lowest", "highest"]], "Weight")
    alone = table[["feature", "alone"]].sort_values("alone", ascending=False).round(3)
    alone = alone.set_axis(["Feature", "nDCG@10 alone"], axis=1)
    with st.grid(2, min_column_width=340):
        charts.show(figure, "Each feature's weight", "weights", 110 + 28 * len(table))
        tables.show(alone, "Each feature alone", has_titles=True, part_of_page=0.5, most_height=900)
    st.caption(
        f"The weights of “{title}”, with their range over {FOLDS} folds of the queries. Features "
        "that say the same thing share their weight, so one with little may still be useful."
    )


def terms_or_meaning(run: StoredRun, results: SearchResults) -> None:
    st.caption("Change the texts, or add rows of your own.")
    examples = pd.DataFrame(_EXAMPLES, columns=["query", "text"])
    typed = st.data_editor(
        examples, num_rows="dynamic", hide_index=True, key=f"{run.id}-pairs", alt="Pairs of texts"
    )
    pairs = [(str(a), str(b)) for a, b in typed.dropna().head(_MOST_PAIRS).to_numpy() if a and b]
    with_encoder = "encoder" not in run.manifest.models and inputs.toggle(
        "Add the pretrained encoder", "encoder"
    )
    if pairs:
        with text.refusals_shown(), st.spinner("Comparing…"):
            table = results.similarities(pairs, run.manifest.models, with_encoder)
            bar, titles = (
                partial(st.column_config.ProgressColumn, min_value=0, max_value=1, format="%.2f"),
                run.spec.titles(),
            )
            bars = {name: bar(titles.get(name, name.capitalize())) for name in table.columns[2:]}
            tables.show(table, "Their cosines", columns=bars)
    st.caption(
        "Each is a cosine. The first three examples mean the same in different words, and the last "
        "two share words but not meaning. A model that learned only from your documents is blank "
        "where it knows no word. Compare down a column, since each has its own scale."
    )
