"""A finished run's labels under review: the disputed ones, the corrections, and their file."""

from collections.abc import Mapping

import pandas as pd

from core.files.applied import Applied, from_kept
from core.files.table import Table
from core.tasks.classify.corrections import correct, corrections_in, text_key
from core.tasks.classify.labels import folded
from core.tasks.classify.settings import ClassifySettings
from core.tasks.contract import SOURCES, Trained


def with_yours(trained: Trained, rows: pd.DataFrame) -> pd.DataFrame:
    """Return the rows with `yours`, the label that the user has given each, if any."""
    labels = {key: given.label for key, given in corrections_in([trained.journal]).items()}
    keys = map(text_key, rows["text"]) if labels else [""] * len(rows)
    return rows.assign(yours=pd.array([labels.get(key) for key in keys], dtype="str"))


class Review:
    """Each row has a `label` that the run learned, an `uncorrected` one that its file gave, an
    `original` one from before any correction, and perhaps `yours`."""

    def __init__(self, trained: Trained, settings: ClassifySettings) -> None:
        self.trained, self.settings = trained, settings
        rows = with_yours(trained, trained.table("rows"))
        self.rows = rows.assign(original=rows.get("original", rows["uncorrected"]))

    @property
    def classes(self) -> list[str]:
        return sorted({*self.rows["label"], *self.rows["uncorrected"]} - {""})

    def corrections(self) -> pd.DataFrame:
        """Return the rows that the user has corrected, in this run or in any before it."""
        given = self.rows.dropna(subset="yours")
        corrected = given[given["yours"] != given["original"]]
        return corrected.sort_values("source_row")[["text", "original", "yours"]]

    def changes_since_training(self) -> int:
        return int(
            (self.rows["yours"].fillna(self.rows["uncorrected"]) != self.rows["label"]).sum()
        )

    def correct(self, text: str, label: str | None) -> None:
        """Save a label for the text and its repeats. None gives it back its original label."""
        if label is None:
            rows = self.rows[self.rows["text"] == text]
            is_in_file = rows["original"] != rows["uncorrected"]
            label = next(iter(rows["original"][is_in_file]), None)
        classes = {cell: name for name, cell in self._cells().items()}
        correct(self.trained.journal, {text: label}, classes)

    def corrected_file(self) -> Applied:
        """Return the training file, in which only the corrected cells have changed."""
        column = str(self.settings.label_column)
        if self.trained.has_table(SOURCES):
            table = from_kept(self.trained.table(SOURCES))
        else:
            table = Table(SOURCES, self.trained.table("files"))
        given = self.rows[self.rows["source_row"] >= 0].dropna(subset="yours")
        changed = given[given["yours"] != given["uncorrected"]]
        cells, spelling = table.frame[column].tolist(), self._cells()
        for row, label in zip(changed["source_row"], changed["yours"], strict=True):
            cells[row] = spelling.get(label, label)
        return Applied.of(table, {}, replaced={column: cells})

    def _cells(self) -> dict[str, str]:
        """Return what the training file's label column calls each class."""
        rows = self.rows[self.rows["source_row"] >= 0]
        cells = self.trained.table("files")[str(self.settings.label_column)]
        found = pd.Series(cells.array[rows["source_row"].to_numpy()], rows["uncorrected"].array)
        return {
            str(label): _cell_for(str(label), own.value_counts().index, self.settings.rename)
            for label, own in found.groupby(level=0)
        }


def _cell_for(label: str, cells: pd.Index, rename: Mapping[str, str]) -> str:
    """Choose among the cells, commonest first, of a class's rows.

    A class that several were merged into is none of them, so it is written by its own name.
    """
    if named := [cell for cell in cells if folded(cell) == folded(label)]:
        return str(named[0])
    is_merged = sum(folded(new) == folded(label) for new in rename.values()) > 1
    is_free = folded(label) not in map(folded, rename)
    return label if is_merged and is_free else str(cells[0])
