from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

from core.analysis.intervals import wilson_interval
from core.classify import scores
from core.classify.catalogue import ClassifySettings
from core.classify.data import ClassifyData, Examples, read_data
from core.classify.model import Classifier, predict
from core.errors import InputError, counted
from core.files.table import Table, read_tables
from core.files.write import with_columns, write_table
from core.remarks import Remarks
from core.task import Answer, Evaluation, Inputs, Section, Task, Trained

UNRECOGNISED = "The model knows none of this text's words, so it has no opinion."


class ClassifyTask(Task[ClassifySettings, ClassifyData]):
    def read(self, inputs: Inputs) -> ClassifyData:
        return read_data(inputs, self.settings)

    def keep(self, data: ClassifyData) -> dict[str, pd.DataFrame]:
        return {}

    def evaluate(self, model: Classifier, data: ClassifyData) -> Evaluation:
        valid, test = (_predictions(model, part) for part in (data.valid, data.test))
        tables = {"validation": valid, "test": test}
        return Evaluation(scores.metrics(valid), scores.metrics(test), tables)

    def ask(self, trained: Trained, text: str) -> Answer:
        model: Classifier = trained.model
        (probabilities,), (recognised,) = predict(model, [text])
        ranked = np.argsort(-probabilities, kind="stable")
        rows: list[tuple[str | float, ...]] = [
            (model.labels[number], float(probabilities[number])) for number in ranked
        ]
        return Answer(rows, "" if recognised else UNRECOGNISED)

    def apply(self, trained: Trained, files: tuple[Path, ...], remarks: Remarks) -> pd.DataFrame:
        table = read_tables(files, self.settings)
        if not table.has_header and self.settings.text_column in table.frame.iloc[0].tolist():
            named = self.settings.model_copy(update={"header_row": int(table.frame.index[0])})
            table = read_tables(files, named)
        column = self._text_column(table)
        remarks.notes += [*table.notes, f"The text is the column “{column}”."]
        texts = table.frame[column].tolist()
        model: Classifier = trained.model
        probabilities, recognised = predict(model, texts)

        is_blank = np.array([not text for text in texts])
        if blank := int(is_blank.sum()):
            remarks.notes.append(f"{counted(blank, 'row')} without text got no label.")
        if unknown := int((~recognised & ~is_blank).sum()):
            remarks.warnings.append(
                f"{counted(unknown, 'text')} with no known word got the commonest label, "
                "at the lowest possible confidence."
            )
        predicted = np.array(model.labels)[probabilities.argmax(axis=1)]
        added = {
            "predicted": np.where(is_blank, "", predicted),
            "confidence": np.where(is_blank, np.nan, probabilities.max(axis=1).round(4)),
        }
        return with_columns(table.frame.reset_index(drop=True), added)

    def _text_column(self, table: Table) -> str:
        trained_on = self.settings.text_column or ""
        if column := table.find(trained_on):
            return column
        column = table.text_column(None)
        if not table.frame[column].str.contains(r"[^\d\s.,:/-]").any():
            cause = f"it has no column “{trained_on}”, nor any other with text"
            raise InputError(table.name, cause, "Check that it is the right file.")
        return column

    def export(self, trained: Trained, to: Path, file_format: str | None) -> None:
        write_table(trained.leaderboard(), to, file_format)

    def report(self, trained: Trained) -> list[Section]:
        predictions = trained.table("validation")
        if predictions.empty:
            return []
        matrix = scores.confusion(predictions).rename_axis(index="true ↓ predicted →", columns=None)
        key = trained.spec.key
        return [
            Section("By class", f"For {key}, on the held-out texts.", scores.by_class(predictions)),
            Section("Confusion matrix", "Off the diagonal are the mistakes.", matrix.reset_index()),
            Section(
                "Most confident mistakes",
                "Some of these may be wrong labels rather than wrong answers.",
                scores.mistakes(predictions).head(25),
            ),
        ]

    def verdict(self, trained: Trained) -> list[str]:
        predictions = trained.table("validation")
        if predictions.empty:
            return []
        baseline = max(Counter(predictions["label"]).values()) / len(predictions)
        distinct = predictions["text"].str.casefold().str.replace(r"\s+", "", regex=True).nunique()
        if wilson_interval(trained.metrics["accuracy"], distinct)[0] > baseline:
            return []
        return [
            f"Nothing beat the baseline of always giving the commonest label ({baseline:.1%}) by "
            "more than chance. The labels may not follow from the texts, or the texts are too few."
        ]


def _predictions(model: Classifier, examples: Examples) -> pd.DataFrame:
    probabilities, _ = predict(model, examples.texts)
    predicted = [model.labels[number] for number in probabilities.argmax(axis=1)]
    texts = {"text": examples.texts, "label": examples.labels, "predicted": predicted}
    return pd.DataFrame(texts, dtype="str").assign(confidence=probabilities.max(axis=1))
