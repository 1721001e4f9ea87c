"""The frame round every page: navigation, and whose workspace this is."""

import os
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import streamlit as st

from core.compute.device import BRIEF_SPINNING
from core.config import config
from core.errors import InputError
from core.runs.request import Request
from core.runs.workspace import Workspace
from core.samples.runs import sample_trainer
from core.tasks.catalogue import TASKS
from pages.widgets import server, visitors

os.environ.update(BRIEF_SPINNING | os.environ)

ICONS = {
    "home": ":material/home:",
    "vectors": ":material/scatter_plot:",
    "corpus": ":material/menu_book:",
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
_LATE_CLICK_SECONDS = 15
_LOGO = _FOLDER / "widgets" / "logo.svg"


def page(key: str) -> st.Page:
    """Declare a page. It has no icon, so that all of them fit across a laptop's screen."""
    return st.Page(_FOLDER / f"{key}.py", title=_TITLES[key], default=key == "home")


@asynccontextmanager
async def lifespan(app: st.App) -> AsyncIterator[None]:
    """Start on the samples as the server starts, before anyone has come."""
    with suppress(InputError):  # The first page will say what is wrong with the settings.
        server.read_settings()
        _prepare_samples()
    server.open_browser()
    yield


@st.cache_resource(show_spinner=False)
def _prepare_samples() -> None:
    if config().prepare_samples:
        sample_trainer.prepare()


def draw() -> None:
    _navigation().run()


def _navigation() -> st.Page:
    st.set_page_config(page_icon=_LOGO, layout="wide")
    chosen = st.navigation([page(key) for key in _TITLES], position="top")
    st.session_state["page"] = next(key for key in _TITLES if _TITLES[key] == chosen.title)
    st.set_page_config("Wordbench" if chosen.title == "Home" else f"{chosen.title} · Wordbench")
    st.logo(_LOGO)
    st.html(_FOLDER / "widgets" / "style.css")
    with st.container(key="unseen"):
        st.html(_FOLDER / "widgets" / "history.html", unsafe_allow_javascript=True)
    server.check()
    _prepare_samples()
    _forget_uploads_on_leaving(chosen.title, st.query_params.get("run"))
    st.session_state["workspace"] = visitors.own_workspace()
    return chosen


def _forget_uploads_on_leaving(title: str, run: str | None) -> None:
    """Free a page's uploads on leaving it. A new run's are kept a while, for a late click."""
    now = time.monotonic()
    last_title, last_run, since = st.session_state.setdefault("last_place", (title, run, now))
    if (last_title, last_run) == (title, run):
        return
    has_left_a_run = last_run not in (None, "new") and now - since > _LATE_CLICK_SECONDS
    if last_title != title or (run and has_left_a_run):
        server.forget_uploads()
    st.session_state["last_place"] = title, run, now


def workspace() -> Workspace:
    """Return the visitor's workspace."""
    found: Workspace = st.session_state["workspace"]
    return found


def open_run(task: str, run_id: str) -> None:
    st.switch_page(page(task), query_params={"run": run_id})


def train(request: Request, name: str) -> None:
    """Start the run and go to its page. A double click starts it once."""
    open_run(request.task, workspace().start_once(request, name))
