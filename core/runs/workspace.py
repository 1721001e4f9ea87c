"""One person's runs and uploads."""

import hashlib
import json
import os
import re
import secrets
import shutil
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Self

from core.config import MEGABYTE, config
from core.errors import InputError
from core.files.atomic import replacing, writing
from core.runs import archive
from core.runs.guard import megabytes_in
from core.runs.queue import training_queue, view_queue
from core.runs.request import Request
from core.runs.run import Run
from core.runs.start import enqueue, enqueue_again

_VISITORS, _PEOPLE = "visitors", "people"
_LAST_USED = "last-used"
_MINUTE, _DAY = 60, 24 * 3600


@dataclass(frozen=True)
class Workspace:
    folder: Path

    @classmethod
    def local(cls) -> Self:
        return cls(config().home / "local")

    @classmethod
    def private(cls, token: str) -> Self:
        """Named by a hash, so that a folder's name does not give its token away."""
        return cls(config().home / _VISITORS / _digest(token.encode()))

    @classmethod
    def of_person(cls, issuer: str, subject: str) -> Self:
        """An OpenID provider never gives a subject to anyone else, as it may an email address."""
        return cls(config().home / _PEOPLE / _digest(json.dumps([issuer, subject]).encode()))

    @property
    def days_kept(self) -> float:
        """After its last use; 0 is for ever."""
        days = {_VISITORS: config().keep_days, _PEOPLE: config().keep_signed_in_days}
        return days.get(self.folder.parent.name, 0)

    def mark_used(self) -> None:
        with suppress(OSError):
            (self.folder / _LAST_USED).touch()

    def keep_longer(self, uploads: Sequence[Path]) -> None:
        for path in uploads:
            os.utime(path.parent)

    def run_ids(self) -> list[str]:
        return sorted((path.name for path in (self.folder / "runs").glob("[!.]*/")), reverse=True)

    def run(self, run_id: str) -> Run:
        if run_id not in self.run_ids():
            remedy = "It was deleted, or made in another browser."
            raise InputError("This run", "it is not in your workspace", remedy)
        return Run(self.folder / "runs" / run_id)

    def runs(self) -> tuple[list[Run], dict[str, InputError]]:
        """Newest first; and, by id, why each of the others cannot be opened."""
        runs, broken = [], {}
        for run_id in self.run_ids():
            try:
                runs.append(Run(self.folder / "runs" / run_id))
            except InputError as problem:
                broken[run_id] = problem
        return runs, broken

    def start(self, request: Request, name: str) -> str:
        self._make_room(0, spared=request.paths())
        folder = self._new_run_folder()
        enqueue(request, folder, name)
        return folder.name

    def resume(self, run_id: str) -> None:
        self._make_room(0)
        enqueue_again(self.run(run_id))

    def import_run(self, name: str, data: bytes) -> str:
        folder = self._new_run_folder()
        archive.unpack(name, data, folder, self._make_room)
        return folder.name

    def discard(self, run_id: str) -> None:
        """Delete a run, even one that cannot be opened."""
        try:
            self.run(run_id).delete()
        except InputError:
            if run_id in self.run_ids():
                shutil.rmtree(self.folder / "runs" / run_id)

    def keep_uploads(self, uploads: Sequence[tuple[str, bytes]]) -> tuple[Path, ...]:
        """Each is stored under its content's hash, and cleared a day after it was last given."""
        paths = [self.folder / "uploads" / _digest(data) / _safe_name(n) for n, data in uploads]
        self._clear_uploads(_DAY, spared=paths)
        new = {path: own[1] for path, own in zip(paths, uploads, strict=True) if not path.exists()}
        if new:
            self._make_room(sum(map(len, new.values())), spared=paths)
        for path, data in new.items():
            with writing(path.name):
                path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path) as draft:
                draft.write_bytes(data)
        self.keep_longer(paths)
        return tuple(paths)

    def _make_room(self, size: int, spared: Sequence[Path] = ()) -> None:
        def is_full() -> bool:
            return bool(limit) and megabytes_in(self.folder) + size / MEGABYTE > limit

        limit = config().max_workspace_mb
        if is_full():
            self._clear_uploads(_MINUTE, spared)
        if is_full():
            remedy = "On the Runs page, download and delete the runs that you no longer need."
            raise InputError("Your workspace", f"it would pass its limit of {limit:,} MB", remedy)

    def _clear_uploads(self, seconds_unused: float, spared: Sequence[Path]) -> None:
        """But not those that a run has yet to read, or would read again to resume."""
        unused = [f for f in self.folder.glob("uploads/*") if _seconds_idle(f) > seconds_unused]
        if not unused:
            return
        unfinished = [r for r in self.runs()[0] if r.can_resume or r.manifest.is_active]
        orders = (Request.model_validate(run.job.order()) for run in unfinished)
        needed = {path.parent.name for path in (*spared, *(p for o in orders for p in o.paths()))}
        for folder in unused:
            if folder.name not in needed:
                shutil.rmtree(folder, ignore_errors=True)

    def _new_run_folder(self) -> Path:
        """Its name sorts by time."""
        return self.folder / "runs" / f"{time.time_ns() // 1_000_000:011x}{secrets.token_hex(2)}"


def clear_idle_workspaces() -> None:
    busy = training_queue.workspaces() | view_queue.workspaces()
    for folder in (own for kind in (_VISITORS, _PEOPLE) for own in config().home.glob(f"{kind}/*")):
        if not (marker := folder / _LAST_USED).exists() or folder in busy:
            Workspace(folder).mark_used()
        elif 0 < Workspace(folder).days_kept * _DAY < _seconds_idle(marker):
            shutil.rmtree(folder, ignore_errors=True)


def _seconds_idle(path: Path) -> float:
    with suppress(FileNotFoundError):
        return time.time() - path.stat().st_mtime
    return 0


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def _safe_name(name: str) -> str:
    name = re.sub(r'[<>:"|?*\x00-\x1f]', "_", PureWindowsPath(name).name).strip(". ")
    return name.encode()[-200:].decode(errors="ignore") or "upload.txt"
