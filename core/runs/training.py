"""The training job: read the files, then fit, score and store each model in turn."""

import shutil
import time
from importlib.metadata import version
from itertools import count
from pathlib import PurePosixPath

import pandas as pd
from threadpoolctl import threadpool_limits

from core.compute.device import pick_device, threads_for
from core.compute.memory import release_freed_memory
from core.compute.parallel import use_cluster
from core.config import VERSION, config
from core.data.journal import JOURNAL, Journal
from core.errors import InputError, is_disk_full
from core.model import Context, Step
from core.options import Options
from core.pretrained import hub
from core.runs import origins, store
from core.runs.jobs import Job
from core.runs.manifest import Manifest, editing
from core.runs.progress import ProgressWriter
from core.runs.ranking import best_model
from core.runs.request import Request
from core.runs.run import StoredRun
from core.tasks.contract import ComparesModels, Delegates, Diagnoses, LooksBack, Refits, SharesWork
from core.tasks.spec import ModelSpec


def run(job: Job) -> None:
    request = Request.model_validate(job.request())
    with use_cluster(config().scheduler, threads_for(request.settings().threads)):
        training = _Training(job, request)
        for key, options in training.remaining().items():
            training.add_model(request.spec.model(key), options)
            if job.is_stopped() and key not in training.refusals:
                break
        training.conclude()
    shutil.rmtree(job.checkpoints(), ignore_errors=True)


