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
        r"stands at $-b/w$. The further $w$ is from 0, the sharper the step, and a negative $w$ "
        "makes it a step down."
    )
    with st.grid(2, min_column_width=260, gap="large"):
        w, b = st.slider("w", -20.0, 20.0, 4.0, 0.5), st.slider("b", -20.0, 20.0, -4.0, 0.5)
    figure = charts.lines(pd.DataFrame({"σ(wx + b)": sigmoid(w, b)}, X), "x", "σ(wx + b)")
    figure.update_layout(xaxis_range=[X[0], X[-1]], yaxis_range=[-0.05, 1.05])
    if w:
        figure.add_vline(-b / w, line={"color": charts.ORANGE, "dash": "dot"})
    charts.show(figure, "One sigmoid, and where its step stands", "sigmoid", 260)
    st.caption(_where_the_step_is(w, b))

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
        f"The sum typically misses the curve by {fit.error:.2g} (the root of the mean square). "
        f"Each grey line is a unit, drawn from 0: with {fit.total[0]:.2f} they add up to the sum. "
        "The theorem says that enough units can fit any continuous curve, not that training will "
        "find them, nor what they do beyond the data."
    )


def _where_the_step_is(w: float, b: float) -> str:
    if not w:
        height = sigmoid(w, b)[0]
        return f"With w = 0 there is no step: the unit gives σ(b) = {height:.2f} for any x."
    at = -b / w + 0
    side = "left" if at < X[0] else "right" if at > X[-1] else ""
    return f"The step is at −b/w = {at:.2f}" + (f", off the chart to the {side}." if side else ".")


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
        rate = st.slider("This step's learning rate", 0.05, 1.0, 0.5, 0.05)
    model = SkipGram(typed, window, uses_softmax=layer == "Softmax")
    model.train(passes)

    st.subheader("1. The window", anchor=False)
    with st.grid(2, min_column_width=260, gap="large"):
        centre = st.slider("Centre word", 1, len(model.tokens), 3) - 1
        near = model.context_of(centre)
        titles = {n: f"{n + 1}. {model.tokens[n]}" for n in near}
        neighbour = st.selectbox("Neighbour", near, format_func=titles.__getitem__)
    roles = dict.fromkeys(near, "window") | {centre: "centre", neighbour: "neighbour"}
    words = [(word, roles.get(n, "")) for n, word in enumerate(model.tokens)]
    text.labelled(
        [span for word in words for span in (word, (" ", ""))], ["centre", "neighbour", "window"]
    )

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
    st.markdown(
        f"The centre word's vector is $v = ({_vector(step.v)})$. "
        "A word's error is its $p$ minus the wanted value."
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
    noise = "" if step.uses_softmax else r" - \sum_\text{noise} \ln(1 - p_w)"
    st.markdown(
        rf"This pair's loss, $-\ln p_\text{{neighbour}}{noise}$, goes from **{step.loss:.3f}** to "
        f"**{after.loss:.3f}**."
    )


def _vector(numbers: np.ndarray) -> str:
    return ", ".join(f"{number:z.3f}" for number in numbers)
