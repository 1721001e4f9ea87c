"""What every row of the catalogue must do. Checks are chosen by what a row says, not its name."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache

import numpy as np
import pandas as pd
import pytest
import torch

from core.catalogue import Ability, Need, Options, TrainingOptions
from core.classify.model import predict
from core.errors import InputError
from core.match.records import Records, Tables
from core.match.scoring import score_pairs
from core.model import Context, WordVectors
from core.nn import training
from core.runs import store
from core.runs.request import Request
from core.task import Inputs
from core.tasks import TASKS
from core.text.stream import tokenize_all
from core.text.tokenizer import Tokenizer
from core.vectors.query import Term
from tests import fixtures

TEXTS = ["the apple pear", "saw", "every robin heron finch crow swan eagle wren gull hammer"]
ODD_TEXTS = ["", "zzyzx qwfp", "a", "!", "<pad>", "国際標準化", "x" * 5000]


@dataclass(frozen=True)
class Harness:
    inputs: Callable  # (folder, needs) → Inputs
    answers: Callable  # (model, data, texts) → an array with a row for each text
    has_learned: Callable  # (model, metrics) → bool
    shades: Callable | None = None  # Like `answers`, but finer, where those are only choices.
    embed: Callable | None = None
    explain: Callable | None = None
    larger: dict = field(default_factory=dict)  # What a model needs beyond SMALL, from scratch.


def _vector_inputs(folder, needs):
    make = fixtures.vector_file if Need.VECTOR_FILE in needs else fixtures.corpus_file
    return Inputs((make(folder),))


def _knows_topics(space, metrics):
    return all(
        {word for word, _ in space.neighbours([Term(1, topic[0])], 5)} <= set(topic)
        for topic in fixtures.TOPICS.values()
    )


def _text_scores(model, data, texts):
    streams = (tokenize_all([text], data.tokenizer) for text in texts)
    return np.array([model.log_probabilities(stream).sum() for stream in streams])


@cache
def _tables():
    def records(titles):
        fields = pd.DataFrame({"id": map(str, range(len(titles))), "title": titles})
        return Records("table", fields, fields)

    return Tables(records([*TEXTS, *ODD_TEXTS]), records([*reversed(TEXTS), *ODD_TEXTS]))


def _pair_scores(model, data, texts):
    rows = [[*TEXTS, *ODD_TEXTS].index(text) for text in texts]
    return score_pairs(model, _tables(), np.array([rows, rows]).T)


def _pair_saliency(model, text):
    return model.explain(_tables(), [*TEXTS, *ODD_TEXTS].index(text), 0)[0]


def _text_vectors(model, data, texts):
    return model.text_vectors(texts, Tokenizer())[0]


def _separates_topics(model, metrics):
    shares = model.shares(model.count([" ".join(words) for words in fixtures.TOPICS.values()]))
    return len(set(shares.argmax(axis=1))) == len(fixtures.TOPICS)


def _as_numbers(answers):
    return np.array([zlib.crc32(repr(answer).encode()) for answer in answers])


HARNESSES = {
    "vectors": Harness(
        _vector_inputs,
        _text_vectors,
        _knows_topics,
        embed=lambda model, data: model.word_vectors().matrix,
    ),
    "lm": Harness(
        lambda folder, needs: Inputs((fixtures.corpus_file(folder),)),
        _text_scores,
        lambda model, metrics: metrics["bits_per_character"] < 0.8,  # Word frequencies give 0.98.
        larger={"epochs": 14},
        embed=lambda model, data: model.word_vectors().matrix,
    ),
    "classify": Harness(
        lambda folder, needs: Inputs((fixtures.labelled_file(folder),)),
        lambda model, data, texts: predict(model, texts)[0],
        lambda model, metrics: metrics["accuracy"] > 0.9,  # Chance gives a third.
        explain=lambda model, text: model.explain(text, model.labels[0]),
        larger={"epochs": 14, "filters": 24},
    ),
    "match": Harness(
        lambda folder, needs: fixtures.product_inputs(folder),
        _pair_scores,
        lambda model, metrics: metrics["f1"] > 0.9,
        embed=lambda model, data: model.embed(data.tables, {"left": np.arange(9)}),
        explain=_pair_saliency,
    ),
    "search": Harness(
        lambda folder, needs: fixtures.search_inputs(folder),
        lambda model, data, texts: np.array([model.score(text).total for text in texts]),
        lambda model, metrics: metrics["ndcg_at_10"] > 0.6,  # Chance within a topic gives 0.2.
        embed=lambda model, data: model.embed(TEXTS),
        larger={"features": "offline"},
    ),
    "topics": Harness(
        lambda folder, needs: Inputs((fixtures.labelled_file(folder),)),
        lambda model, data, texts: model.shares(model.count(texts)),
        _separates_topics,
    ),
    "tag": Harness(
        lambda folder, needs: Inputs((fixtures.conll_file(folder),)),
        lambda model, data, texts: _as_numbers(model.tag([text.split() for text in texts])),
        lambda model, metrics: metrics["span_f1"] > 0.9,  # Without context, about 0.6.
        shades=lambda model, data, texts: model.network(*model.inputs([texts[0].split()])).detach(),
        larger={"epochs": 12, "learning_rate": 0.02, "dropout": 0.1, "word_dropout": 0.05},
    ),
    "translate": Harness(
        lambda folder, needs: Inputs((fixtures.pairs_file(folder),)),
        lambda model, data, texts: _as_numbers(model.translate([text[:200] for text in texts])),
        lambda model, metrics: metrics["exact_match"] > 0.7,
        larger={"epochs": 12, "dropout": 0},
    ),
}
SMALL = {
    "epochs": 6,
    "dimensions": 24,
    "hidden": 32,
    "filters": 8,
    "sample": 0,
    "trained_layers": 1,
}


def _start_vectors(seed):
    words = [word for topic in fixtures.TOPICS.values() for word in topic]
    return WordVectors(words, np.random.default_rng(seed).normal(size=(len(words), 12)).astype("f"))


class Subject:
    def __init__(self, task, spec, folder):
        self.spec, self.harness = spec, HARNESSES[task.key]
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
        self.task = self.request.open_task()
        self.data = self.task.read(inputs)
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


def rows(ability=None, options=Options):
    return pytest.mark.parametrize(
        "subject",
        [
            pytest.param(
                (task, spec),
                id=f"{task.key}-{spec.key}",
                marks=[pytest.mark.download] * (Need.DOWNLOAD in spec.needs),
            )
            for task in TASKS.values()
            for spec in task.models
            if ability in (None, *spec.abilities) and issubclass(spec.options, options)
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
    metrics = subject.task.evaluate(subject.model, subject.data).metrics
    assert subject.harness.has_learned(subject.model, metrics), metrics


@rows()
def test_progress_only_moves_forward(subject):
    shares = [0, *(step.done for step in subject.steps), 1]
    assert shares == sorted(shares)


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


@rows()
def test_options_out_of_range_are_refused(subject):
    for name, option in subject.spec.options.model_fields.items():
        assert option.description
        for value in (-1, 1e12, "nan", "many"):
            with pytest.raises(InputError, match=name):
                subject.spec.options.filled({name: value})
    with pytest.raises(InputError, match="no option “colour”"):
        subject.spec.options.filled({"colour": 1})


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


@rows(options=TrainingOptions)
def test_no_tensor_is_made_on_the_wrong_device(subject, monkeypatch):
    """Here the CPU stands for a GPU, and "meta" for the device that a tensor gets by default."""

    def one_step(loop):
        for module in loop.network.modules():
            assert not any(isinstance(own, torch.Tensor) for own in vars(module).values())
        for batches in (loop.batches, loop.batches.halved()):
            batch = next(batches.epoch(np.random.default_rng(0)))
            with torch.device("meta"):
                losses.append(loop.network.train().loss(*batch).item())
        raise KeyboardInterrupt

    losses = []
    monkeypatch.setattr(training._Loop, "finish_epoch", one_step)
    with pytest.raises(KeyboardInterrupt):
        subject.fit(Context())
    assert np.isfinite(losses).all()


@rows()
def test_a_model_trained_on_a_gpu_answers_on_the_cpu(subject):
    context = Context(device_choice="auto")
    if context.claim_device() == "cpu":
        pytest.skip("there is no GPU")
    assert np.isfinite(subject.answers(TEXTS, subject.fit(context))).all()
