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
from core.runs.request import Request
from core.runs.workspace import Workspace
from core.samples.catalogue import SAMPLES
from core.tasks.contract import Inputs
from core.tasks.spec import FileRole, TaskSpec

_SIDES = "left", "right"
_IN_ADDRESS = "sheet", "reverse"  # Besides columns, the settings that an address may give.
_LARGE_BYTES = 2 * MEGABYTE  # Packed, as a workbook is, that may be twenty.
_reading_large_files = threading.Lock()


@dataclass(frozen=True)
class ChosenInputs:
    inputs: Inputs
    name: str
    values: dict[str, Any] = field(default_factory=dict)
    models: tuple[str, ...] = ()  # None named means the recommended ones.


def uploaded(
    workspace: Workspace,
    label: str,
    key: str,
    help_text: str | None = None,
    *,
    many: bool = True,
    chosen: Sequence[str] = (),  # The hashes of earlier uploads to start with.
) -> tuple[Path, ...]:
    """Return the files that are dropped in a box, or chosen below it from the workspace's."""
    with st.container(gap="xsmall"):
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
            contents = [(file.name, file.getvalue()) for file in files]
            kept = workspace.keep_uploads(contents, are_own=True)
            st.session_state[f"{key}-kept"] = [file.file_id for file in files], kept
        if many or not kept:
            kept = (*_earlier_uploads(workspace, label, key, kept, chosen, many=many), *kept)
    # A finished run's uploaders have keys that start with its id.
    workspace.keep_longer(kept, run_id=key.rpartition("-")[0])
    return tuple(kept)


def _earlier_uploads(
    workspace: Workspace,
    label: str,
    key: str,
    in_the_box: Sequence[Path],
    chosen: Sequence[str],
    *,
    many: bool,
) -> list[Path]:
    taken = {path.parent.name for path in in_the_box}
    own = {name: upload for name, upload in workspace.own_uploads().items() if name not in taken}
    if not own:
        return []
    chosen = [name for name in dict.fromkeys(chosen) if name in own]
    shared: dict[str, Any] = {
        "label": f"From your files: {label}",
        "options": list(own),
        "format_func": lambda name: own[name].label if name in own else name,
        "key": f"{key}-earlier",
        "placeholder": "Or choose from your files",
        "label_visibility": "collapsed",
    }
    if many:
        picked = st.multiselect(default=chosen, **shared)
    else:
        # A box that is given an index cannot be cleared.
        st.session_state.setdefault(shared["key"], next(iter(chosen), None))
        picked = [st.selectbox(index=None, **shared)]
    return [own[name].path for name in picked if name in own]


def form_address(request: Request) -> dict[str, str]:
    """Return the query that opens a task's form with the request's uploads and columns chosen."""
    roles = request.inputs.by_role().items()
    files = {role: ",".join(path.parent.name for path in paths) for role, paths in roles}
    return {"run": "new", **files, **{name: str(value) for name, value in request.values.items()}}


def in_address(role: str) -> list[str]:
    """Return the hashes that the address gives. They mean nothing outside one's own workspace."""
    return [name for name in st.query_params.get(role, "").split(",") if name]


def name_of(files: Sequence[Path]) -> str:
    return " and ".join(file.name for file in files) if len(files) < 3 else f"{len(files)} files"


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
        return {
            r.key: uploaded(
                workspace, r.title, f"{task.key}-{r.key}", r.help, chosen=in_address(r.key)
            )
            for r in roles
        }

    asked = in_address("files")
    prominent = [role for role in task.file_roles if role.is_prominent]
    if pair := task.two_files:
        with st.grid(2 + len(prominent), min_column_width=260):
            keys, many = [f"{task.key}-{side}" for side in _SIDES], pair.has_many_seconds
            (ours, theirs), hints = pair.titles, pair.hints
            first = uploaded(workspace, ours, keys[0], hints[0], many=False, chosen=asked[:1])
            second = uploaded(workspace, theirs, keys[1], hints[1], many=many, chosen=asked[1:])
            files, by_role = first + second, boxes(prominent)
    else:
        files = uploaded(workspace, task.files_help, f"{task.key}-files", chosen=asked)
        by_role = boxes(prominent)
    if folded := [role for role in task.file_roles if not role.is_prominent]:
        title, is_used = task.file_roles_title, any(in_address(role.key) for role in folded)
        with st.expander(f"{title} (optional)", is_used), st.grid(2, min_column_width=260):
            by_role |= boxes(folded)
    if not files or (pair and pair.if_only_one and not _is_complete(files, *pair.if_only_one)):
        return None
    values = _settings_asked(task) if [file.parent.name for file in files] == asked else {}
    return ChosenInputs(Inputs(files, **by_role), name_of(files), values)


def _settings_asked(task: TaskSpec) -> dict[str, Any]:
    names = (n for n in task.settings.model_fields if n.endswith("_column") or n in _IN_ADDRESS)
    return {name: st.query_params[name] for name in names if name in st.query_params}


def _is_complete(files: tuple[Path, ...], message: str, consent: str) -> bool:
    """Ask before going on with one file, since the other may be to come. A ZIP may hold both."""
    if len(files) > 1 or files[0].suffix.lower() == ".zip":
        return True
    st.info(message, icon=":material/help:")
    is_asked = in_address("files") == [files[0].parent.name]
    return st.checkbox(consent, is_asked, key=f"alone-{files[0].parent.name}")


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
        sample = SAMPLES[key]
        return ChosenInputs(sample.fetch(), sample.title, sample.values, sample.models)


def _path(task: TaskSpec, workspace: Workspace) -> ChosenInputs | None:
    typed = st.text_input("A folder or file on this computer", key=f"{task.key}-path")
    if not (typed := typed.strip().strip("\"'")):
        return None
    path = Path(os.path.expanduser(typed))  # Path.expanduser raises for an unknown ~name.
    return ChosenInputs(Inputs((path,)), path.resolve().name)
