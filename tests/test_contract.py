"""What every row of the catalogue must do. Checks are chosen by what a row says, not its name."""

import pkgutil
from importlib import import_module
from typing import get_args

import numpy as np
import pytest

from core.errors import InputError
from core.model import Context, WordVectors
from core.options import Options, TrainingOptions
from core.runs import store
from core.runs.request import Request
from core.tasks.catalogue import TASKS
from core.tasks.spec import Ability, Need
from tests import fixtures
from tests.harness import ODD_TEXTS, TEXTS

SMALL = {
    "epochs": 6,
    "dimensions": 24,
    "hidden": 32,
    "filters": 8,
    "sample": 0,
    "trained_layers": 1,
    "reads_by": "words",
}


def _start_vectors(seed):
    words = [word for topic in fixtures.TOPICS.values() for word in topic]
    return WordVectors(words, np.random.default_rng(seed).normal(size=(len(words), 12)).astype("f"))


class Subject:
    def __init__(self, task, spec, folder):
        self.spec, self.harness = spec, import_module(f"tests.tasks.{task.key}.harness").HARNESS
        small = SMALL | ({} if Need.DOWNLOAD in spec.needs else self.harness.larger)
        small = {} if Ability.FINE_TUNES in spec.abilities else small
        values = {name: value for name, value in small.items() if name in spec.options.model_fields}
        inputs = self.harness.inputs(folder, spec.needs)
        self.given = _start_vectors(0) if Need.VECTOR_RUN in spec.needs else None
        self.request = Request(
            task=task.key,
            inputs=inputs,
            models=(spec.key,),
            values=values,
            vectors=folder if self.given else None,
        )
        self.data = self.request.open_task().read(inputs)
        self.task = self.request.open_task(self.data)
        self.options = self.request.plan(self.data)[spec.key]
        self.steps = []
        self.model = self.task.fit(
            spec,
            self.data,
            self.options,
            Context(report=self.steps.append, start_vectors=self.given),
        )

    def fit(self, context):
        context.start_vectors = context.start_vectors or self.given
        data = self.task.read(self.request.inputs)  # Anew, so that nothing comes from a cache.
        return self.task.fit(self.spec, data, self.options, context)

    def answers(self, texts, model=None):
        return self.harness.answers(model or self.model, self.data, texts)


def _marks(spec):
    is_rare_network = issubclass(spec.options, TrainingOptions) and not spec.recommended
    needs_download = Need.DOWNLOAD in spec.needs
    return [pytest.mark.download] * needs_download + [pytest.mark.slow] * is_rare_network


def _may_use_torch(spec):
    has_engines = "engine" in spec.options.model_fields
    return issubclass(spec.options, TrainingOptions) or Need.DOWNLOAD in spec.needs or has_engines


def rows(ability=None, uses_torch=False):
    return pytest.mark.parametrize(
        "subject",
        [
            pytest.param(
                (task, spec),
                id=f"{task.key}-{spec.key}",
                marks=_marks(spec),
            )
            for task in TASKS.values()
            for spec in task.models
            if ability in (None, *spec.abilities) and (_may_use_torch(spec) or not uses_torch)
        ],
        indirect=True,
    )


_subjects = {}


@pytest.fixture
def subject(request, tmp_path):
    task, spec = request.param
    if (task.key, spec.key) not in _subjects:
        _subjects[task.key, spec.key] = Subject(task, spec, tmp_path)
    return _subjects[task.key, spec.key]


@rows(Ability.LEARNS)
def test_learns_its_fixture(subject):
    evaluation = subject.task.evaluate(subject.model, subject.data)
    metrics = evaluation.metrics or evaluation.test_metrics
    assert subject.harness.has_learned(subject.model, metrics), metrics


@rows()
def test_progress_only_moves_forward(subject):
    shares = [0, *(step.done for step in subject.steps), 1]
    assert shares == sorted(shares)
    if subject.options.number("epochs") > 1:  # Whatever iterates must show that it does.
        assert any(0 < share < 1 for share in shares)


@rows()
def test_a_seed_repeats(subject):
    again = subject.fit(Context())
    np.testing.assert_array_equal(subject.answers(TEXTS, again), subject.answers(TEXTS))


@rows()
def test_reloading_keeps_predictions(subject, tmp_path):
    store.save(tmp_path / "model", {}, subject.model.state())
    restored = subject.spec.load().restore(store.load_state(tmp_path / "model"), subject.options)
    np.testing.assert_array_equal(subject.answers(TEXTS, restored), subject.answers(TEXTS))


@rows()
def test_batch_neighbours_change_nothing(subject):
    alone = np.concatenate([subject.answers([text]) for text in TEXTS])
    np.testing.assert_allclose(subject.answers(TEXTS + ODD_TEXTS)[: len(TEXTS)], alone, atol=1e-5)


