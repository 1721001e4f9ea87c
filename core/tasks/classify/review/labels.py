"""A finished run's labels beside the user's corrections, and the file with those made."""

import pandas as pd

from core.data.journal import Journal
from core.files.applied import Applied
from core.files.table import Table
from core.tasks.classify.label_sets import labels_in
from core.tasks.classify.reading.columns import Columns
from core.tasks.classify.reading.label_columns import ticks_with
from core.tasks.classify.reading.labels import normalise_label
from core.tasks.classify.review.corrections import correct, corrections_in, text_key
from core.tasks.classify.settings import ClassifySettings


def with_corrections(rows: pd.DataFrame, journal: Journal) -> pd.DataFrame:
    """Add the column `yours`, with the label that the user has given each text, if any."""
    labels = {given.text: given.label for given in corrections_in(journal)}
    keys = map(text_key, rows["text"]) if labels else [""] * len(rows)
    return rows.assign(yours=pd.array([labels.get(key) for key in keys], dtype="str"))


class LabelReview:
    def __init__(
        self,
        rows: pd.DataFrame,
        journal: Journal,
        file: pd.DataFrame,
        settings: ClassifySettings,
        are_sets: bool,
    ) -> None:
        """Take the run's `rows`, and its training `file`."""
        self.rows, self.are_sets = with_corrections(rows, journal), are_sets
        cells = {*rows["label"], *rows["uncorrected"]} - {""}
        self.classes = sorted(
            {label for cell in cells for label in labels_in(cell)} if are_sets else cells
        )
        self._journal, self._file, self._settings = journal, file, settings

    def corrections(self) -> pd.DataFrame:
        """Return the rows that the user has corrected, in this run or in any before it."""
        given = self.rows.dropna(subset="yours")
        corrected = given[given["yours"] != given["original"]]
        return corrected.sort_values("source_row")[["text", "original", "yours"]]

    def has_changed_since_training(self) -> bool:
        return bool(
            self.rows["yours"].fillna(self.rows["uncorrected"]).ne(self.rows["label"]).any()
        )

    def correct(self, text: str, label: str | None) -> None:
        """Save a label for the text and its repeats. None gives it back its original label."""
        if label is None:
            rows = self.rows[self.rows["text"] == text]
            label = next(iter(rows["original"][rows["original"] != rows["uncorrected"]]), "")
        correct(self._journal, {text: label}, self._spellings())

    def corrected(self, table: Table) -> Applied:
        """Return the training file's table, in which only the corrected cells have changed."""
        given = self.rows[self.rows["source_row"] >= 0].dropna(subset="yours")
        changed, spellings = given[given["yours"] != given["uncorrected"]], self._spellings()
        new = {
            row: spellings.get(cell, cell)
            for row, cell in zip(changed["source_row"], changed["yours"], strict=True)
        }
        if (column := self._settings.label_column) is None:
            return Applied.of(table, {}, ticks_with(table.frame, self._settings.label_columns, new))
        cells = table.frame[column].tolist()
        return Applied.of(table, {}, {column: [new.get(n, cell) for n, cell in enumerate(cells)]})

    def _spellings(self) -> dict[str, str]:
        """Return what the training file calls each class, or each set of them that it has."""
        rows, settings = self.rows[self.rows["source_row"] >= 0], self._settings
        cells = Columns("", settings.label_column, settings.label_columns).label_cells(
            Table("", self._file)
        )
        found = cells.iloc[rows["source_row"].to_numpy()].groupby(rows["uncorrected"].array)
        return {str(c): self._spelling(str(c), own.value_counts().index) for c, own in found}

    def _spelling(self, label: str, cells: pd.Index) -> str:
        """Choose among a class's cells, which come commonest first. A class that several were
        merged into is none of them, so it is written by its own name."""
        name = normalise_label(label)
        if named := [cell for cell in cells if normalise_label(cell) == name]:
            return str(named[0])
        is_merged = list(map(normalise_label, self._settings.rename.values())).count(name) > 1
        is_free = name not in map(normalise_label, self._settings.rename)
        return label if is_merged and is_free else str(cells[0])
