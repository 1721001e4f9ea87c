"""The lessons that are worked out on the spot: sums of sigmoids, and one skip-gram step."""

import numpy as np
import pandas as pd
import streamlit as st

from core.learn.approximation import CURVES, MOST_UNITS, X, fits, sigmoid
from core.learn.skipgram import NEGATIVES, SkipGram
from pages.widgets import charts, text

_TEXT = "the cat drinks milk and the dog drinks water while the cat sleeps"


def any_curve() -> None:
    st.subheader("One unit is a step", anchor=False)
    st.markdown(
        r"A unit computes $\sigma(wx + b)$. It passes one half where $wx + b = 0$, so its step "
        r"stands at $-b/w$. A larger $w$ makes the step sharper."
    )
    with st.grid(2, min_column_width=260, gap="large"):
        w, b = st.slider("w", -20.0, 20.0, 4.0, 0.5), st.slider("b", -20.0, 20.0, -4.0, 0.5)
    figure = charts.lines(pd.DataFrame({"σ(wx + b)": sigmoid(w, b)}, X), "x", "σ(wx + b)")
    figure.update_layout(xaxis_range=[X[0], X[-1]], yaxis_range=[-0.05, 1.05])
    if w:
        figure.add_vline(-b / w, line={"color": charts.ORANGE, "dash": "dot"})
    charts.show(figure, "One sigmoid, and where its step stands", "sigmoid", 260)
    st.caption(f"The step is at −b/w = {-b / w + 0:.2f}." if w else "With w = 0 there is no step.")

    st.subheader("Enough steps make any curve", anchor=False)
    st.markdown(r"A hidden layer adds steps up: $f(x) = c + \sum_i v_i\, \sigma(w_i x + b_i)$.")
    with st.grid(2, min_column_width=260, gap="large"):
        curve, units = st.selectbox("Curve", CURVES), st.slider("Units", 1, MOST_UNITS, 4)
    fit = fits(curve)[units - 1]
    table = pd.DataFrame({"the sum": fit.total, "the curve": CURVES[curve](X)}, X)
    figure = charts.lines(table, "x", "")
    for number, unit in enumerate(fit.units):
        faint = {"line": {"color": "#888", "width": 1}, "opacity": 0.5, "hoverinfo": "skip"}
        figure.add_scatter(x=X, y=unit - unit[0], name="each unit", showlegend=not number, **faint)
    charts.show(figure, "The curve, and a sum of sigmoids fitted to it", "sum", 340)
    st.caption(
        f"It misses by about {fit.error:.3f}, and one unit by {fits(curve)[0].error:.3f}. "
        "The theorem says that enough units can fit any continuous curve, not that training will "
        "find them, nor what they do beyond the data."
    )


def skipgram_step() -> None:
    st.markdown(
        "Skip-gram moves a word's vector $v$ towards the output vector $u$ of a word that stands "
        "near it, and away from others. This is one such step, in three dimensions."
    )
    typed = st.text_input("A text", _TEXT, max_chars=600)
    with st.grid(4, min_column_width=140, gap="medium"):
        layer = st.radio("Output layer", ["Softmax", "Negative sampling"])
        window = st.slider("Window", 1, 4, 2)
        passes = st.slider("Passes already trained", 0, 30, 0)
        rate = st.slider("Learning rate", 0.05, 1.0, 0.5, 0.05)
    model = SkipGram(typed, window, uses_softmax=layer == "Softmax")
    model.practise(passes)

    st.subheader("1. The window", anchor=False)
    with st.grid(2, min_column_width=260, gap="large"):
        centre = st.slider("Centre word", 1, len(model.tokens), 3) - 1
        near = model.round_about(centre)
        neighbour = st.selectbox(
            "Neighbour", near, format_func=lambda n: f"{n + 1}. {model.tokens[n]}"
        )
    roles = dict.fromkeys(near, "window") | {centre: "centre", neighbour: "neighbour"}
    runs = [
        run for n, word in enumerate(model.tokens) for run in ((word, roles.get(n, "")), (" ", ""))
    ]
    text.labelled(runs, ["centre", "neighbour", "window"])

    step = model.update(centre, neighbour, rate)
    after = step.after()
    st.subheader("2. Dot products and probabilities", anchor=False)
    if step.uses_softmax:
        st.markdown(r"Every word is scored: $p_w = e^{u_w \cdot v} / \sum_k e^{u_k \cdot v}$.")
    else:
        st.markdown(
            f"Only the neighbour and {NEGATIVES} noise words are scored, each alone: "
            r"$p_w = \sigma(u_w \cdot v)$."
        )
    table = {
        "word": [model.words[n] for n in step.outputs],
        "u": list(map(_vector, step.u)),
        "u · v": step.dots,
        "p": step.probabilities,
        "wanted": step.wanted,
        "error": step.errors,
        "p after the step": after.probabilities,
    }
    rounded = pd.DataFrame(table).round(3)
    st.dataframe(rounded, hide_index=True, height="content", alt="The step's numbers by word")

    st.subheader("3. The update", anchor=False)
    st.latex(
        rf"v \leftarrow v - \eta \sum_w \mathrm{{error}}_w\, u_w = ({_vector(step.v)}) - "
        rf"{rate:g} \cdot ({_vector(step.errors @ step.u)}) = ({_vector(after.v)})"
    )
    st.latex(r"u_w \leftarrow u_w - \eta\ \mathrm{error}_w\, v")
    st.markdown(f"This pair's loss goes from **{step.loss:.3f}** to **{after.loss:.3f}**.")


def _vector(numbers: np.ndarray) -> str:
    return ", ".join(f"{number:.2f}" for number in numbers)
