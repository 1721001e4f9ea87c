"""How long a user waits, and the memory that a large file takes."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.classify.accuracy import SETS
from benchmarks.measure import RUNS, measure, print_header, print_row, train_watched

_MANY = 200_000


def news(scratch: Path) -> None:
    _print_costs(pd.read_csv(SETS / "ag-news-7600/all.csv")[:5000], "recommended", scratch)


def questions(scratch: Path) -> None:
    _print_costs(pd.read_csv(SETS / "trec/train.csv")[:5000], "recommended", scratch)


def many(scratch: Path) -> None:
    _print_costs(_spliced(pd.read_csv(SETS / "ag-news-7600/all.csv")), "quick", scratch)


def _print_costs(table: pd.DataFrame, preset: str, scratch: Path) -> None:
    table.to_csv(file := scratch / "texts.csv", index=False)
    rows = []
    for number in RUNS:
        run = scratch / str(number)
        first, ours, _ = train_watched("naive-bayes", run, "classify", file, preset=preset)
        peer = measure([sys.executable, "-m", "benchmarks.classify.recipe", file])
        rows.append((first, ours.seconds, ours.megabytes, peer.seconds, peer.megabytes))
    print_header("To the first model", "Seconds", "Peak MB", "scikit-learn: seconds", "Peak MB")
    print_row(*np.median(rows, axis=0))


def _spliced(news: pd.DataFrame) -> pd.DataFrame:
    """Make each text from thirds of three items of one class."""
    rng, rows = np.random.default_rng(0), []
    for label, texts in news.groupby("label")["text"]:
        thirds = [[" ".join(part) for part in np.array_split(t.split(), 3)] for t in texts]
        for picks in rng.integers(len(thirds), size=(_MANY // news["label"].nunique(), 3)):
            rows.append((" ".join(thirds[pick][n] for n, pick in enumerate(picks)), label))
    return pd.DataFrame(rows, columns=["text", "label"])
