"""A word's neighbours, with their passages, their stability and WordNet beside them."""

import streamlit as st

from core.runs.run import StoredRun
from core.tasks.vectors.results import RARE, RESAMPLES, Neighbours, VectorResults
from pages.views.vectors.shared import quoted
from pages.widgets import analyses, inputs, text
from pages.widgets.corpus.links import link

_MOST_SENSES = 8


def neighbours(run: StoredRun, results: VectorResults) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        query = inputs.line("A word", "word", results.example_word(), width=360)
        count = inputs.count("Neighbours", "count", 10, 50, width=140)
        with_wordnet = inputs.toggle(
            "WordNet", "wordnet", help="What a dictionary of English says of the word."
        )
    if not query:
        return
    found = results.neighbours(query, count)
    text.notes(found.notices.notes)
    text.warnings(found.notices.warnings)
    stability = _stability(run, results, found) if found.word else {}
    st.caption(
        "Neighbours are used in similar contexts: they may be synonyms, opposites or companions. "
        "The number is the cosine; 1 would mean the same direction."
    )
    listing, *beside = st.columns([2, 1] if with_wordnet else 1)
    with listing:
        if results.model.counts.any():
            rows = [(found.word, 1.0), *found.nearest] if found.word else found.nearest
            st.html("".join(_row(results, w, cosine, stability.get(w, [])) for w, cosine in rows))
        else:
            text.cosine_bars(found.nearest)
    for column in beside:
        with column, st.spinner("Opening WordNet…"), text.refusals_shown():
            _senses(found)


def _stability(run: StoredRun, results: VectorResults, found: Neighbours) -> dict[str, list[str]]:
    """Offer the stability analysis. Once it is made, return some lines about each neighbour."""
    analysis = results.stability_analysis()
    seconds = 10 + 1.2 * RESAMPLES * run.manifest.timings[results.key]
    table = analyses.on_request(run, analysis, "Check stability", seconds) if analysis else None
    if table is None:
        return {}
    summary, lines = found.stability(table)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(summary)
        analyses.table_button(run, table, "Stability", "stability")
    return lines


def _row(results: VectorResults, word: str, cosine: float, stability: list[str]) -> str:
    passages, uses = list(map(quoted, results.concordance(word, 10))), results.uses(word)
    more = f"<details><summary>More passages</summary>{''.join(passages[2:])}</details>"
    used = f"used {uses:,} times" + ", too few to trust" * (uses < RARE)
    label = text.bar(word, cosine, f"{cosine:.2f}", link)
    label += f'<span class="wb-muted">{"<br>".join([used, *stability])}</span>'
    shown = "".join(passages[:2]) + more * (len(passages) > 2)
    return f'<div class="wb-row"><div>{label}</div><div>{shown}</div></div>'


def _senses(found: Neighbours) -> None:
    word, (senses, synonyms) = found.terms[0].word, found.senses()
    if not senses:
        text.notes([f"WordNet does not have “{word}”."])
        return
    shared = ", ".join(synonyms) or "none"
    text.notes([f"Princeton's WordNet. Neighbours that it counts as synonyms: {shared}."])
    for sense in senses[:_MOST_SENSES]:
        with st.container(border=True):
            text.paragraph(f"({sense.kind}) {sense.definition}", ", ".join(sense.synonyms))
            if sense.hypernyms:
                text.notes([" → ".join([word, *sense.hypernyms])])
