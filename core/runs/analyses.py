"""The job that computes an analysis of a finished model, such as a map, and stores it."""

from dataclasses import dataclass

import pandas as pd
from threadpoolctl import threadpool_limits

from core.compute.device import threads_for
from core.compute.parallel import use_cluster
from core.config import config
from core.errors import InputError
from core.files.atomic import replacing_working_file
from core.maps.points import BY_MEANING, MODEL_FREE_BASES
from core.model import Context
from core.runs.jobs import Job
from core.runs.progress import ProgressWriter
from core.runs.queue import view_queue
from core.runs.reading import FolderStore
from core.runs.run import StoredRun
from core.tasks.results import Analysable, Analysis, Mappable

_MAP = "map"


@dataclass(frozen=True)
class AnalysisJob:
    run: StoredRun
    analysis: Analysis

    @property
    def job(self) -> Job:
        return Job(self.run.folder, self.analysis.name)

    def stored(self) -> pd.DataFrame | None:
        store = FolderStore(self.run.folder, self.run.manifest)
        table = self.analysis.model, self.analysis.name
        return store.table(*table) if store.has_table(*table) else None

    def start(self) -> None:
        view_queue.ensure(self.job, self.analysis)


def map_analysis(run: StoredRun, model: str, basis: str, dimensions: int = 2) -> Analysis:
    """Return the analysis that lays a map out. One that no model places serves all the models."""
    is_shared = basis in MODEL_FREE_BASES
    key = run.manifest.models[0] if is_shared else model
    return Analysis(model=key, kind=_MAP, choices=[[basis, str(dimensions)]])


def run(job: Job) -> None:
    analysis = Analysis.model_validate(job.request())
    results = StoredRun(job.run_folder).results(analysis.model)
    progress = ProgressWriter(job.folder)
    context = Context(results.settings.seed, threads_for(results.settings.threads))
    context.state_cache = job.state_cache
    context.report = lambda step: progress.report(step, context.device)
    with threadpool_limits(context.threads):
        if analysis.kind == _MAP and isinstance(results, Mappable):
            basis, dimensions = analysis.choices[0]
            table = _map(results, basis, int(dimensions), context, progress)
        elif isinstance(results, Analysable):
            progress.expect({analysis.kind: 60})
            progress.begin("Working", analysis.kind)
            with use_cluster(config().scheduler, context.threads):
                table = results.analyse(analysis, context)
        else:
            raise InputError(
                results.key, f"it has no analysis “{analysis.kind}”", "Choose another."
            )
    with replacing_working_file(job.run_folder / results.key / f"{analysis.name}.parquet") as draft:
        table.to_parquet(draft, index=False, compression="zstd")


def _map(
    results: Mappable, basis: str, dimensions: int, context: Context, progress: ProgressWriter
) -> pd.DataFrame:
    from core.maps.layout import MOST_POINTS, lay_out

    points = results.points()
    rows = points.order[: MOST_POINTS[dimensions]]
    seconds = 2 + len(rows) / 700
    progress.expect({"vectors": seconds * (6 if basis == BY_MEANING else 0.1), "layout": seconds})
    progress.begin(f"Reading the {points.noun}s", "vectors")
    vectors = results.point_vectors(rows, basis, context)
    progress.begin("Laying the map out", "layout")
    return lay_out(points, rows, vectors, dimensions, context)
