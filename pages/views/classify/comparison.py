"""The leaderboard, and where the models go right and wrong."""

import pandas as pd
import streamlit as st

from core.runs.run import StoredRun
from core.tasks.classify.catalogue import BASELINE, ENCODER
from core.tasks.classify.results import ClassifyResults
from pages.views.classify import figures
from pages.widgets import charts, maps, scores, text
from pages.widgets.task_page import View

_ANY = "any"
_MOST_ROWS = 2000


def needs_held_out(view: View[ClassifyResults]) -> View[ClassifyResults]:
    def checked(run: StoredRun, results: ClassifyResults) -> None:
        if results.metrics:
            view(run, results)
        else:
            st.caption("No texts were held out, so there is nothing to show here.")

    return checked


def say_why_no_diagnostics(run: StoredRun) -> None:
    if run.manifest.is_active:
        st.caption("This is worked out after the last model has finished.")
    else:
        st.caption("This needs a finished run with enough texts, and with “Check labels” on.")


def summary(run: StoredRun, results: ClassifyResults) -> None:
    if metrics := results.metrics:
        verb = "leads so far" if run.manifest.is_active else "did best"
        st.markdown(
            f"**{results.key}** {verb}: right on **{metrics['accuracy']:.1%}** of "
            f"{run.manifest.counts['held-out texts']:,} held-out texts. On more texts like these, "
            f"expect {metrics['accuracy_low']:.1%} to {metrics['accuracy_high']:.1%}. "
            + results.describe_lead()
        )
        text.notes(list(filter(None, [results.against_earlier_run()])))
    st.dataframe(
        _readable(results.ranking()),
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
            f"{'no clear gap' if is_tied else 'worse'}, "
            + (f"p = {p:.3f}" if p >= 0.001 else "p < 0.001")
            for p, is_tied in zip(board["p_value"], board["is_tied"], strict=True)
        ]
        shown["Against the best"] = ["the best", *verdicts[1:]]
    if "test_accuracy" in board:
        shown["Test accuracy"] = with_interval("test_accuracy")
    if (name := "test_accuracy_without_repeats") in board:
        shown["Without repeats"] = board[name].map("{:.1%}".format)
    costs = {"seconds": "Seconds", "per_second": "Texts a second", "megabytes": "MB"}
    return shown.assign(**{title: board[name] for name, title in costs.items()})


@needs_held_out
def compare(run: StoredRun, results: ClassifyResults) -> None:
    board, predictions = results.ranking(), results.predictions
    baseline = predictions.baseline().mean()
    with st.grid(3, min_column_width=300):
        with st.container():
            st.subheader("Accuracy and time", anchor=False)
            figure = figures.accuracy_and_time(board[board["model"] != BASELINE], baseline)
            charts.show(figure, "Each model's accuracy against its training time", "time")
            st.caption("A model is named if no quicker one is more accurate.")
        with st.container():
            st.subheader("Would more labels help?", anchor=False)
            if (curve := results.learning_curve) is None:
                say_why_no_diagnostics(run)
            elif len(curve):
                charts.show(figures.learning_curve(curve), "The learning curve", "learning")
                text.notes([f"For {curve['model'].iloc[0]}. {results.describe_learning_curve()}"])
        with st.container():
            st.subheader("Can its confidence be trusted?", anchor=False)
            figure = figures.calibration(predictions.reliability())
            charts.show(figure, "Accuracy against confidence", "calibration")
            st.caption(
                f"On the dotted line, 80% sure means 80% right. {results.key} is "
                f"{100 * predictions.calibration_error():.1f} points from it on average."
            )


@needs_held_out
def confusion(run: StoredRun, results: ClassifyResults) -> None:
    counts = (predictions := results.predictions).confusion()
    labels, keys = list(counts.index), (f"{run.id}-true", f"{run.id}-predicted")

    def open_cell(cell: int) -> None:
        for key, number in zip(keys, divmod(cell, len(labels)), strict=True):
            st.session_state[key] = labels[number]

    with st.grid(2, min_column_width=340):
        figure, height = figures.confusion_matrix(counts), min(260 + 25 * len(counts), 800)
        charts.show_clickable(figure, "The confusion matrix", "confusion", height, open_cell)
        shares = ["precision", "recall", "f1"]
        scores.table_with_shares(predictions.by_class(), shares, "By class")
    st.caption(
        "Each row shows where the held-out texts of one true label went. The diagonal is right; "
        "any other large cell is a pair of labels that the model mixes up. Click a cell to read it."
    )
    with st.container(horizontal=True):
        true, predicted = (
            st.selectbox(title, labels, None, key=key, placeholder=_ANY, width=260)
            for title, key in zip(("True label", "Predicted label"), keys, strict=True)
        )
    rows = predictions.select(true, predicted)
    kind = "Texts in this cell" if true and predicted else "Mistakes"
    st.caption(f"{kind}: {len(rows):,}, the most confident first.")
    _texts(rows, kind)


def _texts(predictions: pd.DataFrame, description: str) -> None:
    shown = predictions[["label", "predicted", "confidence", "text"]].head(_MOST_ROWS)
    scores.table_with_shares(shown, ["confidence"], description)


@needs_held_out
def disagreements(run: StoredRun, results: ClassifyResults) -> None:
    model = results.key
    if not (others := [key for key in results.leaderboard()["model"] if key != model]):
        st.caption("This needs two models.")
        return
    other = st.selectbox(f"Set {model} against", others, key=f"{run.id}-{model}-rival", width=260)
    rows = results.disagreements(other)
    right = rows["right"].value_counts()
    st.caption(
        f"They disagree on {len(rows):,} held-out texts. {model} is right on "
        f"{right.get(model, 0):,}, {other} on {right.get(other, 0):,}, and neither on "
        f"{right.get('neither', 0):,}."
    )
    st.dataframe(rows.head(_MOST_ROWS), hide_index=True, alt="Texts on which they disagree")


@needs_held_out
def text_map(run: StoredRun, results: ClassifyResults) -> None:
    if (mapped := results.mapped_predictions()) is None:
        say_why_no_diagnostics(run)
        return
    by = st.segmented_control("Colour by", ["Label", "Mistake"], default="Label", required=True)
    layout, rows = maps.choose_layout(run, results.key, results.points()), mapped.rows
    groups = (
        rows["label"] if by == "Label" else mapped.is_right.map({True: "right", False: "wrong"})
    )
    kinds = None if by == "Label" else ["right", "wrong"]
    figure = charts.point_map(layout.positions, layout.points.labels, groups.tolist(), kinds=kinds)
    chosen = charts.show_with_lasso(figure, "A map of the texts", key="map", height=maps.HEIGHT)
    basis = "the encoder's meaning" if ENCODER in run.manifest.models else "shared words"
    st.caption(
        f"{len(rows):,} held-out texts, placed by {basis} and not by their labels. In 2-D, draw "
        f"round some to read them. {layout.caption}"
    )
    if chosen:
        _texts(rows.iloc[chosen], "The chosen texts")
