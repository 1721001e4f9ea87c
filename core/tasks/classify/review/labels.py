"""A finished run's labels beside the user's corrections, and the file with those made."""

from collections.abc import Mapping

import pandas as pd

from core.data.journal import Journal
from core.files.applied import Applied
from core.files.table import Table
from core.tasks.classify.reading.labels import normalise_label
from core.tasks.classify.review.corrections import correct, corrections_in, text_key


def with_corrections(rows: pd.DataFrame, journal: Journal) -> pd.DataFrame:
    """Add the column `yours`, with the label that the user has given each text, if any."""
    labels = {given.text: given.label for given in corrections_in(journal)}
    keys = map(text_key, rows["text"]) if labels else [""] * len(rows)
    return rows.assign(yours=pd.array([labels.get(key) for key in keys], dtype="str"))


class LabelReview:
    def __init__(
        self, rows: pd.DataFrame, journal: Journal, cells: pd.Series, rename: Mapping[str, str]
    ) -> None:
        """Take the run's `rows`, and the `cells` of its training file's label column."""
        self.rows = with_corrections(rows, journal)
        self.classes = sorted({*rows["label"], *rows["uncorrected"]} - {""})
        self._journal, self._cells, self._rename = journal, cells, rename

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
        changed, column = given[given["yours"] != given["uncorrected"]], str(self._cells.name)
        cells, spellings = table.frame[column].tolist(), self._spellings()
        for row, label in zip(changed["source_row"], changed["yours"], strict=True):
            cells[row] = spellings.get(label, label)
        return Applied.of(table, {}, replaced={column: cells})

    def _spellings(self) -> dict[str, str]:
        """Return what the training file's label column calls each class."""
        rows = self.rows[self.rows["source_row"] >= 0]
        cells = self._cells.iloc[rows["source_row"].to_numpy()].groupby(rows["uncorrected"].array)
        return {str(c): self._spelling(str(c), found.value_counts().index) for c, found in cells}

    def _spelling(self, label: str, cells: pd.Index) -> str:
        """Choose among a class's cells, which come commonest first. A class that several were
        merged into is none of them, so it is written by its own name."""
        name = normalise_label(label)
        if named := [cell for cell in cells if normalise_label(cell) == name]:
            return str(named[0])
        is_merged = list(map(normalise_label, self._rename.values())).count(name) > 1
        is_free = name not in map(normalise_label, self._rename)
        return label if is_merged and is_free else str(cells[0])
