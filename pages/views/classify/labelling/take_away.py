"""Taking the labels away, sharing the queue with a colleague, and what to do next."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import streamlit as st

from core.errors import Notices, counted
from core.files.table import column_names
from core.options import FileSettings
from core.runs.bounded import within_limits
from core.runs.run import StoredRun
from core.tasks.classify.labelling.results import COMPARISON, LabellingResults
from core.tasks.classify.results import Applied
from pages.views.classify.dashboard import dashboard
from pages.views.classify.labelling.queue import deal_afresh
from pages.widgets import downloads, shell, text
from pages.widgets.retraining import train_again
from pages.widgets.upload import large_read_lock, uploaded


def take_away(run: StoredRun, results: LabellingResults) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        for kind in ("xlsx", "csv"):
            label = f"Your file with its labels ({kind.upper()})"
            downloads.export_button(run, results, label, f"labelled.{kind}", "labelled")
        st.caption("Every row gets a label, and a column says whether it is yours or a guess.")
    with st.expander("Share the work with a colleague", icon=":material/group:"):
        _share(run, results)
    # It is drawn only while open, or every answer would label the new file again.
    icon, key = ":material/label:", f"{run.id}-new-file"
    with st.expander("Label a new file", icon=icon, key=key, on_change="rerun") as fold:
        if fold.open:
            hint = "Each text gets a label from the model, which has learnt from all your answers."
            label, overview = "A table with a column of texts", partial(_overview, results)
            downloads.apply_to_upload(run, results, label, hint, "labelled", overview=overview)
    _offer_comparison(run, results)


def _share(run: StoredRun, results: LabellingResults) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        downloads.export_button(run, results, "The queue (XLSX)", "queue.xlsx", "queue")
        st.caption("The most useful texts come first. Any number of them can be filled in.")
    label = "The queue, with its label column filled in"
    files = uploaded(shell.workspace(), label, f"{run.id}-filled", many=False)
    read: dict[tuple[Path, ...], tuple[int, Notices]]
    read = st.session_state.setdefault(f"{run.id}-filled-read", {})
    if not files:
        read.clear()
    elif files in read:
        count, notices = read[files]
        text.warnings(notices.warnings)
        said = f"Took {counted(count, 'answer')}. Undo, on the Classes tab, takes them all back."
        st.success(said, icon=":material/done_all:")
    else:
        with text.refusals_shown(), large_read_lock(files):
            # A trial, which a host can stop if a small workbook unpacks to a huge one.
            within_limits(partial(column_names, files, FileSettings()), files)
            notices = Notices()
            read[files] = results.take_answers(files, notices), notices
            deal_afresh(run)
            st.rerun()


def _overview(results: LabellingResults, applied: Applied, write: Callable[[Path], None]) -> None:
    if found := results.dashboard(applied):
        dashboard(found, write)
    else:
        st.caption(
            "With more of the random texts labelled, the classes' shares are shown here too."
        )


def _offer_comparison(run: StoredRun, results: LabellingResults) -> None:
    why_not = results.why_no_comparison()
    with st.container(horizontal=True, vertical_alignment="center"):
        label, icon = "Compare all classifiers", ":material/leaderboard:"
        is_asked = st.button(label, icon=icon, disabled=why_not is not None)
        text.notes([why_not or "A new run trains them on your answers. This one stays as it is."])
    if is_asked:
        train_again(run, results, ", compared", COMPARISON)
