"""The tables to match, with their columns under shared names, and pairs of their rows."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property, wraps
from typing import TypeVar, cast

import numpy as np
import pandas as pd

SIDES = ("left", "right")
VARIANT = "variant "  # The prefix of a field such as a size or a colour.
SHARED = "column "  # The prefix of any other field that both tables have.
FAMILY = "family"  # The field that ties a product's variants together, such as Shopify's handle.
SELLER = "seller"  # The field that makes one table a list of several sellers' offers.

T = TypeVar("T")


@dataclass(eq=False)
class Records:
    name: str
    original: pd.DataFrame  # As the user gave it.
    fields: pd.DataFrame  # `id`, the other roles, variants and shared columns.
    title_column: str = "title"  # Of `original`.
    used_columns: frozenset[str] = frozenset()  # Those of `original` that play a role.

    def __len__(self) -> int:
        return len(self.fields)

    @cached_property
    def ids(self) -> np.ndarray:
        return self.fields["id"].to_numpy(object)

    @cached_property
    def has_id_column(self) -> bool:
        """This is False where the table has no ids, so that its rows were numbered."""
        is_a_column = any(self.fields["id"].equals(self.original[c]) for c in self.original)
        return is_a_column or self.ids.tolist() != [str(n + 1) for n in range(len(self))]

    @cached_property
    def titles(self) -> list[str]:
        """These are the titles to show, as the user wrote them, with any HTML tags."""
        written = self.original[self.title_column]
        return written.mask(written == "", self.fields["title"]).tolist()

    @property
    def naming_columns(self) -> list[str]:
        """These columns of `original` say which product a record is, and seldom change."""
        naming = [self.fields[name] for name in self._beside_title if name in self.fields]
        others = (str(c) for c in self.original if any(map(self.original[c].equals, naming)))
        return [self.title_column, *others]

    @property
    def _beside_title(self) -> list[str]:
        return ["brand", "code", *self.fields_named(VARIANT)]

    def source_of(self, row: int) -> str:
        """Name a record's seller, or else its file."""
        return str(self.fields[SELLER].iloc[row]) if SELLER in self.fields else self.name

    def fields_named(self, prefix: str) -> list[str]:
        return [str(name) for name in self.fields if str(name).startswith(prefix)]

    def field(self, name: str) -> list[str]:
        return self.fields[name].tolist() if name in self.fields else [""] * len(self)

    @cached_property
    def headlines(self) -> list[str]:
        """A headline is a record's title, followed by what its brand, code and variants add."""
        return self._titles_with(self._beside_title)

    @property
    def full_titles(self) -> list[str]:
        """A full title is followed by what tells its variant from the others."""
        return self._titles_with(self.fields_named(VARIANT))

    def _titles_with(self, names: list[str]) -> list[str]:
        rows = zip(*map(self.field, ["title", *names]), strict=True)
        return [
            " ".join([title, *(c for c in cells if c and not _mentions(title, c))]).strip()
            for title, *cells in rows
        ]

    @cached_property
    def details(self) -> list[str]:
        """These are the descriptions, without the title that many open with."""
        parts = zip(self.field("title"), self.field("description"), strict=True)
        return [description.removeprefix(title).strip() for title, description in parts]

    @cached_property
    def texts(self) -> list[str]:
        return [f"{a} {b}".strip() for a, b in zip(self.headlines, self.details, strict=True)]

    @cached_property
    def is_blank(self) -> np.ndarray:
        """This masks the rows that name no product, such as those that only add a picture."""
        parts = zip(self.headlines, self.details, self.field("barcode"), strict=True)
        return np.array([not any(cells) for cells in parts])


@dataclass(eq=False)
class Tables:
    left: Records
    right: Records  # The same object as `left` when one table is de-duplicated.
    candidates_each: int = 10
    _cache: dict[Hashable, object] = field(default_factory=dict, init=False, repr=False)

    def cached(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Compute a value once for these tables, so that all of a run's models share it."""
        if key not in self._cache:
            self._cache[key] = compute()
        return cast(T, self._cache[key])

    @property
    def is_single(self) -> bool:
        return self.left is self.right

    @property
    def has_sellers(self) -> bool:
        return SELLER in self.left.fields

    @property
    def sides(self) -> dict[str, Records]:
        return {"left": self.left} if self.is_single else {"left": self.left, "right": self.right}

    @property
    def both(self) -> tuple[Records, Records]:
        return self.left, self.right

    @property
    def record_count(self) -> int:
        return sum(map(len, self.sides.values()))

    @property
    def blank_count(self) -> int:
        return sum(int(records.is_blank.sum()) for records in self.sides.values())

    @property
    def shared_fields(self) -> list[str]:
        return self.left.fields_named(SHARED)

    def numbered_together(self, pairs: np.ndarray) -> np.ndarray:
        """Number the pairs' records through both tables, the left one's first."""
        return np.asarray(pairs + np.array([0, 0 if self.is_single else len(self.left)]))

    def are_variants(self, pairs: np.ndarray) -> np.ndarray:
        """Return a mask of the pairs that their one table lists as two variants of a product."""
        fields = self.left.fields
        if not self.is_single or FAMILY not in fields:
            return np.zeros(len(pairs), bool)
        a, b = fields[[FAMILY, *self.left.fields_named(VARIANT)]].to_numpy(object)[pairs.T]
        differ = (a != b) & (a != "") & (b != "")
        return np.asarray((a[:, 0] == b[:, 0]) & (a[:, 0] != "") & differ.any(axis=1))


def once_per_tables(compute: Callable[[Tables], T]) -> Callable[[Tables], T]:
    key = f"{compute.__module__}.{compute.__name__}"  # The same on every machine of a cluster.
    return wraps(compute)(lambda tables: tables.cached(key, lambda: compute(tables)))


def in_blocks(rows: np.ndarray, size: int = 50_000) -> list[np.ndarray]:
    return np.array_split(rows, len(rows) // size + 1)


def rows_of(pairs: pd.DataFrame) -> np.ndarray:
    return np.stack([pairs[side].to_numpy(np.int64) for side in SIDES], axis=1)


def pair_keys(pairs: np.ndarray) -> np.ndarray:
    """Return one number for each of the (pairs, 2) rows of the left and right tables."""
    return np.asarray(pairs[:, 0].astype(np.int64) << 32 | pairs[:, 1])


def find_pairs(pairs: np.ndarray, among: np.ndarray) -> np.ndarray:
    """Return each pair's position `among` some distinct pairs, or -1."""
    if pairs is among:
        return np.arange(len(pairs))
    return pd.Index(pair_keys(among)).get_indexer(pd.Index(pair_keys(pairs)))


def _mentions(title: str, cell: str) -> bool:
    """Return whether the title has the cell as whole words: the size S is not in "Shirt"."""
    return f" {cell.casefold()} " in f" {title.casefold().replace(',', ' ')} "
