"""The training job: read the files, then fit, score and store each model in turn."""

import hashlib
import time
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

import pandas as pd
from threadpoolctl import threadpool_limits

from core.catalogue import Ability, ModelSpec, Options, TaskSpec
from core.config import VERSION
from core.device import all_cores, pick_device
from core.errors import InputError, some_of
from core.files.journal import JOURNAL, Journal
from core.files.source import files_at
from core.model import Context, State, Step, WordVectors
from core.runs import store
from core.runs.jobs import Job
from core.runs.manifest import InputFile, Manifest, editing
from core.runs.progress import ProgressWriter
from core.runs.request import Request
from core.runs.run import Run
from core.task import Inputs


def carry_out(job: Job) -> None:
    training = _Training(job)
    for key, options in training.plan.items():
        training.add_model(training.request.spec.model(key), options)
        if job.is_stopped() and key not in training.refusals:
            break
    training.conclude()


class _Training:
    def __init__(self, job: Job) -> None:
        self.job, self.folder = job, job.run_folder
        self.request = Request.model_validate(job.order())
        self.task = self.request.open_task()
        self.progress = ProgressWriter(job.folder)
        self.refusals: dict[str, InputError] = {}

        with editing(self.folder) as manifest:
            manifest.status = "running"
        self.progress.begin("Reading the files")
        started = time.perf_counter()
        if self.task.settings.device != "auto":
            pick_device(self.task.settings.device)  # Refuses a GPU that is not there.
        self.start_vectors, self.origins = None, self._earlier_run()
        if folder := self.request.vectors:
            is_shown = self.request.task == "vectors"  # Beside the others, and not trained on.
            self.start_vectors, origin = _vectors_of(folder, prefers_spelling=is_shown)
            self.origins.append(origin)
        self.data = self.task.read(self.request.inputs)
        self.plan = self.request.plan(self.data)
        Journal(self.folder / JOURNAL).append(self.data.journal)
        sizes = store.save(self.folder / store.SHARED_TABLES, self.task.keep(self.data))
        with editing(self.folder) as manifest:
            self._describe(manifest)
            manifest.files |= sizes
            manifest.timings["reading"] = round(time.perf_counter() - started, 3)

        self.progress.expect(self.request.seconds(self.data))

    def _earlier_run(self) -> list[str]:
        if (folder := self.request.earlier_run) is None or not folder.exists():
            return []
        earlier = Run(folder).manifest
        files = some_of(f"{file.name} (SHA-256 {file.sha256})" for file in earlier.inputs)
        return [f"It carries on from the run “{earlier.name}”, of {files}.", *earlier.origins]

    def _describe(self, manifest: Manifest) -> None:
        manifest.origins = self.origins
        manifest.planned = list(self.plan)
        manifest.settings = self.task.settings.model_dump() | self.data.guesses
        manifest.options = {key: options.model_dump() for key, options in self.plan.items()}
        manifest.seed = self.task.settings.seed
        manifest.inputs = list(_fingerprints(self.request.inputs))
        manifest.counts = self.data.counts
        manifest.notes = list(dict.fromkeys(self.data.remarks.notes))
        manifest.warnings = list(dict.fromkeys(self.data.remarks.warnings))
        libraries = ("numpy", "numba", "torch", "scikit-learn", "gensim")
        manifest.versions = {"wordbench": VERSION} | {n: version(n) for n in libraries}

    def _context(self, spec: ModelSpec | None = None) -> Context:
        settings = self.task.settings
        context: Context = Context(
            seed=settings.seed,
            threads=settings.threads or all_cores(),
            device_choice=settings.device,
            start_vectors=self.start_vectors,
            report=lambda step: self.progress.report(step, context.device),
            earlier_state=lambda: self._earlier_state(spec),
            is_stopped=self.job.is_stopped,
        )
        return context

    def _earlier_state(self, spec: ModelSpec | None) -> State | None:
        """The same model's, in the earlier run. For one that fine-tunes, the best so far."""
        if spec is None:
            return None
        fine_tunes = Ability.FINE_TUNES in spec.abilities
        folders = [self.folder if fine_tunes else None, self.request.earlier_run]
        for run in (Run(folder) for folder in folders if folder and folder.exists()):
            keys = run.trained().leaderboard()["model"].tolist() if run.manifest.models else []
            for own in map(run.trained, keys):
                if Ability.LEARNS in own.spec.abilities if fine_tunes else own.spec == spec:
                    return own.model.state()
        return None

    def add_model(self, spec: ModelSpec, options: Options) -> None:
        context = self._context(spec)
        self.progress.begin(f"Training {spec.key}", spec.key)
        spec.load()  # Importing its libraries is not training.
        started = time.perf_counter()
        with threadpool_limits(context.threads):
            try:
                model = self.task.fit(spec, self.data, options, context)
            except InputError as refusal:  # One model's trouble should not cost the others.
                self.refusals[spec.key] = refusal
                return
            seconds = time.perf_counter() - started
            context.report(Step(1.0))
            self.progress.begin(f"Scoring {spec.key}", spec.key)
            evaluation = self.task.evaluate(model, self.data)

        columns = ["done", "loss", "validation_loss"]
        curve = pd.DataFrame(map(vars, self.progress.progress.curve), columns=columns, dtype=float)
        tables = evaluation.tables | {"curve": curve}
        sizes = store.save(self.folder / spec.key, tables, model.state())
        with editing(self.folder) as manifest:
            manifest.models.append(spec.key)
            manifest.metrics[spec.key] = evaluation.metrics
            if evaluation.test_metrics:
                manifest.test_metrics[spec.key] = evaluation.test_metrics
            if evaluation.speed:
                manifest.speeds[spec.key] = round(evaluation.speed, 1)
            manifest.metrics, manifest.test_metrics = self.task.compared(
                manifest.metrics, manifest.test_metrics, self.data
            )
            seconds += sum(manifest.timings.get(key, 0) for key in evaluation.built_on)
            manifest.timings[spec.key] = round(seconds, 3)
            manifest.device = context.device if context.device != "cpu" else manifest.device
            manifest.notes += [f"{spec.key}: {note}" for note in dict.fromkeys(context.notes)]
            manifest.files |= sizes
            manifest.best = best_model(self.request.spec, manifest)

    def conclude(self) -> None:
        if len(self.refusals) == len(self.plan):
            raise next(iter(self.refusals.values()))
        best, context = Run(self.folder).trained(), self._context()
        warnings = [
            f"Left out {key}, because of {refusal}" for key, refusal in self.refusals.items()
        ]
        if self.job.is_stopped():
            warnings.append("The run was stopped early, and the best weights so far were kept.")
        with editing(self.folder) as manifest:
            manifest.warnings += warnings + self.task.verdict(best)
        self.progress.begin("Finishing")
        with threadpool_limits(context.threads):
            self._refit(best.spec.key, context)
            if findings := self.task.findings(self.data, context):
                sizes = store.save(self.folder / store.FINDINGS, findings)
                with editing(self.folder) as manifest:
                    manifest.files |= sizes

    def _refit(self, key: str, context: Context) -> None:
        if (model := self.task.refit(key, self.data, context)) is None:
            return
        sizes = store.save(self.folder / key / store.REFIT, {}, model.state())
        with editing(self.folder) as manifest:
            manifest.files |= {f"{key}/{name}": size for name, size in sizes.items()}
            manifest.refitted = key
            manifest.notes.append(f"{key} was trained again with the held-out records.")


