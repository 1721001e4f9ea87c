"""Reading a run's models and tables from its folder, on demand and through bounded caches.

Pandas is imported only with the first table, since Home and the start of a job need none.
"""

from __future__ import annotations

import logging
import pkgutil
import threading
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn, cast

from cachetools import LRUCache, cached
from safetensors import SafetensorError

from core.config import MEGABYTE, config
from core.data.journal import JOURNAL, Journal
from core.errors import InputError, some_of
from core.model import Model, State
from core.options import Options
from core.runs import store
from core.runs.manifest import Manifest, cut_short, unreadable
from core.tasks.catalogue import task_spec
from core.tasks.results import Results, table_prefix
from core.tasks.spec import ModelSpec, ModelT_co, OptionsT_co

if TYPE_CHECKING:
    import pandas as pd

_log = logging.getLogger(__name__)
_CACHED_SHARE = 0.1  # Of the memory, for models; and as much again for tables.


@dataclass(frozen=True)
class FolderStore:
    """A task's results read their run's folder through this `Store`."""

    folder: Path
    manifest: Manifest

    def __hash__(self) -> int:
        return hash((self.folder, self.manifest.created))

    def results(self, key: str, settings: Mapping[str, object] | None = None) -> Results:
        task = task_spec(self.manifest.task)
        kind: Callable[..., Results] = pkgutil.resolve_name(task.model(key).results or task.results)
        values = self.manifest.settings if settings is None else settings
        return kind(self, task, key, task.settings.parse(values))

    @property
    def journal(self) -> Journal:
        return Journal(self.folder / JOURNAL)

    @property
    def has_texts(self) -> bool:
        return self.manifest.has_texts

    def metrics(self, key: str) -> dict[str, float]:
        return self.manifest.metrics.get(key, {})

    def options(self, spec: ModelSpec[OptionsT_co, ModelT_co]) -> OptionsT_co:
        return spec.options.parse(self.manifest.options.get(spec.key, {}))

    def model(self, spec: ModelSpec[OptionsT_co, ModelT_co]) -> ModelT_co:
        folder = self.folder / spec.key / (store.REFIT * (self.manifest.refitted == spec.key))
        with _explained(self.folder.name, f"model {spec.key}"):
            identity = self._identity(folder / store.ARRAYS)
            model, _ = _restore(identity, folder, spec, self.options(spec))
        return cast(ModelT_co, model)  # The cache forgets the type.

    def table(self, key: str, name: str) -> pd.DataFrame:
        path = self._path_of(key, name)
        if not (self.has_texts or path.exists()):
            cause = "that needs its texts, and it was exported without them"
            raise InputError(self.manifest.name, cause, "Use the whole run.")
        with _explained(self.folder.name, path.name):
            # Pandas copies on write, so a shallow copy keeps the cached table safe.
            return _read_table(self._identity(path), path)[0].copy(deep=False)

    def has_table(self, key: str, name: str) -> bool:
        return self._path_of(key, name).exists()

    def analyses(self, key: str, kind: str) -> list[pd.DataFrame]:
        paths = sorted((self.folder / key).glob(f"{table_prefix(kind)}*"))
        return [self.table(key, path.stem) for path in paths]

    def file_name(self, role: str) -> str:
        names = [Path(file.name).name for file in self.manifest.inputs if file.role == role]
        return some_of(names, shown=1) or role

    def leaderboard(self) -> pd.DataFrame:
        import pandas as pd

        manifest = self.manifest
        rows = [
            {"model": key}
            | manifest.metrics.get(key, {})
            | {f"test_{name}": value for name, value in manifest.test_metrics.get(key, {}).items()}
            | {"seconds": manifest.timings.get(key)}
            | self._costs(key)
            for key in sorted(manifest.models, key=lambda key: key != manifest.best)
        ]
        table = pd.DataFrame(rows)
        if metric := manifest.ranking:
            table = table.sort_values(
                metric.key, ascending=not metric.higher_is_better, kind="stable"
            )
        return table.reset_index(drop=True)

    def _costs(self, key: str) -> dict[str, float]:
        if key not in self.manifest.speeds:
            return {}
        size = sum(self.manifest.files.get(f"{key}/{n}", 0) for n in (store.ARRAYS, store.STRINGS))
        return {"per_second": self.manifest.speeds[key], "megabytes": round(size / MEGABYTE, 3)}

    def _identity(self, file: Path) -> Hashable:
        """Tell a stored file from others, so that the copies of a sample share one in memory."""
        with _parsing():
            found = file.stat()
        return self.manifest.created, file.name, found.st_ino, found.st_size, found.st_mtime_ns

    def _path_of(self, key: str, table: str) -> Path:
        folders = (key, store.SHARED_TABLES, store.DIAGNOSTICS)
        paths = [self.folder / folder / f"{table}.parquet" for folder in folders]
        return next(filter(Path.exists, paths), paths[0])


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
    """Make a cache of (value, bytes). Two always fit, so a large one is not read on every click."""

    def places_taken(entry: tuple[Any, int]) -> int:
        place = _CACHED_SHARE * config().memory_mb * MEGABYTE / most_entries
        return min(1 + int(entry[1] / place), most_entries // 2)

    return LRUCache(most_entries, getsizeof=places_taken)


def _without_path(identity: Hashable, path: Path, *rest: Hashable) -> Hashable:
    return identity, *rest


@cached(_bounded_cache(32), _without_path, condition=threading.Condition())
def _restore(
    identity: Hashable, folder: Path, spec: ModelSpec, options: Options
) -> tuple[Model, int]:
    with _parsing():
        size = sum((folder / name).stat().st_size for name in (store.ARRAYS, store.STRINGS))
        (folder / store.ARRAYS).open("rb").close()  # safetensors calls a forbidden file missing.
        state = store.load_state(folder)
    return spec.load().restore(State(_Stored(state.arrays), _Stored(state.strings)), options), size


@cached(_bounded_cache(128), _without_path, condition=threading.Condition())
def _read_table(identity: Hashable, path: Path) -> tuple[pd.DataFrame, int]:
    import pyarrow.parquet as pq

    # Pandas' metadata can name types to look up, so a stranger's is not read.
    with _parsing(), pq.ParquetFile(path) as file:
        table = file.read()
    return table.to_pandas(ignore_metadata=True), table.nbytes
