"""Taking results away. A file is made only when its button is pressed."""

import re
import tempfile
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

import streamlit as st

from core.errors import Notices
from core.files.applied import Applied
from core.files.table import column_names
from core.options import FileSettings
from core.runs.bounded import watched, within_limits
from core.runs.report import methods
from core.runs.run import StoredRun, apply_with_notices, write_applied
from core.tasks.results import Results
from pages.widgets import shell, text
from pages.widgets.forms import FormInputs
from pages.widgets.tables import preview
from pages.widgets.upload import large_read_lock, uploaded


def download(
    label: str,
    file_name: str,
    write: Callable[[Path], None],
    key: str,
    help_text: str | None = None,
) -> None:
    def contents() -> bytes:
        with tempfile.TemporaryDirectory() as folder, watched():
            write(path := Path(folder) / file_name)
            return path.read_bytes()

    st.download_button(
        label,
        contents,
        file_name,
        key=key,
        help=help_text,
        icon=":material/download:",
        on_click="ignore",
    )


def file_stem(run: StoredRun) -> str:
    return re.sub(r"\W+", "-", run.manifest.name)[:50].strip("-").lower() or "run"


def export_button(
    run: StoredRun,
    results: Results,
    label: str,
    ending: str,
    file_format: str | None = None,
    hint: str | None = None,
) -> None:
    def write(to: Path) -> None:
        run.export(to, results.key, file_format)

    download(label, f"{file_stem(run)}-{ending}", write, f"{run.id}-{label}", hint)


def zip_button(run: StoredRun, label: str = "Whole run") -> None:
    kind = "with" if run.manifest.has_texts else "without"
    hint = "To keep, or to open again on the Runs page."
    name = f"{file_stem(run)}-run-{kind}-texts.zip"
    download(f"{label}, {kind} texts (ZIP)", name, run.export, f"{run.id}-zip", hint)


def methods_paragraph(run: StoredRun, results: Results) -> None:
    with st.expander("A methods paragraph", key="methods", on_change="rerun") as fold:
        if fold.open:
            with st.spinner("Writing…"):
                st.code(methods(run.manifest, results), language=None, wrap_lines=True)


def apply_to_upload(
    run: StoredRun,
    results: Results,
    label: str,
    hint: str,
    ending: str,
    values: Mapping[str, object] | None = None,
    *,
    has_text_column: bool = True,
    more_choices: Sequence[str] = (),
    own_format: tuple[str, str] | None = None,  # A name and an ending, besides the tables'.
    overview: Callable[[Applied, Callable[[Path], None]], None] | None = None,  # With its writer.
) -> None:
    files = uploaded(shell.workspace(), label, f"{run.id}-apply", hint)
    if not files:
        return
    choices = [
        *["text_column"] * has_text_column,
        *more_choices,
        *run.spec.settings.format_fields(),
    ]
    form = FormInputs(run.spec.settings, f"{run.id}-{files[0].parent.name}", only=choices)
    with text.refusals_shown():
        with st.expander("Column, encoding, sheet and header", type="compact"):
            form.draw(_column_names(files, run.spec.settings.parse(form.changes())))
        chosen = {**(values or {}), **form.changes()}
        if "best_only" in run.spec.settings.model_fields:
            title = "Only add the best result to each of my rows"
            chosen["best_only"] = st.toggle(title, key=f"{run.id}-best-only")
        applied, notices = _applied(run.folder, results.key, files, chosen, results.journal.size)
        text.warnings(notices.warnings)
        text.notes(notices.notes)
        preview(applied.frame.head(200), "The result")

        def write(to: Path) -> None:
            within_limits(partial(write_applied, run.folder, results.key, applied, to), files)

        # The first is the user's own file, given back whole.
        suffixes = dict.fromkeys(filter(None, [applied.original_suffix, ".xlsx", ".csv"]))
        formats = {suffix[1:]: suffix[1:].upper() for suffix in suffixes}
        formats |= {own_format[1]: own_format[0]} if own_format else {}
        with st.container(horizontal=True):
            for suffix, kind in formats.items():
                name = f"{files[0].stem}-{ending}.{suffix}"
                title = f"{ending.capitalize()} file ({kind})"
                download(title, name, write, f"applied-{suffix}")
        text.notes(applied.format_notes)
        if overview:
            overview(applied, write)


@st.cache_data(max_entries=32, ttl=900, show_spinner=False)
def _column_names(files: tuple[Path, ...], settings: FileSettings) -> list[list[str]]:
    with large_read_lock(files):
        return within_limits(partial(column_names, files, settings), files)


@st.cache_data(max_entries=4, ttl=900, show_spinner="Working through the file…")
def _applied(
    folder: Path, model: str, files: tuple[Path, ...], values: dict[str, object], journal_size: int
) -> tuple[Applied, Notices]:
    """Apply the model. The journal's size is in the cache's key, so that a new answer shows."""
    with large_read_lock(files):
        return within_limits(partial(apply_with_notices, folder, model, files, values), files)
