"""A finished model of a run, loaded only when it is needed and cached within bounds.

Pandas is imported only with the first table, since Home and the start of a job need none.
"""

from __future__ import annotations

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from cachetools import LRUCache, cached
from safetensors import SafetensorError

from core.catalogue import ModelSpec, Options
from core.config import MEGABYTE, config
from core.errors import InputError
from core.files.journal import JOURNAL, Journal
from core.model import State
from core.runs import store
from core.runs.manifest import Manifest, cut_short, unreadable
from core.tasks import task_spec

if TYPE_CHECKING:
    import pandas as pd

_log = logging.getLogger(__name__)
_CACHED_SHARE = 0.1  # Of the memory, for models; and as much again for tables.


@dataclass(frozen=True)
class StoredModel:
    run_folder: Path
    manifest: Manifest
    spec: ModelSpec

    def __hash__(self) -> int:
        return hash((self.folder, self.manifest.created))

    @property
    def folder(self) -> Path:
        return self.run_folder / self.spec.key

    @property
    def options(self) -> Any:
        return self.spec.options.filled(self.manifest.options.get(self.spec.key, {}))

    @property
    def metrics(self) -> dict[str, float]:
        return self.manifest.metrics.get(self.spec.key, {})

    @property
    def journal(self) -> Journal:
        return Journal(self.run_folder / JOURNAL)

    @property
    def model(self) -> Any:
        is_refitted = self.manifest.refitted == self.spec.key
        folder = self.folder / store.REFIT if is_refitted else self.folder
        with _explained(self.run_folder.name, f"model {self.spec.key}"):
            return _restore(folder, self.manifest.created, self.spec, self.options)[0]

    def table(self, name: str) -> pd.DataFrame:
        path = self._path_of(name)
        with _explained(self.run_folder.name, path.name):
            # Pandas copies on write, so a shallow copy keeps the cached table safe.
            return _read_table(path, self.manifest.created)[0].copy(deep=False)

    def has_table(self, name: str) -> bool:
        return self._path_of(name).exists()

    def studies(self, kind: str) -> list[pd.DataFrame]:
        return [
            self.table(path.stem) for path in sorted(self.folder.glob(f"{store.STUDY}{kind}-*"))
        ]

    def _path_of(self, table: str) -> Path:
        shared = (self.run_folder / name for name in (store.SHARED_TABLES, store.FINDINGS))
        paths = [folder / f"{table}.parquet" for folder in (self.folder, *shared)]
        return next(filter(Path.exists, paths), paths[0])

    def sibling(self, key: str) -> StoredModel:
        return replace(self, spec=task_spec(self.manifest.task).model(key))

    def leaderboard(self) -> pd.DataFrame:
        return leaderboard(self.manifest)


def leaderboard(manifest: Manifest) -> pd.DataFrame:
    """A row for each finished model, best first."""
    import pandas as pd

    rows = [
        {"model": key}
        | manifest.metrics.get(key, {})
        | {f"test_{name}": value for name, value in manifest.test_metrics.get(key, {}).items()}
        | {"seconds": manifest.timings.get(key)}
        | _costs(manifest, key)
        for key in sorted(manifest.models, key=lambda key: key != manifest.best)
    ]
    table = pd.DataFrame(rows)
    if metric := task_spec(manifest.task).ranking(table.columns):
        table = table.sort_values(metric.key, ascending=not metric.higher_is_better, kind="stable")
    return table.reset_index(drop=True)


def _costs(manifest: Manifest, key: str) -> dict[str, float]:
    if key not in manifest.speeds:
        return {}
    size = sum(manifest.files.get(f"{key}/{name}", 0) for name in (store.ARRAYS, store.STRINGS))
    return {"per_second": manifest.speeds[key], "megabytes": round(size / MEGABYTE, 3)}


class _DamageError(KeyError):
    """A stored file is not what was written: it is gone, cannot be parsed, or lacks an entry."""


class _Stored(dict[str, Any]):
    def __missing__(self, name: str) -> NoReturn:
        raise _DamageError(name)


@contextmanager
def _parsing() -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, SafetensorError) as error:
        # Arrow reports bad bytes as an OSError too, but one without the system's number.
        if getattr(error, "errno", None) and not isinstance(error, FileNotFoundError):
            raise
        raise _DamageError from error


@contextmanager
def _explained(run_name: str, part: str) -> Iterator[None]:
    """Log why a part of a run did not load, and refuse with that cause."""
    try:
        yield
    except Exception as error:
        _log.exception("%s: %s could not be loaded", run_name, part)
        if isinstance(error, InputError):  # Such as a failed download.
            raise
        if isinstance(error, _DamageError):
            raise cut_short(run_name, part) from error
        if isinstance(error, PermissionError):
            raise unreadable(run_name, part, error) from error
        cause = f"the run's {part} could not be loaded ({type(error).__name__}: {error})"
        remedy = "Close other programs." if isinstance(error, MemoryError) else "See the log."
        raise InputError(run_name, cause, remedy) from error


def _bounded_cache(most_entries: int) -> LRUCache[Any, tuple[Any, int]]:
    """Of values with their bytes. Two always fit, so a large one is not read for every click."""

    def places_taken(entry: tuple[Any, int]) -> int:
        place = _CACHED_SHARE * config().memory_mb * MEGABYTE / most_entries
        return min(1 + int(entry[1] / place), most_entries // 2)

    return LRUCache(most_entries, getsizeof=places_taken)


# `created` is in each key because a folder may be deleted and trained into again.
@cached(_bounded_cache(16), condition=threading.Condition())
def _restore(folder: Path, created: object, spec: ModelSpec, options: Options) -> tuple[Any, int]:
    with _parsing():
        size = sum((folder / name).stat().st_size for name in (store.ARRAYS, store.STRINGS))
        (folder / store.ARRAYS).open("rb").close()  # safetensors calls a forbidden file missing.
        state = store.load_state(folder)
    return spec.load().restore(State(_Stored(state.arrays), _Stored(state.strings)), options), size


@cached(_bounded_cache(128), condition=threading.Condition())
def _read_table(path: Path, created: object) -> tuple[pd.DataFrame, int]:
    import pyarrow.parquet as pq

    # Pandas' metadata can name types to look up, so a stranger's is not read.
    with _parsing():
        table = pq.read_table(path)
    return table.to_pandas(ignore_metadata=True), table.nbytes
