"""What the user asked to train, checked against the catalogue."""

import pkgutil
from functools import partial
from pathlib import Path
from typing import Self

from pydantic import BaseModel, JsonValue

from core.compute.device import may_have_gpu
from core.data.journal import JOURNAL, Journal
from core.errors import InputError, unknown_choice
from core.options import MOST_EPOCHS, Options, Settings, TrainingOptions
from core.runs import limits
from core.runs.manifest import InputFile, read_manifest
from core.tasks.catalogue import task_spec
from core.tasks.contract import Data, Delegates, HasVocabulary, Inputs, Task
from core.tasks.spec import Ability, ModelSpec, Need, TaskSpec

_MOST_HOURS = 4
_STARTING_SECONDS = 2
# These settings decide the default models.
_CHOOSE_MODELS = {"preset", "classes", "unlabelled", "types"}
_REMEDIES = {
    Need.TEXT: "Give text files instead.",
    Need.REPEATED_WORDS: "Choose letter-lstm, or set min_count=1.",
    Need.VECTOR_FILE: "Give a word2vec, GloVe or .vec file instead.",
    Need.VECTOR_RUN: "Choose a run to take them from (--vectors RUN).",
    Need.JUDGED_QUERIES: "Add queries and judgements, or mark more hits as relevant.",
    Need.LINKS: "Add a file of links (--links).",
    Need.LABELS: "Label at least four matches, or choose a model that needs none.",
    Need.TAGGED: "Add a tagged file, or tag some in the app first.",
    Need.UNLABELLED: "Name the classes, or set unlabelled=learn.",
}


