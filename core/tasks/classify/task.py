from __future__ import annotations

import time
from collections.abc import Hashable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from core.compute.parallel import is_on_cluster
from core.errors import InputError, Notices, unknown_choice
from core.files.applied import Applied
from core.files.write import TABLE_FORMATS, write_table
from core.model import Context
from core.options import Options
from core.tasks.classify import results, scores
from core.tasks.classify.columns import read_texts
from core.tasks.classify.corrections import text_key
from core.tasks.classify.data import ClassifyData, read_data
from core.tasks.classify.earlier import handed_on
from core.tasks.classify.labelling import label_file
from core.tasks.classify.model import Classifier, predict
from core.tasks.classify.review import Review
from core.tasks.classify.settings import ClassifySettings
from core.tasks.contract import Answer, Evaluation, Inputs, Points, Scores, Section, Task, Trained
from core.tasks.spec import Ability, ModelSpec, Need

if TYPE_CHECKING:
    from core.tasks.classify.trials import Trial

UNRECOGNISED = "The model knows none of this text's words, so it has no opinion."

_MOST_ROWS_TO_TUNE = 30_000
_LETTERS_TIMED = 6000


class ClassifyTask(Task[ClassifySettings, ClassifyData]):
    def read(self, inputs: Inputs) -> ClassifyData:
        data = read_data(inputs, self.settings)
        if len(data.folds) > 1 or self._fits_all_on_all(data):
            data.notices.notes.append(
                "Once it is scored on held-out rows, each model is trained again on all the rows."
            )
        return data

    def keep(self, data: ClassifyData) -> dict[str, pd.DataFrame]:
        texts = {"text": data.rows.texts, "label": [data.labels[n] for n in data.rows.y]}
        texts |= {"uncorrected": data.uncorrected, "original": data.original}
        numbers = {"group": data.rows.groups, "fold": data.fold, "source_row": data.source_rows}
        return data.kept | {"rows": pd.DataFrame(texts, dtype="str").assign(**numbers)}

    def handed_on(self, trained: Trained) -> list[dict[str, Any]]:
        return [handed_on(trained, self.settings)]

    def scored_on(self, trained: Trained) -> Hashable:
        """Return what two runs share if they were scored on the same texts."""
        tested = trained.table("test").to_csv(index=False) if trained.has_table("test") else ""
        return frozenset(map(text_key, results.predictions(trained)["text"])), tested

    def columns(self, files: tuple[Path, ...]) -> list[list[str]]:
        with suppress(InputError):
            return [read_texts(files, self.settings).columns]
        return []

    def _tunes(self, spec: ModelSpec, data: ClassifyData) -> bool:
        if self.settings.tune != "auto":
            return self.settings.tune == "all"
        is_quick = Ability.TUNES_QUICKLY in spec.abilities and len(data.rows) <= _MOST_ROWS_TO_TUNE
        return is_quick or self.settings.preset == "thorough"

    def _fits_all_on_all(self, data: ClassifyData) -> bool:
        """A test file should judge every model, not only the winner, by the whole training file."""
        return self.settings.refit and data.is_split_by_us and len(data.test) > 0

    def seconds(self, spec: ModelSpec, data: ClassifyData, options: Options) -> float:
        share, tries = 1 - data.is_scored.mean() / max(len(data.folds), 1), len(spec.search_space)
        tuning = 0.75 * (1 + tries) if tries and self._tunes(spec, data) else 0
        on_all = len(data.folds) != 1 or self._fits_all_on_all(data)
        fits = share * len(data.folds) * (1 + tuning) + on_all
        if Ability.TUNES_QUICKLY in spec.abilities and Need.DOWNLOAD in spec.needs:  # Embeds once.
            return 5 + spec.seconds(data.size, options) + fits * len(data.rows) / 15_000
        return spec.seconds(round(fits * data.size), options)

    def begin(
        self, spec: ModelSpec, data: ClassifyData, options: Options, context: Context
    ) -> None:
        from core.tasks.classify.trials import begin_model

        if is_on_cluster() and Ability.BLENDS not in spec.abilities:
            tune, on_all = self._tunes(spec, data), self._fits_all_on_all(data)
            begin_model(spec, options, data, context, tune=tune, on_all=on_all)

    def recall(self, trained: Trained, data: ClassifyData) -> None:
        from core.tasks.classify.trials import Trial, learns_from_all

        has_seen_all = learns_from_all(data, self._fits_all_on_all(data))
        model, held_out = trained.model, trained.table("held_out").to_numpy()
        tuned = dict(trained.table("tuned").to_numpy())
        model.options = trained.spec.options.parse(dict(trained.options) | tuned)
        data.trials[trained.spec.key] = Trial(trained.spec, model, has_seen_all, held_out)

    def fit(
        self, spec: ModelSpec, data: ClassifyData, options: Options, context: Context
    ) -> Classifier:
        from core.tasks.classify.trials import try_blend, try_model

        on_all = self._fits_all_on_all(data)
        if Ability.BLENDS in spec.abilities:
            trial = try_blend(spec, options, data, context, on_all=on_all)
        else:
            tune = self._tunes(spec, data)
            trial = try_model(spec, options, data, context, tune=tune, on_all=on_all)
        data.trials[spec.key] = trial
        return trial.model

    def evaluate(self, model: Classifier, data: ClassifyData) -> Evaluation:
        trial = next(trial for trial in data.trials.values() if trial.model is model)
        held, predicted = data.held_out, trial.held_out.argmax(axis=1)
        table = {
            "row": np.flatnonzero(data.is_scored),
            "predicted": pd.array([data.labels[n] for n in predicted], dtype="str"),
            "confidence": np.exp(trial.held_out.max(axis=1)),
        }
        tuned = {name: getattr(model.options, name) for name, _ in trial.spec.search_space}
        return Evaluation(
            scores.metrics(held.y, predicted, held.groups),
            _test_metrics(model, data),
            {
                "validation": pd.DataFrame(table),
                "held_out": pd.DataFrame(trial.held_out).rename(columns=str),
                "tuned": pd.DataFrame(tuned.items(), columns=["option", "value"]),
            },
            _speed(model, data),
            built_on=tuple(model.strings.get("members", ())),
            tuned={name: tuned[name] for name, _ in trial.changes},
        )

    def compared(self, valid: Scores, test: Scores, data: ClassifyData) -> tuple[Scores, Scores]:
        if not data.is_scored.any():
            return valid, test
        held = data.held_out
        is_right = {key: data.trials[key].held_out.argmax(axis=1) == held.y for key in valid}
        best = max(valid, key=lambda key: (valid[key]["accuracy"], *_rank(data.trials[key])))
        p = {key: scores.paired_p(is_right[key], is_right[best], held.groups) for key in valid}
        return {key: own | {"p_value": p[key]} for key, own in valid.items()}, test

    def refit(self, key: str, data: ClassifyData, context: Context) -> Classifier | None:
        """Not after a test, whose score must be that of the model that is kept."""
        from core.tasks.classify.trials import refitted

        trial = data.trials[key]
        if trial.has_seen_all or data.test or not self.settings.refit:
            return None
        return refitted(trial.spec, trial.model, data, context)

    def findings(self, data: ClassifyData, context: Context) -> dict[str, pd.DataFrame]:
        from core.tasks.classify.findings import findings

        return findings(data, context) if self.settings.check_labels else {}

    def ask(self, trained: Trained, text: str) -> Answer:
        model: Classifier = trained.model
        (probabilities,), (recognised,) = predict(model, [text])
        ranked = np.argsort(-probabilities, kind="stable")
        rows: list[tuple[str | float, ...]] = [
            (model.labels[number], float(probabilities[number])) for number in ranked
        ]
        return Answer(rows, "" if recognised else UNRECOGNISED)

    def apply(self, trained: Trained, files: tuple[Path, ...], notices: Notices) -> Applied:
        return label_file(trained, files, self.settings, notices)

    def export(self, trained: Trained, to: Path, file_format: str | None) -> None:
        if file_format == "corrected":
            Review(trained, self.settings).corrected_file().write(to)
        elif file_format == "suspects":
            if not trained.has_table("suspects"):
                cause = "its labels were not checked"
                raise InputError("This run", cause, "Train it to the end, with check_labels on.")
            write_table(results.suspects(trained).round(4), to)
        elif file_format and f".{file_format.lstrip('.')}" not in TABLE_FORMATS:
            raise unknown_choice(to.name, "format", file_format, ("suspects", "corrected"))
        else:
            write_table(trained.leaderboard(), to, file_format)

    def report(self, trained: Trained) -> list[Section]:
        if (predictions := results.predictions(trained)).empty:
            return []
        matrix = results.confusion(predictions).rename_axis(
            index="true ↓ predicted →", columns=None
        )
        of_model = f"For {trained.spec.key}, on the held-out texts."
        cutoff = results.cutoff(predictions, self.settings.precision or 0.95)
        sections = [
            Section("By class", of_model, results.by_class(predictions)),
            Section("Confusion matrix", "Off the diagonal are the mistakes.", matrix.reset_index()),
            Section("Confidence", str(cutoff), results.reliability(predictions)),
        ]
        if earlier := results.against_earlier(trained):
            sections.insert(0, Section("Beside the earlier run", earlier))
        if trained.has_table("suspects"):
            curve, disputed = trained.table("learning"), "Models that never saw a row dispute it."
            sections += [
                Section("Would more labels help?", results.advice_on_labels(curve), curve),
                Section("Likely wrong labels", disputed, results.suspects(trained).head(25)),
            ]
        return sections

    def unfit(self, trained: Trained) -> str | None:
        return results.unfit(trained)

    def points(self, trained: Trained) -> Points:
        vectors = trained.table("map").set_index("row")
        rows = trained.table("rows").iloc[vectors.index]
        return Points(rows["text"].str[:120].tolist(), rows["label"].tolist(), vectors.to_numpy())


def _rank(trial: Trial) -> tuple[bool, bool]:
    """Among equal scores, as the run picks its best."""
    return Ability.LEARNS in trial.spec.abilities, trial.spec.recommended


def _test_metrics(model: Classifier, data: ClassifyData) -> dict[str, float]:
    if not (test := data.test):
        return {}
    numbers = np.array([data.labels.index(label) for label in model.labels])
    predicted = numbers[predict(model, test.texts)[0].argmax(axis=1)]
    metrics = scores.metrics(test.y, predicted, test.groups)
    is_new = ~np.isin(test.groups, data.rows.groups)
    if is_new.any() and not is_new.all():
        metrics["accuracy_without_repeats"] = float((predicted == test.y)[is_new].mean())
    return metrics


def _speed(model: Classifier, data: ClassifyData) -> float:
    """Texts a second, on a page or two of text."""
    lengths = np.cumsum([len(text) for text in data.rows.texts[:1000]])
    texts = data.rows.texts[: 1 + int(np.searchsorted(lengths, _LETTERS_TIMED))]
    with data.memo.forgotten():
        started = time.perf_counter()
        predict(model, texts)
        return len(texts) / (time.perf_counter() - started)
