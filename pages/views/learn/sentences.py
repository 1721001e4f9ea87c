"""The lessons that watch a small network read a sentence. Torch loads once one has trained."""

import pandas as pd
import streamlit as st

from core.errors import some_of
from core.learn.lesson import TrainedLesson, sentence_words
from core.runs.lessons import LessonRequest
from pages.views.learn.waiting import taught
from pages.widgets import charts, text
from pages.widgets.letters import follow, gains

_OPINION = "the food was awful but the staff was not rude"
_CELLS = {
    "LSTM": (
        r"c_t = f \odot c_{t-1} + i \odot \tanh(W [x_t; h_{t-1}]), \qquad h_t = o \odot \tanh c_t",
        {
            "input": "Input gate i: 1 writes this word in",
            "forget": "Forget gate f: 1 keeps the memory",
            "output": "Output gate o: 1 shows the memory",
        },
    ),
    "GRU": (
        r"h_t = z \odot h_{t-1} + (1 - z) \odot \tanh\big(W x_t + r \odot U h_{t-1}\big)",
        {
            "update": "Update gate z: 1 keeps the state",
            "reset": "Reset gate r: 1 reads the word in the light of the state",
        },
    ),
}


def _words(label: str, default: str, lesson: TrainedLesson) -> list[str]:
    words = sentence_words(label, st.text_input(label, default, max_chars=300))
    known = [word for word in lesson.state.strings["words"] if word.isalpha()]
    if unknown := [word for word in words if word not in known]:
        text.notes([f"It does not know {some_of(unknown)}. Its words: {', '.join(sorted(known))}."])
    return words


