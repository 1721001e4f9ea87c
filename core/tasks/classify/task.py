"""Training classifiers: each is cross-validated on one split, and compared with the best."""

import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from core.compute.parallel import is_on_cluster
from core.errors import InputError
from core.model import Context
from core.tasks.classify.catalogue import CLASSIFY, ClassifierSpec
from core.tasks.classify.data import ClassifyData, read_data
from core.tasks.classify.features.cache import FeatureCache
from core.tasks.classify.label_sets import NO_LABEL, cells_of, indicators
from core.tasks.classify.metrics import ranking_metric
from core.tasks.classify.model import Classifier
from core.tasks.classify.models.blend import Blend
from core.tasks.classify.options import (
    BayesOptions,
    BlendOptions,
    ClassifierOptions,
    LinearOptions,
    NbsvmOptions,
)
from core.tasks.classify.reading.columns import read_texts
from core.tasks.classify.results import ClassifyResults
from core.tasks.classify.settings import ClassifySettings
from core.tasks.classify.training.blending import blend
from core.tasks.classify.training.decoding import Decoded
from core.tasks.classify.training.diagnostics import Diagnostics
from core.tasks.classify.training.trainer import Candidate, Trainer
from core.tasks.contract import (
    ComparesModels,
    Diagnoses,
    Evaluation,
    Inputs,
    Refits,
    SharesWork,
    Task,
)
from core.tasks.results import Metrics, Results
from core.tasks.spec import Ability, Need

_LETTERS_TIMED = 6000
_WORDS_READ_A_SECOND, _WORDS_CHECKED_A_SECOND = 3e5, 1e5


