"""A finished model of a run, loaded only when it is needed and cached within bounds.

Pandas is imported only with the first table, since Home and the start of a job need none.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from safetensors import SafetensorError

from core.catalogue import ModelSpec, Options
from core.config import MEGABYTE
from core.files.journal import JOURNAL, Journal
from core.runs import store
from core.runs.manifest import Manifest, cut_short
from core.tasks import task_spec

if TYPE_CHECKING:
    import pandas as pd

_DAMAGE = (OSError, ValueError, LookupError, TypeError, RuntimeError, SafetensorError)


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
        try:
            return _restore(folder, self.manifest.created, self.spec, self.options)
        except _DAMAGE:
            raise cut_short(self.run_folder.name, f"model {self.spec.key}") from None

    def table(self, name: str) -> pd.DataFrame:
        path = self._path_of(name)
        try:
            # Pandas copies on write, so a shallow copy keeps the cached table safe.
            return _read_table(path, self.manifest.created).copy(deep=False)
        except _DAMAGE:
            raise cut_short(self.run_folder.name, path.name) from None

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


# `created` is in each key because a folder may be deleted and trained into again.
@lru_cache(maxsize=8)
def _restore(folder: Path, created: object, spec: ModelSpec, options: Options) -> Any:
    return spec.load().restore(store.load_state(folder), options)


@lru_cache(maxsize=16)
def _read_table(path: Path, created: object) -> pd.DataFrame:
    import pyarrow.parquet as pq

    # Pandas' metadata can name types to look up, so a stranger's is not read.
    table: pd.DataFrame = pq.read_table(path).to_pandas(ignore_metadata=True)
    return table
