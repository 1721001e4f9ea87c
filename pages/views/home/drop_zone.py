"""One box for any file, and the files that were dropped before. The address says which are open."""

from collections.abc import Mapping, Sequence

import streamlit as st

from core.config import config
from core.errors import InputError
from core.runs.uploads import Upload
from core.runs.workspace import Workspace
from pages.widgets import server, text, visitors
from pages.widgets.upload import in_address

_FILES, _SHEET = "files", "sheet"
_MOST_UNSCROLLED = 8
_INVITATION = (
    "**Drop any file** to see what is in it, and what you can train on it: a spreadsheet, "
    "documents, a ZIP, or two catalogues."
)


@st.fragment
def drop_zone(workspace: Workspace) -> None:
    _take_files(workspace)
    own, asked = workspace.own_uploads(), list(dict.fromkeys(in_address(_FILES)))
    shown = [own[name] for name in asked if name in own]
    if own:
        _file_bar(workspace, own, shown)
    if problem := st.session_state.pop("drop-refusal", None):
        text.refusal(problem)
    if len(shown) < len(asked) and visitors.is_known():
        st.caption("A file in this address is not in your workspace. Drop it here to see it.")
    if shown:
        # Only now, since the readers of every task come with it.
        from pages.views.home.dashboard import dashboard

        paths = tuple(upload.path for upload in shown)
        workspace.keep_longer(paths)
        with text.refusals_shown():
            dashboard(paths, st.query_params.get(_SHEET))


def _take_files(workspace: Workspace) -> None:
    """Move what is dropped into the workspace, and leave an empty box for the next file."""
    key = f"drop-{st.session_state.setdefault('drops', 0)}"

    def keep() -> None:
        if not (files := st.session_state[key]):
            return
        try:
            paths = workspace.keep_uploads([(f.name, f.getvalue()) for f in files], are_own=True)
            _show([path.parent.name for path in paths])
        except InputError as problem:
            st.session_state["drop-refusal"] = problem
        st.session_state["drops"] += 1
        server.forget_uploads()

    st.file_uploader(
        _INVITATION,
        accept_multiple_files=True,
        key=key,
        on_change=keep,
        max_upload_size=config().max_input_mb,
    )


def _show(hashes: Sequence[str]) -> None:
    st.query_params.pop(_SHEET, None)
    if hashes:
        st.query_params[_FILES] = ",".join(dict.fromkeys(hashes))
    else:
        st.query_params.pop(_FILES, None)


def _file_bar(workspace: Workspace, own: Mapping[str, Upload], shown: Sequence[Upload]) -> None:
    st.session_state["drop-shown"] = [upload.id for upload in shown]
    with st.container(horizontal=True, vertical_alignment="center"):
        st.multiselect(
            "Your files",
            list(own),
            format_func=lambda name: own[name].label if name in own else name,
            key="drop-shown",
            on_change=lambda: _show(st.session_state["drop-shown"]),
            placeholder="Open one of your files",
            label_visibility="collapsed",
        )
        with st.popover("Delete files", icon=":material/delete:", key="drop-deleting"):
            _deleting(workspace, own)
        if shown:
            st.button("Close", "drop-close", icon=":material/close:", on_click=_show, args=([],))


def _deleting(workspace: Workspace, own: Mapping[str, Upload]) -> None:
    """Ask for ticks and then a click, so that a second click cannot reach a file that moves up."""

    def delete() -> None:
        for name in (name for name in own if st.session_state.pop(f"drop-tick-{name}", False)):
            try:
                workspace.delete_upload(own[name])
            except InputError as problem:
                st.session_state["drop-refusal"] = problem
        left = workspace.own_uploads()
        if not all(name in left for name in in_address(_FILES)):
            _show([name for name in in_address(_FILES) if name in left])

    with st.form("drop-delete", border=False, clear_on_submit=True):
        with st.container(height=280 if len(own) > _MOST_UNSCROLLED else "content", border=False):
            for name, upload in own.items():
                about = f"{_size(upload.size)}, {upload.uploaded:%d %b %H:%M}"
                st.checkbox(f"{text.plain(upload.label)} · {about}", key=f"drop-tick-{name}")
        st.caption("A run keeps its own copy of the data, until you delete that run.")
        st.form_submit_button("Delete the ticked files", on_click=delete)


def _size(size: int) -> str:
    return f"{size / 1e6:,.1f} MB" if size >= 1e6 else f"{max(size / 1e3, 1):.0f} kB"
