"""What a ranker is, and how one is built from others."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from scipy import sparse

from core.model import Context, State
from core.options import Options
from core.tasks.search.catalogue import SEARCH

if TYPE_CHECKING:
    from core.tasks.search.data import SearchData

_SCALED_AMONG = 1000


@dataclass(frozen=True)
class Scores:
    """Every passage's score for one query, as a sum of named parts."""

    names: list[str]
    parts: np.ndarray | sparse.sparray  # (passages, names)
    is_hit: np.ndarray  # (passages,)

    @classmethod
    def of(cls, parts: Mapping[str, np.ndarray], is_hit: np.ndarray) -> Self:
        return cls(list(parts), np.stack(list(parts.values()), axis=1), is_hit)

    @cached_property
    def total(self) -> np.ndarray:
        return np.asarray(self.parts.sum(axis=1), np.float64)

    def taken_apart(self, passage: int) -> dict[str, float]:
        row = sparse.csr_array(self.parts[[passage]]).toarray()[0]
        return {self.names[n]: float(row[n]) for n in np.argsort(-row, kind="stable") if row[n]}

    def scaled(self) -> np.ndarray:
        """From 1 for the best passage down to 0 for the thousandth, whatever the ranker's units."""
        is_many = len(self.total) > _SCALED_AMONG
        low = max(np.partition(self.total, -_SCALED_AMONG)[-_SCALED_AMONG], 0) if is_many else 0
        if (high := self.total.max()) <= low:  # The top thousand tie, or nothing was found.
            return np.asarray((self.total >= high) & self.is_hit, float)
        return np.asarray((self.total - low).clip(min=0) / (high - low))


class Ranker(ABC):
    options: Any
    built_on: ClassVar[tuple[str, ...]] = ()  # Rankers whose fits it shares, if the run has them.
    # After a fit on judgements: by each judged query's text, a ranker that never saw it.
    held_out: Mapping[str, "Ranker"] = MappingProxyType({})

    @classmethod
    @abstractmethod
    def fit(cls, data: "SearchData", options: Any, context: Context) -> Self: ...

    @abstractmethod
    def score(self, query: str) -> Scores: ...

    @abstractmethod
    def state(self) -> State: ...

    @classmethod
    @abstractmethod
    def restore(cls, state: State, options: Any) -> Self: ...


def fitted(key: str, data: "SearchData", context: Context, like: Options, **values: object) -> Any:
    """A catalogue's ranker, with the options that it shares with `like`. It is fitted once."""
    spec = SEARCH.model(key)
    shared = {name: value for name, value in like if name in spec.options.model_fields}
    options = spec.options.parse(shared | values)
    if (key, options) not in data.rankers:
        data.rankers[key, options] = spec.load().fit(data, options, context)
    return data.rankers[key, options]


def state_of(members: Mapping[str, Ranker]) -> State:
    """By their keys in the catalogue."""
    whole = State({}, {"members": list(members)})
    for key, member in members.items():
        own = member.state() | State({}, {"options": [member.options.model_dump_json()]})
        whole |= State(
            {f"{key}/{name}": array for name, array in own.arrays.items()},
            {f"{key}/{name}": strings for name, strings in own.strings.items()},
        )
    return whole


def members_in(state: State) -> dict[str, Any]:
    def within(key: str, named: Mapping[str, Any]) -> dict[str, Any]:
        return {n.partition("/")[2]: own for n, own in named.items() if n.startswith(f"{key}/")}

    members = {}
    for spec in map(SEARCH.model, state.strings["members"]):
        own = State(within(spec.key, state.arrays), within(spec.key, state.strings))
        options = spec.options.model_validate_json(own.strings["options"][0])
        members[spec.key] = spec.load().restore(own, options)
    return members
