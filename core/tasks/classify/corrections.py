"""Labels that a user has corrected or confirmed, kept by the text's content."""

import hashlib
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from core.data.journal import Journal
from core.tasks.classify.labels import folded
from core.tasks.classify.repeats import content


class Correction(NamedTuple):
    label: str
    in_file: str  # What the file calls that class, which outlasts any renaming.


def text_key(text: str) -> str:
    return hashlib.blake2b(content(text).encode(errors="replace"), digest_size=12).hexdigest()


def entry(key: str, correction: Correction) -> dict[str, Any]:
    return {"kind": "label", "text": key} | correction._asdict()


def correct(journal: Journal, labels: Mapping[str, str | None], classes: Mapping[str, str]) -> None:
    """Save labels by text, where None takes a correction back. `classes` are by the file's cell."""
    in_file = {label: cell for cell, label in classes.items()}
    named = ((text, label or "") for text, label in labels.items())
    journal.append(entry(text_key(t), Correction(own, in_file.get(own, own))) for t, own in named)


def corrections_in(journals: Iterable[Journal]) -> dict[str, Correction]:
    """The latest for each `text_key`."""
    entries = (e for journal in journals for e in journal.entries() if e.get("kind") == "label")
    latest = {
        str(e.get("text")): [str(e.get(n) or "") for n in Correction._fields] for e in entries
    }
    return {key: Correction(*names) for key, names in latest.items() if all(names)}


def in_present_classes(
    corrections: Mapping[str, Correction], classes: Mapping[str, str], renamed: Mapping[str, str]
) -> dict[str, Correction]:
    """Return the corrections as a new run names its classes, with no label if one is left out.

    `classes` are by the file's cell, and `renamed` by their names in the earlier run.
    """
    by_cell = {folded(cell): label for cell, label in classes.items()}
    by_name = {folded(label): label for label in classes.values()}

    def present(label: str, in_file: str) -> Correction:
        named = by_name.get(folded(label), renamed.get(label, label))
        return Correction(by_cell.get(folded(in_file), named), in_file)

    return {key: present(*correction) for key, correction in corrections.items()}
