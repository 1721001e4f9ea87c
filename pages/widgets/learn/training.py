"""The lessons on what makes training hard: depth, and learning from an opponent."""

import pandas as pd
import streamlit as st

from core.learn.strings import listed
from core.runs.lessons import LessonOrder
from core.samples.catalogue import NAMES
from pages.widgets import charts, text
from pages.widgets.learn.waiting import taught

_MODELS = {"gan": "GAN", "language": "Language model"}
_SHARES = {
    "distinct": "Samples that differ from one another",
    "plausible": "Triples of letters that the list also has",
}


def depth() -> None:
    st.markdown(
        "On its way down, the gradient is multiplied by every layer's slope, so in a plain stack "
        "it shrinks or grows without limit. The other two leave it a way round each layer."
    )
    with st.grid(3, min_column_width=240):
        st.latex(r"\text{plain: } f(Wx)")
        st.latex(r"\text{highway: } t \odot f(Wx) + (1 - t) \odot x")
        st.latex(r"\text{residual: } x + f(W\, \mathrm{norm}(x))")
    if (lesson := taught(LessonOrder(kind="depth"))) is None:
        return
    table = lesson.tables["norms"]
    choices = {name: table[name].unique().tolist() for name in ("depth", "gain", "activation")}
    with st.grid(3, min_column_width=220, gap="large"):
        layers = st.select_slider("Layers", choices["depth"], 20)
        gain = st.select_slider("Size of the first weights", choices["gain"], 1.0)
        activation = st.radio("Activation f", choices["activation"], 1, horizontal=True)
    chosen = table[
        (table["depth"] == layers) & (table["gain"] == gain) & (table["activation"] == activation)
    ]
    norms = chosen.pivot(index="layer", columns="stack", values="norm")[
        ["plain", "highway", "residual"]
    ]
    figure = charts.lines(norms, "Layer, from the input", "Norm of its weights' gradient")
    charts.show(
        figure.update_yaxes(type="log", exponentformat="power"),
        "Gradient norms by layer",
        "norms",
        380,
    )
    ratios = ", ".join(
        f"{name} **{own.iloc[0] / own.iloc[-1]:.2g}**" for name, own in norms.items()
    )
    st.markdown(f"The first layer's gradient, as a multiple of the last one's: {ratios}.")
    st.caption(
        "Measured by backpropagation on one random batch, with 48 units, before any training."
    )


def gan() -> None:
    st.markdown(
        "A discriminator learns to tell the list's strings from a generator's. The generator never "
        "sees the list: its only teacher is the discriminator's verdict on each letter that it "
        "draws. Beside it, the same network is taught to predict the list's next letter."
    )
    with (
        st.expander("The list: model-written first names, or your own"),
        st.form("gan", border=False),
    ):
        typed = st.text_area("Short strings", NAMES.read_text("utf-8"), 160, 100_000)
        seed = st.number_input("Seed", 0, 1000, 0, width=160)
        st.form_submit_button("Train on these")
    if (lesson := taught(LessonOrder(kind="gan", strings=tuple(listed(typed)), seed=seed))) is None:
        return
    tables = {
        key: lesson.tables[key].set_index((100 * lesson.tables[key]["done"]).round())
        for key in _MODELS
    }
    done = st.slider("Share of training", 5, 100, 100, 5, "%d%%")
    with st.grid(2, min_column_width=320):
        for key, title in _MODELS.items():
            look = tables[key].loc[done]
            with st.card(title, border=True):
                text.paragraph(", ".join(look["samples"].split("\n")))
                st.caption(
                    f"{look['distinct']:.0%} of its samples differ, and {look['new']:.0%} of those "
                    "are not in the list."
                )
    with st.grid(3, min_column_width=300):
        _curves(tables["gan"][["discriminator", "generator"]], "The GAN's losses", done)
        for name, title in _SHARES.items():
            _curves(pd.DataFrame({_MODELS[key]: tables[key][name] for key in _MODELS}), title, done)
    st.caption(
        "The two losses chase each other, so neither says how good the samples are. A generator "
        "can win by repeating a few safe strings, which is called mode collapse: watch how many "
        "differ. A language model is punished for every string that it leaves out."
    )


def _curves(table: pd.DataFrame, title: str, done: int) -> None:
    with st.container(gap=None):
        st.caption(title)
        figure = charts.lines(table, "Share of training, %", "").add_vline(done, line_color="#888")
        charts.show(figure, title, title, 260)
