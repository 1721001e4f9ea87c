"""Finding labels that were flipped on purpose."""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import cross_val_predict

import core
from benchmarks.classify.accuracy import SETS
from benchmarks.classify.recipe import recipe
from benchmarks.measure import print_header, print_row, train


def main(scratch: Path) -> None:
    table, rng = pd.read_csv(SETS / "ag-news-7600" / "all.csv"), np.random.default_rng(0)
    labels, y = np.unique(table["label"], return_inverse=True)
    is_flipped = rng.permutation(len(y)) < len(y) // 20
    y = (y + is_flipped * rng.integers(1, len(labels), len(y))) % len(labels)
    table.assign(label=labels[y]).to_csv(scratch / "flipped.csv", index=False)
    flipped = set(table["text"][is_flipped].str.strip())

    print_header("By", "Flipped among the first 100")
    for preset in ("quick", "recommended"):
        train(scratch / preset, "classify", scratch / "flipped.csv", preset=preset)
        core.open_run(scratch / preset).export(scratch / "found.parquet", format="suspects")
        found = pd.read_parquet(scratch / "found.parquet")["text"]
        print_row(preset, found[:100].isin(flipped).sum())
    scores = cross_val_predict(recipe(), table["text"], y, method="decision_function")
    doubt = scores.max(axis=1) - scores[np.arange(len(y)), y]
    print_row("scikit-learn's out-of-fold margins", is_flipped[np.argsort(-doubt)[:100]].sum())
