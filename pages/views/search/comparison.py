"""Which ranker serves the judged queries, what a learned one trusts, and how the kinds differ."""

import pandas as pd
import streamlit as st

from core.errors import counted
from core.runs.run import StoredRun
from core.tasks.search import likeness, results
from core.tasks.search.data import FOLDS
from core.tasks.search.task import SearchTask
from core.tasks.spec import Ability
from pages.widgets import analyses, charts, scores, shell, text
from pages.widgets.documents_again import train_again

_MOST_PAIRS = 100


def compare(run: StoredRun, model: str) -> None:
    assert isinstance(run.task, SearchTask)
    trained = run.results()
    if (judged := results.judged(trained)).empty:
        if run.manifest.test_metrics:
            scores.score_table(run.spec, trained.leaderboard())
        st.caption(
            "Mark hits as relevant under Search, or give a file of judgements with a new run. "
            "About 25 queries begin to tell rankers apart."
        )
        return
    with st.spinner("Ranking the judged queries…"):
        by_query = results.by_query(trained, judged, run.task.settings.depth)
    board = results.leaderboard(trained, by_query)
    p_value = st.column_config.NumberColumn("p, against the first", format="%.3f")
    scores.score_table(run.spec, board, {"p_value": p_value})
    st.caption(run.spec.scores_help)
    st.caption(
        f"On {counted(len(judged), 'judgement')}, yours included. The p-value is a paired t-test's "
        "over the queries: above 0.05, the gap in nDCG@10 may be chance. Judge the hits of every "
        "ranker that you compare, since an unjudged hit counts against it."
    )
    if len(board) > 1:
        _wins(run, by_query, judged, board["model"].tolist())


def _wins(
    run: StoredRun, by_query: dict[str, pd.DataFrame], judged: pd.DataFrame, keys: list[str]
) -> None:
    with st.container(horizontal=True):
        first = st.selectbox("One ranker", keys, width=220)
        others = [key for key in keys if key != first]
        second = st.selectbox(
            "Another", others, others.index("bm25") if "bm25" in others else 0, width=220
        )
    table = results.wins(by_query, judged, first, second)
    with st.grid(2, min_column_width=340):
        for key, own in (
            (first, table[table["lead"] > 0]),
            (second, table[table["lead"] < 0][::-1]),
        ):
            with st.container():
                st.markdown(f"**{key}** wins {len(own):,} of {len(table):,}")
                st.dataframe(
                    own[[first, second, "query"]].round(2),
                    hide_index=True,
                    height=min(280, 40 + 35 * max(len(own), 1)),
                    alt=f"Where {key} wins",
                )
    analyses.table_button(run, table, "Every query's nDCG@10", "queries")


def weights(run: StoredRun, model: str) -> None:
    learned = [
        key for key in (model, *run.manifest.models) if run.results(key).has_table("weights")
    ]
    if learned:
        table = run.results(learned[0]).table("weights").sort_values("weight")
        figure = charts.with_ranges(table[["feature", "weight", "lowest", "highest"]], "Weight")
        with st.grid(2, min_column_width=340):
            charts.show(figure, "Each feature's weight", "weights", 110 + 28 * len(table))
            alone = table[["feature", "alone"]].sort_values("alone", ascending=False).round(3)
            titles = {"feature": "Feature", "alone": "nDCG@10 alone"}
            st.dataframe(
                alone,
                column_config=titles,
                hide_index=True,
                height="content",
                alt="Each feature alone",
            )
        st.caption(
            f"The weights of {learned[0]}, with their range over {FOLDS} folds of the queries. "
            "Features that say the same thing share their weight, so a small one may be of use."
        )
    judged = results.judged(run.results())
    useful = judged["query_id"][judged["grade"] > 0].nunique()
    with st.container(horizontal=True, vertical_alignment="center"):
        is_ready = useful >= FOLDS and not run.manifest.is_active
        if st.button(
            "Learn from all the judgements", disabled=not is_ready, icon=":material/school:"
        ):
            models = [key for key in run.manifest.models if key != "word-vectors"]
            models += ["ltr-listwise"] * (not learned)
            shell.open_run("search", train_again(run, {}, ", with judgements", models))
        st.caption(f"It takes {FOLDS} queries with a relevant hit. You have {useful:,}.")


def terms_or_meaning(run: StoredRun, model: str) -> None:
    assert isinstance(run.task, SearchTask)
    st.caption("Change the texts, or add rows of your own.")
    examples = pd.DataFrame(likeness.EXAMPLES, columns=["query", "text"])
    typed = st.data_editor(
        examples, num_rows="dynamic", hide_index=True, key=f"{run.id}-pairs", alt="Pairs of texts"
    )
    pairs = [(str(a), str(b)) for a, b in typed.dropna().head(_MOST_PAIRS).to_numpy() if a and b]
    models = map(run.trained, run.manifest.models)
    by_meaning = {m.spec.key: m.model.embed for m in models if Ability.EMBEDS in m.spec.abilities}
    if "encoder" not in by_meaning and st.toggle("Add the pretrained encoder"):
        by_meaning["encoder"] = likeness.pretrained
    if pairs:
        with text.refusals_shown(), st.spinner("Comparing…"):
            table = likeness.likeness_table(pairs, run.task.analyzer, by_meaning)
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
