"""Two rankers' hits for one query, each of which can be judged where it stands."""

from html import escape

import streamlit as st

from core.runs.run import StoredRun
from core.tasks.search.results import NO_RESULTS, Highlighted, Hit, SearchResults
from pages.widgets import address, inputs, text

_GRADES = {"Relevant": 1, "Not relevant": 0}
_MOST_LISTED, _MOST_PARTS = 1000, 6


def side_by_side(run: StoredRun, results: SearchResults) -> None:
    picker = f"{run.id}-query-known"

    def pick() -> None:
        address.change("query", st.session_state[picker])
        st.session_state[picker] = None

    with st.container(horizontal=True, vertical_alignment="bottom"):
        query = inputs.line(
            "Search for", "query", results.example_query(), icon=":material/search:"
        )
        if known := results.known_queries()[:_MOST_LISTED]:
            label = "Or one of your queries"
            st.selectbox(label, known, None, key=picker, on_change=pick, width=260)
        model = _steady_model(run, query, results.key)
        others = run.spec.titles(key for key in run.manifest.models if key != model)
        other = inputs.menu("Compare with", "beside", others, width=240) if others else None
        count = inputs.count("Hits", "hits", 10, 100, width=120)
    st.caption(
        "Matching words are highlighted. Scores can be compared within a list, but not between "
        "lists. Each judgement is saved at once, and counts under Models."
    )
    if query:
        with st.grid(2 if other else 1, min_column_width=340):
            for key in filter(None, (model, other)):
                with st.container(), text.refusals_shown():
                    _hit_list(run, results.of(key), query, count)


def _steady_model(run: StoredRun, query: str, model: str) -> str:
    """Keep showing one ranker for a query, even if a judgement makes another the best."""
    key, asked = f"{run.id}-judged-list", (query, run.manifest.shown, len(run.manifest.models))
    if not query or st.session_state.get(key, (None,))[0] != asked:
        st.session_state[key] = asked, model
    return str(st.session_state[key][1])


def _hit_list(run: StoredRun, results: SearchResults, query: str, count: int) -> None:
    def save(key: str, document: str) -> None:
        with text.refusals_shown():
            results.judge(query, document, _GRADES.get(st.session_state[key]))

    st.subheader(results.spec.title, anchor=False)
    st.caption(results.spec.summary)
    with st.spinner("Searching…"):
        hits = results.search(query, count)
    if not hits:
        st.info(NO_RESULTS, icon=":material/search_off:")
    grades, is_tested = results.grades(query), results.is_test_query(query)
    for rank, hit in enumerate(hits, 1):
        key, grade = f"{run.id}-{results.key}-{rank}", grades.get(hit.id)
        st.session_state[key] = None if grade is None else "Relevant" if grade else "Not relevant"
        with st.container(border=True, gap="xsmall"):
            st.html(_card(rank, hit))
            st.pills(
                "Your judgement",
                _GRADES,
                key=key,
                on_change=save,
                args=(key, hit.id),
                disabled=is_tested,
                label_visibility="collapsed",
            )


def _card(rank: int, hit: Hit) -> str:
    largest = max(hit.score, 1e-9)
    shown = list(hit.parts.items())[:_MOST_PARTS]
    if rest := list(hit.parts.values())[_MOST_PARTS:]:
        shown.append((f"{len(rest)} more", sum(rest)))
    bars = "".join(text.bar(name, part / largest, f"{part:.2f}") for name, part in shown)
    whole = f"<p>{to_html(hit.passage)}</p>" if hit.passage != hit.snippet else ""
    return (
        f'<div class="wb-hit"><p><strong>{rank}. {to_html(hit.title)}</strong> '
        f'<span class="wb-muted">{escape(hit.source)}</span></p><p>{to_html(hit.snippet)}</p>'
        f"<details><summary>Score {hit.score:.2f}: why{', and the passage' * bool(whole)}</summary>"
        f"{bars}{whole}</details></div>"
    )


def to_html(pieces: Highlighted) -> str:
    return "".join(f"<mark>{escape(p)}</mark>" if is_match else escape(p) for p, is_match in pieces)
