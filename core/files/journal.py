"""An append-only file of JSON lines, for what users decide and must never lose."""

import json
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock

from core.errors import InputError

JOURNAL = "journal.jsonl"  # Its name in a run's folder.


@dataclass(frozen=True)
class Journal:
    path: Path

    @property
    def size(self) -> int:
        return self.path.stat().st_size if self.path.exists() else 0

    def entries(self) -> list[dict[str, Any]]:
        """A line that a crash cut short is passed over."""
        entries = []
        for line in self.path.read_bytes().splitlines() if self.size else ():
            with suppress(ValueError, RecursionError):
                entries.append(json.loads(line))
        return [entry for entry in entries if isinstance(entry, dict)]

    def settings(self) -> dict[str, Any]:
        """Those of the run's settings that were changed after it was trained."""
        changes = (
            entry.get("values") for entry in self.entries() if entry.get("kind") == "settings"
        )
        return {n: v for values in changes if isinstance(values, dict) for n, v in values.items()}

    def change_settings(self, values: Mapping[str, Any]) -> None:
        self.append([{"kind": "settings", "values": values}])

    def append(self, entries: Iterable[Mapping[str, Any]]) -> None:
        """Returns once they are on the disk."""
        # Each entry opens with its newline, so it cannot be joined to a line that was cut short.
        if not (lines := "".join(f"\n{json.dumps(entry)}" for entry in entries)):
            return
        try:
            with FileLock(self.path.with_name(".journal.lock")), self.path.open("ab") as file:
                file.write(lines.encode())
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            cause = f"the decision cannot be saved ({error.strerror})"
            raise InputError(self.path.name, cause, "Make room on the disk.") from None
