"""The one error that users are meant to read."""

import errno
from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Something the user gave cannot be used. Names the thing, the cause and the remedy."""

    def __init__(self, subject: str, cause: str, remedy: str) -> None:
        super().__init__(subject, cause, remedy)
        self.subject, self.cause, self.remedy = subject, cause, remedy

    def __str__(self) -> str:
        return f"{self.subject}: {self.cause}. {self.remedy}"


class OutputWarning(UserWarning):
    """A file was written, but its format made something in it differ from the result."""


def is_disk_full(error: BaseException | None) -> bool:
    """Whether that is its cause, however it was reworded on the way."""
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
    """The first few items of a list that may be too long for a message."""
    names = [str(item) for item in items]
    more = f" and {len(names) - shown:,} more" if len(names) > shown else ""
    return ", ".join(names[:shown]) + more


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
