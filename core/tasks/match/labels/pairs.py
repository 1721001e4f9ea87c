"""Labelled pairs, and reading them from files of ids with or without a column of labels."""

from dataclasses import dataclass
from itertools import permutations
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from core.data.columns import ColumnRole
from core.errors import InputError, Notices, counted, some_of
from core.files.header import name_words
from core.files.table import Table, read_tables
from core.options import FileSettings
from core.tasks.match.records.tables import Tables, rows_of

_YES = """1 1.0 1,0 yes y true t match matched same equal correct ok accept accepted duplicate x
    ✓ ✔ ✅ ja j oui sí si sì sim tak да 是 はい wahr vrai verdadero vero waar gleich
    richtig""".split()
_NO = """0 0.0 0,0 -1 no n false f nomatch nonmatch notamatch mismatch unmatched different notsame
    wrong incorrect reject rejected ✗ ✘ ❌ nein non nee nej não nie нет 否 いいえ falsch faux
    falso onwaar ungleich verschieden""".split()
_ANSWERS = dict.fromkeys(_YES, True) | dict.fromkeys(_NO, False)
_PLAIN_LABEL = ColumnRole("label gold decision ismatch match")
_LABEL = ColumnRole(
    f"""{_PLAIN_LABEL.names} matches matched same duplicate y sameproduct übereinstimmung treffer
    gleich duplikat correspondance identique doublon coincidencia igual"""
)
_OPPOSITE = ColumnRole(  # In a column of such a name, yes may well mean no match.
    words="not no non different differ differs distinct mismatch wrong rejected verschieden"
)
_SIDES = (
    ColumnRole(words="left ltable l a 1 id1 our ours"),
    ColumnRole(words="right rtable r b 2 id2 their theirs"),
)
_ID, _INDEX = ColumnRole(words="id"), ColumnRole(words="column unnamed index")
_MOST_UNKNOWN = 0.2  # More than this, and the file is probably about other tables.
_UNLIKELY_YES, _UNLIKELY_NO = 0.05, 0.999  # Scores. A look-alike that is refused is no surprise.
_FEWEST_FOR_A_PATTERN, _SHARE_FOR_A_PATTERN = 3, 0.05


@dataclass(frozen=True, eq=False)
class Pairs:
    rows: np.ndarray  # (pairs, 2): a row of the left table, and one of the right
    is_match: np.ndarray  # (pairs,)

    @classmethod
    def none(cls) -> Self:
        return cls(np.zeros((0, 2), np.int64), np.zeros(0, bool))

    @classmethod
    def of(cls, table: pd.DataFrame) -> Self:
        return cls(rows_of(table), table["answer"].to_numpy(bool))

    @property
    def are_all_matches(self) -> bool:
        return len(self) > 0 and bool(self.is_match.all())

    def likely_errors(self, scores: np.ndarray) -> np.ndarray:
        """Mask the labels that the scores flatly contradict, if they are few.
        Where they are many it is the model that is wrong, and it has most to learn from them."""
        is_unlikely = np.where(self.is_match, scores < _UNLIKELY_YES, scores > _UNLIKELY_NO)
        enough = max(_FEWEST_FOR_A_PATTERN, _SHARE_FOR_A_PATTERN * len(self))
        for alike in (self.is_match, ~self.is_match):
            if (is_unlikely & alike).sum() >= enough:
                is_unlikely &= ~alike
        return is_unlikely

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, chosen: np.ndarray) -> "Pairs":
        return Pairs(self.rows[chosen], self.is_match[chosen])

    def __add__(self, other: "Pairs") -> "Pairs":
        return Pairs(np.vstack([self.rows, other.rows]), np.append(self.is_match, other.is_match))


def read_answers(table: Table, column: str) -> pd.Series:
    """Read a column as True, False, or missing for an empty cell."""
    words = _as_words(table.frame[column])
    if (unclear := table.frame[column][~words.isin(["", *_ANSWERS])]).size:
        cause = f"row {unclear.index[0]} has the label “{unclear.iloc[0]}”"
        raise InputError(table.name, cause, "Write 1 or yes for a match, and 0 or no otherwise.")
    return words.map(_ANSWERS)


def _as_words(cells: pd.Series) -> pd.Series:
    plain = cells.str.normalize("NFKC").str.casefold()
    return plain.str.replace("[\\s_\ufe0f]+|\\b-|[.!]$", "", regex=True)


