"""Labels that a user has corrected or confirmed, kept by the text's content."""

import hashlib
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from core.classify.repeats import content
from core.files.journal import Journal


class Correction(NamedTuple):
    label: str
    in_file: str  # What the file calls that class, which outlasts any renaming.


def text_key(text: str) -> str:
    return hashlib.blake2b(content(text).encode(errors="replace"), digest_size=12).hexdigest()


def entry(key: str, correction: Correction) -> dict[str, Any]:
    return {"kind": "label", "text": key} | correction._asdict()


def correct(journal: Journal, labels: Mapping[str, str | None], rename: Mapping[str, str]) -> None:
    """By text. None takes a correction back."""
    in_file = {new: old for old, new in rename.items()}
    named = ((text, label or "") for text, label in labels.items())
    journal.append(entry(text_key(t), Correction(own, in_file.get(own, own))) for t, own in named)


def corrections_in(journals: Iterable[Journal]) -> dict[str, Correction]:
    """The latest for each `text_key`."""
    entries = (e for journal in journals for e in journal.entries() if e.get("kind") == "label")
    latest = {
        str(e.get("text")): [str(e.get(n) or "") for n in Correction._fields] for e in entries
    }
    return {key: Correction(*names) for key, names in latest.items() if all(names)}
