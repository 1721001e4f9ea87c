"""The frame round every page: navigation, and whose workspace this is."""

import os
from pathlib import Path

import streamlit as st

from core.device import BRIEF_SPINNING
from core.runs.workspace import Workspace
from core.tasks import TASKS
from pages.widgets import visitors

# `streamlit run` listens on every interface, so the app assumes strangers unless told otherwise.
os.environ["WORDBENCH_HOSTED"] = os.environ.get("WORDBENCH_HOSTED") or "true"
os.environ.update(BRIEF_SPINNING | os.environ)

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


def page(key: str) -> st.Page:
    """With no icon, so that all of them fit across a laptop's screen."""
    return st.Page(_FOLDER / f"{key}.py", title=_TITLES[key], default=key == "home")


def navigation() -> st.Page:
    st.set_page_config(page_icon=_LOGO, layout="wide")
    chosen = st.navigation([page(key) for key in _TITLES], position="top")
    st.set_page_config("Wordbench" if chosen.title == "Home" else f"{chosen.title} · Wordbench")
    st.logo(_LOGO)
    st.html(_FOLDER / "widgets" / "style.css")
    st.session_state["workspace"] = visitors.own_workspace()
    return chosen


def workspace() -> Workspace:
    """Every page begins here."""
    if "workspace" not in st.session_state:
        # A server's first deep link runs the page's file directly, passing app.py by.
        navigation()
        st.rerun()
    found: Workspace = st.session_state["workspace"]
    return found


def open_run(task: str, run_id: str) -> None:
    st.switch_page(page(task), query_params={"run": run_id})
