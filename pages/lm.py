import streamlit as st

from core.lm.task import LENGTH, TEMPERATURE, LanguageTask
from core.runs.run import Run
from pages.widgets import downloads, scores, text
from pages.widgets.task_page import task_page

MOST_BITS = 16


def summary(run: Run, model: str) -> None:
    scores.headline(run, model)
    st.caption(run.spec.scores_help)


def continuation(run: Run, model: str) -> None:
    assert isinstance(run.task, LanguageTask)
    trained = run.trained(model)
    sample = trained.table("samples").iloc[1]
    with st.form("continuation", border=False):
        prompt = st.text_area("A prompt", sample["prompt"], height=80, key=f"{run.id}-prompt")
        with st.grid(2, min_column_width=240, gap="large"):
            hint = "0 always takes the likeliest word. Higher values take more risks."
            temperature = st.slider("Temperature", 0.0, 1.5, TEMPERATURE, 0.05, help=hint)
            length = st.slider("Words", 10, 300, LENGTH, 10)
        asked = st.form_submit_button("Continue", type="primary")
    key = f"{run.id}-{model}-continuation"
    draws, opening, written = st.session_state.get(
        key, (0, sample["prompt"], sample["continuation"])
    )
    if asked:
        with st.spinner("Writing…"):
            draws, opening = draws + 1, prompt
            written = run.task.continue_text(trained, prompt, length, temperature, seed=draws)
        st.session_state[key] = draws, opening, written
    with st.container(border=True):
        text.paragraph(written, opening)
    st.caption("A model of this size catches a text's style and grammar, not its facts.")


def neighbours(run: Run, model: str) -> None:
    string = st.text_input("Any string", placeholder="loooooook", key=f"{run.id}-string", width=360)
    st.caption(
        "Vectors are built from letters, so a word that was never seen has one too. Before the "
        "highway layers, neighbours are spelt alike. After them, they tend to be used alike."
    )
    if string := string.strip():
        with st.spinner("Reading its letters…"):
            network = run.trained(model).model
            found = {
                after: network.neighbours(string, 10, after_highways=after)
                for after in (False, True)
            }
        with st.grid(2, min_column_width=240):
            for after, words in found.items():
                with st.card(f"{'After' if after else 'Before'} the highway layers", border=True):
                    text.cosine_bars(words)


def surprise(run: Run, model: str) -> None:
    assert isinstance(run.task, LanguageTask)
    typed = st.text_input("A sentence to score", max_chars=5000, key=f"{run.id}-sentence")
    st.caption(
        "The stronger a word's colour, the less the model expected it. Point at one for its "
        "surprise in bits. Words outside the vocabulary are scored as “some rare word”."
    )
    if typed.strip():
        with st.spinner("Scoring…"):
            text.highlighted(run.task.surprise(run.trained(model), typed), MOST_BITS)


def take_away(run: Run, model: str) -> None:
    hint = "Each line gets its number of tokens and its log probability."
    downloads.apply_to_upload(run, model, "Score a file", hint, "scored")
    downloads.export_button(run, model, "Word vectors (word2vec text)", "vectors.txt")


task_page(
    "lm",
    summary=summary,
    tabs={"Continue": continuation, "Neighbours": neighbours, "Surprise": surprise},
    take_away=take_away,
)
