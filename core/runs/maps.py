"""t-SNE maps: slow, so each is a follow-up job, started when first asked for and then stored."""

from pathlib import Path

import numpy as np
import safetensors.numpy
from pydantic import BaseModel

from core.analysis.maps import tsne
from core.device import all_cores
from core.files.atomic import replacing
from core.runs.jobs import Job
from core.runs.queue import view_queue
from core.runs.run import Run


class MapOrder(BaseModel, frozen=True):
    model: str
    dimensions: int

    def job(self, run: Run) -> Job:
        return Job(run.folder, f"map-{self.model}-{self.dimensions}d")

    def stored(self, run: Run) -> np.ndarray | None:
        path = self._path(run)
        return safetensors.numpy.load_file(path)["positions"] if path.exists() else None

    def start(self, run: Run) -> None:
        view_queue.ensure(self.job(run), self)

    def compute(self, run: Run) -> None:
        points = run.task.points(run.trained(self.model))
        positions = tsne(points.vectors, self.dimensions, run.manifest.seed, all_cores())
        with replacing(self._path(run)) as draft:
            safetensors.numpy.save_file({"positions": np.ascontiguousarray(positions)}, draft)

    def _path(self, run: Run) -> Path:
        return run.trained(self.model).folder / f"map-{self.dimensions}d.safetensors"


def carry_out(job: Job) -> None:
    MapOrder.model_validate(job.order()).compute(Run(job.run_folder))
