"""Which ranker serves the judged queries, what a learned one trusts, and how the kinds differ."""

import pandas as pd
import streamlit as st

from core.errors import counted
from core.runs.run import StoredRun
from core.tasks.search.catalogue import FOLDS
from core.tasks.search.results import SearchResults
from pages.widgets import analyses, charts, scores, text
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
        first = st.selectbox("One ranker", keys, width=220)
        others = [key for key in keys if key != first]
        default = others.index("bm25") if "bm25" in others else 0
        second = st.selectbox("Another", others, default, width=220)
    table = results.wins(first, second)
    wins = {first: table[table["lead"] > 0], second: table[table["lead"] < 0][::-1]}
    with st.grid(2, min_column_width=340):
        for key, won in wins.items():
            with st.container():
                st.markdown(f"**{key}** wins {len(won):,} of {len(table):,}")
                rows, height = won[[*wins, "query"]].round(2), min(280, 40 + 35 * max(len(won), 1))
                st.dataframe(rows, hide_index=True, height=height, alt=f"Where {key} wins")
    analyses.table_button(run, table, "Every query's nDCG@10", "queries")


def weights(run: StoredRun, results: SearchResults) -> None:
    tables = {key: results.of(key).feature_weights for key in (results.key, *run.manifest.models)}
    learned = [(key, table) for key, table in tables.items() if table is not None]
    if learned:
        _feature_weights(*learned[0])
    useful = results.judgements().query("grade > 0")["query_id"].nunique()
    with st.container(horizontal=True, vertical_alignment="center"):
        is_early = useful < FOLDS or run.manifest.is_active
        if st.button("Learn from all the judgements", disabled=is_early, icon=":material/school:"):
            models = [key for key in run.manifest.models if key != "word-vectors"]
            models += ["ltr-listwise"] * (not learned)
            train_again(run, results, ", with judgements", models=models)
        st.caption(f"It takes {FOLDS} queries with a relevant hit. You have {useful:,}.")


def _feature_weights(key: str, table: pd.DataFrame) -> None:
    table = table.sort_values("weight")
    figure = charts.with_ranges(table[["feature", "weight", "lowest", "highest"]], "Weight")
    alone = table[["feature", "alone"]].sort_values("alone", ascending=False).round(3)
    alone = alone.set_axis(["Feature", "nDCG@10 alone"], axis=1)
    with st.grid(2, min_column_width=340):
        charts.show(figure, "Each feature's weight", "weights", 110 + 28 * len(table))
        st.dataframe(alone, hide_index=True, height="content", alt="Each feature alone")
    st.caption(
        f"The weights of {key}, with their range over {FOLDS} folds of the queries. Features that "
        "say the same thing share their weight, so one with a small weight may still be useful."
    )


def terms_or_meaning(run: StoredRun, results: SearchResults) -> None:
    st.caption("Change the texts, or add rows of your own.")
    examples = pd.DataFrame(_EXAMPLES, columns=["query", "text"])
    typed = st.data_editor(
        examples, num_rows="dynamic", hide_index=True, key=f"{run.id}-pairs", alt="Pairs of texts"
    )
    pairs = [(str(a), str(b)) for a, b in typed.dropna().head(_MOST_PAIRS).to_numpy() if a and b]
    with_encoder = "encoder" not in run.manifest.models and st.toggle("Add the pretrained encoder")
    if pairs:
        with text.refusals_shown(), st.spinner("Comparing…"):
            table = results.similarities(pairs, run.manifest.models, with_encoder)
            bar = st.column_config.ProgressColumn(min_value=0, max_value=1, format="%.2f")
            bars = dict.fromkeys(table.columns[2:], bar)
            st.dataframe(
                table, column_config=bars, hide_index=True, placeholder="", alt="Their cosines"
            )
    st.caption(
        "Each is a cosine. The first three examples mean the same in different words, and the last "
        "two share words but not meaning. A model that learned only from your documents is blank "
        "where it knows no word. Compare down a column, since each has its own scale."
    )
