"""The leaderboard, and where the models go right and wrong."""

from functools import wraps

import pandas as pd
import streamlit as st

from core.runs.run import StoredRun
from core.tasks.classify import results
from core.tasks.classify.catalogue import BASELINE
from pages.views.classify import figures
from pages.widgets import charts, maps, scores, text
from pages.widgets.task_page import View

_ANY = "any"
_MOST_ROWS = 2000


def needs_held_out(view: View) -> View:
    @wraps(view)
    def checked(run: StoredRun, model: str) -> None:
        if run.results(model).metrics:
            view(run, model)
        else:
            st.caption("No texts were held out, so there is nothing to show here.")

    return checked


def has_finding(run: StoredRun, table: str) -> bool:
    if run.results().has_table(table):
        return True
    if run.manifest.is_active:
        st.caption("This is worked out after the last model has finished.")
    else:
        st.caption("This needs a finished run with enough texts, and with “Check labels” on.")
    return False


def summary(run: StoredRun, model: str) -> None:
    trained = run.results(model)
    board, metrics = trained.leaderboard(), trained.metrics
    if metrics:
        st.markdown(
            f"**{model}** {'leads so far' if run.manifest.is_active else 'did best'}: right on "
            f"**{metrics['accuracy']:.1%}** of {run.manifest.counts['held-out texts']:,} held-out "
            f"texts. On more texts like these, expect {metrics['accuracy_low']:.1%} to "
            f"{metrics['accuracy_high']:.1%}. {results.lead(board)}"
        )
        text.notes(list(filter(None, [results.against_earlier(trained)])))
    st.dataframe(
        _readable(board),
        hide_index=True,
        placeholder="",
        column_config={
            "Seconds": st.column_config.NumberColumn(format="%.1f", help="Training and tuning"),
            "Texts a second": st.column_config.NumberColumn(format="%,d"),
            "MB": st.column_config.NumberColumn(format="%.1f", help="Without a downloaded encoder"),
        },
        alt="Scores by model",
    )
    st.caption(run.spec.scores_help)


def _readable(board: pd.DataFrame) -> pd.DataFrame:
    def with_interval(name: str) -> list[str]:
        rows = 100 * board[[name, f"{name}_low", f"{name}_high"]].to_numpy()
        return [f"{value:.1f}%  ({low:.1f}–{high:.1f})" for value, low, high in rows]

    titles = {"accuracy": "Accuracy", "macro_f1": "Macro F1"}
    shown = board[["model"]].rename(columns={"model": "Model"})
    shown = shown.assign(**{t: with_interval(name) for name, t in titles.items() if name in board})
    if "p_value" in board:
        verdicts = [
            f"{'no clear gap' if p > results.SIGNIFICANT else 'worse'}, "
            + (f"p = {p:.3f}" if p >= 0.001 else "p < 0.001")
            for p in board["p_value"]
        ]
        shown["Against the best"] = ["the best", *verdicts[1:]]
    if "test_accuracy" in board:
        shown["Test accuracy"] = with_interval("test_accuracy")
    if (name := "test_accuracy_without_repeats") in board:
        shown["Without repeats"] = board[name].map("{:.1%}".format)
    costs = {"seconds": "Seconds", "per_second": "Texts a second", "megabytes": "MB"}
    return shown.assign(**{title: board[name] for name, title in costs.items()})


@needs_held_out
def compare(run: StoredRun, model: str) -> None:
    trained = run.results(model)
    board, predictions = trained.leaderboard(), results.predictions(trained)
    baseline = predictions["label"].value_counts(normalize=True).iloc[0]
    with st.grid(3, min_column_width=300):
        with st.container():
            st.subheader("Accuracy and time", anchor=False)
            figure = figures.accuracy_and_time(board[board["model"] != BASELINE], baseline)
            charts.show(figure, "Each model's accuracy against its training time", "time")
            st.caption("The named models are those that nothing quicker beats.")
        with st.container():
            st.subheader("Would more labels help?", anchor=False)
            if has_finding(run, "learning") and len(curve := trained.table("learning")):
                charts.show(figures.learning_curve(curve), "The learning curve", "learning")
                text.notes([f"For {curve['model'].iloc[0]}. {results.advice_on_labels(curve)}"])
        with st.container():
            st.subheader("Is its confidence true?", anchor=False)
            bins = results.reliability(predictions)
            charts.show(figures.calibration(bins), "Accuracy against confidence", "calibration")
            gap = ((bins["accuracy"] - bins["confidence"]).abs() * bins["texts"]).sum()
            st.caption(
                f"On the dotted line, 80% sure means 80% right. {model} is "
                f"{100 * gap / len(predictions):.1f} points from it on average."
            )