class Request(BaseModel, frozen=True):
    task: str
    inputs: Inputs
    stands_for: tuple[InputFile, ...] = ()  # The user's files, if the inputs are a run's copies.
    models: tuple[str, ...] = ()  # None named means the recommended ones.
    values: dict[str, JsonValue] = {}  # By "name", or by "model.name".
    vectors: Path | None = None  # A run whose word vectors the networks start from.
    # These come from the run that this one continues, and hold where they still can.
    earlier_run: Path | None = None
    earlier_models: tuple[str, ...] = ()
    earlier_values: dict[str, JsonValue] = {}

    @property
    def spec(self) -> TaskSpec:
        return task_spec(self.task)

    def continuing(self, folder: Path) -> Self:
        """Return this request with an earlier run's models, settings, options and annotations."""
        earlier, journal = read_manifest(folder), Journal(folder / JOURNAL)
        if earlier.task != self.task:
            cause = f"it is a {earlier.task} run"
            raise InputError(folder.name, cause, f"Give a {self.task} run to carry on from.")
        values = earlier.given | journal.settings()
        names = {file.name for file in self.stands_for} | {path.name for path in self.inputs.files}
        if names.isdisjoint(file.name for file in earlier.inputs):
            values.pop("header_row", None)  # In another file it would quietly skip real rows.
        chooses_anew = not _CHOOSE_MODELS.isdisjoint(self.values)
        changes = {
            "inputs": self.inputs.model_copy(
                update={"journal": (folder / JOURNAL,) * bool(journal.size)}
            ),
            "earlier_run": folder.resolve(),
            "earlier_models": () if chooses_anew else tuple(earlier.chosen),
            "earlier_values": values,
        }
        return self.model_copy(update=changes)

    def paths(self) -> list[Path]:
        return [path for paths in self.inputs.by_role().values() for path in paths]

    def with_absolute_paths(self) -> Self:
        """Return a request that can be resumed from another working directory."""
        roles = {r: [p.absolute() for p in paths] for r, paths in self.inputs.by_role().items()}
        vectors = self.vectors and self.vectors.absolute()
        return self.model_copy(update={"inputs": Inputs(**roles), "vectors": vectors})

    def given(self) -> dict[str, JsonValue]:
        earlier = self.earlier_values.items()
        return {n: v for n, v in earlier if n.rpartition(".")[2] not in self.values} | self.values

    def settings(self) -> Settings:
        names = self.spec.settings.model_fields
        return self.spec.settings.parse({n: v for n, v in self.given().items() if n in names})

    def open_task(self, data: Data | None = None) -> Task:
        """Return the task that reads the files or, given what it read, the one that trains."""
        kind: type[Task] = pkgutil.resolve_name(self.spec.implementation)
        task = kind(self.settings())
        if not isinstance(task, Delegates):
            return task
        task.named_models = self.models or self.earlier_models
        return task if data is None else task.task_for(data)

    def check(self) -> None:
        """Refuse all that can be refused without reading the files."""
        if not self.inputs.files:
            raise InputError(self.task, "no file was given", self.spec.files_help)
        accepted = {"files", "journal", *(role.key for role in self.spec.file_roles)}
        for role, paths in self.inputs.by_role().items():
            if role not in accepted:
                raise InputError(f"--{role}", f"{self.task} has no use for it", "Leave it out.")
            for path in paths:
                if not path.exists():
                    raise InputError(str(path), "there is no such file", "Check the path.")
        self.settings()
        self._options(self._named() or list(self.spec.models), None)

    def plan(self, data: Data) -> dict[str, Options]:
        """Return the models to train on this data, each with all its options."""
        met_needs = data.met_needs | ({Need.VECTOR_RUN} if self.vectors else set())
        earlier = [m for m in map(self.spec.model, self.earlier_models) if m.needs <= met_needs]
        models = self._named() or earlier or self.default_models(data)
        models.sort(key=lambda model: not model.goes_first)
        models.sort(key=lambda model: bool({Ability.BLENDS, Ability.FINE_TUNES} & model.abilities))
        for model in models:
            for need in model.needs - met_needs:
                raise InputError(model.key, f"it needs {need}", _REMEDIES[need])
        if self.vectors and not any(Ability.STARTS_FROM_VECTORS in m.abilities for m in models):
            cause = "none of the chosen models can start from word vectors"
            raise InputError("--vectors", cause, "Choose a word network, or leave it out.")
        plan = self._options(models, data)
        task = self.open_task(data)
        if isinstance(task, HasVocabulary):
            for options in plan.values():
                task.check_vocabulary(data, options)
        limits.check_fits(self.spec, task, data, plan, partial(self._options_with, models))
        for key, options in plan.items():
            if (hours := task.seconds(self.spec.model(key), data, options) / 3600) > _MOST_HOURS:
                _check_patience(key, options, hours, task.settings)
        return plan

    def default_models(self, data: Data) -> list[ModelSpec]:
        """Return the default models that fit this host's memory, or all of them if none does."""
        models = self.spec.default_models(self.settings(), data.met_needs)
        return [model for model in models if limits.is_affordable(model, data)] or models

    def whole_seconds(self, data: Data) -> float:
        """Estimate the whole wait, with the job's start and its reading."""
        task, plan = self.open_task(data), self.plan(data)
        training = sum(task.seconds(self.spec.model(key), data, plan[key]) for key in plan)
        return _STARTING_SECONDS + task.overhead_seconds(data) + training

    def _named(self) -> list[ModelSpec]:
        return [self.spec.model(key) for key in dict.fromkeys(self.models)]

    def _options(self, models: list[ModelSpec], data: Data | None) -> dict[str, Options]:
        values: dict[str, dict[str, JsonValue]] = {model.key: {} for model in models}
        # Bare names go first, so that a value for one model overrides a value for all.
        for full_name, value in sorted(self.given().items(), key=lambda item: "." in item[0]):
            if full_name not in self.spec.settings.model_fields:
                for model in self._models_taking(full_name, models):
                    values[model.key][full_name.rpartition(".")[2]] = value
        return {model.key: _with_defaults(model, values[model.key], data) for model in models}

    def _options_with(
        self, models: list[ModelSpec], changes: dict[str, float], data: Data
    ) -> dict[str, Options]:
        kept = {n: v for n, v in self.values.items() if n.rpartition(".")[2] not in changes}
        return self.model_copy(update={"values": kept | changes})._options(models, data)

    def _models_taking(self, full_name: str, models: list[ModelSpec]) -> list[ModelSpec]:
        key, _, name = full_name.rpartition(".")
        if full_name not in self.values:  # An earlier run's, which may have had other models.
            return [m for m in models if key in ("", m.key) and name in m.options.model_fields]
        if key:
            if self.spec.model(key) not in models:
                cause = f"{key} is not among the models to train"
                raise InputError(full_name, cause, f"Add --model {key}.")
            return [self.spec.model(key)]
        if takers := [model for model in models if name in model.options.model_fields]:
            return takers
        options = (option for model in models for option in model.options.model_fields)
        names = dict.fromkeys([*self.spec.settings.model_fields, *options])
        raise unknown_choice(", ".join(m.key for m in models), "setting or option", name, names)


def _check_patience(key: str, options: Options, hours: float, settings: Settings) -> None:
    """Refuse a long wait on the CPU, unless the user has agreed to it by setting `minutes`."""
    has_gpu = settings.device != "cpu" and isinstance(options, TrainingOptions) and may_have_gpu()
    if dict(options).get("minutes", "none to set") is None and not has_gpu:
        is_full = "full" in options.model_dump().values()
        cheaper = "another output layer than the full softmax" if is_full else "a cheaper model"
        remedy = f"Choose {cheaper} or fewer epochs, or set minutes to the time that you will wait."
        raise InputError(key, f"it would take about {hours:,.0f} hours on two cores", remedy)


def _with_defaults(model: ModelSpec, given: dict[str, JsonValue], data: Data | None) -> Options:
    options = model.options
    endless = {"epochs": MOST_EPOCHS} if options.fills_minutes and given.get("minutes") else {}
    defaults = data.defaults_of(model) if data else options.defaults_for(0)
    return options.parse(defaults | endless | given)
