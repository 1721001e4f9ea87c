"""Labels that a user has corrected or confirmed. They follow the text, wherever its row goes."""

import hashlib
from collections.abc import Mapping
from typing import Literal

from core.data.journal import Annotation, Journal
from core.tasks.classify.label_sets import SEPARATOR, joined, labels_in
from core.tasks.classify.reading.labels import normalise_label
from core.tasks.classify.splits.repeats import normalise_text


class Correction(Annotation, frozen=True):
    kind: Literal["label"] = "label"
    text: str  # Its `text_key`.
    label: str | None = None  # Without one, it takes an earlier correction back.
    in_file: str = ""  # What the file calls that class, which outlasts any renaming.

    @property
    def subject(self) -> str:
        return self.text


def text_key(text: str) -> str:
    normalised = normalise_text(text).encode(errors="replace")
    return hashlib.blake2b(normalised, digest_size=12).hexdigest()


def correct(journal: Journal, labels: Mapping[str, str], in_file: Mapping[str, str]) -> None:
    """Save a label for each text. `in_file` has the classes that the file calls otherwise."""
    journal.append(
        Correction(text=text_key(text), label=label, in_file=in_file.get(label, label))
        for text, label in labels.items()
    )


def corrections_in(journal: Journal) -> list[Correction]:
    return [given for given in journal.latest(Correction) if given.label and given.in_file]


def current_labels(
    corrections: list[Correction], classes: Mapping[str, str], renamed: Mapping[str, str]
) -> dict[str, str]:
    """Return each corrected text's label as a new run names it, or "" if that class is left out.
    `classes` are by the file's cell, and `renamed` by their names in the earlier run."""
    by_cell = {normalise_label(cell): label for cell, label in classes.items()}
    by_name = {normalise_label(label): label for label in classes.values()}

    def current(label: str, in_file: str) -> str:
        if (known := by_cell.get(normalise_label(in_file))) is not None:
            return known
        if SEPARATOR in label and normalise_label(label) not in by_name:  # A new set of labels.
            return joined(filter(None, (current(part, part) for part in labels_in(label))))
        return by_name.get(normalise_label(label), renamed.get(label, label))

    return {given.text: current(given.label or "", given.in_file) for given in corrections}
