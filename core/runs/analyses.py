"""The job that computes an analysis of a finished model, such as a t-SNE map, and stores it."""

import pandas as pd
from threadpoolctl import threadpool_limits

from core.compute.device import threads_for
from core.compute.parallel import use_cluster
from core.config import config
from core.errors import InputError
from core.files.atomic import replacing_working_file
from core.maths.maps import tsne
from core.model import Context
from core.runs.jobs import Job
from core.runs.progress import ProgressWriter
from core.runs.queue import view_queue
from core.runs.reading import FolderStore
from core.runs.run import StoredRun
from core.tasks.results import Analysable, Analysis, Mappable

MAPS = {"t-SNE-2d": 2, "t-SNE-3d": 3}  # The dimensions of each kind of map.


class AnalysisRequest(Analysis, frozen=True):
    def job(self, run: StoredRun) -> Job:
        return Job(run.folder, self.name)

    def stored(self, run: StoredRun) -> pd.DataFrame | None:
        store = FolderStore(run.folder, run.manifest)
        return (
            store.table(self.model, self.name) if store.has_table(self.model, self.name) else None
        )

    def start(self, run: StoredRun) -> None:
        view_queue.ensure(self.job(run), self)


def run(job: Job) -> None:
    analysis = Analysis.model_validate(job.request())
    results = StoredRun(job.run_folder).results(analysis.model)
    progress = ProgressWriter(job.folder)
    progress.expect({analysis.kind: 60})
    progress.begin("Working", analysis.kind)
    context = Context(results.settings.seed, threads_for(results.settings.threads))
    context.report = lambda step: progress.report(step, context.device)
    if analysis.kind in MAPS and isinstance(results, Mappable):
        positions = tsne(results.points().vectors, MAPS[analysis.kind], context)
        table = pd.DataFrame(dict(zip("xyz", positions.T, strict=False)))
    elif analysis.kind not in MAPS and isinstance(results, Analysable):
        with threadpool_limits(context.threads), use_cluster(config().scheduler, context.threads):
            table = results.analyse(analysis, context)
    else:
        raise InputError(results.key, f"it has no analysis “{analysis.kind}”", "Choose another.")
    with replacing_working_file(job.run_folder / results.key / f"{analysis.name}.parquet") as draft:
        table.to_parquet(draft, index=False, compression="zstd")
