"""A finished classifier: its predictions, its labels for new texts, and the labels to review."""

from collections.abc import Hashable
from dataclasses import replace
from itertools import compress
from pathlib import Path, PurePosixPath

import numpy as np
import pandas as pd

from core.corpus.corpus import Corpus
from core.corpus.question import Question
from core.errors import InputError, Notices, unknown_choice
from core.files.applied import Applied, from_stored
from core.files.sections import Section
from core.files.table import Table
from core.files.write import TABLE_FORMATS, free_name, write_table
from core.maps.points import Points
from core.maps.texts import bases_for, text_vectors
from core.model import Context
from core.tasks.classify.catalogue import ENCODER
from core.tasks.classify.data import ClassifyData
from core.tasks.classify.decoders import DECODERS, Decoder, OneClass, SeveralLabels
from core.tasks.classify.fitness import why_unfit
from core.tasks.classify.label_sets import NO_LABEL, SEPARATOR, joined, labels_in
from core.tasks.classify.metrics import how_compared, ranking_metric
from core.tasks.classify.model import Classifier
from core.tasks.classify.new_files.dashboard import HOW_CORRECTED, Dashboard
from core.tasks.classify.new_files.labelling import label_texts
from core.tasks.classify.options import ClassifierOptions
from core.tasks.classify.predictions import Predictions
from core.tasks.classify.reading.columns import read_new_texts
from core.tasks.classify.review.corrections import text_key
from core.tasks.classify.review.earlier import EarlierRun, comparison
from core.tasks.classify.review.labels import LabelReview, with_corrections
from core.tasks.classify.review.queue import least_sure, write_queue
from core.tasks.classify.settings import ClassifySettings
from core.tasks.classify.standalone import packing
from core.tasks.corpora import TextResults
from core.tasks.results import (
    SOURCES,
    Answer,
    Continuable,
    KeepsItsSplit,
    Mappable,
    OptionalTable,
    Retrainable,
    StandsAlone,
    StoredTable,
    TrainingFiles,
    WithoutTexts,
)

__all__ = [
    "HOW_CORRECTED",
    "NO_LABEL",
    "Applied",
    "ClassifyData",
    "ClassifyResults",
    "Dashboard",
    "LabelReview",
    "joined",
    "labels_in",
]

_SIGNIFICANT = 0.05
_EXAMPLE_LETTERS, _MOST_LETTERS = 100, 1500
_UNFAMILIAR = "This text is unlike any that the model learnt from, so in a file it gets no label."
_UNRECOGNISED = "The model knows none of this text's words, so it has no opinion."


