"""Files of id pairs, with or without a column that says whether each is a match."""

from dataclasses import dataclass
from itertools import permutations
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from core.catalogue import FileSettings
from core.errors import InputError, counted, some_of
from core.files.header import name_words
from core.files.table import Table, read_tables
from core.match.records import SIDES, Tables
from core.remarks import Remarks

_YES = (
    "1 1.0 1,0 yes y true t match same correct ok accept accepted x ✓ ✔ ja oui sí wahr vrai".split()
)
_NO = """0 0.0 0,0 -1 no n false f nomatch nonmatch mismatch different wrong incorrect
    reject rejected nein non falsch faux""".split()
_ANSWERS = dict.fromkeys(_YES, True) | dict.fromkeys(_NO, False)
_LABEL_NAMES = "label gold decision ismatch match matches matched same duplicate y".split()
_SIDE_WORDS = ({"left", "ltable", "l", "a", "1", "id1"}, {"right", "rtable", "r", "b", "2", "id2"})
_MOST_UNKNOWN = 0.2  # More than this, and the file is probably about other tables.


@dataclass(frozen=True, eq=False)
class Pairs:
    rows: np.ndarray  # (pairs, 2): a row of the left table, and one of the right
    is_match: np.ndarray  # (pairs,)

    @classmethod
    def none(cls) -> Self:
        return cls(np.zeros((0, 2), np.int64), np.zeros(0, bool))

    @classmethod
    def of(cls, table: pd.DataFrame) -> Self:
        return cls(table[list(SIDES)].to_numpy(np.int64), table["answer"].to_numpy(bool))

    @property
    def are_all_matches(self) -> bool:
        return len(self) > 0 and bool(self.is_match.all())

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, chosen: np.ndarray) -> "Pairs":
        return Pairs(self.rows[chosen], self.is_match[chosen])

    def __add__(self, other: "Pairs") -> "Pairs":
        return Pairs(np.vstack([self.rows, other.rows]), np.append(self.is_match, other.is_match))


def read_pair_file(paths: tuple[Path, ...], tables: Tables) -> "PairFile":
    table, ids = read_tables(paths, FileSettings()), {*tables.left.ids, *tables.right.ids}
    if table.has_header and sum(name in ids for name in table.columns) >= 2:  # No header, a pair.
        table = read_tables(paths, FileSettings(header_row=0))
    return PairFile(table, tables)


def read_answers(table: Table, column: str) -> pd.Series:
    """True, False, or missing for an empty cell."""
    words = _as_words(table.frame[column])
    if (unclear := table.frame[column][~words.isin(["", *_ANSWERS])]).size:
        cause = f"row {unclear.index[0]} has the label “{unclear.iloc[0]}”"
        raise InputError(table.name, cause, "Write 1 or yes for a match, and 0 or no otherwise.")
    return words.map(_ANSWERS)


def _as_words(cells: pd.Series) -> pd.Series:
    return cells.str.casefold().str.replace(r"[\s_]+|\b-|[.!]$", "", regex=True)


