"""The lessons on what makes training hard: depth, and learning from an opponent."""

import numpy as np
import pandas as pd
import streamlit as st

from core.learn.gradients import USABLE, verdicts
from core.learn.strings import DRAWN, listed
from core.runs.lessons import LessonRequest
from core.samples.catalogue import NAMES
from pages.views.learn.waiting import taught
from pages.widgets import charts, text

_MODELS = {"gan": "GAN", "language": "Language model"}
_SHARES = {
    "distinct": "Samples that differ from one another",
    "plausible": "Triples of letters that the list also has",
}


def depth() -> None:
    st.markdown(
        "A layer's gradient is the signal that came up to it, times the error that comes down. "
        "Every layer scales both, so in a plain stack a small factor or a large one compounds. The "
        "other two stacks leave a way round each layer, though a highway's gate can close it."
    )
    with st.grid(3, min_column_width=240):
        st.latex(r"\text{plain: } f(Wx)")
        st.latex(r"\text{highway: } t \odot f(Wx) + (1 - t) \odot x")
        st.latex(r"\text{residual: } x + f(W\, \mathrm{norm}(x))")
    if (lesson := taught(LessonRequest(kind="depth"))) is None:
        return
    table = lesson.tables["norms"]
    choices = {name: table[name].unique().tolist() for name in ("depth", "gain", "activation")}
    with st.grid(3, min_column_width=220, gap="large"):
        layers = st.select_slider("Layers", choices["depth"], 20)
        gain = st.select_slider("Size of the starting weights", choices["gain"], 1.0)
        activation = st.radio("Activation f", choices["activation"], 1, horizontal=True)
    chosen = table.groupby(list(choices)).get_group((layers, gain, activation))
    norms = chosen.pivot(index="layer", columns="stack", values="norm")
    norms = norms[["plain", "highway", "residual"]]
    figure = charts.lines(norms, "Layer, from the input", "Norm of its weights' gradient")
    low, high = USABLE
    figure.add_hrect(low, high, fillcolor="#888", opacity=0.12, line_width=0, layer="below")
    span = np.log10([min(low, norms.to_numpy().min()), max(high, norms.to_numpy().max())])
    margin = np.ptp(span) * np.array([-0.04, 0.04])
    figure.update_yaxes(type="log", exponentformat="power", range=(span + margin).tolist())
    charts.show(figure, "Gradient norms by layer", "norms", 380)
    st.markdown(
        "\n".join(
            f"- The {stack} stack's gradient **{verdict}**: its layers' norms "
            f"lie between {smallest:.2g} and {largest:.2g}."
            for stack, smallest, largest, verdict in verdicts(norms).itertuples()
        )
    )
    st.caption(
        f"The grey band is a rule of thumb for what is usable: {low:g} to {high:g}. A layer under "
        "it barely learns, and one over it is wrecked by a single step. Measured by "
        "backpropagation on one random batch, with 48 units, before any training."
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
    request = LessonRequest(kind="gan", strings=tuple(listed(typed)), seed=seed)
    if (lesson := taught(request)) is None:
        return
    tables = {key: t.set_index((100 * t["done"]).round()) for key, t in lesson.tables.items()}
    done = st.slider("Share of training", 5, 100, 100, 5, "%d%%")
    with st.grid(2, min_column_width=320):
        for key, title in _MODELS.items():
            snapshot = tables[key].loc[done]
            with st.card(title, border=True):
                samples = snapshot["samples"].split("\n")
                text.paragraph(", ".join(sample or "(empty)" for sample in samples))
                st.caption(
                    f"The first {len(samples)} of {DRAWN} samples. Of all {DRAWN}, "
                    f"{snapshot['distinct']:.0%} differ, and {snapshot['new']:.0%} of those are "
                    "not in the list."
                )
    with st.grid(3, min_column_width=300):
        _curves(tables["gan"][["discriminator", "generator"]], "The GAN's losses", done)
        for name, title in _SHARES.items():
            shares = pd.DataFrame({_MODELS[key]: tables[key][name] for key in _MODELS})
            _curves(shares, title, done, range=[0, 1.02], tickformat=".0%")
    st.caption(
        "The two losses chase each other, so neither says how good the samples are. A generator "
        "can win by repeating a few safe strings, which is called mode collapse: watch how many "
        "differ. A language model is punished for every string that it leaves out."
    )


def _curves(table: pd.DataFrame, title: str, done: int, **y_axis: object) -> None:
    with st.container(gap=None):
        st.caption(title)
        figure = charts.lines(table, "Share of training, %", "").add_vline(done, line_color="#888")
        charts.show(figure.update_yaxes(**y_axis), title, title, 260)
