"""A word's neighbours, with their passages, their stability and WordNet beside them."""

from html import escape

import pandas as pd
import streamlit as st

from core.pretrained import wordnet
from core.runs.analyses import AnalysisRequest
from core.runs.run import StoredRun
from core.tasks.vectors.space import Space, Trainable
from core.tasks.vectors.stability import MOST_WORDS, RESAMPLES, WHY_LOWER
from core.tasks.vectors.task import VectorTask, example_words
from pages.widgets import analyses, text

RARE = 20
_MOST_SENSES = 8


def neighbours(run: StoredRun, model: str) -> None:
    trained = run.results(model)
    space: Space = trained.model
    example = example_words(run.results().model, 1)[0]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        query = st.text_input(
            "A word", example, key=f"{run.id}-word", persist_state="session", width=360
        )
        count = st.number_input("Neighbours", 1, 50, 10, width=140)
        with_wordnet = st.toggle("WordNet", help="What a dictionary of English says of the word.")
    if not query.strip():
        return
    terms = space.parse(query)
    found = space.neighbours(terms, count)
    rows = [space.find(term.word) for term in terms]
    for term, row in zip(terms, rows, strict=True):
        if row is None:
            text.notes([f"“{term.word}” is not in the corpus, so its vector is from its letters."])
        elif 0 < space.counts[row] < RARE:
            uses = f"“{term.word}” occurs {space.counts[row]} times"
            text.warnings([f"{uses}, too few to trust its neighbours."])
    word = space.vocabulary.words[rows[0]] if len(rows) == 1 and rows[0] is not None else None
    stability = _stability(run, model, word) if word and isinstance(space, Trainable) else {}
    st.caption(
        "Neighbours are used in similar contexts: they may be synonyms, opposites or companions. "
        "The number is the cosine; 1 would mean the same direction."
    )
    listing, *beside = st.columns([2, 1] if with_wordnet else 1)
    with listing:
        if space.counts.any():
            _with_passages(run, space, [(word, 1.0), *found] if word else found, stability)
        else:
            text.cosine_bars(found)
    for column in beside:
        with column, st.spinner("Opening WordNet…"), text.refusals_shown():
            _senses(terms[0].word, [near for near, _ in found])


def _stability(run: StoredRun, model: str, word: str) -> dict[str, str]:
    """A sentence for each neighbour, once the study has been made."""
    order, seconds = AnalysisRequest(model=model, kind="stability"), run.manifest.timings[model]
    table = analyses.study(run, order, "Check stability", 10 + 1.2 * RESAMPLES * seconds)
    if table is None:
        return {}
    own = table[table["word"] == word]
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(
            f"The model was trained again on {RESAMPLES} resamples of your passages. "
            + (
                f"{(own['stays'] >= 0.8).sum()} of the top {len(own)} stayed there at least 8 "
                "times, which is enough to report unless they are rare. Under 5 times is noise. "
                + WHY_LOWER
                if len(own)
                else f"Only the {MOST_WORDS:,} most frequent words were followed."
            )
        )
        analyses.table_button(run, table, "Stability", "stability")
    return {row["neighbour"]: _in_resamples(row) for _, row in own.iterrows()}


def _in_resamples(row: pd.Series) -> str:
    stayed = f"stayed {row['stays'] * RESAMPLES:.0f} of {RESAMPLES} times"
    if pd.isna(row["lowest"]):
        return stayed
    spread = f"{row['lowest']:.2f} to {row['highest']:.2f}"
    if "cosine_in_model" not in row:  # The table of an older run has no mean.
        return f"{stayed}<br>in resamples {spread}"
    return f"{stayed}<br>in resamples {row['cosine']:.2f} ({spread})"


def passages_html(
    run: StoredRun, word: str, count: int, among: pd.Series | None = None
) -> list[str]:
    assert isinstance(run.task, VectorTask)
    return [
        f"<p>{escape(p.before)}<mark>{escape(p.word)}</mark>{escape(p.after)} "
        f'<span class="wb-muted">{escape(p.file)}</span></p>'
        for p in run.task.passages(run.results(), word, count, among)
    ]


def _with_passages(
    run: StoredRun, space: Space, found: list[tuple[str, float]], stability: dict[str, str]
) -> None:
    rows = []
    for word, cosine in found:
        passages = passages_html(run, word, 10)
        more = f"<details><summary>More passages</summary>{''.join(passages[2:])}</details>"
        uses = space.counts[space.row(word)]
        used = f"used {uses:,} times" + ", too few to trust" * bool(uses < RARE)
        notices = filter(None, [used, stability.get(word)])
        label = text.bar(word, cosine, f"{cosine:.2f}")
        label += f'<span class="wb-muted">{"<br>".join(notices)}</span>'
        shown = "".join(passages[:2]) + more * (len(passages) > 2)
        rows.append(f'<div class="wb-row"><div>{label}</div><div>{shown}</div></div>')
    st.html("".join(rows))


def _senses(word: str, near: list[str]) -> None:
    if not (senses := wordnet.senses(word)):
        text.notes([f"WordNet does not have “{word}”."])
        return
    synonyms = {synonym.lower() for sense in senses for synonym in sense.synonyms}
    shared = ", ".join(own for own in near if own.replace("_", " ") in synonyms) or "none"
    text.notes([f"Princeton's WordNet. Neighbours that it counts as synonyms: {shared}."])
    for sense in senses[:_MOST_SENSES]:
        with st.container(border=True):
            text.paragraph(f"({sense.kind}) {sense.definition}", ", ".join(sense.synonyms))
            if sense.hypernyms:
                text.notes([" → ".join([word, *sense.hypernyms])])