def convolution() -> None:
    st.markdown(
        "A filter is a pattern for three word vectors. It slides along the sentence, and responds "
        "where the words fit it. These eight tell praise from blame in generated opinions."
    )
    if (lesson := taught(LessonRequest(kind="readers"))) is None:
        return
    from core.learn.readers import Readers

    readers, words = Readers.of(lesson), _words("An opinion", _OPINION, lesson)
    responses, weights, bias = readers.responses(words)
    place = 0
    if len(words) > 1:
        place = st.slider("The window's middle word", 1, len(words), len(words) // 2) - 1
    window = slice(max(place - 1, 0), place + 2)
    parts = words[: window.start], words[window], words[window.stop :]
    before, within, after = (f" {' '.join(part)} " for part in parts)
    text.labelled([(before, ""), (within, "window"), (after, "")], ["window"])
    st.latex(
        r"c_t = \mathrm{relu}\big(W [x_{t-1};\ x_t;\ x_{t+1}] + b\big), \qquad \hat c = \max_t c_t"
    )

    names = [f"filter {number + 1}" for number in range(len(responses))]
    figure = charts.heat_map(pd.DataFrame(responses, names, words), highest=None)
    figure.add_vrect(place - 0.5, place + 0.5, line={"color": charts.ORANGE, "width": 3})
    charts.show(figure, "Each filter's response at each word", "responses", 330)

    st.subheader("What pooling keeps", anchor=False)
    strongest = responses.max(axis=1)
    windows = (" ".join(words[max(n - 1, 0) : n + 2]) for n in responses.argmax(axis=1))
    kept = {
        "filter": [*names, "bias"],
        "at": [*(at if c > 0 else "nowhere" for at, c in zip(windows, strongest, strict=True)), ""],
        "strongest response": [*strongest, 1],
        "weight": [*weights, bias],
        "adds to praise": [*(strongest * weights), bias],
    }
    table = pd.DataFrame(kept).round(3)
    numbers = dict.fromkeys(table.columns[2:], st.column_config.NumberColumn(format="%.3f"))
    st.dataframe(
        table.replace(-0.0, 0.0),
        hide_index=True,
        height="content",
        column_config=numbers,
        alt="Each filter's strongest response, and what it adds to the score",
    )
    score, praise = table["adds to praise"].sum(), readers.praise("cnn", words)
    st.markdown(
        f"The last column adds up to **{score:.3f}**, and σ({score:.3f}) gives **{praise:.1%}** to "
        f"praise: it reads this as {'praise' if praise > 0.5 else 'blame'}. It is right on "
        f"{lesson.tables['accuracy']['cnn'][0]:.1%} of unseen opinions."
    )
    st.caption(
        "Pooling keeps how strongly each pattern appeared, and forgets where. So a filter can see "
        "*not rude*, but which side of *but* that stood on only if one window holds both."
    )


def gates() -> None:
    st.markdown(
        "A recurrent network reads a word at a time. Its gates, each between 0 and 1, decide what "
        "each of its eight units keeps and takes in. Watch them at *not* and at *but*."
    )
    if (lesson := taught(LessonRequest(kind="readers"))) is None:
        return
    from core.learn.readers import Readers

    cell = st.segmented_control("Cell", _CELLS, default="LSTM", required=True)
    words, (equation, titles) = _words("An opinion", _OPINION, lesson), _CELLS[cell]
    values = Readers.of(lesson).gates(cell.lower(), words)
    st.latex(equation)
    with st.grid(2, min_column_width=420):
        for name, title in (titles | {"state": "The state h, from −1 to 1"}).items():
            with st.container(gap=None):
                st.caption(title)
                table = pd.DataFrame(values[name], range(1, len(values[name]) + 1), words)
                charts.show(charts.heat_map(table, is_signed=name == "state"), title, name, 260)
    st.caption("The probability of praise, had the opinion ended at each word")
    table = pd.DataFrame(values["praise"], ["praise"], words)
    charts.show(charts.heat_map(table), "The verdict after each word", "praise", 110)
    accuracy = lesson.tables["accuracy"][cell.lower()][0]
    st.caption(f"The {cell} is right on {accuracy:.1%} of unseen opinions.")


def letters() -> None:
    st.markdown(
        "A character-aware model has no table of word vectors: it builds each from the letters "
        "(Kim et al. 2016). This one learnt from 300 news stories. Try a word that it never saw."
    )
    if (lesson := taught(LessonRequest(kind="letters"))) is None:
        return
    from core.learn.letters import gain_section, trace

    label, example = "Some words, of which the last is followed", "the rebels were surrendering"
    follow(trace(lesson, st.text_input(label, example, max_chars=300)))
    gains(gain_section(lesson.tables["gains"], "a word model with the same LSTM"))


def attention() -> None:
    st.markdown(
        "Does the hypothesis follow from the premise? Each of its words looks for its match in the "
        "premise, and is compared with what it finds. Nobody told the model which words match."
    )
    if (lesson := taught(LessonRequest(kind="entailment"))) is None:
        return
    from core.learn.entailment import Entailment

    with st.grid(2, min_column_width=320):
        with st.container():
            premise = _words("Premise", "there is a tiny dog running in the park", lesson)
        with st.container():
            hypothesis = _words("Hypothesis", "there is a small animal sleeping outdoors", lesson)
    st.latex(
        r"\alpha_{ij} = \mathrm{softmax}_j\big((W h_i)^\top W p_j / \sqrt{d}\big), \qquad "
        r"y = V \max_i\ \mathrm{relu}\big(C [h_i;\ \textstyle\sum_j \alpha_{ij}\, p_j]\big)"
    )
    verdicts, weights = Entailment.of(lesson).judge(premise, hypothesis)
    grid, bars = st.columns([3, 1])
    with grid:
        charts.show(charts.heat_map(weights), "The attention", "entailment", 90 + 34 * len(weights))
    bars.html("".join(text.bar(str(name), p, f"{p:.0%}") for name, p in verdicts.items()))
    st.caption(
        f"It is right on {lesson.tables['accuracy']['accuracy'][0]:.1%} of unseen generated pairs, "
        "like those below. It knows nothing of word order, so real text would defeat it."
    )
    examples = lesson.tables["examples"].rename(columns={"verdict": "the right verdict"})
    st.dataframe(examples, hide_index=True, height=215, alt="Generated pairs")
