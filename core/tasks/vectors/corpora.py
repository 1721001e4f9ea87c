"""The parts of a run's texts, and which of them make up each of two corpora."""

import re
from pathlib import PurePosixPath
from typing import NamedTuple, Self

import pandas as pd
from pydantic import TypeAdapter, ValidationError

from core.data.journal import Journal
from core.errors import InputError
from core.files.dates import are_dates, order_of_dates, periods_of

BLANK = "(blank)"  # The part of rows that have nothing in the group column.
_ENTRY = "corpora"


class Choice(NamedTuple):
    first: list[str]
    second: list[str]
    by: str  # One of the keys of `partitions`.

    def as_lists(self) -> list[list[str]]:
        return [sorted(self.first), sorted(self.second), [self.by]]

    @classmethod
    def of_lists(cls, lists: list[list[str]]) -> Self:
        first, second, (by,) = lists
        return cls(first, second, by)


def partitions(texts: pd.DataFrame) -> dict[str, pd.Series]:
    """Return each way of telling the texts apart, the default first, as a part for every text."""
    # The names are worked out once for each distinct place, and not for each of millions of texts.
    columns = ["input", "file", "group"]
    numbers = texts.groupby(columns, sort=False).ngroup().to_numpy()
    places = texts[columns].drop_duplicates().reset_index(drop=True)
    is_namesake = places.groupby("file")["input"].transform("nunique") > 1
    files = places["file"].mask(is_namesake, places["input"] + "/" + places["file"])
    has_groups = places["group"].ne("").groupby(files).transform("any")
    groups = _by_period(places["group"]).replace("", BLANK).where(has_groups, files)
    ways = {
        "group": groups if has_groups.any() else None,
        "input": places["input"] if places["input"].nunique() == 2 else None,
        "folder": _folders(places["file"], files),
        "file": files,
    }
    distinct: dict[tuple[int, ...], tuple[str, pd.Series]] = {}
    for by, parts in ways.items():
        if parts is not None and parts.nunique() > 1:
            distinct.setdefault(tuple(parts.factorize()[0]), (by, parts))
    return {
        by: parts.iloc[numbers].set_axis(texts.index).rename(by) for by, parts in distinct.values()
    }


def _folders(paths: pd.Series, files: pd.Series) -> pd.Series | None:
    """Name each file's folder. A file that lies beside folders is a part by itself."""
    folders = paths.str.replace(r"/[^/]*$|^[^/]*$", "", regex=True)
    outer = {"", *(str(up) for name in set(folders) for up in PurePosixPath(name).parents)}
    is_loose = folders.isin(outer)
    return None if is_loose.all() else folders.mask(is_loose, files)


def _by_period(cells: pd.Series) -> pd.Series:
    distinct = cells[cells != ""].drop_duplicates()
    if (periods := periods_of(distinct)) is None:
        return cells
    return cells.map(dict(zip(distinct, periods, strict=True))).fillna("")


def in_order(parts: pd.Series) -> pd.Series:
    """Count each part's texts. Inputs stay as they were given, and 9 comes before 10."""

    def natural(name: str) -> list[object]:
        return [int(p) if n % 2 else p for n, p in enumerate(re.split(r"(\d+)", name.casefold()))]

    sizes = parts.value_counts(sort=False)
    if parts.name == "input":
        return sizes
    names = pd.Series(sizes.index[sizes.index != BLANK], name="group")
    if parts.name == "group" and are_dates(names):
        ordered = names.iloc[order_of_dates(names, "The texts").argsort().to_numpy()].tolist()
    else:
        ordered = sorted(names, key=natural)
    return sizes[ordered + [BLANK] * (BLANK in sizes)]


def halves(parts: pd.Series) -> Choice:
    """Cut the parts, in order, into two corpora of about equal size."""
    if len(sizes := in_order(parts)) > 2:
        sizes = sizes.drop(BLANK, errors="ignore")  # Undated rows are neither early nor late.
    cut = 1 + int((sizes.cumsum()[:-1] - sizes.sum() / 2).abs().argmin())
    return Choice(list(sizes.index[:cut]), list(sizes.index[cut:]), str(parts.name))


def saved_choice(journal: Journal, ways: dict[str, pd.Series], by: str | None = None) -> Choice:
    """Return what the user last chose, in any way or in the given one, or else the halves."""
    if not ways:
        remedy = "Train on two files, folders or ZIPs, or on a table with a group_column."
        raise InputError("This corpus", "it has only one part", remedy)
    for entry in reversed(journal.entries()):
        try:
            choice = TypeAdapter(Choice).validate_python(entry.get(_ENTRY))
        except ValidationError:
            continue
        if choice.by in ways and by in (None, choice.by):
            return choice
    return halves(ways[by or next(iter(ways))])


def save_choice(journal: Journal, choice: Choice) -> None:
    journal.append([{"kind": _ENTRY, _ENTRY: choice._asdict()}])


def left_out(choice: Choice, parts: pd.Series) -> list[str]:
    chosen = {*choice.first, *choice.second}
    return [name for name in in_order(parts).index if name not in chosen]
