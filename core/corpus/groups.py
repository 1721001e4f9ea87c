"""A corpus's documents in groups, and the two sides that are compared."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np
import pandas as pd
from scipy.special import comb

from core.corpus import periods
from core.corpus.corpus import Corpus
from core.data.groups import groups_of, is_quantity
from core.errors import InputError, counted, some_of, unknown_choice
from core.files.dates import with_counts_spelt
from core.files.write import free_name

REST = "the rest"

_PATHS = "file", "folder"
_DAY_IN_A_NAME = r"(?<!\d)((?:1\d|20)\d\d[-_.](?:0\d|1[0-2])[-_.][0-3]\d)(?!\d)"
_FEWEST_DEALS = 1e6  # With fewer ways to deal the documents, no lead could rule chance out.
_FEW_GROUPS, _MOST_LISTED = 30, 60


@dataclass(frozen=True, eq=False)
class Groups:
    column: str
    of_documents: pd.Series  # Categorical, indexed by document, which may be in none or several.
    step: str | None = None  # The length of a period, if the groups are periods.
    is_ordered: bool = False  # By time, or by their numbers.

    @property
    def names(self) -> list[str]:
        return list(self.of_documents.cat.categories)

    def named(self, typed: Iterable[str]) -> list[str]:
        """Find groups by their names in any letter case, or by words that only one name has. Words
        may pick several files."""
        names = []
        for own in typed:
            found = [name for name in self.names if _folded(name) == _folded(own)] or [
                name for name in self.names if _words(own).strip() and _words(own) in _words(name)
            ]
            if not found or (len(found) > 1 and self.column not in _PATHS):
                choices = found or self.names[:_MOST_LISTED]
                raise unknown_choice(f"The column “{self.column}”", "group", own, choices)
            names += found
        return list(dict.fromkeys(names))

    def mask(self, names: Sequence[str], documents: int) -> np.ndarray:
        is_in = np.zeros(documents, bool)
        is_in[self.of_documents.index[self.of_documents.isin(names)]] = True
        return is_in


@dataclass(frozen=True)
class Sides:
    """Two sets of documents. Evidence is counted in documents, or in passages if those are few."""

    corpus: Corpus
    groups: tuple[tuple[str, ...], tuple[str, ...]]  # No second group means the rest.
    masks: np.ndarray = field(compare=False)  # (2, documents)
    names: tuple[str, str]
    of: Groups | None = None

    @property
    def documents(self) -> np.ndarray:
        return np.asarray((self.masks & (self.corpus.document_words > 0)).sum(axis=1))

    @property
    def deals(self) -> float:
        """This is the number of ways to deal the documents to the two sides."""
        return float(comb(self.documents.sum(), self.documents[0]))

    @property
    def is_by_document(self) -> bool:
        return bool(self.documents.min() >= 4 and self.deals >= _FEWEST_DEALS)

    def swapped(self) -> "Sides":
        (a, b), (first, second) = self.groups, self.names
        return replace(self, groups=(b, a), masks=self.masks[::-1], names=(second, first))

    @property
    def unit(self) -> str:
        return "document" if self.is_by_document else "passage"

    @property
    def of_documents(self) -> np.ndarray:
        """Each document's side is 0 or 1, or −1 for neither."""
        return np.select(list(self.masks), [0, 1], -1)

    @property
    def of_passages(self) -> np.ndarray:
        return np.asarray(self.of_documents[self.corpus.document_of])

    @property
    def words(self) -> np.ndarray:
        return np.asarray(self.masks @ self.corpus.document_words)

    def __str__(self) -> str:
        sizes = zip(self.names, self.masks.sum(axis=1), self.words, strict=True)
        return " against ".join(
            f"{name} ({counted(documents, 'document')}, {counted(words, 'word')})"
            for name, documents, words in sizes
        )


@lru_cache(maxsize=4)
def dated_columns(corpus: Corpus) -> dict[str, tuple[pd.Series, pd.Series]]:
    """Return the cells and years of each column of dates. Files' names may give one more."""
    found, table = dict[str, tuple[pd.Series, pd.Series]](), corpus.documents
    for column in sorted(map(str, table), key=lambda column: column in _PATHS):
        cells = with_counts_spelt(table[column])
        if column in _PATHS and (days := cells.str.extract(_DAY_IN_A_NAME)[0]).notna().all():
            cells = days.rename(column).str.replace("[_.]", "-", regex=True)
        if (column in _PATHS and found) or (years := periods.years_of(cells)) is None:
            continue
        found[free_name("year", table) if column in _PATHS else column] = cells, years
    return found


@lru_cache(maxsize=4)
def group_columns(corpus: Corpus) -> list[str]:
    """List what documents can be grouped by: a run's own columns, those with few values, dates."""
    dated, sizes = dated_columns(corpus), corpus.documents.nunique()
    is_useful = (sizes > 1) & ((sizes < len(corpus.documents)) | (sizes <= _MOST_LISTED))
    others = [str(c) for c in sizes.index[is_useful] if c not in dated]
    few = [c for c in others if sizes[c] <= _FEW_GROUPS and sizes[c] < len(corpus.documents)]
    return list(
        dict.fromkeys([*(c for c in corpus.own_columns if sizes[c] > 1), *few, *dated, *others])
    )


