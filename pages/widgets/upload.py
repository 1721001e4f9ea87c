"""Getting a task's files: uploaded, pasted, a sample, or a path when not hosted."""

import os
import threading
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import streamlit as st

from core.catalogue import CorpusSettings, TaskSpec
from core.config import MEGABYTE, config
from core.files.source import files_at
from core.runs.workspace import Workspace
from core.samples.catalogue import SAMPLES
from core.task import Inputs

_OPTIONAL_FILES = {
    "valid": ("Validation file", "Picks the best model. Without it, some data is held out."),
    "test": ("Test file", "Only scored, never learned from."),
}
_TWO_FILES: dict[str, list[tuple[str, str | None]]] = {
    "match": [
        ("Your catalogue", None),
        ("The other catalogue", "Not needed to find the duplicates in one table."),
    ],
    "translate": [
        ("Texts to translate, or a table of pairs", "A text on each line, or two columns."),
        ("Their translations, line for line", "Leave it out if the first file has both sides."),
    ],
}
_PAIRS = (
    "Known pairs (optional)",
    "An id from each table, and a 1/0 column unless every pair is a match. "
    "Or a workbook from an earlier run, with its decisions filled in.",
)
_SEARCH_FILES = {
    "queries": ("Queries", "One on each line, or a table with their ids and texts."),
    "labels": ("Judgements", "A query, a document's id and a grade on each row, or TREC's qrels."),
    "test": ("Judgements to test on", "Only scored, never learned from."),
    "links": ("Links", "On each row, the ids of a document and of one that it links to."),
}

_MUCH = 2 * MEGABYTE  # Packed, as a workbook is, that may be twenty.
_reading_much = threading.Lock()


@dataclass(frozen=True)
class Chosen:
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


def in_turn(paths: Sequence[Path]) -> AbstractContextManager[object]:
    """The server reads one visitor's large files at a time, since several could fill its memory."""
    size = sum(file.stat().st_size for path in paths for _, file in files_at(path))
    return _reading_much if size > _MUCH else nullcontext()


def choose_inputs(task: TaskSpec, workspace: Workspace) -> Chosen | None:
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


def _uploads(task: TaskSpec, workspace: Workspace) -> Chosen | None:
    roles: dict[str, tuple[Path, ...]] = {}
    if sides := _TWO_FILES.get(task.key):
        with st.grid(2 + ("labels" in task.accepts), min_column_width=260):
            first, second = (
                uploaded(workspace, label, f"{task.key}-{side}", hint, many=False)
                for side, (label, hint) in zip(("left", "right"), sides, strict=True)
            )
            if "labels" in task.accepts:
                roles["labels"] = uploaded(workspace, _PAIRS[0], f"{task.key}-labels", _PAIRS[1])
        files = first + second
    else:
        files = uploaded(workspace, task.files_help, f"{task.key}-files")
    offered = _SEARCH_FILES if "queries" in task.accepts else _OPTIONAL_FILES
    if optional := {role: about for role, about in offered.items() if role in task.accepts}:
        title = (
            "Queries, judgements and links"
            if offered is _SEARCH_FILES
            else "Validation and test files"
            if "valid" in optional
            else "Test file"
        )
        with st.expander(f"{title} (optional)"), st.grid(2, min_column_width=260):
            for role, (label, hint) in optional.items():
                roles[role] = uploaded(workspace, label, f"{task.key}-{role}", hint)
    if not files or (task.key == "match" and not _is_ready_to_match(files)):
        return None
    name = " and ".join(file.name for file in files) if len(files) < 3 else f"{len(files)} files"
    return Chosen(Inputs(files, **roles), name)


def _is_ready_to_match(files: tuple[Path, ...]) -> bool:
    """With one catalogue, the other may be still to come. An archive may hold both."""
    if len(files) > 1 or files[0].suffix.lower() == ".zip":
        return True
    st.info(
        "That is one catalogue. Add the other to match them, or look for duplicates in this one.",
        icon=":material/help:",
    )
    return st.checkbox("Find duplicates in this table", key=f"alone-{files[0].parent.name}")


def _pasted(task: TaskSpec, workspace: Workspace) -> Chosen | None:
    typed = st.text_area("Your text", height=200, key=f"{task.key}-pasted")
    if not typed.strip():
        return None
    # The byte-order mark leaves no encoding to guess.
    data = typed.encode("utf-8-sig", errors="replace")
    return Chosen(Inputs(workspace.keep_uploads([("Pasted text.txt", data)])), "Pasted text")


def _sample(task: TaskSpec, workspace: Workspace) -> Chosen:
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
        return Chosen(SAMPLES[key].fetch(), SAMPLES[key].title, SAMPLES[key].values)


def _path(task: TaskSpec, workspace: Workspace) -> Chosen | None:
    typed = st.text_input("A folder or file on this computer", key=f"{task.key}-path")
    if not (typed := typed.strip().strip("\"'")):
        return None
    path = Path(os.path.expanduser(typed))  # Path.expanduser raises for an unknown ~name.
    return Chosen(Inputs((path,)), path.resolve().name)
