"""The language models' page."""

import re

import streamlit as st

from core.options import MOST_EPOCHS
from core.runs.run import StoredRun
from core.tasks.lm.catalogue import LM
from core.tasks.lm.results import LENGTH, LONG_SPAN, LanguageResults, Sampling
from pages.widgets import charts, downloads, scores, text
from pages.widgets.retraining import train_again
from pages.widgets.task_page import task_page

_MOST_BITS = 16
_STRINGS = "while, richard, computer-aided, misinformed, loooooook"
_MOST_STRINGS = 12


def summary(run: StoredRun, results: LanguageResults) -> None:
    scores.score_table(run.spec, results.leaderboard())
    st.caption(run.spec.scores_help)


def continuation(run: StoredRun, results: LanguageResults) -> None:
    sample = results.samples.iloc[1]
    key, stored = f"{run.id}-{results.key}-continuation", [(sample["continuation"], False)]
    draws, opening, spans, following, rare = st.session_state.get(
        key, (0, sample["prompt"], stored, [], 0.0)
    )
    with st.form("continuation", border=False):
        prompt = st.text_area("A prompt", opening, height=80, key=f"{run.id}-prompt")
        with st.grid(4, min_column_width=140, gap="medium"):
            hint = "0 always takes the likeliest word. Higher values take more risks."
            temperature = st.slider("Temperature", 0.0, 1.5, Sampling.temperature, 0.05, help=hint)
            hint = "Choose only among this many of the likeliest words. 0 allows them all."
            top_k = st.slider("Top k", 0, 200, 0, help=hint)
            hint = "Choose only among the likeliest words that together have this probability."
            top_p = st.slider("Top p", 0.05, 1.0, 1.0, 0.05, help=hint)
            length = st.slider("Words", 10, 300, LENGTH, 10)
        asked = st.form_submit_button("Continue", type="primary")
    if asked:
        with st.spinner("Writing…"):
            draws, opening = draws + 1, prompt
            sampling = Sampling(temperature, top_k or None, top_p, seed=draws)
            spans = results.continue_text(prompt, length, sampling)
            following = results.next_words(prompt)
            rare = results.unknown_share(prompt)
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


def neighbours(run: StoredRun, results: LanguageResults) -> None:
    if not results.with_word_vectors():
        st.caption("This needs a model with word vectors: char-lstm, word-lstm or bengio.")
        return
    if strings := _strings(run):
        with st.spinner("Reading their letters…"):
            table = results.neighbours(strings)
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


def filters_and_gates(run: StoredRun, results: LanguageResults) -> None:
    if not results.is_character_aware:
        st.caption("Choose a character-aware model, such as char-lstm, to see inside it.")
        return
    with st.grid(2, min_column_width=340), st.spinner("Looking inside…"):
        with st.container():
            st.subheader("The filters", anchor=False)
            if len(ngrams := results.filter_ngrams()):
                st.dataframe(
                    ngrams[::-1], hide_index=True, alt="The n-grams that each filter detects"
                )
                st.caption("‹ and › mark a word's ends, so look for prefixes and suffixes there.")
            else:
                st.caption("It reads letters with an RNN, which has no filters.")
        with st.container():
            st.subheader("The highway's gates", anchor=False)
            if not results.options.number("highways"):
                st.caption("It has no highway layer.")
            elif strings := _strings(run):
                axis = "Gate: 0 carries through, 1 transforms"
                figure = charts.distributions(results.gates(strings), axis)
                charts.show(figure, "The gates for each string", "gates")


def surprise(run: StoredRun, results: LanguageResults) -> None:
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
            text.highlighted(results.surprisal(typed), _MOST_BITS)


def take_away(run: StoredRun, results: LanguageResults) -> None:
    hint = "Each line, or row of a table, gets its number of tokens and its log probability."
    downloads.apply_to_upload(run, results, "Score a file", hint, "scored")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if results.with_word_vectors():
            downloads.export_button(run, results, "Word vectors (word2vec text)", "vectors.txt")
        if not run.manifest.is_active and results.can_train_further():
            minutes = st.number_input("More minutes", 0.1, 10_080.0, 5.0, 1.0, "%g", width=140)
            hint = "Starts a new run from these weights. It keeps them unless it finds better ones."
            if st.button("Train further", icon=":material/fast_forward:", help=hint):
                values = {"minutes": minutes, "epochs": MOST_EPOCHS}
                train_again(run, results, ", trained further", values)


task_page(
    LM,
    LanguageResults,
    summary=summary,
    tabs={
        "Continue": continuation,
        "Surprise": surprise,
        "Neighbours": neighbours,
        "Filters and gates": filters_and_gates,
    },
    take_away=take_away,
)
