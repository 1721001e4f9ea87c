"""Writing so that a reader sees the whole of a file or none of it."""

import os
import shutil
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from core.config import config
from core.errors import InputError, full_disk, is_disk_full

Result = TypeVar("Result")

_PAUSES = [0.002 * 1.5**n for n in range(16)]  # Seconds, and 2.6 in all.


@contextmanager
def writing(name: str) -> Iterator[None]:
    """Turn the system's refusal to write into an error that names the file and the cause."""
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
    """Yield a draft of a user's output, which takes its place once the block has finished.

    An earlier file keeps its permissions and its owner, and a symbolic link keeps pointing at it.
    """
    with writing(_shown(path)):
        if path.exists() and not path.is_file():  # A pipe or a device must stay what it is.
            with tempfile.TemporaryDirectory() as folder:
                yield (draft := Path(folder) / path.name)
                with draft.open("rb") as whole, path.open("wb") as stream:
                    shutil.copyfileobj(whole, stream)
            return
        target = Path(os.path.realpath(path))
        with _draft_of(target, path.suffix) as draft:
            if is_there := target.exists():
                draft.touch(0o600)  # It may be private, even while it is being written.
            yield draft
            if is_there:
                _copy_permissions(target, draft)


@contextmanager
def replacing_working_file(path: Path) -> Iterator[Path]:
    """Yield a draft of one of Wordbench's working files, which then takes its place.

    A link is not followed, since one in a stranger's run could point at any of the user's files.
    """
    with writing(_shown(path)), _draft_of(path, path.suffix) as draft:
        yield draft


def write_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")


def write_working_file(path: Path, text: str) -> None:
    with replacing_working_file(path) as draft:
        draft.write_text(text, encoding="utf-8")


def retry_if_locked(action: Callable[[], Result]) -> Result:
    """Try again for a moment: Windows refuses to rename a file that a reader has open, and to open
    one that is being replaced."""
    for pause in _PAUSES:
        with suppress(PermissionError):
            return action()
        time.sleep(pause)
    return action()


@contextmanager
def _draft_of(path: Path, suffix: str) -> Iterator[Path]:
    draft = path.with_name(f".draft-{uuid.uuid4().hex[:8]}{suffix}")
    try:
        yield draft
        retry_if_locked(lambda: os.replace(draft, path))
    finally:
        if draft.exists():
            draft.unlink()


def _copy_permissions(earlier: Path, draft: Path) -> None:
    if hasattr(os, "chown"):
        status = earlier.stat()
        with suppress(OSError):  # The group needs a member, and the owner needs root.
            os.chown(draft, -1, status.st_gid)
            os.chown(draft, status.st_uid, -1)
    with suppress(OSError):  # Some disks, such as FAT, keep no permissions.
        shutil.copystat(earlier, draft)  # With access lists, and with its times too.
    os.utime(draft)


def _shown(path: Path) -> str:
    return path.name if config().hosted else str(path)


def link_or_copy(source: Path, target: Path) -> None:
    """Give a file that will not change a second name, or copy it if that is on another disk."""
    try:
        os.link(source, target)
    except OSError:
        shutil.copyfile(source, target)