class PairFile:
    def __init__(
        self, paths: tuple[Path, ...], tables: Tables, settings: FileSettings | None = None
    ) -> None:
        settings = settings or FileSettings()
        table, ids = read_tables(paths, settings), {*tables.left.ids, *tables.right.ids}
        if table.has_header and sum(name in ids for name in table.columns) >= 2:  # It is a pair.
            table = read_tables(paths, settings.model_copy(update={"header_row": 0}))
        self.table, self._tables = table, tables
        self._rows = [pd.Index(side.ids) for side in tables.both]
        self.columns = self._id_columns(table)

    def rows(self) -> np.ndarray:
        """Return the (pairs, 2) rows, with -1 for an id that its table does not have."""
        sides = zip(self._rows, self.columns, strict=True)
        return np.column_stack([ids.get_indexer(pd.Index(self.table.frame[c])) for ids, c in sides])

    def unknown_ids(self) -> list[str]:
        sides, ids = self._tables.both, self.table.frame[list(self.columns)]
        return [
            f"row {ids.index[n]} has “{ids.iloc[n, side]}”, which is no id in {sides[side].name}"
            for n, side in np.argwhere(self.rows() < 0)
        ]

    def refusal(self) -> InputError:
        remedy = "Correct or remove such rows, and check the tables' id columns and their order."
        if any(ids.astype("str").str.match(r"0\d").any() for ids in self._rows):
            remedy += " Excel drops the leading zeros of ids, unless their column is text."
        return InputError(self.table.name, some_of(self.unknown_ids(), shown=2), remedy)

    def labelled(self, notices: Notices) -> Pairs:
        rows, name = self.rows(), self.table.name
        is_known = (rows >= 0).all(axis=1)
        if (~is_known).mean() > _MOST_UNKNOWN:
            raise self.refusal()
        if not is_known.all():
            left_out = counted(int((~is_known).sum()), "pair")
            unknown = some_of(self.unknown_ids(), 3)
            notices.warnings.append(f"{name}: left out {left_out}: {unknown}.")

        answers = self._answers(notices)
        if self._tables.is_single:
            rows = np.sort(rows, axis=1)
        frame = pd.DataFrame({"left": rows[:, 0], "right": rows[:, 1], "answer": answers})
        frame = frame[is_known & answers.notna().to_numpy()].drop_duplicates()
        if (contradicted := frame[frame.duplicated(["left", "right"], keep=False)]).size:
            lines = some_of(contradicted.index)
            notices.warnings.append(f"{name}: left out pairs labelled both ways, in rows {lines}.")
            frame = frame.drop_duplicates(["left", "right"], keep=False)
        if frame.empty:
            raise InputError(name, "it labels no pair", "Mark each pair with 1 or 0.")
        return Pairs.of(frame)

    def _id_columns(self, table: Table) -> tuple[str, str]:
        """Find the two columns that hold the most ids. Names, and then order, settle a tie."""
        if len(table.columns) < 2:
            cause = "it has one column, and a pair needs two ids"
            raise InputError(table.name, cause, "Give a column of ids for each table.")

        def fit(column: str, side: int) -> float:
            values = table.frame[column]
            share = round(float((self._rows[side].get_indexer(pd.Index(values)) >= 0).mean()), 1)
            # Small numbers pass for ids, so a 0/1 column or pandas' index needs holding back.
            is_index = table.has_header and _INDEX.fits(column)
            is_binary = len(values) > 4 and values.isin(["0", "1"]).all()
            if is_index or is_binary or _PLAIN_LABEL.fits(column):
                return share - 1
            is_named = _SIDES[side].fits(column) - _SIDES[1 - side].fits(column)
            return share + 0.3 * is_named * (share > 0.5) + 0.01 * _ID.fits(column)

        fits = {column: (fit(column, 0), fit(column, 1)) for column in table.columns}
        left, right = max(permutations(fits, 2), key=lambda c: fits[c[0]][0] + fits[c[1]][1])
        return left, right

    def _answers(self, notices: Notices) -> pd.Series:
        frame, name = self.table.frame, self.table.name
        pair = f"{name}: pairs of “{self.columns[0]}” and “{self.columns[1]}”"
        if (column := self._label_column()) is None:
            notices.notes.append(f"{pair}, all taken as matches.")
            return pd.Series(True, index=frame.index)
        notices.notes.append(f"{pair}, labelled by “{column}”.")
        if blank := int((frame[column] == "").sum()):
            notices.notes.append(f"{name}: left out {counted(blank, 'pair')} without a label.")
        return read_answers(self.table, column)

    def _label_column(self) -> str | None:
        """Find the labels by their column's name, or else its values. A doubtful one is refused."""
        others = [column for column in self.table.columns if column not in self.columns]
        words = {column: _as_words(self.table.frame[column]) for column in others}
        filled = {column: cells[cells != ""] for column, cells in words.items()}
        named = _LABEL.named(others)
        others = [c for c in others if c in named or not self._describes_a_record(c)]
        answering = [c for c in others if filled[c].isin(list(_ANSWERS)).sum() > len(filled[c]) / 2]
        columns = [c for c in named if c in answering][:1] or named[:1] or answering
        if len(columns) == 1 and not _OPPOSITE.fits(columns[0]):
            return columns[0]

        def may_be_labels(column: str) -> bool:
            values = filled[column].nunique()
            is_a_choice = 1 < values <= 3 and len(filled[column]) > values
            is_a_tick = values == 1 and len(filled[column]) < len(words[column])
            return is_a_choice or is_a_tick or (values > 0 and column.endswith("?"))

        if doubtful := columns or list(filter(may_be_labels, others)):
            names = " or ".join(f"“{column}”" for column in doubtful[:5])
            cause = f"it is not clear from {names} which pairs match"
            remedy = (
                "Give a column called “label”, with 1 for a match and 0 otherwise. "
                "If every pair is a match, keep only the two columns of ids."
            )
            raise InputError(self.table.name, cause, remedy)
        return None

    def _describes_a_record(self, column: str) -> bool:
        """Return whether the column was copied from a table, as a brand or “in stock” is."""
        cells = self.table.frame[column].to_numpy(object)
        for records, rows in zip(self._tables.both, self.rows().T, strict=True):
            theirs = records.original.iloc[rows[rows >= 0]]
            for name in theirs.columns[(cells[rows >= 0] == theirs.to_numpy(object).T).all(axis=1)]:
                # A few yeses and noes may agree with another column's by chance.
                if set(name_words(str(name))) <= set(name_words(column)) or len(theirs) > 20:
                    return True
        return False
