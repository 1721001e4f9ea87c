"""The parts of a run's texts, and which of them make up each of two corpora."""

import re
from pathlib import PurePosixPath
from typing import Literal

import pandas as pd
from pydantic import BaseModel

from core.data.journal import Entry, Journal
from core.errors import InputError
from core.files.dates import are_dates, date_sort_keys, periods_of

BLANK = "(blank)"  # The part of rows that have nothing in the group column.


class CorpusPair(BaseModel, frozen=True):
    first: list[str]
    second: list[str]
    by: str  # One of the keys of `partitions`.


class ChosenPair(Entry, frozen=True):
    kind: Literal["corpora"] = "corpora"
    corpora: CorpusPair


class TwoCorpora:
    """This holds the ways to divide a run's texts, and the user's choice of two corpora."""

    def __init__(self, texts: pd.DataFrame, journal: Journal) -> None:
        self.partitions, self._journal = partitions(texts), journal

    def chosen(self, by: str | None = None) -> CorpusPair:
        """Return what the user last chose, in any partition or the given one, or else halves."""
        if not self.partitions:
            remedy = "Train on two files, folders or ZIPs, or on a table with a group_column."
            raise InputError("This corpus", "it has only one part", remedy)
        for entry in reversed(self._journal.read(ChosenPair)):
            if entry.corpora.by in self.partitions and by in (None, entry.corpora.by):
                return entry.corpora
        by = by or next(iter(self.partitions))
        if len(sizes := self.sizes(by)) > 2:
            sizes = sizes.drop(BLANK, errors="ignore")  # Undated rows are neither early nor late.
        cut = 1 + int((sizes.cumsum()[:-1] - sizes.sum() / 2).abs().argmin())
        return CorpusPair(first=list(sizes.index[:cut]), second=list(sizes.index[cut:]), by=by)

    def choose(self, pair: CorpusPair) -> None:
        self._journal.append([ChosenPair(corpora=pair)])

    def assign(self, pair: CorpusPair, side: int, parts: list[str]) -> None:
        """Make one corpus of these parts, which so leave the other, and save that choice."""
        sides = [[name for name in old if name not in parts] for old in (pair.first, pair.second)]
        sides[side] = parts
        self.choose(CorpusPair(first=sides[0], second=sides[1], by=pair.by))

    def masks(self, pair: CorpusPair) -> list[pd.Series]:
        """Return, for each of the two corpora, whether each text is in it."""
        return [self.partitions[pair.by].isin(parts) for parts in (pair.first, pair.second)]

    def left_out(self, pair: CorpusPair) -> list[str]:
        return list(self.sizes(pair.by).index.drop(pair.first + pair.second, errors="ignore"))

    def sizes(self, by: str) -> pd.Series:
        """Count each part's texts. Inputs stay as they were given, and 9 comes before 10."""
        sizes = self.partitions[by].value_counts(sort=False)
        if by == "input":
            return sizes
        names = pd.Series(sizes.index[sizes.index != BLANK], name="group")
        if by == "group" and are_dates(names):
            ordered = names.iloc[date_sort_keys(names, "The texts").argsort().to_numpy()].tolist()
        else:
            ordered = sorted(names, key=_natural_key)
        return sizes[ordered + [BLANK] * (BLANK in sizes)]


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
    return {by: parts.iloc[numbers].set_axis(texts.index) for by, parts in distinct.values()}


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


def _natural_key(name: str) -> list[object]:
    return [int(p) if n % 2 else p for n, p in enumerate(re.split(r"(\d+)", name.casefold()))]
