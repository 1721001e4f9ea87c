import re

import streamlit as st

from core.options import MOST_EPOCHS
from core.runs.run import StoredRun
from core.tasks.lm.copying import LONG_SPAN
from core.tasks.lm.model import Sampling
from core.tasks.lm.options import CharLstmOptions, NeuralOptions
from core.tasks.lm.task import LENGTH, LanguageTask, with_vectors
from pages.widgets import charts, downloads, scores, text
from pages.widgets.carry_on import carry_on
from pages.widgets.task_page import task_page

MOST_BITS = 16
_STRINGS = "while, richard, computer-aided, misinformed, loooooook"
_MOST_STRINGS = 12


def summary(run: StoredRun, model: str) -> None:
    scores.score_table(run.spec, run.results().leaderboard())
    st.caption(run.spec.scores_help)


def continuation(run: StoredRun, model: str) -> None:
    assert isinstance(run.task, LanguageTask)
    trained = run.results(model)
    sample = trained.table("samples").iloc[1]
    key, stored = f"{run.id}-{model}-continuation", [(sample["continuation"], False)]
    draws, opening, spans, following, rare = st.session_state.get(
        key, (0, sample["prompt"], stored, [], 0.0)
    )
    with st.form("continuation", border=False):
        prompt = st.text_area("A prompt", opening, height=80, key=f"{run.id}-prompt")
        with st.grid(4, min_column_width=140, gap="medium"):
            hint = "0 always takes the likeliest word. Higher values take more risks."
            temperature = st.slider("Temperature", 0.0, 1.5, Sampling.temperature, 0.05, help=hint)
            hint = "Draw only from this many of the likeliest. 0 draws from all."
            top_k = st.slider("Top k", 0, 200, 0, help=hint)
            hint = "Draw only from the likeliest that together have this probability."
            top_p = st.slider("Top p", 0.05, 1.0, 1.0, 0.05, help=hint)
            length = st.slider("Words", 10, 300, LENGTH, 10)
        asked = st.form_submit_button("Continue", type="primary")
    if asked:
        with st.spinner("Writing…"):
            draws, opening = draws + 1, prompt
            sampling = Sampling(temperature, top_k or None, top_p, seed=draws)
            spans = run.task.continue_text(trained, prompt, length, sampling)
            following = run.task.next_words(trained, prompt)
            rare = run.task.unknown_share(trained, prompt)
        st.session_state[key] = draws, opening, spans, following, rare
    written, likeliest = st.columns([3, 1])
    with written.container(border=True):
        text.with_marks(spans, opening)
    if following:
        likeliest.caption("The likeliest words after the prompt")
        likeliest.html("".join(text.bar(word, p, f"{p:.1%}") for word, p in following))
        if rare >= 0.0005:
            likeliest.caption(f"Rare words, which it does not write, share another {rare:.1%}.")
    st.caption(
        "A model of this size catches a text's style and grammar, not its facts. When you ask for "
        f"text, whole lines and runs of {LONG_SPAN} words that it copies from yours are marked."
    )


def _strings(run: StoredRun) -> list[str]:
    typed = st.text_input(
        "Any strings", _STRINGS, max_chars=500, key=f"{run.id}-strings", persist_state="session"
    )
    return list(dict.fromkeys(filter(None, re.split(r"[,\s]+", typed))))[:_MOST_STRINGS]


def neighbours(run: StoredRun, model: str) -> None:
    assert isinstance(run.task, LanguageTask)
    if not with_vectors(run.results()):
        st.caption("This needs a model with word vectors: char-lstm, word-lstm or bengio.")
        return
    if strings := _strings(run):
        with st.spinner("Reading their letters…"):
            table = run.task.neighbours(run.results(), strings)
        table.insert(0, "Vectors of", table.index.where(~table.index.duplicated(), ""))
        wide = {"Vectors of": st.column_config.TextColumn(width=210)}
        st.dataframe(
            table,
            column_config=wide,
            hide_index=True,
            height="content",
            alt="Each string's neighbours under each model",
        )
    st.caption(
        "A word model has no vector for a word outside its vocabulary, but a character model "
        "builds one for any string. Before the highway layers, neighbours are spelt alike. After "
        "them, they tend to be used alike."
    )


def inside(run: StoredRun, model: str) -> None:
    trained = run.results(model)
    if not isinstance(trained.options, CharLstmOptions):
        st.caption("Choose a character-aware model, such as char-lstm, to see inside it.")
        return
    with st.grid(2, min_column_width=340), st.spinner("Looking inside…"):
        with st.container():
            st.subheader("The filters", anchor=False)
            if len(ngrams := trained.model.favourite_ngrams):
                st.dataframe(
                    ngrams[::-1], hide_index=True, alt="The n-grams that each filter detects"
                )
                st.caption("‹ and › mark a word's ends, so look for prefixes and suffixes there.")
            else:
                st.caption("It reads letters with an RNN, which has no filters.")
        with st.container():
            st.subheader("The highway's gates", anchor=False)
            if not trained.options.highways:
                st.caption("It has no highway layer.")
            elif strings := _strings(run):
                gates = {
                    f"{string}, layer {layer}": own[n]
                    for layer, own in enumerate(trained.model.gates(strings), 1)
                    for n, string in enumerate(strings)
                }
                figure = charts.distributions(gates, "Gate: 0 carries through, 1 transforms")
                charts.show(figure, "The gates for each string", "gates")


def surprise(run: StoredRun, model: str) -> None:
    assert isinstance(run.task, LanguageTask)
    typed = st.text_area(
        "A text to score",
        max_chars=20_000,
        height=80,
        key=f"{run.id}-scored",
        persist_state="session",
    )
    st.caption(
        "The stronger a word's colour, the less the model expected it. Point at one for its "
        "surprise in bits. A word in ⟨brackets⟩ is outside the vocabulary, so its bits include "
        "those of spelling it out."
    )
    if typed.strip():
        with st.spinner("Scoring…"):
            text.highlighted(run.task.surprise(run.results(model), typed), MOST_BITS)


def take_away(run: StoredRun, model: str) -> None:
    hint = "Each line, or row of a table, gets its number of tokens and its log probability."
    downloads.apply_to_upload(run, model, "Score a file", hint, "scored")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if with_vectors(run.results()):
            downloads.export_button(run, model, "Word vectors (word2vec text)", "vectors.txt")
        if not run.manifest.is_active and _networks(run):
            minutes = st.number_input("More minutes", 0.1, 10_080.0, 5.0, 1.0, "%g", width=140)
            hint = "Starts a run that carries on from these weights, and keeps them if it is worse."
            if st.button("Train further", icon=":material/fast_forward:", help=hint):
                column = run.results().table("files").columns[-1]
                values = {"minutes": minutes, "epochs": MOST_EPOCHS, "text_column": column}
                carry_on(run, values, ", trained further")


def _networks(run: StoredRun) -> bool:
    return any(isinstance(run.results(key).options, NeuralOptions) for key in run.manifest.models)


task_page(
    "lm",
    summary=summary,
    tabs={
        "Continue": continuation,
        "Surprise": surprise,
        "Neighbours": neighbours,
        "Filters and gates": inside,
    },
    take_away=take_away,
)
