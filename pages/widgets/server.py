"""What the server settles before any page is drawn: its settings, its names and its uploads."""

import logging
import os
import threading
import webbrowser
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import urlsplit

import streamlit as st
from starlette.exceptions import HTTPException
from streamlit import config as streamlit_config
from streamlit.errors import StreamlitSecretNotFoundError
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFileRec

from core.cli.launcher import LOCAL_HOSTS
from core.config import MEGABYTE, PREFIX, VARIABLES, config
from core.errors import InputError, unknown_choice
from core.runs.storage import megabytes_of
from pages.widgets import text

_UPLOADS_SHARE = 0.2  # Of the memory, for what all the open pages have been sent.
_log = logging.getLogger(__name__)
_admitting = threading.Lock()


def check() -> None:
    """Draw only the refusal if a setting cannot be read, or if the server has no such name."""
    try:
        read_settings()
        if not config().hosted:
            _refuse_other_names()
        _limit_uploads()
    except InputError as refusal:
        _log.error("%s", refusal)
        st.title("Wordbench cannot start", anchor=False)
        text.refusal(refusal)
        st.stop()


def read_settings() -> None:
    _take_secrets()
    # `streamlit run` listens on every interface, so strangers are assumed by default.
    os.environ["WORDBENCH_HOSTED"] = os.environ.get("WORDBENCH_HOSTED", "").strip() or "true"


def open_browser() -> None:
    """Open the app, which Streamlit does not do for one that has a lifespan."""
    if not st.get_option("server.headless"):
        address = (
            f"http://localhost:{st.get_option('server.port')}/{st.get_option('server.baseUrlPath')}"
        )
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()


def _take_secrets() -> None:
    """Streamlit puts only a top-level string or number in the environment, and never a boolean."""
    try:
        secrets = st.secrets.to_dict()
    except StreamlitSecretNotFoundError as error:
        if error.error_id == "no-secrets-found":
            return
        # Visitors see this, so the path and the parser's words are left to Streamlit's own log.
        cause = "they are not valid TOML, so their settings cannot be read"
        raise InputError("The server's secrets", cause, "Its log says where.") from error
    for variable, value in _settings_in(secrets):
        if variable not in VARIABLES:
            raise unknown_choice("The server's secrets", "setting", variable, VARIABLES)
        if not isinstance(value, str | int | float):
            raise InputError(variable, "it is not one value", "Give a text, a number or a boolean.")
        os.environ[variable] = str(value)


def _settings_in(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, object]]:
    """Find them at any depth, since in TOML a line added at the end lands in the last table."""
    for key, value in table.items():
        name = key.upper() if key.upper().startswith(PREFIX) else prefix + key.upper()
        if name.startswith(PREFIX):
            yield name, value
        elif isinstance(value, Mapping):
            yield from _settings_in(value, PREFIX if f"{name}_" == PREFIX else "")


def _refuse_other_names() -> None:
    """Streamlit then turns such connections away, but this one was made before it knew."""
    if not st.get_option("server.allowedHosts"):
        streamlit_config.set_option("server.allowedHosts", LOCAL_HOSTS)
    name = urlsplit(f"//{st.context.headers.get('Host', 'localhost')}").hostname or ""
    if st.get_option("server.allowedHosts") == LOCAL_HOSTS and name.rstrip(".") not in LOCAL_HOSTS:
        remedy = "Open it at localhost, or add the name to Streamlit's server.allowedHosts."
        raise InputError(name, "this server for one person does not answer to that name", remedy)


def _limit_uploads() -> None:
    # An uploader's own limit is only the browser's, and Streamlit keeps each file in memory.
    streamlit_config.set_option("server.maxUploadSize", _most_upload_megabytes())
    context = get_script_run_ctx()
    files = context.uploaded_file_mgr if context else None
    if not config().hosted or not isinstance(files, MemoryUploadedFileManager):
        return

    def add_if_it_fits(session_id: str, file: UploadedFileRec) -> None:
        with _admitting:
            held = {
                session: sum(megabytes_of(len(other.data)) for other in list(stored.values()))
                for session, stored in list(files.file_storage.items())
            }
            size, most = len(file.data) / MEGABYTE, _most_upload_megabytes()
            most_in_all = max(most, _UPLOADS_SHARE * config().memory_mb)
            if held.get(session_id, 0) + size > most or sum(held.values()) + size > most_in_all:
                raise HTTPException(413, "The uploads pass this server's limit.")
            MemoryUploadedFileManager.add_file(files, session_id, file)

    files.add_file = add_if_it_fits  # type: ignore[method-assign]


def _most_upload_megabytes() -> int:
    return max(config().max_input_mb, config().max_run_mb)


def forget_uploads() -> None:
    """Free this session's files, which Streamlit keeps even when their uploaders have gone."""
    if context := get_script_run_ctx():
        context.uploaded_file_mgr.remove_session_files(context.session_id)
