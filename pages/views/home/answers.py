"""The live answers that Home opens on. Each is a sample's model, asked as the visitor types."""

from collections.abc import Callable
from dataclasses import dataclass
from html import escape

import numpy as np
import streamlit as st

from core.config import config
from core.runs.run import StoredRun
from core.runs.workspace import SAMPLE_PREFIX
from core.samples.catalogue import SAMPLES
from core.samples.runs import SampleState, is_small_host, sample_trainer
from core.tasks.classify.catalogue import BASELINE
from core.tasks.classify.results import ClassifyResults
from core.tasks.lm.results import LanguageResults, Sampling
from core.tasks.match.catalogue import SELF_TAUGHT
from core.tasks.match.results import MatchResults
from core.tasks.vectors.results import Analogy, VectorResults
from pages.views.match.pair_card import verdict_card
from pages.widgets import inputs, samples, shell, text

Address = dict[str, str]  # What takes the same question to the task's page.

_AS_TYPED = {"live": "100ms", "label_visibility": "collapsed", "max_chars": 300}
_WORDS_WRITTEN = 36
_SHAPE = np.array([2, 1])  # Of the box that the arrows are drawn in, as style.css has it.


@dataclass(frozen=True)
class LiveAnswer:
    title: str
    samples: tuple[str, ...]  # The first that can be had answers.
    model: str | None  # The one that it waits for, if not for all.
    draw: Callable[[StoredRun], Address]
    onward: str


def _analogy(run: StoredRun) -> Address:
    directions = run.results_as(VectorResults).directions
    a, b, c = directions.example_analogy()
    query = inputs.line("Words to add and subtract", "sum", f"{b} - {a} + {c}", **_AS_TYPED)
    with text.refusals_shown():
        if query and (found := directions.analogy(query, multiply=False, keep_terms=False)):
            picture, answers = st.columns([2, 1], vertical_alignment="center")
            picture.html(_arrows(found))
            with answers:
                text.cosine_bars(found.answers[:4])
    st.caption(
        "Where two arrows run alike, the words are related alike. Try “tokyo - japan + france”."
    )
    return {"view": "Analogies", "sum": query}


def _arrows(found: Analogy) -> str:
    """Draw in CSS, since Plotly alone would take a second to load."""
    places = found.positions - found.positions.min(axis=0)
    places = np.where(np.ptp(places, axis=0) > 1e-4, places / (places.max(axis=0) + 1e-9), 0.5)
    at = [f"--x: {x:.1%}; --y: {y:.1%}" for x, y in places]
    parts = []
    for start, end in found.arrows:
        x, y = (places[end] - places[start]) * _SHAPE / _SHAPE[0]
        step = f"--length: {np.hypot(x, y):.1%}; --angle: {np.arctan2(y, x):.3f}rad"
        parts.append(f'<i style="{at[start]}; {step}"></i>')
    parts += [f'<span style="{at[n]}">{escape(word)}</span>' for n, word in enumerate(found.words)]
    return f'<div class="wb-arrows">{"".join(parts)}</div>'


def _judgement(run: StoredRun) -> Address:
    example = "The parcel came a week late and I was charged twice for it"
    typed, rows = inputs.line("A sentence to classify", "text", example, **_AS_TYPED), []
    for results in run.results_as(ClassifyResults).of_every_model() if typed else ():
        if results.key != BASELINE and results.recognises(typed):
            answer = results.ask(typed)
            label, share = str(answer.rows[0][0]), float(answer.rows[0][1])
            name = f'<span class="wb-muted">{escape(results.spec.title)}</span>'
            words = text.shaded(results.model.explain(typed, label))
            rows.append(f"<div>{name}{text.chance(label, share)}</div>{words}")
    if rows:
        st.html(f'<div class="wb-judged">{"".join(rows)}</div>')
    elif typed:
        st.info("The models know none of these words. They learnt from a shop's support tickets.")
    st.caption("Three models choose a team. Blue words speak for the choice, and orange against.")
    return {"view": "Try a text", "text": typed}


def _match(run: StoredRun) -> Address:
    results = run.results_as(MatchResults, SELF_TAUGHT)
    first = inputs.line(
        "One description", "first", "Aldermoor KT-170S Jug Kettle 1.7L, Brushed Steel", **_AS_TYPED
    )
    second = inputs.line("Another", "second", "KETTLE ALDERMOOR KT170S 1.7 LTR STEEL", **_AS_TYPED)
    if first and second:
        st.html(verdict_card(results.compare(first, second)))
    st.caption("Blue words are in both, and a bar shows a word's weight. Try KT170B for KT170S.")
    return {"view": "Try a pair", "first": first, "second": second, "model": results.key}


def _continuation(run: StoredRun) -> Address:
    results = run.results_as(LanguageResults, "char-lstm")
    prompt = inputs.line("The start of a line", "prompt", "The prime minister says", **_AS_TYPED)
    spans = results.continue_text(prompt, _WORDS_WRITTEN, Sampling(top_k=20))
    written, likeliest = st.columns([2, 1])
    with written:
        text.paragraph(" ".join(" ".join(span for span, _ in spans).split()), prompt)
    likeliest.html("".join(text.bar(w, p, f"{p:.0%}") for w, p in results.next_words(prompt, 4)))
    st.caption(
        "It reads letters, and has had seconds to learn from 300 news stories: it catches their "
        "style, not their facts. The bars are its likeliest next words."
    )
    return {"view": "Continue", "prompt": prompt, "model": results.key}


ANSWERS = (
    LiveAnswer(
        "Do sums with words", ("minilm", "wikipedia"), None, _analogy, "Explore the word vectors"
    ),
    LiveAnswer("Sort a support ticket", ("tickets",), None, _judgement, "Compare the classifiers"),
    LiveAnswer(
        "Is it the same product?", ("shop",), SELF_TAUGHT, _match, "See two catalogues matched"
    ),
    LiveAnswer(
        "Continue a line", ("news",), "char-lstm", _continuation, "Look inside the language model"
    ),
)


def card(answer: LiveAnswer) -> None:
    def can_answer(state: SampleState) -> bool:
        return state.is_ready or bool(state.run and answer.model in state.run.manifest.models)

    task = SAMPLES[answer.samples[0]].task
    with st.card(answer.title, icon=shell.ICONS[task], border=True, key=f"answer-{task}"):
        if is_small_host() and SAMPLES[answer.samples[0]].without_torch is None:
            st.caption("This server has too little memory to keep a neural network at hand.")
            _link(answer, answer.samples[0], {})
            return
        look_up = sample_trainer.ask_for if config().prepare_samples else sample_trainer.state
        for key in answer.samples:
            if not (state := look_up(key)).failure:
                break
        if state.failure:
            samples.failure(key, state.failure)
        elif state.run and can_answer(state):
            _live(answer, key, state.run)
        elif state.is_on_its_way:
            st.skeleton(150)
            samples.wait(key, can_answer)
        else:
            label = f"Train on “{SAMPLES[key].title}”"
            st.button(label, type="primary", on_click=sample_trainer.retry, args=(key,))


@st.fragment
def _live(answer: LiveAnswer, key: str, run: StoredRun) -> None:
    with text.refusals_shown():
        _link(answer, key, answer.draw(run))


def _link(answer: LiveAnswer, key: str, address: Address) -> None:
    st.page_link(
        shell.page(SAMPLES[key].task),
        label=answer.onward,
        icon=":material/arrow_forward:",
        icon_position="right",
        query_params={"run": SAMPLE_PREFIX + key} | address,
    )
