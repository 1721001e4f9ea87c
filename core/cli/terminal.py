"""What the command line prints. Users' text is never read as markup."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Self

from core.compute.device import DEVICE_NAMES
from core.errors import InputError
from core.options import Form
from core.runs.manifest import Manifest, read_manifest
from core.tasks.catalogue import TASKS, task_spec

if TYPE_CHECKING:  # An answer is printed without Rich, and need not wait for its import.
    from rich.progress import Progress
    from rich.table import Table


def printable(text: str) -> str:
    """Replace the control characters that a terminal would obey."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", text)


def notices(notes: Iterable[str], warnings: Iterable[str]) -> None:
    for line in [*notes, *(f"Warning: {warning}" for warning in warnings)]:
        print(printable(line), file=sys.stderr)


def _bar() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    console = Console(stderr=True)
    columns = (
        TextColumn("{task.description}"),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
    )
    return Progress(*columns, console=console, transient=True, disable=not console.is_terminal)


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float], None]]:
    with _bar() as bar:
        task = bar.add_task(title, total=1)
        yield lambda done: bar.update(task, completed=done)


class TrainingDisplay:
    """Shows a bar on a terminal, or else a line for each stage, and prints notices as they come."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._said: set[str] = set()
        self._bar = _bar()
        self._task = self._bar.add_task("Starting", total=1)

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __call__(self, stage: str, done: float) -> None:
        self._bar.update(self._task, description=stage, completed=done)
        if stage not in self._said:
            self._said.add(stage)
            self._say_new_notices()
            if self._bar.disable:
                print(f"{stage}…", file=sys.stderr)

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self._bar.stop()
        if kind is not InputError and self._said:
            if unfit := read_manifest(self._folder).unfit:  # Only now: a later model may do better.
                notices([], [unfit])
            self._say_new_notices()
        if kind is KeyboardInterrupt:
            print(printable(f"To go on later: wordbench resume {self._folder}"), file=sys.stderr)

    def _say_new_notices(self) -> None:
        manifest = read_manifest(self._folder)
        notices(
            (note for note in manifest.notes if note not in self._said),
            (warning for warning in manifest.other_warnings if warning not in self._said),
        )
        self._said.update(manifest.notes, manifest.warnings)


def scores(manifest: Manifest) -> None:
    if not task_spec(manifest.task).metrics:
        print(f"Model: {manifest.best}. Ask it with `wordbench table`, or export its report.")
        return
    shown = [
        (f"{prefix}{metric.title}", metric, source)
        for prefix, source in (("", manifest.metrics), ("Test: ", manifest.test_metrics))
        for metric in task_spec(manifest.task).metrics
        if any(metric.key in values for values in source.values())
    ]
    table = _table("Model", *(title for title, _, _ in shown), "Seconds")
    for key in manifest.models:
        cells = [metric.format(source.get(key, {}).get(metric.key)) for _, metric, source in shown]
        name = f"{key} (best)" if key == manifest.best and len(manifest.models) > 1 else key
        table.add_row(name, *cells, f"{manifest.timings.get(key, 0):.1f}")
    _print(table)


def summary(manifest: Manifest) -> None:
    device = DEVICE_NAMES.get(manifest.device, manifest.device)
    lines = [
        *([f"Warning: {manifest.unfit}"] if manifest.unfit else []),
        f"{manifest.name}: a {manifest.task} run on {device}, {manifest.status}",
        *filter(None, [manifest.error]),
        "Files: " + ", ".join(file.name for file in manifest.inputs),
        ", ".join(f"{name}: {count:,}" for name, count in manifest.counts.items()),
        *manifest.notes,
        *(f"Warning: {warning}" for warning in manifest.other_warnings),
    ]
    print(printable("\n".join(lines)))
    scores(manifest)


def catalogue(task_key: str | None) -> None:
    if task_key is None:
        table = _table("Task", "Model", "What it is")
        for task in TASKS.values():
            for model in task.models:
                table.add_row(task.key, model.key, model.summary)
        _print(table)
        return
    task = task_spec(task_key)
    _print_form("Settings, for the whole run", task.settings)
    for model in task.models:
        _print_form(f"{model.key}: {model.summary}", model.options)
    print("\nSome defaults adapt to the size of the data. A run's manifest has the values used.")


def _print_form(heading: str, form: type[Form]) -> None:
    table, schemas = _table(show_header=False), form.model_json_schema()["properties"]
    for name, field in form.model_fields.items():
        choices = schemas[name].get("enum")
        listed = f" One of: {', '.join(map(str, choices))}." if choices else ""
        default = "" if field.default is None else str(field.default)
        table.add_row(name, default, f"{field.description}{listed}")
    print(f"\n{heading}")
    _print(table)


def _table(*titles: str, show_header: bool = True) -> "Table":
    from rich.table import Table

    return Table(*titles, box=None, show_header=show_header)


def _print(table: "Table") -> None:
    from rich.console import Console

    Console(markup=False, width=None if sys.stdout.isatty() else 160).print(table)
