"""The frame round every page: navigation, and whose workspace this is."""

import os
import secrets
from pathlib import Path

import streamlit as st

from core.config import config
from core.runs.workspace import Workspace
from core.tasks import TASKS

# `streamlit run` listens on every interface, so the app assumes strangers unless told otherwise.
os.environ["WORDBENCH_HOSTED"] = os.environ.get("WORDBENCH_HOSTED") or "true"

ICONS = {
    "home": ":material/home:",
    "vectors": ":material/scatter_plot:",
    "lm": ":material/auto_stories:",
    "classify": ":material/label:",
    "match": ":material/compare_arrows:",
    "search": ":material/search:",
    "topics": ":material/category:",
    "tag": ":material/sell:",
    "translate": ":material/translate:",
    "learn": ":material/school:",
    "runs": ":material/folder_open:",
}
_TITLES = {key: TASKS[key].title if key in TASKS else key.capitalize() for key in ICONS}
_FOLDER = Path(__file__).resolve().parents[1]
_LOGO = _FOLDER / "widgets" / "logo.svg"

# Hosts may drop cookies, so the token lives in localStorage. A new browser takes the proposed one.
_TOKEN_SCRIPT = """
export default function ({ data, setStateValue }) {
    let token = data.proposed;
    try {
        token = localStorage.getItem("wordbench-token") || token;
        localStorage.setItem("wordbench-token", token);
    } catch (storageIsBlocked) {}
    if (token !== data.confirmed) setStateValue("token", token);
}
"""


def page(key: str) -> st.Page:
    """With no icon, so that all of them fit across a laptop's screen."""
    return st.Page(_FOLDER / f"{key}.py", title=_TITLES[key], default=key == "home")


def navigation() -> st.Page:
    st.set_page_config(page_icon=_LOGO, layout="wide")
    chosen = st.navigation([page(key) for key in _TITLES], position="top")
    st.set_page_config("Wordbench" if chosen.title == "Home" else f"{chosen.title} · Wordbench")
    st.logo(_LOGO)
    st.html(_FOLDER / "widgets" / "style.css")
    st.session_state["workspace"] = _visitor_workspace() if config().hosted else Workspace.local()
    return chosen


def workspace() -> Workspace:
    """Every page begins here."""
    if "workspace" not in st.session_state:
        # A server's first deep link runs the page's file directly, passing app.py by.
        navigation()
        st.rerun()
    found: Workspace = st.session_state["workspace"]
    return found


def is_workspace_known() -> bool:
    """False for the moment before a browser has given its token."""
    return not config().hosted or "confirmed_token" in st.session_state


def open_run(task: str, run_id: str) -> None:
    st.switch_page(page(task), query_params={"run": run_id})


def _visitor_workspace() -> Workspace:
    proposed = st.session_state.setdefault("proposed_token", secrets.token_urlsafe(32))
    keeper = st.components.v2.component("workspace_token", js=_TOKEN_SCRIPT)
    data = {"proposed": proposed, "confirmed": st.session_state.get("confirmed_token")}
    token = keeper(data=data, key="token_keeper", on_token_change=lambda: None).token
    if isinstance(token, str) and len(token) >= len(proposed):
        st.session_state["confirmed_token"] = token
    return Workspace.private(st.session_state.get("confirmed_token", proposed))
