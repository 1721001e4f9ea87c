"""Data frames and lists of strings, written as the files that every task reads."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from core.errors import InputError
from core.files.kinds import SUFFIXES

if TYPE_CHECKING:
    import pandas as pd

    from core.files.applied import Applied

AnyPath: TypeAlias = str | os.PathLike[str]
Given: TypeAlias = "AnyPath | pd.DataFrame | Iterable[AnyPath | pd.DataFrame]"

_ENDINGS = {".txt", ".gz", ".bz2", ".xz", ".xml", ".conll", ".conllu"}.union(*SUFFIXES.values())
_REMEDY = "Give a path, a data frame, a list of either, or a list of strings."


def parts_of(given: Given, subject: str) -> list[Path | pd.DataFrame]:
    """Return each file's path, and each table. Strings become a table with the column `text`."""
    if isinstance(given, str | os.PathLike):
        return [Path(given)]
    if isinstance(given, list | tuple) and all(isinstance(part, os.PathLike) for part in given):
        return list(map(Path, given))
    import pandas as pd

    if isinstance(given, pd.DataFrame):
        return [given]
    if isinstance(given, pd.Series):
        return [given.to_frame(given.name if isinstance(given.name, str) else "text")]
    if isinstance(given, bytes | dict) or not isinstance(given, Iterable):
        raise InputError(subject, f"it is of the type {type(given).__name__}", _REMEDY)
    parts: list[object] = list(given)
    if all(isinstance(part, str | os.PathLike | pd.DataFrame) for part in parts) and (
        not all(isinstance(part, str) for part in parts) or _are_paths(list(map(str, parts)))
    ):
        return [part if isinstance(part, pd.DataFrame) else Path(str(part)) for part in parts]
    for part in parts:
        if not isinstance(part, str) and not (pd.api.types.is_scalar(part) and pd.isna([part])[0]):
            raise InputError(
                subject, f"it holds a value of the type {type(part).__name__}", _REMEDY
            )
    return [pd.DataFrame({"text": parts}, dtype=object)]


def _are_paths(strings: list[str]) -> bool:
    """Return whether half of the strings name files, so that one misspelt name is still a path."""

    def is_path(string: str) -> bool:
        has_ending = os.path.splitext(string)[1].lower() in _ENDINGS
        return has_ending or os.path.exists(string) or os.path.isdir(os.path.dirname(string))

    some = strings[:: 1 + len(strings) // 200]
    return 2 * sum(map(is_path, some)) >= len(some)


def with_labels(
    parts: list[Path | pd.DataFrame], labels: Given
) -> list[Path | pd.DataFrame] | None:
    """Return texts with their labels as one table, or None if `labels` is not one for each."""
    if len(parts) != 1 or isinstance(texts := parts[0], Path) or texts.shape[1] != 1:
        return None
    if isinstance(labels, str | os.PathLike) or getattr(labels, "ndim", 1) != 1:
        return None
    if not (values := list(labels)):
        return None
    import pandas as pd

    if len(values) != len(texts):
        cause = f"there are {len(values):,}, for {len(texts):,} texts"
        raise InputError("The labels", cause, "Give one for each text, or None where it has none.")
    return [texts.set_axis(["text"], axis=1).assign(label=pd.Series(values, texts.index, object))]


def as_files(parts: list[Path | pd.DataFrame], role: str, folder: Path) -> tuple[Path, ...]:
    """Write the tables among the parts into a folder, as Parquet under names fit for messages."""
    name = "table" if role == "files" else role
    names = [name] if len(parts) == 1 else [f"{name} {n}" for n in range(1, len(parts) + 1)]
    return tuple(
        part if isinstance(part, Path) else _written(part, folder / own)
        for own, part in zip(names, parts, strict=True)
    )


def _written(frame: pd.DataFrame, to: Path) -> Path:
    """Write a named index as columns. Arrow refuses mixed types, so those cells become text."""
    import pandas as pd

    from core.files.structured import as_text
    from core.files.write import free_name

    def text_of(cell: object) -> str:
        if isinstance(cell, list | tuple | set):  # A text's several labels.
            return "; ".join(map(as_text, cell))
        return "" if pd.api.types.is_scalar(cell) and pd.isna([cell])[0] else as_text(cell)

    if frame.empty:
        raise InputError("The input", "it has no rows", "Give at least one.")
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = frame.reset_index(named) if named else frame
    names: list[str] = []
    for name in frame.columns:
        names.append(free_name(str(name), names))
    frame = frame.set_axis(names, axis=1)
    plain = frame.select_dtypes(["number", "bool", "datetime", "datetimetz", "str"]).columns
    mixed = {
        name: frame[name].astype(object).map(text_of) for name in frame.columns.difference(plain)
    }
    frame.assign(**mixed).to_parquet(to, index=False)
    return to


def given_back(frame: pd.DataFrame, applied: Applied) -> pd.DataFrame:
    """Return the user's frame, with its index and types, and the result's columns beside it."""
    from core.files.write import free_names

    if not (applied.is_row_for_row and applied.added.index.is_unique):
        return applied.frame
    added = applied.added.reindex(range(1, len(frame) + 1))
    added = added.fillna(dict.fromkeys(added.select_dtypes(exclude="number"), ""))
    names, whole = free_names(list(added.columns), list(map(str, frame.columns))), frame.copy()
    for name, (_, cells) in zip(names, added.items(), strict=True):
        whole[name] = cells.array
    return whole