class ClassifyTask(
    Task[ClassifySettings, ClassifyData, ClassifierOptions, Classifier],
    SharesWork[ClassifySettings, ClassifyData, ClassifierOptions, Classifier],
    ComparesModels[ClassifyData],
    Refits[ClassifyData, Classifier],
    Diagnoses[ClassifyData],
):
    def __init__(self, settings: ClassifySettings) -> None:
        super().__init__(settings)
        self._cache = FeatureCache()
        self._trainers: dict[int, Trainer] = {}  # By the data's id, since a cluster gets each once.
        self._finished: list[Candidate] = []

    def _trainer(self, data: ClassifyData) -> Trainer:
        return self._trainers.setdefault(id(data), Trainer(data, self.settings, self._cache))

    @property
    def _candidates(self) -> dict[str, Candidate]:
        return {candidate.spec.key: candidate for candidate in self._finished}

    def read(self, inputs: Inputs) -> ClassifyData:
        self._cache = FeatureCache()
        return read_data(inputs, self.settings, self._cache)

    def tables(self, data: ClassifyData) -> dict[str, pd.DataFrame]:
        return data.tables

    def columns(self, files: tuple[Path, ...]) -> list[list[str]]:
        with suppress(InputError):
            return [read_texts(files, self.settings).columns]
        return []

    def seconds(
        self, spec: ClassifierSpec, data: ClassifyData, options: ClassifierOptions
    ) -> float:
        share, changes = 1 - data.is_scored.mean() / max(len(data.folds), 1), len(spec.search_space)
        tuning = 0.75 * (1 + changes) if changes and self._trainer(data).tunes(spec) else 0
        fits = share * len(data.folds) * (1 + tuning) + data.trains_on_all_rows
        if Ability.TUNES_QUICKLY in spec.abilities and Need.DOWNLOAD in spec.needs:  # Embeds once.
            return 5 + spec.seconds(data.size, options) + fits * len(data.rows) / 15_000
        size = data.size + data.phrase_words * bool(options.for_phrases)
        if isinstance(options, BayesOptions | LinearOptions | NbsvmOptions):
            fits *= _linear_work(data)
        return spec.seconds(round(fits * size), options)

    def overhead_seconds(self, data: ClassifyData) -> float:
        checked = self.settings.check_labels * _linear_work(data) * data.size
        return data.size / _WORDS_READ_A_SECOND + checked / _WORDS_CHECKED_A_SECOND

    def submit(
        self, spec: ClassifierSpec, data: ClassifyData, options: ClassifierOptions, context: Context
    ) -> None:
        if is_on_cluster() and Ability.BLENDS not in spec.abilities:
            self._trainer(data).submit(spec, options, context)

    def recall(self, finished: Results, data: ClassifyData) -> None:
        assert isinstance(finished, ClassifyResults)
        model, tuned = finished.model, dict(finished.tuned.to_numpy())
        model.options = finished.spec.options.parse(dict(finished.options) | tuned)
        answers = finished.predictions.rows
        given = indicators(
            answers["predicted"].tolist(), data.labels, are_sets=data.rows.y.ndim == 2
        )
        decoded = Decoded(model.decoder, finished.logits.to_numpy(), given)
        familiarity = np.asarray(answers.get("familiarity", np.ones(len(answers))))
        self._finished.append(Candidate(finished.spec, model, decoded, familiarity))

    def fit(
        self, spec: ClassifierSpec, data: ClassifyData, options: ClassifierOptions, context: Context
    ) -> Classifier:
        if isinstance(options, BlendOptions):
            candidate = blend(spec, options, self._trainer(data), self._candidates, context)
        else:
            candidate = self._trainer(data).cross_validate(spec, options, context)
        self._finished.append(candidate)
        return candidate.model

    def evaluate(self, model: Classifier, data: ClassifyData) -> Evaluation:
        candidate = next(found for found in self._finished if found.model is model)
        decoder, logits, given = candidate.decoded
        predictions = {
            "row": np.flatnonzero(data.is_scored),
            "predicted": pd.array(
                [cell or NO_LABEL for cell in cells_of(given, data.labels)], "str"
            ),
            "confidence": decoder.confidence(logits, given),
            "familiarity": candidate.familiarity,
        }
        searched = {name: dict(model.options)[name] for name, _ in candidate.spec.search_space}
        return Evaluation(
            data.scores(data.held_out, given).metrics(),
            _test_metrics(model, self._trainer(data)),
            {
                "validation": pd.DataFrame(predictions),
                "held_out": pd.DataFrame(logits).rename(columns=str),
                "tuned": pd.DataFrame(searched.items(), columns=["option", "value"]),
            },
            _texts_per_second(model, data),
            built_on=tuple(model.members) if isinstance(model, Blend) else (),
            tuned=dict(candidate.tuned),
        )

    def compare(self, valid: Metrics, test: Metrics, data: ClassifyData) -> tuple[Metrics, Metrics]:
        if not data.is_scored.any():
            return valid, test
        held, candidates = data.held_out, self._candidates

        metric = ranking_metric(data.decoder)
        sign = -1 if metric == "mean_error" else 1

        def rank(key: str) -> tuple[float, bool, bool]:
            spec = candidates[key].spec  # Ties go as they do when the run picks its best model.
            score = valid[key].get(metric, -sign * np.inf)  # An older model may lack it.
            return sign * score, Ability.LEARNS in spec.abilities, spec.recommended

        scores = {key: data.scores(held, candidates[key].decoded.given) for key in valid}
        best = scores[max(valid, key=rank)]
        p = {key: {"p_value": scores[key].p_against(best, metric)} for key in valid}
        return {key: valid[key] | p[key] for key in valid}, test

    def refit(self, key: str, data: ClassifyData, context: Context) -> Classifier | None:
        # A test score must be that of the model that is kept.
        if data.trains_on_all_rows or data.test or not self.settings.refit:
            return None
        return self._refitted(key, self._candidates[key].model, data, context)

    def _refitted(
        self, key: str, model: Classifier, data: ClassifyData, context: Context
    ) -> Classifier:
        """Fit on all the rows, with the options, decoder and blend that were chosen before."""
        again: Classifier
        if isinstance(model, Blend):
            members = {k: self._refitted(k, m, data, context) for k, m in model.members.items()}
            again = Blend.of(members, model.arrays["weights"], model.options)
        else:
            spec, part = CLASSIFY.model(key), context.part(0, 1, with_losses=False)
            again = self._trainer(data).fit(spec, model.options, data.rows, part, is_final=True)
        again.decoder = model.decoder.among(again.labels)
        again.rejection = model.rejection
        return again

    def diagnose(self, data: ClassifyData, context: Context) -> dict[str, pd.DataFrame]:
        diagnostics = Diagnostics(self._trainer(data), self._candidates, context)
        return diagnostics.tables() if self.settings.check_labels else {}


def _linear_work(data: ClassifyData) -> float:
    """Return a linear model's time as a multiple of that for eight classes: it fits each apart."""
    return (len(data.labels) + 2) / 10


def _test_metrics(model: Classifier, trainer: Trainer) -> dict[str, float]:
    if not (test := trainer.data.test):
        return {}
    own = model.decoder.decide(model.predict(test.texts).logits)
    given = indicators(cells_of(own, model.labels), trainer.data.labels, are_sets=test.y.ndim == 2)
    found = (scores := trainer.data.scores(test, given)).metrics()
    is_new = ~np.isin(test.groups, trainer.data.rows.groups)
    if is_new.any() and not is_new.all():
        found["accuracy_without_repeats"] = float(scores.is_right[is_new].mean())
    return found


def _texts_per_second(model: Classifier, data: ClassifyData) -> float:
    """Time the model on a page or two of text, without the cache, as it would run on new texts."""
    lengths = np.cumsum([len(text) for text in data.rows.texts[:1000]])
    texts = data.rows.texts[: 1 + int(np.searchsorted(lengths, _LETTERS_TIMED))]
    with model.cache.disabled():
        started = time.perf_counter()
        model.predict_proba(texts)
        return len(texts) / (time.perf_counter() - started)
