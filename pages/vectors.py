import numpy as np
import streamlit as st

from core.maths.maps import spread_out
from core.runs.report import methods
from core.runs.run import StoredRun
from core.tasks.vectors.space import Space
from core.tasks.vectors.views import named_clusters
from pages.views.vectors import comparison, directions
from pages.views.vectors.neighbours import neighbours
from pages.views.vectors.two_corpora import two_corpora
from pages.widgets import charts, downloads, maps, text
from pages.widgets.task_page import task_page

_EXPORTS = {
    "word2vec text": ("vectors.txt", "word2vec"),
    "word2vec binary": ("vectors.bin", "word2vec-binary"),
    "GloVe text": ("glove.txt", "glove"),
    "fastText .vec": ("vectors.vec", "fasttext"),
    "Projector vectors (TSV)": ("vectors.tsv", "projector"),
    "Projector words (TSV)": ("words.tsv", "projector-words"),
    "Neighbours (CSV)": ("neighbours.csv", "neighbours"),
    "Scores (CSV)": ("scores.csv", "scores"),
}


def summary(run: StoredRun, model: str) -> None:
    words, dimensions = run.results(model).model.matrix.shape
    source = run.manifest.counts
    learned = f", learned from {source['words']:,} words of text" if "texts" in source else ""
    st.markdown(f"**{words:,} words** in {dimensions} dimensions{learned}.")


def word_map(run: StoredRun, model: str) -> None:
    space: Space = run.results(model).model
    with st.container(horizontal=True):
        query = st.text_input(
            "Find a word and its neighbours",
            key=f"{run.id}-find",
            persist_state="session",
            width=360,
        )
        clusters = st.slider(
            "Clusters", 1, 20, 1, help="Named after their central words.", width=240
        )
    layout = maps.choose_layout(run, model)
    points, found = layout.points, []
    if query.strip():
        with text.refusals_shown():
            terms = space.parse(query)
            words = [term.word for term in terms] + [
                word for word, _ in space.neighbours(terms, 12)
            ]
            found = [row for word in words if (row := space.find(word)) is not None]
    named = [row for row in spread_out(layout.positions) if row not in found]
    groups = named_clusters(points.labels, points.vectors, clusters)
    figure = charts.point_map(
        layout.positions, points.labels, groups, named if clusters == 1 else ()
    )
    if clusters > 1:
        names = list(dict.fromkeys(groups))
        middles = [np.median(layout.positions[np.array(groups) == n], axis=0) for n in names]
        charts.name_places(figure, np.array(middles), names)
    if found:
        places = layout.place(space.units[found])
        on_map = np.array(found) < len(points.labels)
        places[on_map] = layout.positions[np.array(found)[on_map]]
        charts.mark(figure, places, [space.vocabulary.words[row] for row in found], named=True)
        maps.zoom_to(figure, places, layout.positions)
    charts.show(figure, "A map of the most frequent words", key="map", height=maps.HEIGHT)
    st.caption(f"The first {len(points.labels):,} words. {layout.caption}")


def take_away(run: StoredRun, model: str) -> None:
    with st.container(horizontal=True):
        for label, (ending, file_format) in _EXPORTS.items():
            downloads.export_button(run, model, label, ending, file_format)
    with st.expander("A methods paragraph"):
        st.code(methods(run.results(model)), language=None, wrap_lines=True)


task_page(
    "vectors",
    summary=summary,
    tabs={
        "Neighbours": neighbours,
        "Analogies": directions.analogies,
        "Axis": directions.axis,
        "Map": word_map,
        "Models": comparison.models,
        "Two corpora": two_corpora,
    },
    take_away=take_away,
)
