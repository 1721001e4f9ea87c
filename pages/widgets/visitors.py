"""Whose workspace this is: the one user's, a signed-in person's, or a browser's."""

import secrets

import streamlit as st

from core.config import config
from core.errors import counted
from core.runs.workspace import Workspace, clear_idle_workspaces

# Hosts may drop cookies, so the token lives in localStorage. A new browser takes the proposed one.
# Pages call the token the workspace's key.
_TOKEN_SCRIPT = """
export default function ({ data, setStateValue }) {
    let token = data.entered || data.proposed;
    try {
        token = data.entered || localStorage.getItem("wordbench-token") || token;
        localStorage.setItem("wordbench-token", token);
    } catch (storageIsBlocked) {}
    if (token !== data.confirmed) setStateValue("token", token);
}
"""


def own_workspace() -> Workspace:
    """Return the visitor's workspace, or stop the page if they must sign in and have not."""
    if config().require_sign_in and not is_signed_in():
        _ask_to_sign_in()
        st.stop()
    if not config().hosted:
        return Workspace.local()
    if is_signed_in():
        workspace = Workspace.of_person(str(st.user["iss"]), str(st.user["sub"]))
    else:
        workspace = Workspace.private(_browser_token())
    workspace.mark_used()
    _clear_hourly()
    return workspace


def is_signed_in() -> bool:
    return bool(st.user.get("is_logged_in"))


def is_known() -> bool:
    """False for the moment before a browser has given its token."""
    return not config().hosted or is_signed_in() or "confirmed_token" in st.session_state


def lifetime(workspace: Workspace) -> str:
    """Say how long results last here, or nothing if they last until they are deleted."""
    risks = ["this host may clear its disk at any time"] * config().temporary
    if days := round(workspace.days_kept):
        risks.append(f"a workspace is deleted after {counted(days, 'day')} without a visit")
    said = [f"Results here are temporary: {', and '.join(risks)}. Download what you want to keep."]
    reminder = "Browsers can forget a workspace within a week, so save its key, on the Runs page."
    return " ".join(said * bool(risks) + [reminder] * (config().hosted and not is_signed_in()))


def account(workspace: Workspace) -> None:
    """Who can open this workspace and for how long, with a way to sign in or out."""
    if not config().hosted:
        st.caption("Your text never leaves this computer." * (config().scheduler is None))
        return
    opener = "you" if is_signed_in() else "this browser, or its key,"
    st.caption(
        f"Your files and runs stay on this server, in a workspace that only {opener} can open. "
        + lifetime(workspace)
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        if is_signed_in():
            st.button("Sign out", icon=":material/logout:", on_click=st.logout)
            st.text(st.user.get("name") or st.user.get("email") or "")
            return
        _offer_the_key(workspace)
        if _offers_sign_in():
            st.button("Sign in", icon=":material/login:", on_click=st.login)
            st.caption("To have a workspace that you can open from any browser.")


def _offer_the_key(workspace: Workspace) -> None:
    """Show the key as text. A link would be kept in logs, and could be sent to a victim."""
    if not is_known():
        return
    key = st.session_state["confirmed_token"]
    with st.popover("Workspace key", icon=":material/key:"):
        st.caption("It opens this workspace in any browser, for anyone who has it.")
        st.code(key, language=None)
        st.download_button("Save the key", key, "wordbench-key.txt", on_click="ignore")
        with st.form("open-by-key", border=False, clear_on_submit=True):
            entered = st.text_input("The key of a workspace to open", type="password").strip()
            if workspace.run_ids():
                st.caption("Save the key above first: you will need it to come back to these runs.")
            if st.form_submit_button("Open that workspace"):
                if Workspace.private(entered).folder.exists():
                    st.session_state["entered_token"] = entered
                    st.rerun()
                st.error("No workspace here has that key. It is mistyped, or has expired.")


def _offers_sign_in() -> bool:
    return "is_logged_in" in st.user


def _ask_to_sign_in() -> None:
    st.title("Wordbench", anchor=False)
    if _offers_sign_in():
        st.button("Sign in", type="primary", icon=":material/login:", on_click=st.login)
    else:
        st.error("This server requires a sign-in, but its secrets have no [auth] section.")


def _browser_token() -> str:
    proposed = st.session_state.setdefault("proposed_token", secrets.token_urlsafe(32))
    keeper = st.components.v2.component("workspace_token", js=_TOKEN_SCRIPT)
    entered = st.session_state.get("entered_token")
    data = {
        "proposed": proposed,
        "entered": entered,
        "confirmed": st.session_state.get("confirmed_token"),
    }
    token = keeper(data=data, key="token_keeper", on_token_change=lambda: None).token
    if token == entered:  # The browser has stored it.
        st.session_state.pop("entered_token", None)
    if isinstance(token, str) and len(token) >= len(proposed):
        st.session_state["confirmed_token"] = token
    return str(entered or st.session_state.get("confirmed_token", proposed))


@st.cache_resource(ttl=3600, show_spinner=False)
def _clear_hourly() -> None:
    clear_idle_workspaces()
