"""One person's runs and uploads."""

import json
import os
import secrets
import shutil
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from cachetools import LRUCache

from core.config import MEGABYTE, config
from core.data.journal import JOURNAL
from core.errors import InputError
from core.files.atomic import link_or_copy, replacing_working_file, writing
from core.runs import archive, storage, uploads
from core.runs.jobs import LOCAL, STATE_CACHE
from core.runs.manifest import JOBS, MANIFEST
from core.runs.queue import training_queue, view_queue
from core.runs.request import Request
from core.runs.run import StoredRun
from core.runs.start import enqueue, enqueue_again
from core.runs.uploads import Upload, digest, seconds_idle

SAMPLE_PREFIX = "sample-"  # Starts the id of a workspace's copy of a sample's run.

_VISITORS, _PEOPLE = "visitors", "people"
_LAST_USED = "last-used"
_MINUTE, _HOUR, _DAY = 60, 3600, 24 * 3600
_DOUBLE_CLICK_SECONDS = 5
_SHARE_FOR_A_RUN = 0.5  # Of a workspace's limit.

# Two sessions must not both take the last room, start the same run or delete the same one.
_storing, _starting, _deleting = threading.Lock(), threading.Lock(), threading.Lock()
_lately_started: LRUCache[tuple[object, ...], tuple[str, float]] = LRUCache(256)


