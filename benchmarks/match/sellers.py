"""Grouping many sellers' offers with no labels: pairwise F1, time and memory."""

import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.cluster import pair_confusion_matrix
from sparse_dot_topn import sp_matmul_topn

from benchmarks.match import market
from benchmarks.match.catalogues import read, shuffled
from benchmarks.measure import WORDBENCH, measure, print_header, print_row, train

TUNED_ON = ["Mobile Phones", "Dishwashers", "CPUs", "TVs", "Fridges"]
_HEADER = "Data", "By", "Precision", "Recall", "F1", "Seconds", "Peak MB"
_THRESHOLDS = 0.6, 0.7, 0.8, 0.85, 0.9, 0.95


def accuracy(scratch: Path) -> None:
    offers = read("pricerunner", "offers.csv").merge(read("pricerunner", "clusters.csv"))
    offers = offers.rename(columns={"cluster": "product"})
    others = offers[~offers["category"].isin(TUNED_ON)]
    shapes = {
        "pricerunner": offers,
        "Its five other categories": others,
        "Those, from their five largest shops": others[
            others["shop"].isin(others["shop"].value_counts().index[:5])
        ],
        "Those, with the shops dealt into five who repeat": others.assign(
            shop=others["shop"].astype(int) % 5
        ),
    }
    print_header(*_HEADER)
    for number, (title, table) in enumerate(shapes.items()):
        _group(title, table, scratch / str(number))
        if not number:
            _beside_the_peer(title, table, scratch / str(number))


def million(scratch: Path) -> None:
    print_header(*_HEADER)
    for count in (100_000, 1_000_000):
        _group(f"{count:,} generated", market.offers(count, 200, 8, seed=7), scratch / str(count))


def on_a_cluster(scratch: Path) -> None:
    from distributed import LocalCluster

    print_header(*_HEADER)
    local = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    with LocalCluster(n_workers=2, threads_per_worker=1, scheduler_port=0, **local) as cluster:
        os.environ["WORDBENCH_SCHEDULER"] = cluster.scheduler_address
        try:
            _group("1,000,000, on Dask", market.offers(10**6, 200, 8, seed=7), scratch / "dask")
        finally:
            del os.environ["WORDBENCH_SCHEDULER"]


def _group(title: str, table: pd.DataFrame, folder: Path) -> None:
    shuffled(table.drop(columns="product"), file := folder / "offers.csv", 0)
    cost, _ = train(run := folder / "run", "match", file)
    measure([*WORDBENCH, "export", run, "--format", "products", "--to", folder / "products.csv"])
    found = pd.read_csv(folder / "products.csv", usecols=["id", "product"], dtype=str)
    groups = found.set_index("id")["product"][table["id"].astype(str)]
    scores = _pairwise(table["product"], groups.to_numpy())
    print_row(title, "Wordbench", *scores, cost.seconds, round(cost.megabytes))


def _beside_the_peer(title: str, table: pd.DataFrame, folder: Path) -> None:
    cost = measure([sys.executable, "-m", __name__, folder / "offers.csv", folder / "peer.parquet"])
    found = pd.read_parquet(folder / "peer.parquet").loc[table["id"]]
    scores = [_pairwise(table["product"], groups.to_numpy()) for _, groups in found.items()]
    best = max(scores, key=lambda row: row[2])
    print_row(title, "TF-IDF and components", *best, cost.seconds, round(cost.megabytes))


def _pairwise(truth: pd.Series, groups: np.ndarray) -> tuple[float, float, float]:
    (_, wrong), (missed, right) = pair_confusion_matrix(
        *(pd.factorize(g)[0] for g in (truth, groups))
    )
    precision, recall = right / max(right + wrong, 1), right / (right + missed)
    return 100 * precision, 100 * recall, 200 * right / (2 * right + wrong + missed)


def _peer(offers: Path, to: Path) -> None:
    """Follow the usual recipe: link other shops' nearest titles, and take the components."""
    table = pd.read_csv(offers, dtype=str, na_filter=False)
    vectors = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3)).fit_transform(table["title"])
    nearest, shops = (
        sp_matmul_topn(vectors, vectors.T, 11, n_threads=2).tocoo(),
        table["shop"].array,
    )
    nearest.data *= np.asarray(shops[nearest.row] != shops[nearest.col])
    groups = {str(t): connected_components(nearest > t, directed=False)[1] for t in _THRESHOLDS}
    pd.DataFrame(groups, table["id"]).to_parquet(to)


if __name__ == "__main__":
    _peer(*map(Path, sys.argv[1:]))
