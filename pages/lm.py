"""The language models' page."""

import streamlit as st

from core.corpus.question import Question
from core.options import MOST_EPOCHS
from core.runs.run import StoredRun
from core.runs.tables import keep_for_report
from core.tasks.lm.catalogue import LM
from core.tasks.lm.results import (
    HOW_NEIGHBOURS_DIFFER,
    LENGTH,
    LONG_SPAN,
    STRINGS,
    LanguageResults,
    Sampling,
    strings_in,
)
from pages.widgets import charts, downloads, inputs, letters, scores, tables, text
from pages.widgets.retraining import train_again
from pages.widgets.scores import Figure
from pages.widgets.task_page import task_page

_MOST_BITS = 16


def headline(run: StoredRun, results: LanguageResults) -> list[Figure]:
    metrics, figures = results.metrics, []
    if "perplexity" in metrics:
        plain = f"lower is better: blind guessing gives {metrics['unigram_perplexity']:,.0f}"
        meaning = "words to choose among, in effect, at each step: its perplexity"
        figures.append(Figure(f"{metrics['perplexity']:,.0f}", meaning, plain))
    if "bits_per_character" in metrics:
        plain = f"lower is better: blind guessing gives {metrics.get('unigram_bits', 0):.2f}"
        meaning = "bits to write down each character of new text"
        figures.append(
            Figure(
                f"{metrics['bits_per_character']:.2f}", meaning, plain * ("unigram_bits" in metrics)
            )
        )
    size = run.manifest.counts["training tokens"]
    return [*figures, Figure(f"{size:,}", "words and marks to learn from")]


def continuation(run: StoredRun, results: LanguageResults) -> None:
    opening = inputs.lines("A prompt", "prompt", results.samples.iloc[1]["prompt"], height=68)
    answer, draws = st.container(), f"{run.id}-draws"
    with st.grid(5, min_column_width=140, gap="medium", vertical_alignment="center"):
        if st.button("Write another", type="primary", icon=":material/refresh:"):
            st.session_state[draws] = st.session_state.get(draws, 0) + 1
        hint = "Its temperature. 0 always takes the likeliest word."
        risk = inputs.slider(
            "Risk", "temperature", Sampling.temperature, (0.0, 1.5), step=0.05, help=hint
        )
        hint = "Top-k sampling: it chooses only among this many words. 0 allows them all."
        top_k = inputs.slider("Likeliest words", "top-k", 0, (0, 200), help=hint)
        hint = "Top-p sampling: it chooses among the words that together have this probability."
        top_p = inputs.slider("Likeliest share", "top-p", 1.0, (0.05, 1.0), step=0.05, help=hint)
        length = inputs.slider("Words to write", "words", LENGTH, (10, 300), step=10)
    with answer, st.spinner("Writing…"):
        sampling = Sampling(risk, top_k or None, top_p, seed=st.session_state.get(draws, 0))
        spans = results.continue_text(opening, length, sampling)
        following, rare = results.next_words(opening, 6), results.unknown_share(opening)
    written, likeliest = answer.columns([3, 1])
    with written.container(border=True):
        text.with_marks(spans, opening)
    if following:
        likeliest.caption("The likeliest words after the prompt")
        likeliest.html("".join(text.bar(word, p, f"{p:.1%}") for word, p in following))
        if rare >= 0.0005:
            likeliest.caption(f"Rare words, which it does not write, share another {rare:.1%}.")
    st.caption(
        "A model of this size catches a text's style, and not its sense or facts. Whole lines "
        f"and runs of {LONG_SPAN} words that it copies from yours are marked."
    )


def _strings(results: LanguageResults, table: str) -> list[str]:
    if strings := strings_in(
        typed := inputs.line("Any strings", "strings", STRINGS, max_chars=500)
    ):
        keep_for_report(results, table, Question(words=typed))
    return strings


def neighbours(run: StoredRun, results: LanguageResults) -> None:
    if not results.with_word_vectors():
        st.caption("This needs a model with word vectors, which the run's have not.")
        return
    if strings := _strings(results, "neighbours"):
        with st.spinner("Reading their letters…"):
            table = results.neighbours(strings)
        table.insert(0, "Vectors of", table.index.where(~table.index.duplicated(), ""))
        tables.show(
            table, "Each string's neighbours under each model", has_titles=True, most_height=900
        )
    st.caption(HOW_NEIGHBOURS_DIFFER)


def filters_and_gates(run: StoredRun, results: LanguageResults) -> None:
    if not results.is_character_aware:
        st.caption("Choose a character-aware model to see inside it.")
        return
    with st.grid(2, min_column_width=340), st.spinner("Looking inside…"):
        with st.container():
            st.subheader("The filters", anchor=False)
            if len(ngrams := results.filter_ngrams()):
                tables.show(ngrams[::-1], "The n-grams that each filter detects", part_of_page=0.5)
                st.caption("‹ and › mark a word's ends, so look for prefixes and suffixes there.")
            else:
                st.caption("It reads letters with an RNN, which has no filters.")
        with st.container():
            st.subheader("The highway's gates", anchor=False)
            if not results.options.number("highways"):
                st.caption("It has no highway layer.")
            elif strings := _strings(results, "gates"):
                axis = "Gate: 0 carries through, 1 transforms"
                figure = charts.distributions(results.gates(strings), axis)
                charts.show(figure, "The gates for each string", "gates")


def follow_a_word(run: StoredRun, results: LanguageResults) -> None:
    if not results.is_character_aware:
        st.caption("Choose a character-aware model to see inside it.")
        return
    label, opening = "Some words, of which the last is followed", results.samples.iloc[1]["prompt"]
    with text.refusals_shown(), st.spinner("Looking inside…"):
        letters.follow(results.trace(inputs.line(label, "follow", opening, max_chars=300)))
    if results.has_gains:
        letters.gains(results.gain_section())
    else:
        st.caption("Train it beside word-lstm, to see what it gains by how rare a word is.")


def surprise(run: StoredRun, results: LanguageResults) -> None:
    typed = inputs.lines("A text to score", "text", results.samples.iloc[1]["prompt"])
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
    downloads.methods_paragraph(run, results)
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
    headline=headline,
    tabs={
        "Continue": continuation,
        "Surprise": surprise,
        "Neighbours": neighbours,
        "Filters and gates": filters_and_gates,
        "Follow a word": follow_a_word,
        "Models": scores.leaderboard,
    },
    take_away=take_away,
)
