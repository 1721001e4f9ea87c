"""The word vectors' page."""

import streamlit as st

from core.errors import counted
from core.runs.run import StoredRun
from core.tasks.vectors.catalogue import VECTORS
from core.tasks.vectors.results import VectorResults
from pages.views.vectors import comparison, directions, neighbours, two_corpora
from pages.widgets import downloads
from pages.widgets.corpus.concordance import concordance
from pages.widgets.corpus.links import CONCORDANCE, link
from pages.widgets.maps.controls import show_map
from pages.widgets.scores import Figure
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


def headline(run: StoredRun, results: VectorResults) -> list[Figure]:
    (words, dimensions), counts, metrics = (
        results.model.matrix.shape,
        run.manifest.counts,
        results.metrics,
    )
    figures = [Figure(f"{words:,}", "words have a vector", f"of {dimensions:,} numbers each")]
    if "texts" in counts:
        figures.append(
            Figure(
                f"{counts['words']:,}",
                "words of text read",
                f"in {counted(counts['texts'], 'text')}",
            )
        )
    if (right := metrics.get("analogy")) is not None:
        figures.append(
            Figure(
                f"{right:.0%}",
                "of test analogies right",
                "a high score takes millions of words of text",
            )
        )
    if (agreement := metrics.get("wordsim353")) is not None:
        scale = "0 is none, and 1 is perfect"
        figures.append(
            Figure(f"{agreement:.2f}", "agreement with people on which words are related", scale)
        )
    return figures


def word_map(run: StoredRun, results: VectorResults) -> None:
    search = "Find a word and its neighbours", results.rows_near

    def offer_uses(row: int) -> None:
        word = results.points().texts.iloc[row]
        st.html(f"<p>{link(word, shown=f'Every use of “{word}”')}</p>")

    show_map(run, results, search=search, advice="Zoom in to see the words.", on_click=offer_uses)


def take_away(run: StoredRun, results: VectorResults) -> None:
    with st.container(horizontal=True):
        for label, (ending, file_format) in _EXPORTS.items():
            downloads.export_button(run, results, label, ending, file_format)
    downloads.methods_paragraph(run, results)


task_page(
    VECTORS,
    VectorResults,
    headline=headline,
    tabs={
        "Neighbours": neighbours.neighbours,
        "Analogies": directions.analogies,
        "Map": word_map,
        "Axis": directions.axis,
        "Two corpora": two_corpora.two_corpora,
        CONCORDANCE: concordance,
        "Models": comparison.models,
    },
    take_away=take_away,
)
