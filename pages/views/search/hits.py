"""Two rankers' hits for one query, each of which can be judged where it stands."""

from html import escape

import streamlit as st

from core.data.collection.documents import collection_of
from core.runs.run import StoredRun
from core.tasks.search import results
from core.tasks.search.hits import Hit, Marked
from core.tasks.search.judgements import folded, mark
from core.tasks.search.task import NO_RESULTS, SearchTask
from pages.widgets import text

_GRADES = {"Relevant": 1, "Not relevant": 0}
_MOST_LISTED, _MOST_PARTS = 1000, 6


def side_by_side(run: StoredRun, model: str) -> None:
    assert isinstance(run.task, SearchTask)
    judged, box = results.all_judged(run.results()), f"{run.id}-query"
    known = list(dict.fromkeys([*judged["query"], *run.results().table("queries")["text"]]))

    def take_known() -> None:
        st.session_state[box], st.session_state[f"{box}-known"] = (
            st.session_state[f"{box}-known"],
            None,
        )

    with st.container(horizontal=True, vertical_alignment="bottom"):
        query = st.text_input("Search for", key=box).strip()
        if known:
            st.selectbox(
                "Or one of your queries",
                known[:_MOST_LISTED],
                None,
                key=f"{box}-known",
                on_change=take_known,
                width=260,
            )
        model = _held_still(run, query, model)
        others = [key for key in run.manifest.models if key != model]
        other = st.selectbox("Beside", others, width=190) if others else None
        count = st.number_input("Hits", 1, 100, 10, width=120)
    st.caption(
        "Matching words are marked. Scores compare hits within one list, and mean nothing between "
        "lists. Each judgement is saved at once, and counts under Compare."
    )
    if not query:
        return
    own = judged[judged["query"].map(folded) == folded(query)]
    grades = dict(zip(own["document"], own["grade"], strict=True))
    is_tested = folded(query) in set(map(folded, run.results().table("test")["query"]))
    with st.grid(2 if other else 1, min_column_width=340):
        for key in filter(None, (model, other)):
            with st.container(), text.refusals_shown():
                st.subheader(str(key), anchor=False)
                with st.spinner("Searching…"):
                    found = run.task.search(run.results(str(key)), query, count)
                if not found:
                    st.info(NO_RESULTS, icon=":material/search_off:")
                for rank, hit in enumerate(found, 1):
                    with st.container(border=True, gap="xsmall"):
                        st.html(_card(rank, hit))
                        _judge(
                            run,
                            f"{run.id}-{key}-{rank}",
                            query,
                            hit.id,
                            grades.get(hit.id),
                            is_tested,
                        )


def _held_still(run: StoredRun, query: str, model: str) -> str:
    """A judgement can change the best ranker, but the lists must not move while they are judged."""
    key, asked = f"{run.id}-judged-list", (query, run.manifest.shown)
    if not query or st.session_state.get(key, (None,))[0] != asked:
        st.session_state[key] = asked, model
    return str(st.session_state[key][1])


def _judge(
    run: StoredRun, key: str, query: str, document: str, grade: int | None, is_fixed: bool
) -> None:
    st.session_state[key] = None if grade is None else "Relevant" if grade else "Not relevant"

    def save() -> None:
        trained, chosen = run.results(), _GRADES.get(st.session_state[key])
        with text.refusals_shown():
            mark(trained.journal, collection_of(trained), query, document, chosen)

    st.pills(
        "Your judgement",
        _GRADES,
        key=key,
        on_change=save,
        disabled=is_fixed,
        label_visibility="collapsed",
    )


def _card(rank: int, hit: Hit) -> str:
    largest = max(hit.score, 1e-9)
    shown = list(hit.parts.items())[:_MOST_PARTS]
    if rest := list(hit.parts.values())[_MOST_PARTS:]:
        shown.append((f"{len(rest)} more", sum(rest)))
    bars = "".join(text.bar(name, part / largest, f"{part:.2f}") for name, part in shown)
    whole = f"<p>{marks_html(hit.passage)}</p>" if hit.passage != hit.snippet else ""
    return (
        f'<div class="wb-hit"><p><strong>{rank}. {marks_html(hit.title)}</strong> '
        f'<span class="wb-muted">{escape(hit.source)}</span></p><p>{marks_html(hit.snippet)}</p>'
        f"<details><summary>Score {hit.score:.2f}: why{', and the passage' * bool(whole)}</summary>"
        f"{bars}{whole}</details></div>"
    )


def marks_html(runs: Marked) -> str:
    return "".join(
        f"<mark>{escape(own)}</mark>" if is_marked else escape(own) for own, is_marked in runs
    )
