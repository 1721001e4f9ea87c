"""What users are told: the one error that they are meant to read, warnings and notes."""

import errno
from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import get_close_matches


class InputError(ValueError):
    """Something that the user gave cannot be used. The error names it, the cause and the remedy."""

    def __init__(self, subject: str, cause: str, remedy: str) -> None:
        super().__init__(subject, cause, remedy)
        self.subject, self.cause, self.remedy = subject, cause, remedy

    def __str__(self) -> str:
        return f"{self.subject}: {self.cause}. {self.remedy}"


class DownloadError(InputError):
    """A file could not be fetched."""


class HostMemoryError(InputError):
    """Something needs more memory than this host allows a job."""


class OutputWarning(UserWarning):
    """A file was written, but its format made something in it differ from the result."""


@dataclass
class Notices:
    """A note says how a file was read. A warning says what may make a result wrong."""

    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def is_disk_full(error: BaseException | None) -> bool:
    """Return whether a full disk caused the error, however it was reworded on the way."""
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return True
    return error is not None and is_disk_full(error.__context__)


def full_disk(name: str) -> InputError:
    return InputError(name, "the disk is full", "Make room, and try again.")


def unknown_choice(subject: str, kind: str, given: str, choices: Iterable[str]) -> InputError:
    choices = list(choices)
    closest = get_close_matches(given, choices, n=1)
    hint = f"Did you mean “{closest[0]}”? " if closest else ""
    remedy = f"{hint}Choose from: {', '.join(choices)}."
    return InputError(subject, f"there is no {kind} “{given}”", remedy)


def some_of(items: Iterable[object], shown: int = 5) -> str:
    """List the first few items, and count the rest."""
    names = [str(item) for item in items]
    more = f" and {len(names) - shown:,} more" if len(names) > shown else ""
    return ", ".join(names[:shown]) + more


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
