"""Guessing which column of a table plays which role, from its name and its values."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

import pandas as pd

from core.errors import InputError
from core.files.header import name_words
from core.files.table import Table

NONE = "none"  # What a user chooses to leave a role without a column.
_CLEAR_LEAD = 1.1  # How much higher one column must score than the next.


def whole_name(name: str) -> list[str]:
    return ["".join(name_words(name))]


def first_word(name: str) -> list[str]:
    return name_words(name)[:1]


def last_word(name: str) -> list[str]:
    return name_words(name)[-1:]


@dataclass(frozen=True)
class ColumnRole:
    """A role is known by names and by values. Lists are in lower case, with spaces between."""

    names: str = ""  # Best first. Each fits a column's whole name, or else its last word.
    is_exact: bool = False  # Whether `names` fit whole names only.
    words: str = ""  # Weaker signs, all equally good, in which * stands for any letters.
    words_in: Callable[[str], list[str]] = name_words  # Where in a name `words` are looked for.
    unless: str = ""  # Words that rule a column out.
    test: Callable[[pd.Series], bool] = lambda cells: True  # A named column must also pass this.
    suggested_by: Callable[[pd.Series], bool] | None = None  # Values that need no name.
    shares: tuple[str, ...] = ()  # The roles whose column may play this one too.
    choose: Callable[[Table, list[str]], str | None] | None = None  # If not just the best found.

    def places(self, columns: Sequence[str]) -> list[int]:
        """Return the positions of the names that fit, best first."""
        found = []
        for part in (whole_name,) if self.is_exact else (whole_name, last_word):
            parts = list(enumerate(map(part, columns)))
            found += [n for name in self.names.split() for n, given in parts if given == [name]]
        for n, given in enumerate(map(self.words_in, columns)):
            if any(fnmatchcase(word, sign) for word in given for sign in self.words.split()):
                found.append(n)
        ruled_out = set(self.unless.split())
        return [n for n in dict.fromkeys(found) if ruled_out.isdisjoint(name_words(columns[n]))]

    def named(self, columns: Sequence[str]) -> list[str]:
        """Return the names that fit, best first, whatever their columns hold."""
        return [columns[n] for n in self.places(columns)]

    def fits(self, name: str) -> bool:
        return bool(self.places([name]))

    def find(self, table: Table, among: Sequence[str] | None = None) -> list[str]:
        """Return the named columns that pass the test, and then those that values suggest."""
        columns = [column for column in table.columns if among is None or column in among]
        found = [column for column in self.named(columns) if self.test(table.frame[column])]
        if self.suggested_by:
            found += [c for c in columns if c not in found and self.suggested_by(table.frame[c])]
        return found

    def guess(self, table: Table, among: list[str]) -> str | None:
        if self.choose:
            return self.choose(table, among)
        return next(iter(self.find(table, among)), None)


def guess_columns(
    table: Table,
    roles: Mapping[str, ColumnRole],
    chosen: Mapping[str, str | None],
    among: Sequence[str] | None = None,
) -> dict[str, str]:
    """Return the user's choices, and then a column that is still free for each other role in turn.
    A role is left out if no column fits, or if the choice is "none" and no column is so named."""
    found = {
        key: table.column(name)
        for key, name in chosen.items()
        if name and (name != NONE or table.find(name))
    }
    for key, role in roles.items():
        free = [c for c in (table.columns if among is None else among) if c not in found.values()]
        free += [found[other] for other in role.shares if other in found]
        if not chosen.get(key) and (column := role.guess(table, free)):
            found[key] = column
    return found


TEXT = ColumnRole("text message body content review sentence comment comments description")


def guess_text_column(table: Table, chosen: str | None = None, among: Sequence[str] = ()) -> str:
    """Return the chosen column, or else one named like text, or else the wordiest."""
    if chosen is not None:
        return table.column(chosen)
    letters = {
        column: sum(map(str.isalpha, "".join(table.frame[column].head(2000).unique())))
        for column in table.columns
        if not among or column in among
    }
    wordiest = max(letters, key=letters.__getitem__)
    for column in TEXT.named(list(letters)):
        if not letters[column] and table.find("text") == column:
            raise InputError(table.name, f"the column “{column}” has no words", "Fill it in.")
        if letters[column] >= letters[wordiest] / 5:
            return column
    return wordiest


def has_words(cells: pd.Series) -> bool:
    """Return whether any cell holds more than a number or a date."""
    return bool(cells.str.contains(r"[^\d\s.,:/-]").any())


def clear_winner(table: Table, scores: Mapping[str, float], verb: str, remedy: str) -> str:
    """Return the column with the highest score, and refuse to choose between two close ones."""
    best, *others = sorted(scores, key=scores.__getitem__, reverse=True)
    if others and scores[best] <= _CLEAR_LEAD * scores[others[0]]:
        cause = f"either “{best}” or “{others[0]}” could be the column to {verb}"
        raise InputError(table.name, cause, remedy)
    return best
