"""Models and tables on disk: safetensors, JSON and Parquet, and nothing that can run."""

from __future__ import annotations

import json
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import IO, TYPE_CHECKING

import numpy as np
import safetensors.numpy

from core.files.atomic import retry_if_locked
from core.model import State

if TYPE_CHECKING:
    import pandas as pd

SHARED_TABLES, DIAGNOSTICS = "data", "findings"
REFIT = "refit"  # Inside a model's folder.
ARRAYS, STRINGS = "arrays.safetensors", "strings.json"


def save(
    folder: Path, tables: Mapping[str, pd.DataFrame | IO[bytes]], state: State | None = None
) -> dict[str, int]:
    """Write a folder, which appears only when it is whole, and return its files' sizes."""
    import pandas as pd

    draft = folder.with_name(f".draft-{folder.name}")
    draft.mkdir()
    try:
        for name, table in tables.items():
            with (draft / f"{name}.parquet").open("wb") as file:
                if isinstance(table, pd.DataFrame):
                    table.to_parquet(file, index=False, compression="zstd")
                else:
                    table.seek(0)
                    shutil.copyfileobj(table, file)
        if state is not None:
            arrays = {name: np.asarray(array, order="C") for name, array in state.arrays.items()}
            (draft / ARRAYS).write_bytes(safetensors.numpy.save(arrays))
            (draft / STRINGS).write_text(json.dumps(state.strings), encoding="utf-8")
        retry_if_locked(lambda: draft.rename(folder))
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return {f"{folder.name}/{file.name}": file.stat().st_size for file in sorted(folder.iterdir())}


def load_state(folder: Path) -> State:
    strings = json.loads((folder / STRINGS).read_bytes())
    return State(safetensors.numpy.load_file(folder / ARRAYS), strings)
