"""A run's journal: the append-only log of what people have said about its data and settings.

A decision on a pair, a corrected label, a relevance judgement and a topic's name are all
annotations. Each task declares its own subclass, which the journal stores, replays and undoes.
"""

import json
import os
import re
from abc import abstractmethod
from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, Literal, NamedTuple, TypeVar

from filelock import FileLock
from pydantic import BaseModel, JsonValue

from core.errors import InputError

JOURNAL = "journal.jsonl"  # Its name in a run's folder.


class Entry(BaseModel, frozen=True):
    """An entry is one line of a journal. A subclass gives `kind` a literal value of its own."""

    kind: str


class Annotation(Entry, frozen=True):
    """An annotation is a person's answer about some content."""

    @property
    @abstractmethod
    def subject(self) -> Hashable:
        """What the answer is about. A later answer on the same subject replaces this one."""


class SettingsChange(Entry, frozen=True):
    kind: Literal["settings"] = "settings"
    values: dict[str, JsonValue]


class ThresholdChange(Entry, frozen=True):
    """A threshold is a setting too, but it holds for only one model's scores."""

    kind: Literal["threshold"] = "threshold"
    model: str
    value: float | None


class _Undo(Entry, frozen=True):
    kind: Literal["undo", "redo"]
    line: int


EntryT = TypeVar("EntryT", bound=Entry)
AnnotationT = TypeVar("AnnotationT", bound=Annotation)


class Line(NamedTuple, Generic[EntryT]):
    number: int
    entry: EntryT
    undone_at: int | None  # The number of the line that undid it.


@dataclass(frozen=True)
class Journal:
    path: Path | None  # A journal without a path is empty, and cannot be appended to.

    @property
    def size(self) -> int:
        """The number of bytes grows with every change, so a cache can tell that it is stale."""
        return self.path.stat().st_size if self.path and self.path.exists() else 0

    def annotated_size(self) -> int:
        """Return the size without the questions that pages have noted, which change no result."""
        lines = self.path.read_bytes().splitlines() if self.path and self.size else []
        return sum(len(line) for line in lines if not line.startswith(b'{"kind": "asked"'))

    def read(self, kind: type[EntryT]) -> list[EntryT]:
        """Return the entries of one kind that have not been undone, the oldest first."""
        return [line.entry for line in self._lines(kind) if line.undone_at is None]

    def latest(self, kind: type[AnnotationT]) -> list[AnnotationT]:
        """Return the last annotation on each subject, the oldest of those first."""
        newest_first: dict[Hashable, AnnotationT] = {}
        for annotation in reversed(self.read(kind)):
            newest_first.setdefault(annotation.subject, annotation)
        return list(newest_first.values())[::-1]

    def undone(self, kind: type[EntryT]) -> list[Line[EntryT]]:
        """Return the lines that were undone and not redone, in the order of their undoing."""
        lines = (line for line in self._lines(kind) if line.undone_at is not None)
        return sorted(lines, key=lambda line: line.undone_at or 0)

    def to_undo(self, kind: type[EntryT], where: Callable[[EntryT], bool]) -> Line[EntryT] | None:
        """Find the latest line that stands and meets a condition, such as being from one tab."""
        lines = reversed(self._lines(kind))
        return next((line for line in lines if line.undone_at is None and where(line.entry)), None)

    def to_redo(self, kind: type[EntryT], where: Callable[[EntryT], bool]) -> Line[EntryT] | None:
        """Find the line that was undone last, unless another like it has been added since."""
        last = next((line for line in reversed(self.undone(kind)) if where(line.entry)), None)
        newest = self.to_undo(kind, where)
        return None if last and newest and newest.number > (last.undone_at or 0) else last

    def undo(self, line: Line[EntryT]) -> None:
        self.append([_Undo(kind="undo", line=line.number)])

    def redo(self, line: Line[EntryT]) -> None:
        self.append([_Undo(kind="redo", line=line.number)])

    def settings(self) -> dict[str, JsonValue]:
        """Return the settings that were changed after the run was trained."""
        changed: dict[str, JsonValue] = {}
        for change in self.read(SettingsChange):
            changed |= change.values
        for threshold in self.read(ThresholdChange)[-1:]:
            changed["threshold"] = threshold.value
        return changed

    def append(self, entries: Iterable[Entry]) -> None:
        """Add entries, and return only when they are on the disk."""
        # Each entry opens with its newline, so it cannot be joined to a line that was cut short.
        if not (lines := "".join(f"\n{json.dumps(e.model_dump(mode='json'))}" for e in entries)):
            return
        assert self.path is not None
        try:
            with FileLock(self.path.with_name(".journal.lock")), self.path.open("ab") as file:
                file.write(lines.encode())
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            cause = f"the decision cannot be saved ({error.strerror})"
            raise InputError(self.path.name, cause, "Make room on the disk.") from None

    def _lines(self, kind: type[EntryT]) -> list[Line[EntryT]]:
        """Replay the journal. A line that a crash cut short is passed over."""
        lines: dict[int, Line[EntryT]] = {}
        wanted = kind.model_fields["kind"].default
        texts = self.path.read_bytes().splitlines() if self.path and self.size else []
        may_matter = re.compile(f'"(?:{re.escape(str(wanted))}|undo|redo)"'.encode()).search
        for number, text in enumerate(texts):
            if not may_matter(text):
                continue
            with suppress(ValueError, RecursionError, LookupError, TypeError):
                fields = json.loads(text)
                if fields["kind"] == wanted:
                    lines[number] = Line(number, kind.model_validate(fields), None)
                elif fields["kind"] in ("undo", "redo"):
                    undone_at = number if fields["kind"] == "undo" else None
                    lines[fields["line"]] = lines[fields["line"]]._replace(undone_at=undone_at)
        return list(lines.values())
