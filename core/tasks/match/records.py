"""The tables to match, with their columns under shared names."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, wraps
from typing import Any, TypeVar

import numpy as np
import pandas as pd

SIDES = ("left", "right")
VARIANT = "variant "  # Opens the name of a field such as a size or a colour,
SHARED = "column "  # and of any other that both tables have.
FAMILY = "family"  # The field that ties a product's variants together, such as Shopify's handle.

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Records:
    name: str
    original: pd.DataFrame  # As the user gave it.
    fields: pd.DataFrame  # `id`, the other roles, variants and shared columns.
    title_column: str = "title"  # Of `original`.

    def __len__(self) -> int:
        return len(self.fields)

    @cached_property
    def ids(self) -> np.ndarray:
        return self.fields["id"].to_numpy(object)

    @cached_property
    def has_own_ids(self) -> bool:
        """False where the table has none, and its rows were numbered."""
        is_a_column = any(self.fields["id"].equals(self.original[c]) for c in self.original)
        return is_a_column or self.ids.tolist() != [str(n + 1) for n in range(len(self))]

    @cached_property
    def titles(self) -> list[str]:
        """For showing: as the user wrote them, tags and all."""
        written = self.original[self.title_column]
        return written.mask(written == "", self.fields["title"]).tolist()

    @property
    def naming_columns(self) -> list[str]:
        """Those of `original` that say which product a record is, and do not change monthly."""
        naming = [self.fields[name] for name in self._beside_title if name in self.fields]
        others = (str(c) for c in self.original if any(map(self.original[c].equals, naming)))
        return [self.title_column, *others]

    @property
    def _beside_title(self) -> list[str]:
        return ["brand", "code", *(str(f) for f in self.fields if str(f).startswith(VARIANT))]

    def field(self, name: str) -> list[str]:
        return self.fields[name].tolist() if name in self.fields else [""] * len(self)

    @cached_property
    def headlines(self) -> list[str]:
        """All that names the product: its title, and what its brand, code and variants add."""
        rows = zip(*map(self.field, ["title", *self._beside_title]), strict=True)
        return [
            " ".join([title, *(c for c in cells if c and not _mentions(title, c))]).strip()
            for title, *cells in rows
        ]

    @cached_property
    def details(self) -> list[str]:
        """The descriptions, without the title that many open with."""
        parts = zip(self.field("title"), self.field("description"), strict=True)
        return [description.removeprefix(title).strip() for title, description in parts]

    @cached_property
    def texts(self) -> list[str]:
        return [f"{a} {b}".strip() for a, b in zip(self.headlines, self.details, strict=True)]

    @cached_property
    def is_blank(self) -> np.ndarray:
        """The rows that name no product, such as those of a further picture, and are set aside."""
        parts = zip(self.texts, self.field("barcode"), strict=True)
        return np.array([not (text or barcode) for text, barcode in parts])


@dataclass(frozen=True, eq=False)
class Tables:
    left: Records
    right: Records  # The same object as `left` when one table is de-duplicated.
    candidates_each: int = 10
    derived: dict[object, Any] = field(default_factory=dict, repr=False)

    @property
    def is_single(self) -> bool:
        return self.left is self.right

    @property
    def sides(self) -> dict[str, Records]:
        return {"left": self.left} if self.is_single else {"left": self.left, "right": self.right}

    @property
    def shared_fields(self) -> list[str]:
        return [str(name) for name in self.left.fields if str(name).startswith(SHARED)]

    def are_variants(self, pairs: np.ndarray) -> np.ndarray:
        """For each pair, whether its one table lists it as two variants of a product."""
        fields = self.left.fields
        if not self.is_single or FAMILY not in fields:
            return np.zeros(len(pairs), bool)
        options = [str(name) for name in fields if str(name).startswith(VARIANT)]
        a, b = (fields[[FAMILY, *options]].to_numpy(object)[rows] for rows in pairs.T)
        differ = (a != b) & (a != "") & (b != "")
        return np.asarray((a[:, 0] == b[:, 0]) & (a[:, 0] != "") & differ.any(axis=1))


def once_per_tables(derive: Callable[[Tables], T]) -> Callable[[Tables], T]:
    """Caches the result for as long as the tables live."""

    name = f"{derive.__module__}.{derive.__name__}"  # The same on every machine of a cluster.

    @wraps(derive)
    def cached(tables: Tables) -> T:
        if name not in tables.derived:
            tables.derived[name] = derive(tables)
        result: T = tables.derived[name]
        return result

    return cached


def pair_keys(pairs: np.ndarray) -> np.ndarray:
    """One number for each of the (pairs, 2) rows of the left and right tables."""
    return np.asarray(pairs[:, 0].astype(np.int64) << 32 | pairs[:, 1])


def find_pairs(pairs: np.ndarray, among: np.ndarray) -> np.ndarray:
    """Each pair's place `among` some distinct pairs, or -1."""
    return pd.Index(pair_keys(among)).get_indexer(pd.Index(pair_keys(pairs)))


def _mentions(title: str, cell: str) -> bool:
    """As whole words: the size S is not in "Shirt"."""
    return f" {cell.casefold()} " in f" {title.casefold().replace(',', ' ')} "