def groups_by(corpus: Corpus, column: str | None, step: str = periods.AUTO) -> Groups:
    """Group the documents by a column, or by the likeliest. Dates are cut into periods."""
    dated, offered = dated_columns(corpus), group_columns(corpus)
    if not column and not offered:
        remedy = "Give several files or folders, or a table with a column such as author or year."
        raise InputError("This corpus", "nothing parts its documents into groups", remedy)
    known = dict.fromkeys([*offered, *map(str, corpus.documents)])
    alike = (name for name in known if _folded(name) == _folded(column or offered[0]))
    if (name := column if column in known else next(alike, None)) is None:
        raise unknown_choice("This corpus", "column", str(column), known)
    return _grouped(corpus, name, step if name in dated else periods.AUTO)


@lru_cache(maxsize=16)
def _grouped(corpus: Corpus, column: str, step: str) -> Groups:
    if dated := dated_columns(corpus).get(column):
        cut = periods.cut(*dated, step)
        return Groups(column, cut.of_rows.dropna(), cut.step, is_ordered=True)
    cells = corpus.documents[column]
    if separator := corpus.own_columns.get(column):
        cells = cells.str.split(separator, regex=False).explode().astype("str")
    if is_quantity(cells := cells[cells != ""].str.strip()) and cells.index.is_unique:
        return Groups(column, groups_of(cells).cat.remove_unused_categories(), is_ordered=True)
    folded = cells.map({cell: _folded(cell) for cell in cells.unique()})
    spellings = {_folded(str(cell)): cell for cell in cells.value_counts().index[::-1]}
    order = [spellings[key] for key in sorted(spellings)]
    if are_numbers := all(re.fullmatch(r"-?\d+(\.\d+)?", name) for name in order):
        order.sort(key=float)
    named = folded.map(spellings).astype(pd.CategoricalDtype(order))
    return Groups(column, named, is_ordered=are_numbers)


def times_of(corpus: Corpus, groups: Groups) -> pd.Series | None:
    """Return a number that grows with each dated document's date, if the corpus has dates."""
    if groups.step:
        return groups.of_documents.cat.codes
    if not (dated := dated_columns(corpus)):
        return None
    column, (_, years) = next(iter(dated.items()))
    periods = groups_by(corpus, column)
    is_finer = years.nunique() > len(periods.names)
    return (years if is_finer else periods.of_documents.cat.codes).dropna()


def in_order_of_time(corpus: Corpus, groups: Groups) -> Groups:
    """Put groups such as authors in the order of their documents' median dates."""
    if groups.is_ordered or (times := times_of(corpus, groups)) is None:
        return groups
    names = groups.of_documents
    medians = times.reindex(names.index).groupby(names.array, observed=False).median()
    order = list(medians.sort_values(kind="stable").index)
    return replace(groups, of_documents=names.cat.reorder_categories(order), is_ordered=True)


def sides_of(corpus: Corpus, groups: Groups, first: Sequence[str], second: Sequence[str]) -> Sides:
    """Set groups against others, or against the rest. By default the earlier periods face the
    later, and otherwise the largest group faces the rest."""
    ours, theirs = groups.named(first), groups.named(second)
    if both := set(ours) & set(theirs):
        raise InputError(some_of(sorted(both)), "it is on both sides", "Take it off one.")
    names, documents = groups.names, len(corpus.documents)
    words = pd.Series(corpus.document_words[groups.of_documents.index])
    sizes = words.groupby(groups.of_documents.array, observed=False).sum().to_numpy()
    if not ours and theirs:
        ours = [name for name in names if name not in theirs]
    elif not ours and groups.step and len(names) > 1:
        half = 1 + int(abs(sizes.cumsum()[:-1] - sizes.sum() / 2).argmin())
        ours, theirs = names[:half], names[half:]
    elif not ours:
        ours = [names[int(sizes.argmax())]] if names else []
    if not theirs and len(others := [name for name in names if name not in ours]) == 1:
        theirs = others
    a, b = groups.mask(ours, documents), groups.mask(theirs or names, documents)
    labels = _label(groups, ours), _label(groups, theirs) or REST
    sides = Sides(corpus, (tuple(ours), tuple(theirs)), np.stack([a, b & ~a]), labels, groups)
    if not sides.words.all():
        cause = "one of the two sides has no words"
        raise InputError(f"The column “{groups.column}”", cause, "Choose other groups or periods.")
    return sides


def _label(groups: Groups, chosen: list[str]) -> str:
    places = sorted(map(groups.names.index, chosen))
    names = [groups.names[place] for place in places]
    if groups.step and len(names) > 2 and places[-1] - places[0] < len(places):
        return f"{names[0]} to {names[-1]}"
    is_bare = not groups.step and names and not any(map(str.isalpha, "".join(names)))
    return f"{groups.column} " * bool(is_bare) + some_of(names, 3)


def _folded(name: str) -> str:
    return " ".join(name.casefold().replace("–", "-").split())


def _words(name: str) -> str:
    return " {} ".format(" ".join(re.findall(r"[^\W_]+", name.casefold())))
