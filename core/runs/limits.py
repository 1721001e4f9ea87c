"""Refusing a job that cannot fit a host's limits, with a smaller setting that would."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from core.config import MEGABYTE, config
from core.errors import InputError, some_of
from core.options import Options, TrainingOptions
from core.tasks.contract import Data, HasVocabulary, Task
from core.tasks.spec import ModelSpec, Need, TaskSpec

Plan = dict[str, Options]
Replan = Callable[[dict[str, float], Data], Plan]  # With other values, or for less data.

# Estimates of memory err low, so nothing that could finish is refused. A guard stops the rest.
_PYTHON_MB, _TORCH_MB, _ENCODER_MB, _QUANTISED_MB = 150, 150, 400, 250
_BYTES_FOR_A_WEIGHT, _ENCODED_BYTES_FOR_A_WORD = 12, 1_200
_SMALLER = {
    "minutes": (240, 120, 60, 25, 20, 12, 8, 5, 3, 2, 1, 0.5),
    "epochs": (100, 50, 20, 10, 5, 3, 2, 1),
    "dimensions": (512, 300, 200, 100, 50),
    "hidden": (1024, 512, 256, 128, 64),
}


def is_affordable(spec: ModelSpec, data: Data) -> bool:
    """Return whether the model's libraries, and an encoder's vectors, fit a job's memory."""
    options = spec.options()
    vectors = options.is_quantised * _ENCODED_BYTES_FOR_A_WORD * data.size / MEGABYTE
    needed = max(_libraries_megabytes(spec, options) + vectors, spec.recommended_from_mb)
    return not 0 < config().max_job_mb <= needed


def check_fits(spec: TaskSpec, task: Task, data: Data, plan: Plan, replan: Replan) -> None:
    def excess(plan: Plan, data: Data = data) -> str | None:
        return _excess(spec, task, data, plan)

    def remedies() -> Iterator[str]:
        for name, values in _SMALLER.items():
            for value in values if any(name in dict(options) for options in plan.values()) else ():
                if not excess(replan({name: value}, data)):
                    yield f"Set {name}={value}, which would fit."
        heavy = [key for key in plan if excess({key: plan[key]})]
        if heavy and (rest := {k: plan[k] for k in plan if k not in heavy}) and not excess(rest):
            yield f"Leave out {some_of(heavy, 20)}, and the rest would fit."
        if not heavy:
            yield "Train fewer models at a time: each would fit alone."
        for share in (0.75, 0.5, 0.25, 0.1, 0.02):
            less = replace(data, size=round(share * data.size))
            if not excess(replan({}, less), less):
                yield f"Use {share:.0%} of the data, which would fit."
        yield "Choose a smaller model, or run Wordbench on your own machine."

    if (config().max_job_mb or config().max_job_minutes) and (cause := excess(plan)):
        raise InputError("This run", cause, next(remedies()))


def _excess(spec: TaskSpec, task: Task, data: Data, plan: Plan) -> str | None:
    limits, seconds = config(), task.overhead_seconds(data)
    for key, options in plan.items():
        held = spec.bytes_per_unit * data.size + _BYTES_FOR_A_WEIGHT * _weights(task, data, options)
        megabytes = _libraries_megabytes(spec.model(key), options) + held / MEGABYTE
        if 0 < limits.max_job_mb < megabytes:
            return (
                f"{key} would need at least {megabytes:,.0f} MB of memory, and a job here may "
                f"have {limits.max_job_mb:,}"
            )
        seconds += task.seconds(spec.model(key), data, options)
    if 0 < limits.max_job_minutes < seconds / 60:
        return (
            f"it would take about {seconds / 60:,.0f} minutes, and a job here may take "
            f"{limits.max_job_minutes:g}"
        )
    return None


def _libraries_megabytes(spec: ModelSpec, options: Options) -> int:
    if Need.DOWNLOAD in spec.needs and options.loads_pretrained:
        return _PYTHON_MB + (_QUANTISED_MB if options.is_quantised else _TORCH_MB + _ENCODER_MB)
    return _PYTHON_MB + _TORCH_MB * issubclass(spec.options, TrainingOptions)


def _weights(task: Task, data: Data, options: Options) -> int:
    """Count a vector for each word, and the square matrices of each recurrent layer."""
    dimensions, hidden, layers = map(options.number, ("dimensions", "hidden", "layers"))
    words = task.vocabulary_size(data, options) if isinstance(task, HasVocabulary) else 0
    return int(words * dimensions + 8 * layers * hidden**2)