@rows()
def test_empty_unknown_and_one_letter_texts_work(subject):
    answers = np.concatenate([subject.answers([text]) for text in ODD_TEXTS])
    assert len(answers) == len(ODD_TEXTS)
    assert np.isfinite(answers).all()


EVERY_ROW = [
    pytest.param(task, spec, id=f"{task.key}-{spec.key}")
    for task in TASKS.values()
    for spec in task.models
]


@pytest.mark.parametrize(("task", "spec"), EVERY_ROW)
def test_options_have_help_and_bounds_that_hold_exactly(task, spec):
    for name, schema in spec.options.model_json_schema()["properties"].items():
        assert schema["description"].endswith(".")
        schema = schema.get("anyOf", [schema])[0]
        if schema["type"] not in ("integer", "number") or "enum" in schema:
            continue
        step = 1 if schema["type"] == "integer" else 1e-9
        low = schema["minimum"] if "minimum" in schema else schema["exclusiveMinimum"] + step
        high = schema["maximum"] if "maximum" in schema else schema["exclusiveMaximum"] - step
        for value in (low, high):
            assert spec.options.parse({name: value}).number(name) == value
        for value in (low - 2 * step, high + 2 * step, "nan", "many"):
            with pytest.raises(InputError, match=f"^{name}={value}: the value should"):
                spec.options.parse({name: value})
    with pytest.raises(InputError, match="no option “colour”"):
        spec.options.parse({"colour": 1})


def _type_arguments(path):
    return get_args(pkgutil.resolve_name(path).__orig_bases__[0])


@pytest.mark.parametrize(("task", "spec"), EVERY_ROW)
def test_the_names_in_a_row_lead_to_its_tasks_types(task, spec):
    """mypy cannot follow "module:Class", so this checks what it takes on trust."""
    settings, _, options, model = _type_arguments(task.implementation)
    results = pkgutil.resolve_name(task.results)
    typed = next(c for c in results.__mro__ if get_args(vars(c).get("__orig_bases__", [0])[0]))
    assert get_args(typed.__orig_bases__[0]) == (task.settings, options, model)
    assert settings is task.settings
    assert options is not Options
    assert issubclass(spec.options, options)
    assert model in spec.load().__mro__
    for method in (spec.load().fit, spec.load().restore):
        accepted = method.__annotations__["options"]
        if isinstance(accepted, str):
            accepted = method.__globals__[accepted]
        assert issubclass(spec.options, accepted)


@rows(Ability.EXPLAINS)
def test_explains_with_a_weight_for_each_word(subject):
    words, weights = zip(*subject.harness.explain(subject.model, TEXTS[2]), strict=True)
    assert list(words) == TEXTS[2].split()
    assert np.isfinite(weights).all()
    explained = [subject.harness.explain(subject.model, text) for text in TEXTS]
    assert any(len({weight for _, weight in pairs}) > 1 for pairs in explained)
    for text in ODD_TEXTS:
        assert all(np.isfinite(w) for _, w in subject.harness.explain(subject.model, text))


@rows(Ability.EMBEDS)
def test_embeds_things_apart(subject):
    vectors = subject.harness.embed(subject.model, subject.data)
    assert np.isfinite(vectors).all()
    assert len(np.unique(vectors, axis=0)) == len(vectors) > 1


@rows(Ability.STARTS_FROM_VECTORS)
def test_starting_vectors_matter(subject):
    contexts = [Context(start_vectors=_start_vectors(seed)) for seed in (1, 2)]
    first, second = (subject.fit(context) for context in contexts)
    outputs = subject.harness.shades or subject.harness.answers
    assert not np.allclose(
        *(outputs(own, subject.data, TEXTS) for own in (first, second)), atol=1e-7
    )


@rows(uses_torch=True)
def test_trains_and_predicts_on_a_gpu_and_agrees_on_the_cpu(subject, gpu, tmp_path):
    """A tensor that is left on the CPU fails here, in training, validation or prediction."""
    short = {"epochs": 1} if gpu.is_imitated and "epochs" in dict(subject.options) else {}
    context = Context(device_choice=gpu.device, start_vectors=subject.given)
    with gpu.mode:
        data = subject.task.read(subject.request.inputs)
        options = subject.options.model_copy(update=short)
        model = subject.task.fit(subject.spec, data, options, context)
        subject.task.evaluate(model, data)
        answers = subject.answers(TEXTS, model)
        store.save(tmp_path / "model", {}, model.state())
    restored = subject.spec.load().restore(store.load_state(tmp_path / "model"), options)
    np.testing.assert_allclose(subject.answers(TEXTS, restored), answers, atol=1e-3)
    assert np.isfinite(answers).all()
    if isinstance(options, TrainingOptions):
        assert context.device == gpu.device
