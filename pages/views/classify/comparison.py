"""The leaderboard, and where the models go right and wrong."""

import pandas as pd
import streamlit as st

from core.runs.run import StoredRun
from core.tasks.classify.catalogue import BASELINE, CLASSIFY
from core.tasks.classify.results import ClassifyResults
from core.tasks.spec import Metric
from pages.views.classify import figures
from pages.widgets import address, charts, inputs, tables, text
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


def _leaderboard(run: StoredRun, results: ClassifyResults) -> None:
    best = results.of_every_model()[0]
    if best.metrics:
        verb = "leads so far" if run.manifest.is_active else "did best"
        st.markdown(f"**{best.spec.title}** {verb}. {best.describe_lead()}")
        text.notes(filter(None, [best.against_earlier_run()]))
    columns = {
        "Seconds": st.column_config.NumberColumn(format="%.1f", help="Training and tuning"),
        "Texts a second": st.column_config.NumberColumn(format="%,d"),
        "MB": st.column_config.NumberColumn(format="%.1f", help="Without a downloaded encoder"),
    }
    tables.show(
        _readable(_titled(run, results), results.measure),
        "Scores by model",
        columns=columns,
        has_titles=True,
    )
    st.caption(run.spec.scores_help)


def _metric(key: str) -> Metric:
    return next(metric for metric in CLASSIFY.metrics if metric.key == key)


def _titled(run: StoredRun, results: ClassifyResults) -> pd.DataFrame:
    board = results.leaderboard_with_ties().set_index("model", drop=False)
    return board.assign(model=board["model"].map(run.spec.titles()))


def _readable(board: pd.DataFrame, measure: str) -> pd.DataFrame:
    def with_interval(name: str) -> list[str]:
        rows = 100 * board[[name, f"{name}_low", f"{name}_high"]].to_numpy()
        return [f"{value:.1f}%  ({low:.1f}–{high:.1f})" for value, low, high in rows]

    titles = {"accuracy": "Accuracy", "macro_f1": "Macro F1"}
    shown = board[["model"]].rename(columns={"model": "Model"})
    shown = shown.assign(**{t: with_interval(name) for name, t in titles.items() if name in board})
    if "mean_error" in board:
        errors = board[["mean_error", "mean_error_low", "mean_error_high"]].to_numpy()
        shown.insert(
            1, "Mean error", [f"{e:.2f}  ({low:.2f}–{high:.2f})" for e, low, high in errors]
        )
    if "p_value" in board:
        verdicts = [
            f"{'no clear gap' if is_tied else 'worse'}, "
            + (f"p = {p:.3f}" if p >= 0.001 else "p < 0.001")
            for p, is_tied in zip(board["p_value"], board["is_tied"], strict=True)
        ]
        shown["Against the best"] = ["the best", *verdicts[1:]]
    if "test_accuracy" in board:
        shown["Test accuracy"] = with_interval("test_accuracy")
    if measure != "accuracy" and (name := f"test_{measure}") in board:
        metric = _metric(measure)
        shown[f"{metric.title} (test)"] = board[name].map(metric.format)
    if (name := "test_accuracy_without_repeats") in board:
        shown["Without repeats"] = board[name].map("{:.1%}".format)
    costs = {"seconds": "Seconds", "per_second": "Texts a second", "megabytes": "MB"}
    return shown.assign(**{title: board[name] for name, title in costs.items()})


def compare(run: StoredRun, results: ClassifyResults) -> None:
    _leaderboard(run, results)
    if not results.metrics:
        return
    board, predictions = _titled(run, results), results.predictions
    metric = _metric(results.measure)
    baseline = predictions.baseline().metrics()[metric.key]
    with st.grid(3, min_column_width=300):
        with st.container():
            st.subheader(f"{metric.title} and time", anchor=False)
            figure = figures.score_and_time(board.drop(BASELINE, errors="ignore"), metric, baseline)
            charts.show(figure, "Each model's score against its training time", "time")
            st.caption("A model is named if no quicker one is better.")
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
                f"On the dotted line, 80% sure means 80% right. {results.spec.title} is "
                f"{100 * predictions.calibration_error():.1f} points from it on average."
            )


@needs_held_out
def confusion(run: StoredRun, results: ClassifyResults) -> None:
    counts = (predictions := results.predictions).confusion()
    labels, names = list(counts.index), ("true", "predicted")

    def open_cell(cell: int) -> None:
        for name, number in zip(names, divmod(cell, len(labels)), strict=True):
            address.change(name, labels[number])

    with st.grid(2, min_column_width=340):
        figure, height = figures.confusion_matrix(counts), min(260 + 25 * len(counts), 800)
        charts.show_clickable(figure, "The confusion matrix", "confusion", height, open_cell)
        shares = ["precision", "recall", "f1"]
        tables.show(predictions.by_class(), "By class", shares=shares, part_of_page=0.5)
    st.caption(
        "Each row shows where the held-out texts of one true label went. Those on the diagonal "
        "were labelled rightly; "
        "any other large cell is a pair of labels that the model mixes up. Click a cell to read "
        "it. Precision is how often a label is right when given, recall is how many of its texts "
        "get it, and F1 joins the two."
    )
    if predictions.are_sets:
        st.caption("A label that a text lost is counted under each that it got in its place.")
    with st.container(horizontal=True):
        true, predicted = (
            inputs.optional_menu(
                f"{name.capitalize()} label", name, labels, placeholder=_ANY, width=260
            )
            for name in names
        )
    rows = predictions.select(true, predicted)
    kind = "Texts in this cell" if true and predicted else "Mistakes"
    st.caption(f"{kind}: {len(rows):,}, the most confident first.")
    shown = rows[["label", "predicted", "confidence", "text"]].head(_MOST_ROWS)
    tables.show(shown, kind, shares=["confidence"])


@needs_held_out
def disagreements(run: StoredRun, results: ClassifyResults) -> None:
    titles = run.spec.titles(results.leaderboard()["model"])
    if not (others := {key: title for key, title in titles.items() if key != results.key}):
        st.caption("This needs two models.")
        return
    ours = results.spec.title
    other = inputs.menu(f"Set {ours} against", "rival", others, width=300)
    rows = results.disagreements(other)
    right = rows["right"].value_counts()
    st.caption(
        f"They disagree on {len(rows):,} held-out texts. {ours} is right on "
        f"{right.get(results.key, 0):,}, {titles[other]} on {right.get(other, 0):,}, and "
        f"neither on {right.get('neither', 0):,}."
    )
    shown = rows.assign(right=rows["right"].replace(titles)).head(_MOST_ROWS)
    tables.show(shown, "Texts on which they disagree", columns=titles | {"right": "Which is right"})
