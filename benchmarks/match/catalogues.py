"""The public catalogues with their rows shuffled, since their order hints at the matches."""

from pathlib import Path
from typing import NamedTuple

import pandas as pd

import core
from benchmarks.measure import DATA

IdPairs = set[tuple[str, str]]

_RAW = {
    "abt-buy-raw": ("Abt.csv", "Buy.csv", "abt_buy_perfectMapping.csv"),
    "amazon-google-raw": (
        "Amazon.csv",
        "GoogleProducts.csv",
        "Amzon_GoogleProducts_perfectMapping.csv",
    ),
}


class Catalogues(NamedTuple):
    files: list[Path]
    truth: IdPairs


def shuffled(table: pd.DataFrame, to: Path, seed: int, share: float = 1) -> pd.DataFrame:
    to.parent.mkdir(exist_ok=True)
    table = table.sample(frac=share, random_state=seed)
    table.to_csv(to, index=False)
    return table


def read(name: str, file: str) -> pd.DataFrame:
    path, encoding = DATA / "matching" / name / file, "cp1252" if name in _RAW else "utf-8"
    return pd.read_csv(path, dtype=str, na_filter=False, encoding=encoding)


def whole(name: str, folder: Path, seed: int = 0, share: float = 1) -> Catalogues:
    """Return a share of each table, and the true matches that are left."""
    *tables, mapping = _RAW[name]
    left, right = (
        set(shuffled(read(name, file), folder / file, 2 * seed + side, share)["id"])
        for side, file in enumerate(tables)
    )
    truth = {(a, b) for a, b in read(name, mapping).to_numpy() if a in left and b in right}
    return Catalogues([folder / file for file in tables], truth)


def matches_of(run: Path) -> IdPairs:
    core.open_run(run).export(exported := run.with_suffix(".parquet"))
    found = pd.read_parquet(exported).query("is_match == 1")
    return set(zip(found["left_id"], found["right_id"], strict=True))


def precision_recall_f1(found: IdPairs, truth: IdPairs) -> tuple[float, float, float]:
    right = 100 * len(found & truth)
    return right / max(len(found), 1), right / len(truth), 2 * right / (len(found) + len(truth))
