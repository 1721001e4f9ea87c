"""manifest.json: what a run is, how it was made, and how its models scored."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from filelock import FileLock
from pydantic import AwareDatetime, BaseModel, Field, JsonValue, ValidationError

from core.errors import InputError
from core.files.atomic import write_text
from core.task import Scores
from core.tasks import TASKS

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
    given: dict[str, JsonValue] = {}  # Settings and options as the user gave them.
    settings: dict[str, JsonValue] = {}
    options: dict[str, dict[str, JsonValue]] = {}
    seed: int = 0
    inputs: list[InputFile] = []
    origins: list[str] = []  # Sentences on the runs that it took vectors or anything else from.
    counts: dict[str, int] = {}
    metrics: Scores = {}
    test_metrics: Scores = {}
    timings: dict[str, float] = {}  # Seconds, for reading and for fitting each model.
    speeds: dict[str, float] = {}  # Records that each model answers in a second.
    refitted: str | None = None  # The model that was trained again on all the records.
    device: str = "cpu"
    notes: list[str] = []
    warnings: list[str] = []
    versions: dict[str, str] = {}
    files: dict[str, int] = {}  # The size of each stored file, to notice one that is cut short.

    @property
    def is_active(self) -> bool:
        return self.status in ("queued", "running")


def read_manifest(folder: Path) -> Manifest:
    try:
        return parse_manifest(folder.name, (folder / MANIFEST).read_bytes())
    except OSError:
        is_packed = folder.suffix.lower() == ".zip"
        remedy = "Unzip it first." if is_packed else "Give a folder that Wordbench trained into."
        raise InputError(str(folder), f"it is not a run: it has no {MANIFEST}", remedy) from None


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
    return manifest


def write_manifest(folder: Path, manifest: Manifest) -> None:
    write_text(folder / MANIFEST, manifest.model_dump_json(indent=2))


@contextmanager
def editing(folder: Path) -> Iterator[Manifest]:
    """The lock lets a user rename a run while its worker is adding a model."""
    with FileLock(folder / JOBS / "manifest.lock"):
        manifest = read_manifest(folder)
        yield manifest
        write_manifest(folder, manifest)


def cut_short(run_name: str, file: str) -> InputError:
    cause = f"the run's {file} is missing, damaged or cut short"
    return InputError(run_name, cause, "Copy or download the run again, or train it anew.")


def _from_later_version(run_name: str, detail: str) -> InputError:
    cause = f"the run {detail}, from a later version of Wordbench"
    return InputError(run_name, cause, "Upgrade Wordbench to open it.")
