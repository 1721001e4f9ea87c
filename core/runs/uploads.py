"""A workspace's copies of the files that were uploaded, each in a folder named by its hash."""

import hashlib
import json
import re
import shutil
import time
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path, PureWindowsPath

from core.errors import InputError
from core.files.atomic import replacing_working_file
from core.runs.jobs import Job
from core.runs.manifest import JOBS, read_manifest

UPLOADS = "uploads"
_DIGITS = 32
_ATTACHED = "upload-"  # Starts the name of an empty file among a run's jobs.
_OWN = ".own"  # Holds the name of the file beside it that the user gave. No upload has a dot first.


@dataclass(frozen=True)
class Upload:
    """This is a file that the user gave, and not a copy that Wordbench made."""

    path: Path
    label: str  # Its name, with a number if an earlier upload has that name too.
    size: int
    uploaded: datetime

    @property
    def id(self) -> str:
        return self.path.parent.name


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:_DIGITS]


def place_for(workspace: Path, name: str, data: bytes) -> Path:
    name = re.sub(r'[<>:"|?*\x00-\x1f]', "_", PureWindowsPath(name).name).strip(". ")
    safe_name = name.encode()[-200:].decode(errors="ignore").lstrip(".") or "upload.txt"
    return workspace / UPLOADS / digest(data) / safe_name


def mark_as_own(path: Path) -> None:
    with suppress(OSError):
        if (path.parent / _OWN).read_bytes() == path.name.encode():
            return
    with replacing_working_file(path.parent / _OWN) as draft:
        draft.write_bytes(path.name.encode())


def is_own(folder: Path) -> bool:
    return (folder / _OWN).exists()


def own(workspace: Path) -> list[Upload]:
    """List the user's own files, the newest first."""
    found = []
    for mark in workspace.glob(f"{UPLOADS}/*/{_OWN}"):
        with suppress(OSError, ValueError):  # Another tab has just deleted it.
            path = mark.with_name(mark.read_bytes().decode())
            found.append((mark.stat().st_mtime, path, path.stat().st_size))
    listed, seen = [], Counter[str]()
    for seconds, path, size in sorted(found):
        seen[path.name] += 1
        label = path.name if seen[path.name] == 1 else f"{path.name} ({seen[path.name]})"
        listed.append(Upload(path, label, size, datetime.fromtimestamp(seconds).astimezone()))
    return listed[::-1]


def attach(run_folder: Path, uploads: Iterable[Path]) -> None:
    """Note that these were given to a finished run, so that they are deleted with it."""
    with suppress(OSError):
        for upload in uploads:
            (run_folder / JOBS).mkdir(exist_ok=True)
            (run_folder / JOBS / f"{_ATTACHED}{upload.parent.name}").touch()


def read_by(run_folder: Path) -> set[str]:
    """Return the hashes of the uploads that a run trains on, and would read again to resume."""
    with suppress(OSError, ValueError, LookupError):
        roles = json.loads(Job(run_folder).request_file.read_bytes())["inputs"]
        return {Path(path).parent.name for paths in roles.values() for path in paths}
    return set()


def used_by(run_folder: Path) -> set[str]:
    """Return the hashes of all the uploads that a run was given, even if it cannot be opened."""
    marks = (run_folder / JOBS).glob(f"{_ATTACHED}*")
    hashes = read_by(run_folder) | {mark.name.removeprefix(_ATTACHED) for mark in marks}
    with suppress(InputError):
        hashes |= {file.sha256[:_DIGITS] for file in read_manifest(run_folder).inputs}
    return hashes


def unused_for(workspace: Path, seconds: float) -> list[Path]:
    return [path for path in workspace.glob(f"{UPLOADS}/*") if seconds_idle(path) > seconds]


def remove_while(is_full: Callable[[], bool], folders: Iterable[Path]) -> None:
    """Delete as few as will do: Wordbench's copies first, and then the longest unused."""
    for folder in sorted(folders, key=lambda folder: (is_own(folder), -seconds_idle(folder))):
        if not is_full():
            return
        shutil.rmtree(folder, ignore_errors=True)


def remove(workspace: Path, hashes: set[str]) -> None:
    # Only what is listed here goes, since a stranger's run can give any text as a hash.
    for folder in list(workspace.glob(f"{UPLOADS}/*")):
        if folder.name in hashes:
            shutil.rmtree(folder, ignore_errors=True)


def seconds_idle(path: Path) -> float:
    with suppress(FileNotFoundError):
        return time.time() - path.stat().st_mtime
    return 0
