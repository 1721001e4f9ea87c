from html import escape

import numpy as np
import streamlit as st

from core.analysis.maps import spread_out
from core.runs.run import Run
from core.vectors.analogies import analogy_picture, example_analogy
from core.vectors.query import Term
from core.vectors.space import Space
from core.vectors.task import VectorTask, example_words
from pages.widgets import charts, downloads, maps, scores, text
from pages.widgets.task_page import task_page

RARE = 20


def summary(run: Run, model: str) -> None:
    words, dimensions = run.trained(model).model.matrix.shape
    source = run.manifest.counts
    learned = f", learned from {source['words']:,} words of text" if "texts" in source else ""
    st.markdown(f"**{words:,} words** in {dimensions} dimensions{learned}.")


def neighbours(run: Run, model: str) -> None:
    trained = run.trained(model)
    space: Space = trained.model
    example = example_words(run.trained().model, 1)[0]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        query = st.text_input("A word", example, key=f"{run.id}-word", width=360)
        count = st.number_input("Neighbours", 1, 50, 10, width=140)
    if not query.strip():
        return
    terms = space.parse(query)
    found = space.neighbours(terms, count)
    for row in (space.row(term.word) for term in terms):
        if 0 < space.counts[row] < RARE:
            word = space.vocabulary.words[row]
            text.warnings(
                [f"“{word}” occurs {space.counts[row]} times, too few to trust its neighbours."]
            )
    st.caption(
        "Neighbours are used in similar contexts: they may be synonyms, opposites or companions. "
        "The number is the cosine; 1 would mean the same direction."
    )
    if not space.counts.any():
        text.cosine_bars(found)
        return
    assert isinstance(run.task, VectorTask)
    own = [(space.vocabulary.words[space.row(terms[0].word)], 1.0)] * (len(terms) == 1)
    rows = []
    for word, cosine in own + found:
        passages = "".join(
            f"<p>{escape(p.before)}<mark>{escape(p.word)}</mark>{escape(p.after)} "
            f'<span class="wb-muted">{escape(p.file)}</span></p>'
            for p in run.task.passages(trained, word, 2)
        )
        uses = f'<span class="wb-muted">used {space.counts[space.row(word)]:,} times</span>'
        label = text.bar(word, cosine, f"{cosine:.2f}") + uses
        rows.append(f'<div class="wb-row"><div>{label}</div><div>{passages}</div></div>')
    st.html("".join(rows))


def analogies(run: Run, model: str) -> None:
    space: Space = run.trained(model).model
    a, b, c = example_analogy(space) or ("", "", "")
    way = st.segmented_control("Ask with", ["A sum", "Three boxes"], default="A sum", required=True)
    if way == "A sum":
        example = f"{b} - {a} + {c}" if a else ""
        query = st.text_input(
            "Words to add and subtract",
            example,
            placeholder="king - man + woman",
            key=f"{run.id}-sum",
        )
        terms = space.parse(query) if query.strip() else []
    else:
        with st.grid(3, min_column_width=140):
            a = st.text_input("This word", a, key=f"{run.id}-a").strip()
            b = st.text_input("is to", b, key=f"{run.id}-b").strip()
            c = st.text_input("as this word is to what?", c, key=f"{run.id}-c").strip()
        terms = [Term(1, b), Term(-1, a), Term(1, c)] if a and b and c else []
    if terms and (found := space.neighbours(terms, 8)):
        answers, picture = st.columns([1, 2])
        with answers:
            text.cosine_bars(found)
        with picture:
            drawn = analogy_picture(space, terms, found[0][0])
            charts.show(
                charts.arrows(*drawn), "The analogy's words, joined by arrows", key="analogy"
            )
    st.caption(
        "The query's own words are never answers. The arrows are parallel where the analogy holds. "
        "That takes millions of words of text: for a fair try, open ready-made vectors from the "
        "samples of a new run."
    )


def word_map(run: Run, model: str) -> None:
    space: Space = run.trained(model).model
    query = st.text_input("Find a word and its neighbours", key=f"{run.id}-find", width=360)
    layout = maps.choose_layout(run, model)
    points, found = layout.points, []
    if query.strip():
        with text.refusals_shown():
            terms = space.parse(query)
            words = [term.word for term in terms] + [
                word for word, _ in space.neighbours(terms, 12)
            ]
            found = [space.row(word) for word in words]
    named = [row for row in spread_out(layout.positions) if row not in found]
    figure = charts.point_map(layout.positions, points.labels, points.groups, named)
    if found:
        places = layout.place(space.units[found])
        on_map = np.array(found) < len(points.labels)
        places[on_map] = layout.positions[np.array(found)[on_map]]
        charts.mark(figure, places, [space.vocabulary.words[row] for row in found], named=True)
        maps.zoom_to(figure, places, layout.positions)
    charts.show(figure, "A map of the most frequent words", key="map", height=maps.HEIGHT)
    st.caption(f"The first {len(points.labels):,} words. {layout.caption}")


def tests(run: Run, model: str) -> None:
    trained = run.trained(model)
    scores.score_table(run.spec, trained.leaderboard())
    st.caption(
        f"{run.spec.scores_help} WordSim-353 and SimLex-999 are rank correlations with people's "
        "ratings of word pairs, from −1 to 1. A test that the vocabulary barely covers is left out."
    )
    with st.expander("Analogies by section"):
        st.dataframe(trained.table("analogies"), hide_index=True, alt="Analogies by section")


def take_away(run: Run, model: str) -> None:
    with st.container(horizontal=True):
        downloads.export_button(run, model, "word2vec text", "vectors.txt", "word2vec")
        downloads.export_button(run, model, "word2vec binary", "vectors.bin", "word2vec-binary")
        downloads.export_button(run, model, "GloVe text", "glove.txt", "glove")
        downloads.export_button(run, model, "fastText .vec", "vectors.vec", "fasttext")


task_page(
    "vectors",
    summary=summary,
    tabs={"Neighbours": neighbours, "Analogies": analogies, "Map": word_map, "Scores": tests},
    take_away=take_away,
)
