"""Choosing between a comparison of classifiers and the labelling loop, by what the files hold."""

import tempfile
import warnings
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pandas as pd

from core.errors import InputError, Notices, OutputWarning
from core.files.write import free_name
from core.tasks.classify.catalogue.few_labels import SELF_TRAINING
from core.tasks.classify.data import ClassifyData
from core.tasks.classify.label_sets import rating_of
from core.tasks.classify.labelling import exports
from core.tasks.classify.labelling.answers import Action
from core.tasks.classify.labelling.data import (
    NAME_THE_CLASSES,
    Collected,
    LabellingData,
    collect,
    labelling_data,
    no_labels,
)
from core.tasks.classify.labelling.reading import LABELLED_BY, are_guesses
from core.tasks.classify.labelling.task import LabellingTask
from core.tasks.classify.reading.kinds import RATING
from core.tasks.classify.reading.labels import NOT_GIVEN, normalise_label, split_multi_label
from core.tasks.classify.review.queue import LABEL
from core.tasks.classify.settings import LABELS, ClassifySettings
from core.tasks.classify.task import ClassifyTask
from core.tasks.contract import Data, Delegates, Inputs, Task
from core.tasks.spec import VALID

_FEWEST_UNLABELLED = 20
_ENOUGH_IN_A_CLASS, _ENOUGH = 20, 200


class ClassifyOrLabel(ClassifyTask, Delegates):
    def task_for(self, data: Data) -> Task:
        task: Task = LabellingTask(self.settings) if isinstance(data, LabellingData) else self  # type: ignore[assignment]
        return task

    def read(self, inputs: Inputs) -> ClassifyData | LabellingData:  # type: ignore[override]
        settings, named = self.settings, self.named_models
        if SELF_TRAINING in named or (settings.unlabelled == "learn" and not named):
            return LabellingTask(settings).read(inputs)
        may_learn = not named and settings.unlabelled == "auto"
        has_answers = bool(inputs[LABELS] or inputs.earlier_journal.read(Action))
        if not (has_answers or (may_learn and settings.classes)):
            return self._read_plain(inputs, may_learn and not inputs[VALID])
        found = collect(inputs, settings)
        labels = found.rows["label"][found.rows["key"] != ""]
        is_for_the_loop = _are_few(labels) and not _are_ratings(found, settings)
        if may_learn and ((labels == "").any() if settings.classes else is_for_the_loop):
            return labelling_data(found, inputs, settings)
        return self._read_answered(found, inputs) if has_answers else super().read(inputs)

    def _read_plain(self, inputs: Inputs, may_learn: bool) -> ClassifyData | LabellingData:
        """Read files for which there are no classes and no answers. Most are fully labelled, so
        that is tried first, and they are read only once."""
        try:
            data = super().read(inputs)
        except InputError as refusal:
            found = None
            with suppress(InputError):
                found = collect(inputs, self.settings)
            if found and not found.answers.classes:
                raise _without_labels(found, refusal) from None
            if found and may_learn and _are_few(found.rows["label"][found.rows["key"] != ""]):
                return labelling_data(found, inputs, self.settings)
            raise
        frame, guesses = data.tables["files"], data.guesses
        if not (label := guesses["label_column"]):
            return data
        is_guess = are_guesses(frame, frame[str(label)])
        labels = frame[str(label)].mask(is_guess, "")[frame[str(guesses["text_column"])] != ""]
        columns = {name: guesses[name] for name in ("text_column", "label_column")}
        settings = self.settings.model_copy(update=columns)
        if may_learn and _are_few(labels) and _suit_the_loop(data, settings):
            return LabellingTask(settings).read(inputs)
        return self._read_answered(collect(inputs, settings), inputs) if is_guess.any() else data

    def _read_answered(self, found: Collected, inputs: Inputs) -> ClassifyData:
        """Read a copy of the file in which the labels are people's answers, and no guesses."""
        keys, table = found.rows["key"].tolist(), found.table
        given = (found.answers.labels.get(key, ()) for key in keys)
        labels = pd.Series([own[0] if len(own) == 1 else "" for own in given], dtype="str")
        # A text that the file gives two labels keeps them, so that the conflict is reported.
        answered = {key for action in found.actions for key in action.labels}
        if not any(action.old for action in found.actions):
            labels = labels.where(found.rows["key"].isin(answered), found.rows["label"])
        new: dict[object, pd.Series] = {LABEL: labels}
        if LABELLED_BY in table.columns:
            new[LABELLED_BY] = pd.Series("", labels.index)
        filled = exports.with_labels(table, found.columns, new, keys)
        suffix = filled.original_suffix if table.has_header else None
        reading = {} if suffix else dict.fromkeys(self.settings.format_fields())
        label = found.columns.label or free_name(LABEL, table.columns)
        columns = {"text_column": found.columns.text, "label_column": label, "encoding": None}
        self.settings = self.settings.model_copy(update=reading | columns)
        with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
            warnings.simplefilter("ignore", OutputWarning)
            filled.write(path := Path(folder) / f"{Path(table.name).stem}{suffix or '.parquet'}")
            data = super().read(inputs.model_copy(update={"files": (path,)}))
        notes, said = found.notices.notes + data.notices.notes, found.notices.warnings
        notices = Notices(notes, said + data.notices.warnings)
        return replace(data, notices=notices, journal=[*found.actions, *data.journal])


def _without_labels(found: Collected, refusal: InputError) -> InputError:
    others = found.table.frame.drop(columns=found.columns.text)
    if len(others.T) and all(cells[cells != ""].is_unique for _, cells in others.items()):
        return no_labels(found.table)  # The refusal would be of a column of ids, as labels.
    remedy = f"{refusal.remedy} If it has no labels, {NAME_THE_CLASSES}."
    return InputError(refusal.subject, refusal.cause, remedy)


def _are_few(labels: pd.Series) -> bool:
    """Return whether most texts lack a label, and the rest are too few to train and test on."""
    given = labels[labels != ""]
    if len(labels) - len(given) < max(len(given), _FEWEST_UNLABELLED):
        return False
    classes = set(map(normalise_label, given.unique()))
    is_little = len(given) < max(_ENOUGH, _ENOUGH_IN_A_CLASS * len(classes))
    return is_little and not split_multi_label(set(given))


def _are_ratings(found: Collected, settings: ClassifySettings) -> bool:
    values = list(map(rating_of, set(found.answers.classes) - NOT_GIVEN))
    is_said = settings.ordered == "yes" or RATING.fits(found.columns.label or "")
    return None not in values and settings.ordered != "no" and (is_said or len(values) >= 5)


def _suit_the_loop(data: ClassifyData, settings: ClassifySettings) -> bool:
    """The loop knows nothing of ratings, and has no use for settings that shape a comparison."""
    shaping = settings.rename or settings.folds or settings.date_column or settings.group_column
    return data.decoder.kind == "one" and not shaping
