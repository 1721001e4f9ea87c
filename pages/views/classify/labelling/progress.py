"""How far the labelling has come, and whether to go on."""

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from core.errors import counted
from core.runs.run import StoredRun
from core.tasks.classify.labelling.results import LabellingResults
from pages.widgets import charts, text
from pages.widgets.scores import Figure

_FEWEST_FOR_A_SCORE = 10  # Of fewer, the interval spans most of the scale.
_HOW_MEASURED = (
    "About one text in five of the queue is drawn at random, shown without a guess, and never "
    "learnt from. Only your answers to those give the accuracy."
)


def headline(run: StoredRun, results: LabellingResults) -> list[Figure]:
    tally, accuracy = results.tally(), results.accuracy()
    skipped = f", and {tally.skipped:,} skipped" * bool(tally.skipped)
    labelled = Figure(
        f"{tally.labelled:,}",
        f"of {counted(tally.texts, 'text')} labelled{skipped}",
        "the model guesses the rest",
    )
    if accuracy and accuracy.undecided:
        wanted = (
            f"since the split, {counted(accuracy.undecided, 'random text')} must be asked again"
        )
        score = Figure(f"{accuracy.low:.0%}–{accuracy.high:.0%}", "right", wanted)
    elif accuracy and accuracy.texts >= _FEWEST_FOR_A_SCORE:
        score = Figure(
            f"{accuracy.value:.0%}",
            f"right, likely {accuracy.low:.0%} to {accuracy.high:.0%}",
            f"on {accuracy.texts:,} texts drawn at random",
        )
    else:
        lacking = _FEWEST_FOR_A_SCORE - (accuracy.texts if accuracy else 0)
        meaning = f"label {counted(lacking, 'more random text')}"
        score = Figure("No score yet", meaning, "one in five of the queue is random")
    reading = (
        "texts are read by their words alone"
        if results.uses_words_alone
        else "texts are read by their meaning"
    )
    return [labelled, score, Figure(f"{len(results.classes()):,}", "classes", reading)]


def progress(run: StoredRun, results: LabellingResults) -> None:
    with st.spinner("Scoring the model as it was after fewer labels…"):
        advice, curve, accuracy = results.advice(), results.learning_curve(), results.accuracy()
    text.paragraph("", opening=advice)
    if accuracy and accuracy.texts >= _FEWEST_FOR_A_SCORE:
        text.paragraph(str(accuracy))
        charts.show(_curve(curve), "The accuracy after each number of labels", "progress")
        st.caption("Every point is scored on the same random texts. The band is a 95% interval.")
    text.notes([_HOW_MEASURED, results.describe_reading()])


def _curve(curve: pd.DataFrame) -> go.Figure:
    x, edge = curve["labels"], {"mode": "lines", "line": {"width": 0}, "hoverinfo": "skip"}
    traces = [
        go.Scatter(x=x, y=curve["low"], **edge),
        go.Scatter(x=x, y=curve["high"], fill="tonexty", fillcolor="rgba(86,180,233,0.25)", **edge),
        go.Scatter(
            x=x,
            y=curve["accuracy"],
            mode="lines+markers",
            line_color=charts.BLUE,
            cliponaxis=False,
            hovertemplate="%{x:,} labels: %{y:.0%}<extra></extra>",
        ),
    ]
    figure = go.Figure(traces).update_layout(showlegend=False)
    figure.update_xaxes(title="Labels that the model has learnt from", tickvals=x)
    return figure.update_yaxes(title="Accuracy", tickformat=".0%")
