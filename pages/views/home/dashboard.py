"""What some files hold: the headline figures, the tasks that fit, the texts and the columns."""

from functools import partial
from pathlib import Path

import streamlit as st

from core.errors import counted
from core.overview.description import Description
from core.overview.offers import Offers, offers_for
from core.overview.summary import Overview, overview_of
from core.overview.texts import Texts
from core.runs.bounded import within_limits
from pages.views.home import file_figures
from pages.views.home.offers import offer_tasks
from pages.widgets import text
from pages.widgets.tables import preview
from pages.widgets.upload import large_read_lock

_COLUMNS_UNFOLDED = 12


def dashboard(paths: tuple[Path, ...], sheet: str | None) -> None:
    overview, key = _overview(paths, sheet), "-".join(path.parent.name[:8] for path in paths)
    st.html(Path(__file__).with_name("dashboard.css"))
    _choose_sheet(overview, key)
    part, key = _choose_part(overview, key), f"{key}-{overview.sheet}"
    st.html(file_figures.headlines(part))
    text.warnings(overview.notices.warnings)
    tasks = st.container()
    if part.texts:
        _texts(_choose_texts(part, key))
    dated = next((column for column in part.columns if column.timeline), None)
    if dated and dated.timeline and len(dated.timeline.rows) > 1:
        file_figures.over_time(dated.name, dated.timeline)
    if part.columns:
        _columns(part)
    with st.expander(f"The first {counted(len(part.first_rows), part.unit)}", not part.texts):
        preview(part.first_rows, "The first rows")
    text.notes(overview.notices.notes[:20])
    # Last, since asking the tasks takes longer than all the rest.
    with tasks, text.refusals_shown():
        st.subheader("What you can do with it", anchor=False)
        offer_tasks(_offers(paths, sheet, overview), has_text=any(p.texts for p in overview.parts))


@st.cache_data(max_entries=8, ttl=900, show_spinner="Reading…")
def _overview(paths: tuple[Path, ...], sheet: str | None) -> Overview:
    with large_read_lock(paths):
        return within_limits(partial(overview_of, paths, sheet), paths)


@st.cache_data(max_entries=32, ttl=900, show_spinner="Seeing which tasks fit…")
def _offers(paths: tuple[Path, ...], sheet: str | None, _overview: Overview) -> Offers:
    if not _overview.proposals:
        return Offers([], [])
    with large_read_lock(paths):
        return within_limits(partial(offers_for, _overview.proposals), paths)


def _choose_sheet(overview: Overview, key: str) -> None:
    if overview.sheets:
        st.session_state[key := f"drop-sheet-{key}"] = overview.sheet
        st.selectbox(
            "Sheet",
            overview.sheets,
            key=key,
            on_change=lambda: st.query_params.update(sheet=st.session_state[key]),
            width=320,
        )


def _choose_part(overview: Overview, key: str) -> Description:
    parts = overview.parts
    if len(parts) == 1:
        return parts[0]
    labels = [f"{text.plain(part.name)} · {counted(part.rows, part.unit)}" for part in parts]
    if len(set(labels)) < len(labels):
        labels = [f"{label} ({number})" for number, label in enumerate(labels, 1)]
    chosen = st.pills(
        "File",
        range(len(parts)),
        default=0,
        required=True,
        format_func=labels.__getitem__,
        key=f"drop-part-{key}",
        label_visibility="collapsed",
    )
    return parts[chosen or 0]


def _choose_texts(part: Description, key: str) -> Texts:
    by_column = {texts.column: texts for texts in part.texts}
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("The text", anchor=False, width="content")
        if part.shape != "table":
            return part.texts[0]
        chosen = st.pills(
            "Column",
            list(by_column),
            default=part.texts[0].column,
            required=True,
            format_func=text.plain,
            key=f"drop-column-{key}-{part.name}",
            label_visibility="collapsed",
        )
    return by_column.get(chosen or "", part.texts[0])


def _texts(texts: Texts) -> None:
    panels = [file_figures.commonest_words(texts), file_figures.lengths(texts)]
    panels += [file_figures.repeats(texts)] if texts.repeats else []
    st.html(file_figures.panels(panels))
    if texts.sample:
        st.caption(
            f"Words, lengths and the language come from {texts.sample}. "
            "Rows and repeats are counted in full."
        )


def _columns(part: Description) -> None:
    is_table = "columns" in part.counts
    st.subheader("The columns" if is_table else f"The {part.columns[0].name}s", anchor=False)
    rows = part.counts.get("tokens", part.rows)
    cards = [file_figures.column_card(column, rows) for column in part.columns if column.filled]
    st.html(file_figures.cards(cards[:_COLUMNS_UNFOLDED]))
    if rest := cards[_COLUMNS_UNFOLDED:]:
        with st.expander(counted(len(rest), "more column")):
            st.html(file_figures.cards(rest))
    if empty := [column.name for column in part.columns if not column.filled]:
        text.notes([f"{counted(len(empty), 'empty column')}: {', '.join(empty)}."])
