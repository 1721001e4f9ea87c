"""A Learn page's small models are trained by a job, like any others, and kept in the workspace."""

import hashlib
import pkgutil
import shutil
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from pydantic import BaseModel

from core.learn.lesson import TRAINED_LESSONS, TrainedLesson
from core.model import Context
from core.runs import store
from core.runs.jobs import Job
from core.runs.progress import ProgressWriter
from core.runs.queue import view_queue

LESSON = "lesson"
_RESULT = "result"
_MOST_KEPT = 12


class LessonRequest(BaseModel, frozen=True):
    kind: str
    strings: tuple[str, ...] = ()
    seed: int = 0


@dataclass(frozen=True)
class LessonJob:
    workspace: Path
    request: LessonRequest

    @property
    def job(self) -> Job:
        digest = hashlib.sha256(self.request.model_dump_json().encode()).hexdigest()[:16]
        return Job(self.workspace / "lessons" / f"{self.request.kind}-{digest}", LESSON)

    def stored(self) -> TrainedLesson | None:
        if not (folder := self.job.run_folder / _RESULT).exists():
            return None
        tables = {path.stem: pd.read_parquet(path) for path in folder.glob("*.parquet")}
        return TrainedLesson(tables, store.load_state(folder))

    def start(self) -> None:
        finished = self.workspace.glob(f"lessons/*/{_RESULT}")
        for result in sorted(finished, key=lambda path: path.stat().st_mtime)[:-_MOST_KEPT]:
            shutil.rmtree(result.parent, ignore_errors=True)
        view_queue.ensure(self.job, self.request)


def run(job: Job) -> None:
    request, progress = LessonRequest.model_validate(job.request()), ProgressWriter(job.folder)
    progress.expect({request.kind: 10})
    progress.begin("Training", request.kind)
    context = Context(request.seed, report=lambda step: progress.report(step, "cpu"))
    taught = pkgutil.resolve_name(TRAINED_LESSONS[request.kind])(list(request.strings), context)
    store.save(job.run_folder / _RESULT, taught.tables, taught.state)
