"""How long a user waits, and the memory that a large file takes."""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.classify.accuracy import SETS
from benchmarks.measure import measure, print_header, print_row, train

_MANY = 200_000


def main(scratch: Path) -> None:
    news = pd.read_csv(SETS / "ag-news-7600" / "all.csv")
    tables = {
        "5,000 TREC questions": (pd.read_csv(SETS / "trec" / "train.csv")[:5000], "recommended"),
        "5,000 news items": (news[:5000], "recommended"),
        "200,000 spliced news items": (_spliced(news), "quick"),
    }
    peers = ("scikit-learn: seconds", "Peak MB")
    print_header("Texts", "Preset", "First row after the baseline", "Seconds", "Peak MB", *peers)
    for number, (name, (table, preset)) in enumerate(tables.items()):
        table.to_csv(file := scratch / f"{number}.csv", index=False)
        run, started = scratch / f"run-{number}", time.perf_counter()
        with ThreadPoolExecutor() as pool:
            training = pool.submit(train, run, "classify", file, preset=preset)
            while not (run / "naive-bayes").exists() and not training.done():
                time.sleep(0.05)
            first = time.perf_counter() - started
        ours = training.result()[0]
        peer = measure([sys.executable, "-m", "benchmarks.classify.recipe", file])
        costs = (ours.seconds, round(ours.megabytes), peer.seconds, round(peer.megabytes))
        print_row(name, preset, first, *costs)


def _spliced(news: pd.DataFrame) -> pd.DataFrame:
    """Make each text from thirds of three items of one class."""
    rng, rows = np.random.default_rng(0), []
    for label, texts in news.groupby("label")["text"]:
        thirds = [[" ".join(part) for part in np.array_split(t.split(), 3)] for t in texts]
        for picks in rng.integers(len(thirds), size=(_MANY // news["label"].nunique(), 3)):
            rows.append((" ".join(thirds[pick][n] for n, pick in enumerate(picks)), label))
    return pd.DataFrame(rows, columns=["text", "label"])