class _Training:
    def __init__(self, job: Job, request: Request) -> None:
        self.job, self.folder, self.request = job, job.run_folder, request
        self.task = request.open_task()
        self.progress = ProgressWriter(job.folder)
        self.refusals: dict[str, InputError] = {}

        with editing(self.folder) as manifest:
            manifest.status = "running"
        self.finished = manifest.models  # Before the job was interrupted.
        self.progress.begin("Reading the files")
        started = time.perf_counter()
        self.fingerprints = list(request.stands_for or origins.fingerprints(request.inputs))
        origins.check_unchanged(manifest, self.fingerprints)
        self._clear_unlisted(manifest)
        if self.task.settings.device != "auto":
            pick_device(self.task.settings.device)  # Refuses a GPU that is not there.
        self.start_vectors, self.origins = None, origins.lineage(request.earlier_run)
        if folder := request.vectors:
            is_shown = self.task.shows_start_vectors
            self.start_vectors, origin = origins.vectors_of(folder, prefers_spelling=is_shown)
            self.origins.append(origin)
        self.data = self.task.read(request.inputs)
        if isinstance(self.task, Delegates):
            self.task = self.task.task_for(self.data)
        self.plan = request.plan(self.data)
        if manifest.planned:
            self.plan = {key: self._as_planned(key, manifest) for key in manifest.planned}
        else:
            self._store_data(started)

    def _as_planned(self, key: str, manifest: Manifest) -> Options:
        """Return the options that a model will be opened with, though the defaults have changed."""
        stored = self.request.spec.model(key).options.parse(manifest.options[key])
        fresh = self.plan.get(key, stored)
        # The rest must still count as defaults, or they would not be tuned.
        return fresh.model_copy(update={n: v for n, v in stored if v != dict(fresh)[n]})

    def _clear_unlisted(self, manifest: Manifest) -> None:
        """Delete any folder that a killed job had written but not yet listed in the manifest."""
        self.job.clear_drafts()
        listed = {str(PurePosixPath(name).parent) for name in manifest.files}
        models = [model.key for model in self.request.spec.models]
        refits = (f"{key}/{store.REFIT}" for key in models)
        for name in {store.SHARED_TABLES, store.DIAGNOSTICS, *models, *refits} - listed:
            shutil.rmtree(self.folder / name, ignore_errors=True)

    def _store_data(self, started: float) -> None:
        Journal(self.folder / JOURNAL).append(self.data.journal)
        tables, earlier = dict(self.task.tables(self.data)), self.request.earlier_run
        if isinstance(self.task, LooksBack) and earlier and StoredRun(earlier).manifest.models:
            tables |= self.task.tables_from(StoredRun(earlier).results(), self.data)
        sizes = store.save(self.folder / store.SHARED_TABLES, tables)
        with editing(self.folder) as manifest:
            self._describe(manifest)
            manifest.files |= sizes
            manifest.timings["reading"] = round(time.perf_counter() - started, 3)

    def remaining(self) -> dict[str, Options]:
        remaining = {key: self.plan[key] for key in self.plan if key not in self.finished}
        specs = [(self.request.spec.model(key), options) for key, options in remaining.items()]
        if isinstance(self.task, SharesWork):
            for key in self.finished:
                self.task.recall(StoredRun(self.folder).results(key), self.data)
            for spec, options in specs:
                self.task.submit(spec, self.data, options, self._context(spec))
        self.progress.expect(
            {s.key: self.task.seconds(s, self.data, options) for s, options in specs}
        )
        return remaining

    def _describe(self, manifest: Manifest) -> None:
        manifest.origins = self.origins
        manifest.planned = list(self.plan)
        manifest.settings = self.task.settings.model_dump() | dict(self.data.guesses)
        manifest.options = {key: options.model_dump() for key, options in self.plan.items()}
        manifest.seed = self.task.settings.seed
        manifest.inputs = self.fingerprints
        manifest.counts, manifest.ranked_by = self.data.counts, self.data.ranked_by
        manifest.notes = list(dict.fromkeys(self.data.notices.notes))
        manifest.warnings = list(dict.fromkeys(self.data.notices.warnings))
        libraries = ("numpy", "numba", "torch", "scikit-learn", "gensim")
        manifest.versions = {"wordbench": VERSION} | {n: version(n) for n in libraries}

    def _context(self, spec: ModelSpec | None = None) -> Context:
        settings, earlier = self.task.settings, self.request.earlier_run
        folder = self.job.checkpoints(spec.key if spec else "finishing")
        context: Context = Context(
            seed=settings.seed,
            threads=threads_for(settings.threads),
            device_choice=settings.device,
            start_vectors=self.start_vectors,
            report=lambda step: self.progress.report(step, context.device),
            earlier_state=lambda: (
                origins.earlier_state(spec, self.folder, earlier) if spec else None
            ),
            is_stopped=self.job.is_stopped,
            checkpoints=(folder / f"{number}.safetensors" for number in count()),
            state_cache=self.job.state_cache,
        )
        return context

    def add_model(self, spec: ModelSpec, options: Options) -> None:
        context = self._context(spec)
        self.progress.begin(f"Training {spec.key}", spec.key)
        release_freed_memory()
        spec.load()  # Importing its libraries is not training.
        started = time.perf_counter()
        with threadpool_limits(context.threads):
            try:
                model = self.task.fit(spec, self.data, options, context)
            except InputError as refusal:  # One model's trouble should not cost the others.
                if is_disk_full(refusal):
                    raise
                self.refusals[spec.key] = refusal
                return
            seconds = time.perf_counter() - started
            context.report(Step(1.0))
            release_freed_memory()
            self.progress.begin(f"Scoring {spec.key}", spec.key)
            evaluation = self.task.evaluate(model, self.data)

        columns = ["done", "loss", "validation_loss"]
        curve = pd.DataFrame(map(vars, self.progress.progress.curve), columns=columns, dtype=float)
        tables = evaluation.tables | {"curve": curve}
        sizes = store.save(self.folder / spec.key, tables, model.state())
        with editing(self.folder) as manifest:
            manifest.models.append(spec.key)
            manifest.metrics[spec.key] = evaluation.metrics
            if tuned := evaluation.tuned:
                manifest.tuned[spec.key] = tuned
                manifest.options[spec.key] |= {
                    name: tuned[name] for name in spec.options.model_fields if name in tuned
                }
            if evaluation.test_metrics:
                manifest.test_metrics[spec.key] = evaluation.test_metrics
            if evaluation.speed:
                manifest.speeds[spec.key] = round(evaluation.speed, 1)
            if isinstance(self.task, ComparesModels):
                manifest.metrics, manifest.test_metrics = self.task.compare(
                    manifest.metrics, manifest.test_metrics, self.data
                )
            seconds += sum(manifest.timings.get(key, 0) for key in evaluation.built_on)
            manifest.timings[spec.key] = round(seconds, 3)
            manifest.pretrained |= hub.revisions_used()
            manifest.device = context.device if context.device != "cpu" else manifest.device
            manifest.notes += [f"{spec.key}: {note}" for note in dict.fromkeys(context.notes)]
            manifest.files |= sizes
            manifest.best = best_model(self.request.spec, manifest)
        shutil.rmtree(self.job.checkpoints(spec.key), ignore_errors=True)
        self._judge_fitness()

    def _judge_fitness(self) -> None:
        """Record whether the best model so far is unfit, since a cancelled run never concludes."""
        reason = StoredRun(self.folder).results().unfit()
        with editing(self.folder) as manifest:
            manifest.warnings, manifest.unfit = manifest.with_unfit(reason).warnings, reason

    def conclude(self) -> None:
        if len(self.refusals) == len(self.plan):
            raise next(iter(self.refusals.values()))
        best, context = StoredRun(self.folder).results(), self._context()
        warnings = [
            f"Left out {key}, because of {refusal}" for key, refusal in self.refusals.items()
        ]
        if self.job.is_stopped():
            warnings.append("The run was stopped early, and the best weights so far were kept.")
        with editing(self.folder) as manifest:
            said = [*manifest.warnings, *warnings, *best.warnings()]
            manifest.warnings = list(dict.fromkeys(said))
        self._judge_fitness()
        self.progress.begin("Finishing")
        release_freed_memory()
        with threadpool_limits(context.threads):
            if manifest.refitted is None:
                self._refit(best.key, context)
            self._diagnose(context)

    def _diagnose(self, context: Context) -> None:
        if not isinstance(self.task, Diagnoses) or (self.folder / store.DIAGNOSTICS).exists():
            return
        if tables := self.task.diagnose(self.data, context):
            sizes = store.save(self.folder / store.DIAGNOSTICS, tables)
            with editing(self.folder) as manifest:
                manifest.files |= sizes

    def _refit(self, key: str, context: Context) -> None:
        if not isinstance(self.task, Refits) or self.job.is_stopped():
            return
        model = self.task.refit(key, self.data, context)
        # One that was stopped half way would be worse than the model that it replaces.
        if model is None or self.job.is_stopped():
            return
        sizes = store.save(self.folder / key / store.REFIT, {}, model.state())
        with editing(self.folder) as manifest:
            manifest.files |= {f"{key}/{name}": size for name, size in sizes.items()}
            manifest.refitted = key
            manifest.notes.append(f"{key} was trained again with the held-out records.")