@dataclass(frozen=True)
class Workspace:
    folder: Path

    @classmethod
    def local(cls) -> Self:
        return cls(config().home / LOCAL)

    @classmethod
    def private(cls, token: str) -> Self:
        """Open a browser's workspace. Its folder is named by a hash, which hides the token."""
        return cls(config().home / _VISITORS / digest(token.encode()))

    @classmethod
    def of_person(cls, issuer: str, subject: str) -> Self:
        # An OpenID provider never gives a subject to anyone else, as it may an email address.
        return cls(config().home / _PEOPLE / digest(json.dumps([issuer, subject]).encode()))

    @property
    def days_kept(self) -> float:
        """The workspace is kept for this many days after its last use, or for ever if that is 0."""
        days = {_VISITORS: config().keep_days, _PEOPLE: config().keep_signed_in_days}
        return days.get(self.folder.parent.name, 0)

    def mark_used(self) -> None:
        with suppress(OSError):
            (self.folder / _LAST_USED).touch()

    def keep_longer(self, files: Sequence[Path], run_id: str = "") -> None:
        """Mark uploads as in use. Those given to a run are deleted with it."""
        for path in files:
            with suppress(FileNotFoundError):  # Another tab has just deleted its run.
                os.utime(path.parent)
        if files and run_id in self.run_ids():
            uploads.attach(self.folder / "runs" / run_id, files)

    def run_ids(self) -> list[str]:
        """List the runs, the newest first, and after them the copies of samples."""
        names = sorted((path.name for path in (self.folder / "runs").glob("[!.]*/")), reverse=True)
        return sorted(names, key=lambda name: name.startswith(SAMPLE_PREFIX))

    def run(self, run_id: str) -> StoredRun:
        if run_id not in self.run_ids():
            remedy = "It was deleted, or made in another browser."
            raise InputError("This run", "it is not in your workspace", remedy)
        return StoredRun(self.folder / "runs" / run_id)

    def runs(self) -> tuple[list[StoredRun], dict[str, InputError]]:
        """Return the runs, newest first, and by id the reason why each broken one cannot open."""
        runs, broken = [], {}
        for run_id in self.run_ids():
            try:
                runs.append(StoredRun(self.folder / "runs" / run_id))
            except InputError as problem:
                broken[run_id] = problem
        return runs, broken

    def start(self, request: Request, name: str) -> str:
        self._make_room_to_train(spared=request.paths())
        folder = self._new_run_folder()
        enqueue(request, folder, name)
        return folder.name

    def start_once(self, request: Request, name: str) -> str:
        """Start a run, unless the very same one is under way or has only just been asked for."""
        request.check()
        files = [(path.stat().st_size, path.stat().st_mtime_ns) for path in request.paths()]
        key = (self.folder, request.model_dump_json(), *files)
        with _starting:
            run_id, started = _lately_started.get(key, ("", 0))
            if run_id in self.run_ids():
                is_fresh = time.monotonic() - started < _DOUBLE_CLICK_SECONDS
                if is_fresh or self.run(run_id).manifest.is_active:
                    return run_id
            run_id = self.start(request, name)
            _lately_started[key] = run_id, time.monotonic()
            return run_id

    def resume(self, run_id: str) -> None:
        self._make_room_to_train()
        enqueue_again(self.run(run_id))

    def import_run(self, name: str, data: bytes) -> str:
        folder = self._new_run_folder()
        with _storing:
            archive.unpack(name, data, folder, lambda size: self._make_room(size / MEGABYTE))
        return folder.name

    def link_run(self, run: StoredRun, run_id: str) -> None:
        """Give the workspace a copy of a run, with a journal and a manifest of its own.

        Stored models and tables never change, so the copy shares those files where it can.
        """
        with _storing:
            if (folder := self.folder / "runs" / run_id).exists():
                return
            self._make_room(0)
            shutil.rmtree(draft := folder.with_name(f".{run_id}"), ignore_errors=True)
            with writing(run.manifest.name):
                (draft / JOBS).mkdir(parents=True)
                for name in run.manifest.files:
                    (draft / name).parent.mkdir(parents=True, exist_ok=True)
                    link_or_copy(run.folder / name, draft / name)
                for name in (name for name in (MANIFEST, JOURNAL) if (run.folder / name).exists()):
                    shutil.copyfile(run.folder / name, draft / name)
                draft.rename(folder)

    def discard(self, run_id: str) -> None:
        """Delete a run, even one that cannot be opened, and the uploads that no other run uses."""
        with _deleting:
            if run_id not in self.run_ids():
                return
            used = uploads.used_by(folder := self.folder / "runs" / run_id)
            try:
                self.run(run_id).delete()
            except InputError:
                shutil.rmtree(folder)
            for other in self.run_ids():
                used -= uploads.used_by(self.folder / "runs" / other)
            uploads.remove(self.folder, used)
            with suppress(OSError):  # It cannot tell which of its states were the run's.
                (self.folder / STATE_CACHE).unlink()

    def keep_uploads(
        self, files: Sequence[tuple[str, bytes]], *, are_own: bool = False
    ) -> tuple[Path, ...]:
        """Store files under their contents' hashes. The user's own are listed, and stay until
        their room is needed. Any others go a day after they were last given."""
        if sum(len(data) for _, data in files) > (limit := config().max_input_mb) * MEGABYTE:
            cause = f"it passes the limit of {limit:,} MB for files that are read together"
            raise InputError("The upload", cause, "Give less, or raise WORDBENCH_MAX_INPUT_MB.")
        paths = [uploads.place_for(self.folder, name, data) for name, data in files]
        self._clear_old_copies(spared=paths)
        with _storing:
            new = {p: data for p, (_, data) in zip(paths, files, strict=True) if not p.exists()}
            if new:
                marks = [0] * (len(new) * are_own)  # Each is a small file too.
                sizes = [*map(len, new.values()), *marks]
                self._make_room(sum(map(storage.megabytes_of, sizes)), paths)
            for path, data in new.items():
                with writing(path.name):
                    path.parent.mkdir(parents=True, exist_ok=True)
                with replacing_working_file(path) as draft:
                    draft.write_bytes(data)
            for path in paths if are_own else ():
                uploads.mark_as_own(path)
        self.keep_longer(paths)
        return tuple(paths)

    def own_uploads(self) -> dict[str, Upload]:
        """Return the files that the user gave, by their hashes, the newest first."""
        return {upload.id: upload for upload in uploads.own(self.folder)}

    def delete_upload(self, upload: Upload) -> None:
        with _deleting:
            if upload.id in self._still_to_be_read():
                cause = "a run that has not finished still needs it"
                raise InputError(upload.label, cause, "Let that run finish, or delete it first.")
            uploads.remove(self.folder, {upload.id})

    def _make_room(self, megabytes: float, spared: Sequence[Path] = ()) -> None:
        self._give_up_uploads(megabytes, spared, mine_unused=_MINUTE, anyones_unused=_HOUR)
        storage.check_room(self.folder, megabytes)

    def _make_room_to_train(self, spared: Sequence[Path] = ()) -> None:
        """Let old uploads give way now, since a job that runs out of room is stopped."""
        self._make_room(0, spared)
        megabytes = _SHARE_FOR_A_RUN * config().max_workspace_mb
        self._give_up_uploads(megabytes, spared, mine_unused=_DAY, anyones_unused=_DAY)

    def _give_up_uploads(
        self, megabytes: float, spared: Sequence[Path], *, mine_unused: int, anyones_unused: int
    ) -> None:
        """Delete uploads that have been unused for so many seconds, until there is room."""

        def lacks_room() -> bool:
            with suppress(InputError):
                storage.check_room(self.folder, megabytes)
                return False
            return True

        if storage.is_server_full(megabytes):
            anyones = (
                folder
                for workspace in _hosted_workspaces()
                for folder in workspace._unused(anyones_unused, spared if workspace == self else ())
            )
            uploads.remove_while(lambda: storage.is_server_full(megabytes), anyones)
        if lacks_room():
            uploads.remove_while(lacks_room, self._unused(mine_unused, spared))

    def _clear_old_copies(self, spared: Sequence[Path] = ()) -> None:
        copies = {f.name for f in uploads.unused_for(self.folder, _DAY) if not uploads.is_own(f)}
        if copies := copies - {path.parent.name for path in spared}:
            uploads.remove(self.folder, copies - self._still_to_be_read())

    def _unused(self, seconds: float, spared: Sequence[Path]) -> list[Path]:
        if not (folders := uploads.unused_for(self.folder, seconds)):
            return []
        needed = self._still_to_be_read() | {path.parent.name for path in spared}
        return [folder for folder in folders if folder.name not in needed]

    def _still_to_be_read(self) -> set[str]:
        """Return the hashes of the uploads that a run has yet to read or may resume from."""
        unfinished = (run for run in self.runs()[0] if run.can_resume or run.manifest.is_active)
        return {name for run in unfinished for name in uploads.read_by(run.folder)}

    def _new_run_folder(self) -> Path:
        """Return a new folder's path, whose name sorts by time."""
        return self.folder / "runs" / f"{time.time_ns() // 1_000_000:011x}{secrets.token_hex(2)}"


def clear_idle_workspaces() -> None:
    """Delete the workspaces that have been idle for too long, and the others' old copies."""
    busy = training_queue.workspaces() | view_queue.workspaces()
    for workspace in _hosted_workspaces():
        if not (marker := workspace.folder / _LAST_USED).exists() or workspace.folder in busy:
            workspace.mark_used()
        elif 0 < workspace.days_kept * _DAY < seconds_idle(marker):
            shutil.rmtree(workspace.folder, ignore_errors=True)
        workspace._clear_old_copies()


def _hosted_workspaces() -> Iterator[Workspace]:
    return (Workspace(f) for kind in (_VISITORS, _PEOPLE) for f in config().home.glob(f"{kind}/*"))
