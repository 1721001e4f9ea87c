"""What the user asked to train, checked against the catalogue."""

from pathlib import Path

from pydantic import BaseModel, JsonValue

from core.catalogue import Ability, ModelSpec, Need, Options, Settings, TaskSpec
from core.errors import InputError, unknown_choice
from core.task import Data, Inputs, Task
from core.tasks import task_spec

_REMEDIES = {
    Need.TEXT: "Give text files instead.",
    Need.VECTOR_FILE: "Give a word2vec, GloVe or .vec file instead.",
    Need.LABELS: "Add a file of labelled pairs, or choose a model that needs none.",
}


class Request(BaseModel, frozen=True):
    task: str
    inputs: Inputs
    models: tuple[str, ...] = ()  # None named means the recommended ones.
    values: dict[str, JsonValue] = {}  # By "name", or by "model.name".
    vectors: Path | None = None  # A run whose word vectors the networks start from.

    @property
    def spec(self) -> TaskSpec:
        return task_spec(self.task)

    def settings(self) -> Settings:
        names = self.spec.settings.model_fields
        return self.spec.settings.filled({n: v for n, v in self.values.items() if n in names})

    def open_task(self) -> Task:
        task: Task = self.spec.load()(self.settings())
        return task

    def check(self) -> None:
        """Refuse all that can be refused without reading the files."""
        if not self.inputs.files:
            raise InputError(self.task, "no file was given", self.spec.files_help)
        for role, paths in self.inputs.by_role().items():
            if role != "files" and role not in self.spec.accepts:
                raise InputError(f"--{role}", f"{self.task} has no use for it", "Leave it out.")
            for path in paths:
                if not path.exists():
                    raise InputError(str(path), "there is no such file", "Check the path.")
        self.settings()
        self._options(self._named() or list(self.spec.models), size=0)

    def plan(self, data: Data) -> dict[str, Options]:
        """The models to train on this data, each with all its options."""
        models = self._named() or [
            model for model in self.spec.models if model.recommended and model.needs <= data.offers
        ]
        for model in models:
            for need in model.needs - data.offers:
                raise InputError(model.key, f"it needs {need}", _REMEDIES[need])
        if self.vectors and not any(Ability.STARTS_FROM_VECTORS in m.abilities for m in models):
            cause = "none of the chosen models can start from word vectors"
            raise InputError("--vectors", cause, "Choose a word network, or leave it out.")
        plan = self._options(models, data.size)
        task = self.open_task()
        for options in plan.values():
            task.check(data, options)
        return plan

    def _named(self) -> list[ModelSpec]:
        return [self.spec.model(key) for key in dict.fromkeys(self.models)]

    def _options(self, models: list[ModelSpec], size: int) -> dict[str, Options]:
        values = {model.key: model.options.suited_to(size) for model in models}
        # Bare names go first, so that a value for one model overrides a value for all.
        for full_name in sorted(self.values, key=lambda name: "." in name):
            if full_name not in self.spec.settings.model_fields:
                for model in self._models_taking(full_name, models):
                    values[model.key][full_name.rpartition(".")[2]] = self.values[full_name]
        return {model.key: model.options.filled(values[model.key]) for model in models}

    def _models_taking(self, full_name: str, models: list[ModelSpec]) -> list[ModelSpec]:
        key, _, name = full_name.rpartition(".")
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