class PairFile:
    def __init__(self, table: Table, tables: Tables) -> None:
        self.table, self._tables = table, tables
        self._rows = [pd.Index(side.ids) for side in (tables.left, tables.right)]
        self.columns = self._id_columns(self.table)

    def rows(self) -> np.ndarray:
        """(pairs, 2), with -1 for an id that its table does not have."""
        sides = zip(self._rows, self.columns, strict=True)
        return np.stack(
            [ids.get_indexer(pd.Index(self.table.frame[c])) for ids, c in sides], axis=1
        )

    def unknown_ids(self) -> list[str]:
        sides, ids = (self._tables.left, self._tables.right), self.table.frame[list(self.columns)]
        return [
            f"row {ids.index[n]} has “{ids.iloc[n, side]}”, which is no id in {sides[side].name}"
            for n, side in np.argwhere(self.rows() < 0)
        ]

    def refusal(self) -> InputError:
        remedy = "Correct or remove such rows, and check the tables' id columns and their order."
        if any(ids.astype("str").str.match(r"0\d").any() for ids in self._rows):
            remedy += " Excel drops the leading zeros of ids, unless their column is text."
        return InputError(self.table.name, some_of(self.unknown_ids(), shown=2), remedy)

    def labelled(self, remarks: Remarks) -> Pairs:
        rows, name = self.rows(), self.table.name
        is_known = (rows >= 0).all(axis=1)
        if (~is_known).mean() > _MOST_UNKNOWN:
            raise self.refusal()
        if not is_known.all():
            left_out = counted(int((~is_known).sum()), "pair")
            remarks.warnings.append(
                f"{name}: left out {left_out}: {some_of(self.unknown_ids(), 3)}."
            )

        answers = self._answers(remarks)
        if self._tables.is_single:
            rows = np.sort(rows, axis=1)
        frame = pd.DataFrame({"left": rows[:, 0], "right": rows[:, 1], "answer": answers})
        frame = frame[is_known & answers.notna().to_numpy()].drop_duplicates()
        if (torn := frame[frame.duplicated(["left", "right"], keep=False)]).size:
            lines = some_of(torn.index)
            remarks.warnings.append(f"{name}: left out pairs labelled both ways, in rows {lines}.")
            frame = frame.drop_duplicates(["left", "right"], keep=False)
        if frame.empty:
            raise InputError(name, "it labels no pair", "Mark each pair with 1 or 0.")
        return Pairs.of(frame)

    def _id_columns(self, table: Table) -> tuple[str, str]:
        """The two columns that hold the most ids. Names, and then order, settle a tie."""
        if len(table.columns) < 2:
            cause = "it has one column, and a pair needs two ids"
            raise InputError(table.name, cause, "Give a column of ids for each table.")
        answers = table.named_like(_LABEL_NAMES[:5])

        def fit(column: str, side: int) -> float:
            values, words = table.frame[column], set(name_words(column))
            share = round(float(values.isin(self._rows[side]).mean()), 1)
            # Small numbers pass for ids, so a 0/1 column or pandas' index needs holding back.
            is_index = table.has_header and bool(words & {"column", "unnamed", "index"})
            is_answer = column in answers or (len(values) > 4 and values.isin(["0", "1"]).all())
            if is_index or is_answer:
                return share - 1
            is_named = bool(words & _SIDE_WORDS[side]) - bool(words & _SIDE_WORDS[1 - side])
            return share + 0.3 * is_named * (share > 0.5) + 0.01 * ("id" in words)

        fits = {column: (fit(column, 0), fit(column, 1)) for column in table.columns}
        left, right = max(permutations(fits, 2), key=lambda c: fits[c[0]][0] + fits[c[1]][1])
        return left, right

    def _answers(self, remarks: Remarks) -> pd.Series:
        frame, name = self.table.frame, self.table.name
        others = [column for column in self.table.columns if column not in self.columns]
        words = {column: _as_words(frame[column]) for column in others}
        filled = {column: cells[cells != ""] for column, cells in words.items()}
        answering = [c for c in others if filled[c].isin(list(_ANSWERS)).sum() > len(filled[c]) / 2]
        column = next(iter(self.table.named_like(_LABEL_NAMES, others) + answering), None)
        pair = f"{name}: pairs of “{self.columns[0]}” and “{self.columns[1]}”"
        if column is None:
            remarks.notes.append(f"{pair}, all taken as matches.")
            remarks.warnings += [
                f"{name}: “{other}” was not read. If it holds the labels, write them as 1 and 0."
                for other in others
                if len(frame) > 4 and words[other].nunique() == 2
            ]
            return pd.Series(True, index=frame.index)
        remarks.notes.append(f"{pair}, labelled by “{column}”.")
        if self.table.has_header and not self.table.named_like(_LABEL_NAMES, [column]):
            remarks.warnings.append(
                f"{name}: “{column}” was taken to say which pairs match. If all do, remove it."
            )
        if blank := int((words[column] == "").sum()):
            remarks.notes.append(f"{name}: left out {counted(blank, 'pair')} without a label.")
        return read_answers(self.table, column)
