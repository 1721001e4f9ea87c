"""Getting a task's files: uploaded, pasted, a sample, or a path when not hosted."""

import os
import threading
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import streamlit as st

from core.config import MEGABYTE, config
from core.files.source import files_at
from core.options import CorpusSettings
from core.runs.workspace import Workspace
from core.samples.catalogue import SAMPLES
from core.tasks.contract import Inputs
from core.tasks.spec import FileRole, TaskSpec

_SIDES = "left", "right"
_LARGE_BYTES = 2 * MEGABYTE  # Packed, as a workbook is, that may be twenty.
_reading_large_files = threading.Lock()


@dataclass(frozen=True)
class ChosenInputs:
    inputs: Inputs
    name: str
    values: dict[str, Any] = field(default_factory=dict)


def uploaded(
    workspace: Workspace, label: str, key: str, help_text: str | None = None, *, many: bool = True
) -> tuple[Path, ...]:
    given = st.file_uploader(
        label,
        accept_multiple_files=many,
        key=key,
        help=help_text,
        max_upload_size=config().max_input_mb,
    )
    files = given if isinstance(given, list) else [given] if given else []
    # Hashing a large upload on every rerun would make the whole page slow.
    identity, kept = st.session_state.get(f"{key}-kept", (None, ()))
    if identity != [file.file_id for file in files] or not all(path.exists() for path in kept):
        kept = workspace.keep_uploads([(file.name, file.getvalue()) for file in files])
        st.session_state[f"{key}-kept"] = [file.file_id for file in files], kept
    # A finished run's uploaders have keys that start with its id.
    workspace.keep_longer(kept, run_id=key.rpartition("-")[0])
    return tuple(kept)


def large_read_lock(paths: Sequence[Path]) -> AbstractContextManager[object]:
    """Let the server read one visitor's large files at a time, since several could fill it."""
    size = sum(file.stat().st_size for path in paths for _, file in files_at(path))
    return _reading_large_files if size > _LARGE_BYTES else nullcontext()


def choose_inputs(task: TaskSpec, workspace: Workspace) -> ChosenInputs | None:
    takes_text = issubclass(task.settings, CorpusSettings)
    ways = {"Upload": _uploads, "Paste": _pasted, "Sample": _sample, "Folder": _path}
    offered = ["Upload", *["Paste"] * takes_text, "Sample"]
    offered += ["Folder"] * (takes_text and not config().hosted)
    way = st.segmented_control(
        "Source",
        offered,
        default="Sample" if "sample" in st.query_params else "Upload",
        required=True,
        key=f"{task.key}-source",
        label_visibility="collapsed",
    )
    return ways[way or "Upload"](task, workspace)


def _uploads(task: TaskSpec, workspace: Workspace) -> ChosenInputs | None:
    def boxes(roles: list[FileRole]) -> dict[str, tuple[Path, ...]]:
        return {r.key: uploaded(workspace, r.title, f"{task.key}-{r.key}", r.help) for r in roles}

    prominent = [role for role in task.file_roles if role.is_prominent]
    if pair := task.two_files:
        with st.grid(2 + len(prominent), min_column_width=260):
            first, second = (
                uploaded(workspace, title, f"{task.key}-{side}", hint, many=False)
                for side, title, hint in zip(_SIDES, pair.titles, pair.hints, strict=True)
            )
            files, by_role = first + second, boxes(prominent)
    else:
        files, by_role = uploaded(workspace, task.files_help, f"{task.key}-files"), boxes(prominent)
    if folded := [role for role in task.file_roles if not role.is_prominent]:
        with st.expander(f"{task.file_roles_title} (optional)"), st.grid(2, min_column_width=260):
            by_role |= boxes(folded)
    if not files or (pair and pair.if_only_one and not _is_complete(files, *pair.if_only_one)):
        return None
    name = " and ".join(file.name for file in files) if len(files) < 3 else f"{len(files)} files"
    return ChosenInputs(Inputs(files, **by_role), name)


def _is_complete(files: tuple[Path, ...], message: str, consent: str) -> bool:
    """Ask before going on with one file, since the other may be to come. A ZIP may hold both."""
    if len(files) > 1 or files[0].suffix.lower() == ".zip":
        return True
    st.info(message, icon=":material/help:")
    return st.checkbox(consent, key=f"alone-{files[0].parent.name}")


def _pasted(task: TaskSpec, workspace: Workspace) -> ChosenInputs | None:
    typed = st.text_area("Your text", height=200, key=f"{task.key}-pasted")
    if not typed.strip():
        return None
    # The byte-order mark leaves no encoding to guess.
    data = typed.encode("utf-8-sig", errors="replace")
    return ChosenInputs(Inputs(workspace.keep_uploads([("Pasted text.txt", data)])), "Pasted text")


def _sample(task: TaskSpec, workspace: Workspace) -> ChosenInputs:
    keys = [key for key, sample in SAMPLES.items() if sample.task == task.key]
    key = st.radio(
        "Sample",
        keys,
        index=keys.index(asked) if (asked := st.query_params.get("sample")) in keys else 0,
        format_func=lambda key: SAMPLES[key].title,
        captions=[SAMPLES[key].description for key in keys],
        key=f"{task.key}-sample",
        label_visibility="collapsed",
    )
    with st.spinner("Fetching the sample…"):
        return ChosenInputs(SAMPLES[key].fetch(), SAMPLES[key].title, SAMPLES[key].values)


def _path(task: TaskSpec, workspace: Workspace) -> ChosenInputs | None:
    typed = st.text_input("A folder or file on this computer", key=f"{task.key}-path")
    if not (typed := typed.strip().strip("\"'")):
        return None
    path = Path(os.path.expanduser(typed))  # Path.expanduser raises for an unknown ~name.
    return ChosenInputs(Inputs((path,)), path.resolve().name)
