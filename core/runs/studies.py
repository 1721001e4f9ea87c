"""A study is a slow question about a finished model: a follow-up job whose table is stored."""

import hashlib

import pandas as pd
from pydantic import BaseModel
from threadpoolctl import threadpool_limits

from core.analysis.maps import tsne
from core.config import config
from core.device import threads_for
from core.files.atomic import swapping
from core.model import Context
from core.parallel import spread_over
from core.runs.jobs import Job
from core.runs.progress import ProgressWriter
from core.runs.queue import view_queue
from core.runs.run import Run
from core.runs.store import STUDY

MAPS = {"t-SNE-2d": 2, "t-SNE-3d": 3}  # The kinds that every task has, and their dimensions.


class StudyOrder(BaseModel, frozen=True):
    model: str
    kind: str
    choices: list[list[str]] = []

    @property
    def name(self) -> str:
        return (
            f"{STUDY}{self.kind}-{hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:10]}"
        )

    def job(self, run: Run) -> Job:
        return Job(run.folder, self.name)

    def stored(self, run: Run) -> pd.DataFrame | None:
        trained = run.trained(self.model)
        return trained.table(self.name) if trained.has_table(self.name) else None

    def start(self, run: Run) -> None:
        view_queue.ensure(self.job(run), self)


def carry_out(job: Job) -> None:
    order, run = StudyOrder.model_validate(job.order()), Run(job.run_folder)
    progress, settings = ProgressWriter(job.folder), run.task.settings
    progress.expect({order.kind: 60})
    progress.begin("Working", order.kind)
    context = Context(settings.seed, threads_for(settings.threads))
    context.report = lambda step: progress.report(step, context.device)
    trained = run.trained(order.model)
    if order.kind in MAPS:
        positions = tsne(run.task.points(trained).vectors, MAPS[order.kind], context)
        table = pd.DataFrame(dict(zip("xyz", positions.T, strict=False)))
    else:
        with threadpool_limits(context.threads), spread_over(config().scheduler, context.threads):
            table = run.task.study(trained, order.kind, order.choices, context)
    with swapping(trained.folder / f"{order.name}.parquet") as draft:
        table.to_parquet(draft, index=False, compression="zstd")
