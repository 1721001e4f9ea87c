"""Maps, from opening their tab to a lasso's answer: one for its quality, one for its size."""

import sys
import time
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
from playwright.sync_api import Page
from sklearn.manifold import TSNE
from sklearn.neighbors import NearestNeighbors

from benchmarks.demo.watching import chromium, newcomer, peak_of
from benchmarks.measure import DATA, print_header, print_row, train
from benchmarks.server import served
from core.maps.points import BY_MEANING
from core.maths.neighbours import unit
from core.model import Context
from core.pretrained import hub
from core.runs.progress import read_progress
from core.runs.run import StoredRun
from core.tasks.classify.results import ClassifyResults

_POINTS = 100_000
_SETS = ("goemotions", "clinc150", "clothing-reviews", "mr", "subj", "ag-news-7600", "trec")
_COLUMNS = "Points", "Seconds for vectors", "Seconds from there", "Peak MB", "Seconds for a lasso"


def news(scratch: Path) -> None:
    hub.fetch(hub.MINILM, "model.safetensors")
    (file,) = (DATA / "classification/ag-news-7600").glob("*.csv")
    train(folder := scratch / "local/runs/news", "classify", file, preset="quick")
    print_header(*_COLUMNS)
    layout = _through_the_page(scratch, folder)

    results, points = StoredRun(folder).results_as(ClassifyResults), layout["point"].to_numpy()
    labels = results.rows["label"].to_numpy()[points]
    vectors = unit(results.point_vectors(points, BY_MEANING, Context(threads=2)))
    started = time.perf_counter()
    peer = TSNE(n_jobs=2, random_state=0).fit_transform(vectors)
    seconds = time.perf_counter() - started
    print_header("Places", "Of ten neighbours, % with the same label")
    print_row("The vectors themselves", _agreement(vectors, labels))
    for method in ("t-SNE", "PCA"):
        print_row(f"Our {method}", _agreement(layout.filter(like=method).to_numpy(), labels))
    print_row(f"scikit-learn's t-SNE, in {seconds:.0f} seconds", _agreement(peer, labels))


def large(scratch: Path) -> None:
    """Map texts of seven public sets, each labelled with its set."""
    files = [file for name in _SETS for file in (DATA / "classification" / name).glob("*.csv")]
    tables = [pd.read_csv(f)[["text"]].assign(label=f.parent.name, part=f.stem) for f in files]
    texts = pd.concat(tables).sample(_POINTS, random_state=0)
    texts.assign(letters=texts["text"].str.len()).to_csv(file := scratch / "all.csv", index=False)
    folder = scratch / "local/runs/large"
    train(folder, "classify", file, "--model", "naive-bayes", check_labels=False, tune="none")
    print_header(*_COLUMNS)
    _through_the_page(scratch, folder)


def _agreement(places: np.ndarray, labels: np.ndarray) -> float:
    neighbours = NearestNeighbors(n_neighbors=10).fit(places).kneighbors(return_distance=False)
    return float(100 * (labels[neighbours] == labels[:, None]).mean())


def _through_the_page(home: Path, folder: Path) -> pd.DataFrame:
    command = [sys.executable, "-m", "core", "--no-browser"]
    with chromium() as browser, served(command, home) as server, peak_of(server) as peak:
        page, started = newcomer(browser), time.perf_counter()
        page.goto(f"{server.url}/classify?run={folder.name}&view=Map")
        while not any("Laying" in read_progress(job).stage for job in folder.glob("jobs/study*/")):
            page.wait_for_timeout(100)
        has_vectors = time.perf_counter()
        page.locator(".js-plotly-plot[data-listening]").wait_for()
        waits = has_vectors - started, time.perf_counter() - has_vectors
        page.wait_for_selector("[data-test-script-state=notRunning]")
        lasso = median(_lasso(page, reach) for reach in (0.5, 0.7, 0.9))
        layout = pd.read_parquet(next(folder.glob("*/study-map-*.parquet")))
        print_row(f"{len(layout):,}", *waits, round(peak.megabytes), f"{lasso:.2f}")
    return layout


def _lasso(page: Page, reach: float) -> float:
    """Draw round a part of the map, and time the answer from the button's release."""
    page.wait_for_timeout(3000)
    heading = page.locator("h3").first
    before, box = heading.inner_text(), page.locator(".nsewdrag").bounding_box()
    assert box is not None
    low = (1 - reach) / 3
    for n, (x, y) in enumerate([(low, low), (reach, low), (reach, reach), (low, reach)]):
        page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"], steps=3)
        if not n:
            page.mouse.down()
    page.wait_for_timeout(1000)
    started = time.perf_counter()
    page.mouse.up()
    page.locator("h3", has_text="selected", has_not_text=before).wait_for()
    return time.perf_counter() - started
