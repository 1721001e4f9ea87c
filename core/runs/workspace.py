"""One person's runs and uploads."""

import hashlib
import re
import secrets
import shutil
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Self

from core.config import config
from core.errors import InputError
from core.runs import archive
from core.runs.request import Request
from core.runs.run import Run
from core.runs.start import enqueue

_UPLOAD_SECONDS = 24 * 3600


@dataclass(frozen=True)
class Workspace:
    folder: Path

    @classmethod
    def local(cls) -> Self:
        return cls(config().home / "local")

    @classmethod
    def private(cls, token: str) -> Self:
        """Named by a hash, so that a folder's name does not give its token away."""
        digest = hashlib.sha256(token.encode()).hexdigest()[:32]
        return cls(config().home / "visitors" / digest)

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
        folder = self._new_run_folder()
        enqueue(request, folder, name)
        return folder.name

    def import_run(self, name: str, data: bytes) -> str:
        folder = self._new_run_folder()
        archive.unpack(name, data, folder)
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
        paths = []
        for name, data in uploads:
            folder = self.folder / "uploads" / hashlib.sha256(data).hexdigest()[:24]
            path = folder / _safe_name(name)
            if not path.exists():
                folder.mkdir(parents=True, exist_ok=True)
                path.write_bytes(data)
            folder.touch()
            paths.append(path)
        for folder in self.folder.glob("uploads/*"):
            if time.time() - folder.stat().st_mtime > _UPLOAD_SECONDS:
                shutil.rmtree(folder, ignore_errors=True)
        return tuple(paths)

    def _new_run_folder(self) -> Path:
        """Its name sorts by time."""
        return self.folder / "runs" / f"{time.time_ns() // 1_000_000:011x}{secrets.token_hex(2)}"


def _safe_name(name: str) -> str:
    name = re.sub(r'[<>:"|?*\x00-\x1f]', "_", PureWindowsPath(name).name).strip(". ")
    return name.encode()[-200:].decode(errors="ignore") or "upload.txt"