@needs_held_out
def confusion(run: StoredRun, model: str) -> None:
    predictions = results.predictions(run.results(model))
    counts = results.confusion(predictions)
    labels, keys = list(counts.index), (f"{run.id}-true", f"{run.id}-predicted")

    def open_cell(cell: int) -> None:
        for key, number in zip(keys, divmod(cell, len(labels)), strict=True):
            st.session_state[key] = labels[number]

    with st.grid(2, min_column_width=340):
        figure, height = figures.confusion_matrix(counts), min(260 + 25 * len(counts), 800)
        charts.show_clickable(figure, "The confusion matrix", "confusion", height, open_cell)
        shares = ["precision", "recall", "f1"]
        scores.table_with_shares(results.by_class(predictions), shares, "By class")
    st.caption(
        "Each row shows where the held-out texts of one true label went. The diagonal is right; "
        "any other large cell is a pair of labels that the model mixes up. Click a cell to read it."
    )
    with st.container(horizontal=True):
        true, predicted = (
            st.selectbox(title, labels, None, key=key, placeholder=_ANY, width=260)
            for title, key in zip(("True label", "Predicted label"), keys, strict=True)
        )
    rows = predictions if true and predicted else results.mistakes(predictions)
    for column, label in (("label", true), ("predicted", predicted)):
        rows = rows[rows[column] == label] if label else rows
    kind = "Texts in this cell" if true and predicted else "Mistakes"
    st.caption(f"{kind}: {len(rows):,}, the most confident first.")
    _texts(rows.sort_values("confidence", ascending=False), kind)


def _texts(predictions: pd.DataFrame, description: str) -> None:
    shown = predictions[["label", "predicted", "confidence", "text"]].head(_MOST_ROWS)
    scores.table_with_shares(shown, ["confidence"], description)


@needs_held_out
def disagreements(run: StoredRun, model: str) -> None:
    others = [key for key in run.results().leaderboard()["model"] if key != model]
    if not others:
        st.caption("This needs two models.")
        return
    other = st.selectbox(f"Set {model} against", others, key=f"{run.id}-{model}-rival", width=260)
    rows = results.disagreements(run.results(model), run.results(other))
    right = rows["right"].value_counts()
    st.caption(
        f"They disagree on {len(rows):,} held-out texts. {model} is right on "
        f"{right.get(model, 0):,}, {other} on {right.get(other, 0):,}, and neither on "
        f"{right.get('neither', 0):,}."
    )
    st.dataframe(rows.head(_MOST_ROWS), hide_index=True, alt="Texts on which they disagree")


@needs_held_out
def text_map(run: StoredRun, model: str) -> None:
    if not has_finding(run, "map"):
        return
    trained = run.results(model)
    rows = results.predictions(trained).loc[trained.table("map")["row"]]
    by = st.segmented_control("Colour by", ["Label", "Mistake"], default="Label", required=True)
    layout = maps.choose_layout(run, model)
    is_right = rows["label"] == rows["predicted"]
    groups = rows["label"] if by == "Label" else is_right.map({True: "right", False: "wrong"})
    kinds = None if by == "Label" else ["right", "wrong"]
    figure = charts.point_map(layout.positions, layout.points.labels, groups.tolist(), kinds=kinds)
    chosen = charts.show_with_lasso(figure, "A map of the texts", key="map", height=maps.HEIGHT)
    basis = "the encoder's meaning" if "encoder" in run.manifest.models else "shared words"
    st.caption(
        f"{len(rows):,} held-out texts, placed by {basis} and not by their labels. In 2-D, draw "
        f"round some to read them. {layout.caption}"
    )
    if chosen:
        _texts(rows.iloc[chosen], "The chosen texts")