def best_model(task: TaskSpec, manifest: Manifest) -> str:
    """By validation score. Ties, and runs with no score, go by the catalogue's order."""
    models = [model for model in task.models if model.key in manifest.models]
    models.sort(key=lambda model: (Ability.LEARNS not in model.abilities, not model.recommended))
    metric = task.ranking({name for scores in manifest.metrics.values() for name in scores})
    scored = [model.key for model in models if metric and metric.key in manifest.metrics[model.key]]
    if metric is None or not scored:
        return models[0].key
    pick = max if metric.higher_is_better else min
    return pick(scored, key=lambda key: manifest.metrics[key][metric.key])


def _vectors_of(folder: Path, *, prefers_spelling: bool) -> tuple[WordVectors, str]:
    """Those of the run's best model that has any, and a sentence that says whose they are."""
    run = Run(folder)
    models = {key: run.trained(key).model for key in run.trained().leaderboard()["model"]}
    found = {key: own.word_vectors() for key, own in models.items() if hasattr(own, "word_vectors")}
    if not found:
        remedy = "Give a word-vector or language-model run."
        raise InputError(folder.name, "the run has no word vectors", remedy)
    key = max(found, key=lambda key: prefers_spelling and found[key].spell is not None)
    return found[key], f"Its word vectors came from {key} in the run “{run.manifest.name}”."


def _fingerprints(inputs: Inputs) -> Iterator[InputFile]:
    for role, paths in inputs.by_role().items():
        for name, file in (entry for path in paths for entry in files_at(path)):
            with file.open("rb") as stream:
                digest = hashlib.file_digest(stream, "sha256").hexdigest()
            yield InputFile(role=role, name=name, bytes=file.stat().st_size, sha256=digest)
