"""An append-only file of JSON lines, for what users decide and must never lose."""

import json
import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock

from core.errors import InputError

JOURNAL = "journal.jsonl"  # Its name in a run's folder.

Entry = dict[str, Any]


class Line(NamedTuple):
    """An entry, with the number by which it is undone and redone."""

    number: int
    entry: Entry


@dataclass(frozen=True)
class Journal:
    path: Path

    @property
    def size(self) -> int:
        return self.path.stat().st_size if self.path.exists() else 0

    def entries(self) -> list[Entry]:
        """The entries that have not been undone, oldest first."""
        return [line.entry for line in self._replay()[0]]

    def undone(self) -> list[Entry]:
        """The entries that were undone and have not been redone."""
        return [line.entry for line, _ in self._replay()[1]]

    def to_undo(self, is_ours: Callable[[Entry], bool]) -> Line | None:
        """The latest entry of some kind, such as the answers given on one tab."""
        return next((line for line in reversed(self._replay()[0]) if is_ours(line.entry)), None)

    def to_redo(self, is_ours: Callable[[Entry], bool]) -> Line | None:
        """The entry of some kind that was undone last, unless another has been made since."""
        standing, undone = self._replay()
        newest = next((line.number for line in reversed(standing) if is_ours(line.entry)), -1)
        ours = ((line, when) for line, when in reversed(undone) if is_ours(line.entry))
        return next((line for line, when in ours if when > newest), None)

    def undo(self, line: Line) -> None:
        self.append([{"kind": "undo", "line": line.number}])

    def redo(self, line: Line) -> None:
        self.append([{"kind": "redo", "line": line.number}])

    def settings(self) -> dict[str, Any]:
        """Those of the run's settings that were changed after it was trained."""
        changed: dict[str, Any] = {}
        for entry in self.entries():
            if entry.get("kind") == "settings" and isinstance(entry.get("values"), dict):
                changed |= entry["values"]
            elif entry.get("kind") == "threshold":  # Its own kind, since it names its model.
                changed["threshold"] = entry.get("value")
        return changed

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

    def _replay(self) -> tuple[list[Line], list[tuple[Line, int]]]:
        """The lines that stand; and the undone, each with the number of the line that undid it.
        A line that a crash cut short is passed over."""
        lines: dict[int, Line] = {}
        undone_at: dict[int, int] = {}
        for number, text in enumerate(self.path.read_bytes().splitlines() if self.size else ()):
            with suppress(ValueError, RecursionError, AttributeError, TypeError):
                entry = json.loads(text)
                if (kind := entry.get("kind")) not in ("undo", "redo"):
                    lines[number] = Line(number, entry)
                elif (target := entry.get("line")) in lines:
                    undone_at.pop(target, None)
                    if kind == "undo":
                        undone_at[target] = number
        standing = [line for line in lines.values() if line.number not in undone_at]
        return standing, [(lines[target], when) for target, when in undone_at.items()]
