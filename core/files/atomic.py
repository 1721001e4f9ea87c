"""Writing so that a reader sees the whole of a file or none of it."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from core.config import config
from core.errors import InputError, full_disk, is_disk_full


@contextmanager
def writing(name: str) -> Iterator[None]:
    """Turns the system's refusal to write into one that names the file and the cause."""
    try:
        yield
    except OSError as error:
        if is_disk_full(error):
            raise full_disk(name) from None
        cause = f"it cannot be written ({error.strerror or error})"
        remedy = "Check that the folder exists, and that the file is not open."
        raise InputError(name, cause, remedy) from None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft beside `path`, which takes its place once the block has finished."""
    draft = path.with_name(f".draft-{uuid.uuid4().hex[:8]}{path.suffix}")
    try:
        with writing(path.name if config().hosted else str(path)):
            yield draft
            os.replace(draft, path)
    finally:
        if draft.exists():
            draft.unlink()


def write_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")
