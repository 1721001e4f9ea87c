"""The corpus page."""

import streamlit as st

from core.corpus.groups import dated_columns
from core.errors import counted
from core.runs.run import StoredRun
from core.tasks.corpus.catalogue import CORPUS
from core.tasks.corpus.results import CorpusResults
from pages.views.corpus.changes import changes
from pages.views.corpus.through_time import through_time
from pages.widgets import downloads
from pages.widgets.corpus.concordance import concordance
from pages.widgets.corpus.keyness import keyness
from pages.widgets.corpus.links import CONCORDANCE
from pages.widgets.scores import Figure
from pages.widgets.task_page import task_page


def headline(run: StoredRun, results: CorpusResults) -> list[Figure]:
    corpus, settings = results.corpus, results.settings
    distinct = f"{len(corpus.index.words):,} different ones"
    figures = [
        Figure(f"{len(corpus.documents):,}", "documents"),
        Figure(f"{len(corpus.index.ids):,}", "words", distinct),
    ]
    if dated := dated_columns(corpus).get(settings.date_column or ""):
        first, last = dated[1].agg(["min", "max"]).astype(int)
        span = counted(last - first + 1, "year")
        figures.append(
            Figure("–".join(map(str, sorted({first, last}))), "is when they date from", span)
        )
    return figures


def take_away(run: StoredRun, results: CorpusResults) -> None:
    st.caption("The report holds each table as you last saw it here.")
    downloads.export_button(run, results, "Frequency list (CSV)", "words.csv")
    downloads.methods_paragraph(run, results)


task_page(
    CORPUS,
    CorpusResults,
    headline=headline,
    tabs={
        "Groups": keyness,
        "Through time": through_time,
        "Changes": changes,
        CONCORDANCE: concordance,
    },
    take_away=take_away,
)