class ClassifyResults(
    TextResults[ClassifySettings, ClassifierOptions, Classifier],
    Mappable,
    Retrainable,
    Continuable,
    KeepsItsSplit,
    StandsAlone,
):
    logits = StoredTable("held_out")  # (held-out texts, labels)
    tuned = StoredTable()  # `option` and `value`, for each option that tuning may change
    learning_curve = OptionalTable("learning")  # `model`, `texts`, `accuracy`, `scored`
    _rows = StoredTable("rows")
    _predicted = StoredTable("validation")  # `row`, `predicted`, `confidence`, `familiarity`
    _decoder = OptionalTable("decoder")  # One row: `kind` and `is_lopsided`
    _suspects = OptionalTable("suspects")  # `row`, `suggested`, `confidence`
    _earlier = OptionalTable("earlier")  # `row`, `model`, `was_right`, `is_right`
    _training_file = StoredTable("files")
    _test_file = OptionalTable("test")
    _sources = OptionalTable(SOURCES)

    @property
    def rows(self) -> pd.DataFrame:
        """Each row has a `text`, `group`, `fold` and `source_row`, the `label` that was learned,
        the `uncorrected` one that its file gave, and the `original` one before any correction."""
        return self._rows.assign(original=self._rows.get("original", self._rows["uncorrected"]))

    @property
    def predictions(self) -> Predictions:
        predicted = self._predicted.set_index("row")
        return Predictions(self._rows.iloc[predicted.index].join(predicted), self._kind.kind)

    @property
    def _kind(self) -> Decoder:
        """This decoder has no labels, and only tells what kind they are."""
        if (stored := self._decoder) is None:
            return OneClass([])
        return DECODERS[stored["kind"][0]]([], bool(stored["is_lopsided"][0]))

    @property
    def measure(self) -> str:
        """This is the key of the metric that ranks the run's models."""
        return ranking_metric(self._kind)

    def leaderboard_with_ties(self) -> pd.DataFrame:
        """Return the leaderboard, with `is_tied` for the models that may be as good as the best."""
        board = self.leaderboard()
        return board.assign(is_tied=board.get("p_value", 0) > _SIGNIFICANT)

    def describe_lead(self) -> str:
        """Say whether the best model's lead is more than chance."""
        if "p_value" not in (others := self.leaderboard_with_ties().iloc[1:]) or others.empty:
            return ""
        if tied := [self.task.model(key).title for key in others["model"][others["is_tied"]]]:
            return f"A paired test cannot tell it from {', '.join(tied)}."
        return "Its lead over every other model is more than chance would give."

    def example_text(self) -> str:
        """Return a text to try first: a held-out one, if any, that takes a line or two."""
        held_out = self.of_every_model()[0].predictions
        rows = held_out.rows[held_out.is_right] if held_out.is_right.any() else self._rows
        texts = rows["text"]
        return str(texts.iloc[(texts.str.len() - _EXAMPLE_LETTERS).abs().argmin()])[:_MOST_LETTERS]

    def describe_learning_curve(self) -> str:
        if (curve := self.learning_curve) is None or len(curve) < 2:
            return "There are too few texts to tell whether more would help."
        if (gain := 100 * curve["accuracy"].diff().iloc[-1]) < 0.5:
            return "Doubling the labels last added under half a point, so more will help little."
        return (
            f"Doubling the labels last added {gain:.1f} points. Doubling them again should add "
            "somewhat less."
        )

    def against_earlier_run(self) -> str:
        """Say how the model did beside the run that this one continues, if there is one."""
        if (answers := self._earlier) is None:
            return ""
        held_out = self.predictions.rows
        shared = Predictions(held_out.loc[answers["row"]], self._kind.kind)
        is_tied = shared.p_against(answers["is_right"]) > _SIGNIFICANT
        gap = "within chance of it" if is_tied else "a gap that chance does not explain"
        here = f"Here {self.key} scores {shared.is_right.mean():.1%} on them, {gap}."
        return f"{comparison(answers, len(held_out))} {here}"

    def disagreements(self, other: str) -> pd.DataFrame:
        """List the texts that another model labels otherwise, and say which model is `right`."""
        ours, theirs = self.predictions.rows, self.of(other).predictions.rows
        a, b, label = ours["predicted"], theirs["predicted"], ours["label"]
        right = np.select(
            [self.predictions.is_right, self.of(other).predictions.is_right],
            [self.key, other],
            "neither",
        )
        table = {"right": right, "label": label, self.key: a, other: b, "text": ours["text"]}
        surest = (ours["confidence"] + theirs["confidence"])[a != b].sort_values(ascending=False)
        return pd.DataFrame(table).loc[surest.index]

    def suspects(self) -> pd.DataFrame | None:
        """List the likely wrong labels, the likeliest first, if the labels were checked."""
        if (found := self._suspects) is None:
            return None
        rows = found.join(self._rows, on="row")[["text", "label", "suggested", "confidence"]]
        return with_corrections(rows, self.journal)

    def review(self) -> LabelReview:
        are_sets = isinstance(self._kind, SeveralLabels)
        return LabelReview(self.rows, self.journal, self._training_file, self.settings, are_sets)

    def _details(self) -> pd.DataFrame:
        """Return each row's other cells in the user's table."""
        rows, settings = self._rows, self.settings
        used = [str(settings.text_column), str(settings.label_column), *settings.label_columns]
        details = self._training_file.drop(columns=used, errors="ignore")
        return details.reindex(rows["source_row"], fill_value="").set_axis(rows.index)

    def _read_corpus(self) -> Corpus:
        return Corpus.of_rows(self._rows["text"], self._details())

    def _with_own_columns(self, corpus: Corpus) -> Corpus:
        separator = SEPARATOR * isinstance(self._kind, SeveralLabels)
        return corpus.with_columns(
            {self.settings.label_column or "label": self._rows["label"]}, separator
        )

    def usual_questions(self) -> dict[str, Question]:
        return {"groups": self.default_question("groups")}

    def points(self) -> Points:
        rows, held_out, details = self._rows, self.predictions, self._details()
        table = pd.concat([rows["text"].rename(free_name("Text", details)), details], axis=1)
        outcomes = held_out.outcomes().reindex(rows.index, fill_value="")
        added: dict[str, pd.Series] = {"Label": rows["label"]}
        if len(held_out.rows):
            predicted = held_out.rows["predicted"].reindex(rows.index, fill_value="")
            added |= {"Prediction": predicted, "Mistakes": outcomes}
        bases = bases_for(rows["text"], uses_an_encoder=ENCODER in set(self.leaderboard()["model"]))
        marked = {name: np.flatnonzero(outcomes == name) for name in ("wrong", "doubtful")}
        return replace(Points.of("text", table, added, bases), marked=marked)

    def point_vectors(self, points: np.ndarray, basis: str, context: Context) -> np.ndarray:
        return text_vectors(self._rows["text"].iloc[points].tolist(), basis, context)

    def unfit(self) -> str | None:
        return why_unfit(self.key, self.predictions, self.measure)

    def ask(self, text: str) -> Answer:
        """List every label with its probability. Those that the text is given come first."""
        model, prediction = self.model, self.model.predict([text])
        (probabilities,) = model.decoder.probabilities(prediction.logits)
        (is_given,) = model.decoder.decide(prediction.logits)
        order = np.lexsort([-probabilities, ~is_given])
        note = ""
        if not np.isfinite(prediction.familiarity[0]):
            note = _UNRECOGNISED
        elif model.rejection.rejects(*prediction)[0]:
            note = _UNFAMILIAR
        return Answer([(model.labels[n], float(probabilities[n])) for n in order], note)

    def recognises(self, text: str) -> bool:
        """Return whether the model knows any of a text's words, and so has an opinion of it."""
        return bool(np.isfinite(self.model.predict([text]).familiarity[0]))

    def labels_given(self, text: str) -> list[str]:
        """Return what the model answers if it must: one label, or of several, perhaps none."""
        (given,) = self.model.decoder.decide(self.model.predict([text]).logits)
        return list(compress(self.model.labels, given))

    def apply(self, files: tuple[Path, ...], notices: Notices) -> Applied:
        table, texts = read_new_texts(files, self.settings, notices)
        precision = self.settings.precision
        cutoff = self.predictions.cutoff(precision) if precision else None
        keeps_unfamiliar = self.settings.unfamiliar == "labelled"
        applied = Applied.of(
            table, label_texts(self.model, texts, cutoff, keeps_unfamiliar, notices)
        )
        notices.notes += filter(None, [self.dashboard(applied).largest_change()])
        return applied

    def dashboard(self, applied: Applied) -> Dashboard:
        """Set what `apply` gave beside the labels of training."""
        columns = self.settings.text_column, self.settings.date_column
        return Dashboard(applied, self._rows["label"], self.predictions, *columns)

    def write_applied(self, applied: Applied, to: Path) -> None:
        if to.suffix.lower() in (".html", ".htm"):
            self.dashboard(applied).write(to)
        else:
            applied.write(to)

    def export(self, to: Path, file_format: str | None) -> None:
        if file_format == "corrected":
            sources = self._sources
            table = Table(SOURCES, self._training_file) if sources is None else from_stored(sources)
            self.review().corrected(table).write(to)
        elif file_format == "suspects":
            if (suspects := self.suspects()) is None:
                raise _not_checked()
            write_table(suspects.round(4), to)
        elif file_format == "queue":
            doubtful = least_sure(self._training_file, self.settings, self.model)
            write_queue(
                doubtful, self.settings.label_column, dict.fromkeys(self.model.labels, ""), to
            )
        elif file_format and f".{file_format.lstrip('.')}" not in TABLE_FORMATS:
            raise unknown_choice(to.name, "format", file_format, ("suspects", "corrected", "queue"))
        else:
            write_table(self.leaderboard(), to, file_format)

    def without_texts(self) -> WithoutTexts:
        rows = self._rows[["label", "group"]].assign(text="")
        return WithoutTexts(self._tables("validation", "decoder") | {"rows": rows})

    @property
    def can_stand_alone(self) -> bool:
        return packing.can_stand_alone(self.model)

    def write_standalone(self, to: Path) -> None:
        keeps_unfamiliar = self.settings.unfamiliar == "labelled"
        packing.pack(self.model, to, self.settings.extra_columns, keeps_unfamiliar=keeps_unfamiliar)

    def report(self) -> list[Section]:
        if (held_out := self.predictions).rows.empty:
            return []
        matrix = held_out.confusion().rename_axis(index="true ↓ predicted →", columns=None)
        cutoff = held_out.cutoff(self.settings.precision or 0.95)
        sections = [
            Section("By class", f"For {self.key}, on the held-out texts.", held_out.by_class()),
            Section("Confusion matrix", "Off the diagonal are the mistakes.", matrix.reset_index()),
            Section("Confidence", str(cutoff), held_out.reliability()),
        ]
        if lead := self.describe_lead():
            sections.insert(
                0, Section("The best model's lead", lead, method=how_compared(self.measure))
            )
        if earlier := self.against_earlier_run():
            sections.insert(0, Section("Beside the earlier run", earlier))
        if (suspects := self.suspects()) is not None:
            advice = self.describe_learning_curve()
            disputed = "Models that never saw a row dispute it."
            sections.append(Section("Would more labels help?", advice, self.learning_curve))
            sections.append(Section("Likely wrong labels", disputed, suspects.head(25)))
        return sections

    def training_files(self) -> TrainingFiles:
        files = self._tables_as_files("files", "valid", "test")
        if (sources := self._sources) is not None:  # So the next corrected file is whole too.
            files["files"] = [(PurePosixPath(sources["name"][0]).name, sources["data"][0])]
        columns = self.settings.model_dump(
            include={"text_column", "label_column", "label_columns", "header_row"}
        )
        return TrainingFiles(files, columns)

    def entries_for_next_run(self) -> list[EarlierRun]:
        return [EarlierRun.of(self.key, self.rows, self.predictions.rows, self.settings)]

    def scored_records(self) -> Hashable:
        tested = "" if self._test_file is None else self._test_file.to_csv(index=False)
        return frozenset(map(text_key, self.predictions.rows["text"])), tested


def _not_checked() -> InputError:
    remedy = "Train it to the end, with check_labels on."
    return InputError("This run", "its labels were not checked", remedy)
