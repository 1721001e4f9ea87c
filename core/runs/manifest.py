"""manifest.json: what a run is, how it was made, and how its models scored."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, Self

from filelock import FileLock
from pydantic import AwareDatetime, BaseModel, Field, JsonValue, ValidationError

from core.errors import InputError
from core.files.atomic import retry_if_locked, write_working_file
from core.tasks.catalogue import TASKS
from core.tasks.results import Metrics
from core.tasks.spec import Metric

FORMAT = 1
MANIFEST = "manifest.json"
JOBS = "jobs"  # A folder of working files, which are no part of the result.

Status = Literal["queued", "running", "done", "cancelled", "failed"]


class InputFile(BaseModel):
    role: str
    name: str
    bytes: int
    sha256: str


class Manifest(BaseModel):
    format: int = FORMAT
    name: str
    task: str
    status: Status = "queued"
    error: str | None = None
    created: AwareDatetime = Field(default_factory=lambda: datetime.now(UTC))
    models: list[str] = []  # Finished, and so ready to use.
    planned: list[str] = []
    chosen: list[str] = []  # By the user. None chosen means the recommended ones.
    best: str | None = None
    ranked_by: str | None = None  # The metric that picks it, if not the task's usual one.
    shown: str | None = None  # The model that the user chose on the run's page.
    given: dict[str, JsonValue] = {}  # Settings and options as the user gave them.
    settings: dict[str, JsonValue] = {}
    options: dict[str, dict[str, JsonValue]] = {}
    tuned: dict[str, dict[str, JsonValue]] = {}  # By model, the values that tuning chose.
    seed: int = 0
    inputs: list[InputFile] = []
    origins: list[str] = []  # Sentences on the runs that it took vectors or anything else from.
    counts: dict[str, int] = {}
    metrics: Metrics = {}
    test_metrics: Metrics = {}
    timings: dict[str, float] = {}  # Seconds, for reading and for fitting each model.
    speeds: dict[str, float] = {}  # Records that each model answers in a second.
    refitted: str | None = None  # The model that was trained again on all the records.
    has_texts: bool = True  # Unless it is one model that was exported without them.
    device: str = "cpu"
    notes: list[str] = []
    unfit: str | None = None  # Why the best model is not fit to use. It is the first warning too.
    warnings: list[str] = []
    versions: dict[str, str] = {}
    pretrained: dict[str, str] = {}  # The revision of each downloaded model, by its name.
    files: dict[str, int] = {}  # The size of each stored file, to notice one that is cut short.

    @property
    def is_active(self) -> bool:
        return self.status in ("queued", "running")

    @property
    def on_page(self) -> str | None:
        """The page shows the model that the user chose, once it has finished, or else the best."""
        return self.shown if self.shown in self.models else self.best

    @property
    def ranking(self) -> Metric | None:
        """All scored models must have the metric, which a resumed run's older ones may lack."""
        scored = [set(scores) for scores in self.metrics.values() if scores]
        task, shared = TASKS[self.task], set.intersection(*scored) if scored else set()
        chosen = (m for m in task.metrics if m.key == self.ranked_by and m.key in shared)
        return next(chosen, None) or task.ranking(shared)

    @property
    def other_warnings(self) -> list[str]:
        return [warning for warning in self.warnings if warning != self.unfit]

    def with_unfit(self, reason: str | None) -> Self:
        """Return a copy whose warnings start with this reason, in place of any earlier one."""
        warnings = list(dict.fromkeys(filter(None, [reason, *self.other_warnings])))
        return self.model_copy(update={"unfit": reason, "warnings": warnings})

    def values_used(self, model: str) -> tuple[dict[str, JsonValue], dict[str, JsonValue]]:
        """Return a model's options and the run's settings, as tuning left them."""
        tuned = self.tuned.get(model, {})
        settings = {name: value for name, value in tuned.items() if name in self.settings}
        options = {name: value for name, value in tuned.items() if name not in settings}
        return self.options.get(model, {}) | options, self.settings | settings


def read_manifest(folder: Path) -> Manifest:
    try:
        return parse_manifest(folder.name, retry_if_locked((folder / MANIFEST).read_bytes))
    except (FileNotFoundError, NotADirectoryError):
        is_packed = folder.suffix.lower() == ".zip"
        remedy = "Unzip it first." if is_packed else "Give a folder that Wordbench trained into."
        raise InputError(str(folder), f"it is not a run: it has no {MANIFEST}", remedy) from None
    except OSError as error:
        raise unreadable(folder.name, MANIFEST, error) from error


def parse_manifest(run_name: str, data: bytes) -> Manifest:
    try:
        fields = json.loads(data)
        if fields["format"] > FORMAT:
            raise _from_later_version(run_name, f"is in format {fields['format']}")
        manifest = Manifest.model_validate(fields)
    except (json.JSONDecodeError, UnicodeError, ValidationError, LookupError, TypeError):
        raise cut_short(run_name, MANIFEST) from None

    if manifest.task not in TASKS:
        raise _from_later_version(run_name, f"is of the task “{manifest.task}”")
    known = {model.key for model in TASKS[manifest.task].models}
    if strangers := {*manifest.models, *manifest.planned} - known:
        raise _from_later_version(run_name, f"has the model “{min(strangers)}”")
    if (manifest.best or manifest.models) and manifest.best not in manifest.models:
        raise cut_short(run_name, MANIFEST)
    if manifest.shown not in known:
        manifest.shown = None
    return manifest


def write_manifest(folder: Path, manifest: Manifest) -> None:
    write_working_file(folder / MANIFEST, manifest.model_dump_json(indent=2))


@contextmanager
def editing(folder: Path) -> Iterator[Manifest]:
    """Edit the manifest under a lock, since a user may rename a run while it trains."""
    with FileLock(folder / JOBS / "manifest.lock"):
        manifest = read_manifest(folder)
        yield manifest
        write_manifest(folder, manifest)


def keep_shown(folder: Path, model: str) -> None:
    with editing(folder) as manifest:
        manifest.shown = model


def cut_short(run_name: str, file: str) -> InputError:
    cause = f"the run's {file} is missing, damaged or cut short"
    return InputError(run_name, cause, "Copy or download the run again, or train it anew.")


def leaves_folder(run_name: str, path: str) -> InputError:
    cause = f"it has a path that leaves its folder ({path})"
    return InputError(run_name, cause, "Use a run just as Wordbench saved it.")


def unreadable(run_name: str, file: str, error: OSError) -> InputError:
    cause = f"the run's {file} cannot be read ({error.strerror})"
    return InputError(run_name, cause, "Check the folder's permissions and its disk.")


def _from_later_version(run_name: str, detail: str) -> InputError:
    cause = f"the run {detail}, from a later version of Wordbench"
    return InputError(run_name, cause, "Upgrade Wordbench to open it.")
