"""What a run keeps of its documents, so that a later run can read them as it did."""

from collections.abc import Sequence
from pathlib import PurePosixPath

import pandas as pd

from core.files.applied import as_kept, from_kept
from core.files.table import Table
from core.task import SOURCES, Trained


def sources_to_keep(tables: Sequence[Table]) -> dict[str, pd.DataFrame]:
    kept = [file for file in map(as_kept, tables) if file is not None]
    return {SOURCES: pd.concat(kept)} if kept and len(kept) == len(tables) else {}


def only_table(trained: Trained) -> Table | None:
    """Give the user's table, if the run's documents were the rows of just one."""
    if not trained.has_table(SOURCES) or len(kept := trained.table(SOURCES)) > 1:
        return None
    return from_kept(kept)


def stored_inputs(trained: Trained) -> dict[str, list[tuple[str, bytes]]]:
    """Give, by role, named files that a new run can read in place of this run's."""
    roles = ["files", "test", "labels", "queries", "links"]
    files = {}
    if trained.has_table(SOURCES):
        kept = trained.table(SOURCES)[["name", "data"]].to_numpy()
        files[roles.pop(0)] = [(PurePosixPath(name).name, data) for name, data in kept]
    for role in roles:
        if trained.has_table(role) and len(table := trained.table(role)):
            files[role] = [(f"{role}.parquet", table.to_parquet())]
    return files
