"""The word vectors' page."""

import numpy as np
import streamlit as st

from core.maths.maps import points_to_label
from core.runs.report import methods
from core.runs.run import StoredRun
from core.tasks.vectors.catalogue import VECTORS
from core.tasks.vectors.results import VectorResults
from pages.views.vectors import comparison, directions, neighbours, two_corpora
from pages.views.vectors.shared import text_box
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


def summary(run: StoredRun, results: VectorResults) -> None:
    words, dimensions = results.model.matrix.shape
    source = run.manifest.counts
    learned = f", learned from {source['words']:,} words of text" if "texts" in source else ""
    st.markdown(f"**{words:,} words** in {dimensions} dimensions{learned}.")


def word_map(run: StoredRun, results: VectorResults) -> None:
    with st.container(horizontal=True):
        query = text_box(run, "find", "Find a word and its neighbours", width=360)
        hint = "Each is named after its most central words."
        clusters = st.slider("Clusters", 1, 20, 1, help=hint, width=240)
    points, found = results.points(clusters), []
    layout = maps.choose_layout(run, results.key, points)
    with text.refusals_shown():
        found = results.rows_near(query) if query else []
    named = [row for row in points_to_label(layout.positions) if row not in found and clusters == 1]
    figure = charts.point_map(layout.positions, points.labels, points.groups, named)
    if clusters > 1:
        names, groups = list(dict.fromkeys(points.groups)), np.array(points.groups)
        middles = [np.median(layout.positions[groups == n], axis=0) for n in names]
        charts.name_places(figure, np.array(middles), names)
    if found:
        places = layout.place(results.model.units[found])
        on_map = np.array(found) < len(points.labels)
        places[on_map] = layout.positions[np.array(found)[on_map]]
        words = [results.model.vocabulary.words[row] for row in found]
        charts.mark(figure, places, words, named=True)
        maps.zoom_to(figure, places, layout.positions)
    charts.show(figure, "A map of the most frequent words", key="map", height=maps.HEIGHT)
    st.caption(f"The first {len(points.labels):,} words. {layout.caption}")


def take_away(run: StoredRun, results: VectorResults) -> None:
    with st.container(horizontal=True):
        for label, (ending, file_format) in _EXPORTS.items():
            downloads.export_button(run, results, label, ending, file_format)
    with st.expander("A methods paragraph"):
        st.code(methods(run.manifest, results.spec), language=None, wrap_lines=True)


task_page(
    VECTORS,
    VectorResults,
    summary=summary,
    tabs={
        "Neighbours": neighbours.neighbours,
        "Analogies": directions.analogies,
        "Axis": directions.axis,
        "Map": word_map,
        "Models": comparison.models,
        "Two corpora": two_corpora.two_corpora,
    },
    take_away=take_away,
)
