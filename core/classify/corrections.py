"""Labels that a user has corrected or confirmed, kept by the text's content."""

import hashlib
from collections.abc import Iterable, Mapping
from typing import Any

from core.classify.repeats import content
from core.files.journal import Journal


def text_key(text: str) -> str:
    return hashlib.blake2b(content(text).encode(errors="replace"), digest_size=12).hexdigest()


def entry(key: str, label: str | None) -> dict[str, Any]:
    return {"kind": "label", "text": key, "label": label}


def correct(journal: Journal, labels: Mapping[str, str | None]) -> None:
    """By text. None takes a correction back."""
    journal.append(entry(text_key(text), label) for text, label in labels.items())


def corrections_in(journals: Iterable[Journal]) -> dict[str, str]:
    """The latest label for each `text_key`."""
    entries = (e for journal in journals for e in journal.entries() if e.get("kind") == "label")
    latest = {str(e.get("text")): e.get("label") for e in entries}
    return {key: label for key, label in latest.items() if label and isinstance(label, str)}
