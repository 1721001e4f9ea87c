"""Test F1 on the standard splits beside the papers', and a check of `nemo`'s saliency."""

from pathlib import Path

import numpy as np

from benchmarks.match.catalogues import read, shuffled
from benchmarks.match.saliency import print_deletions
from benchmarks.measure import RUNS, print_header, print_row, train, train_watched

PUBLISHED = {
    "abt-buy": {"DeepMatcher": 62.8, "Ditto": 89.3, "GPT-4": 95.8},
    "amazon-google": {"DeepMatcher": 69.3, "Ditto": 75.6, "GPT-4": 76.4},
    "walmart-amazon": {"DeepMatcher": 67.6, "Ditto": 86.8, "GPT-4": 89.7},
    "walmart-amazon-dirty": {"Ditto": 85.7},
    "wdc-watches": {},  # This copy's test split is not the papers' whole one.
}
FURTHER_RUNS: dict[str, tuple[str, dict[str, object]]] = {  # On abt-buy.
    "nemo-plain": ("nemo-plain", {}),
    "siamese": ("siamese", {}),
    "magellan, 5 attributes": ("magellan", {"attributes": 5}),
    "magellan, 30 attributes": ("magellan", {"attributes": 30}),
}


def arguments(name: str, folder: Path) -> list[object]:
    for seed, part in enumerate(["tableA", "tableB", "train", "valid", "test"]):
        # Fodors-Zagats' class gives the answer away.
        table = read(name, f"{part}.csv").drop(columns="class", errors="ignore")
        shuffled(table, folder / f"{part}.csv", seed)
    given: list[object] = ["match", folder / "tableA.csv", folder / "tableB.csv"]
    for flag, part in (("--labels", "train"), ("--valid", "valid"), ("--test", "test")):
        given += [flag, folder / f"{part}.csv"]
    return given


def main(scratch: Path) -> None:
    print_header("Data", "Model", "Precision", "Recall", "Test F1", "Seconds")
    for name, published in PUBLISHED.items():
        given = arguments(name, scratch / name)
        measured, manifest = train(scratch / name / "run", *given)
        for key, metrics in manifest["test_metrics"].items():
            title = f"{key} (best on validation)" if key == manifest["best"] else key
            print_row(name, title, *percentages(metrics), manifest["timings"][key])
        print_row(name, "The whole command", "", "", "", measured.seconds)
        for title, (key, values) in FURTHER_RUNS.items() if name == "abt-buy" else ():
            _, manifest = train(scratch / name / title, *given, "--model", key, **values)
            metrics = manifest["test_metrics"][key]
            print_row(name, title, *percentages(metrics), manifest["timings"][key])
        for paper, f1 in published.items():
            print_row(name, f"{paper}, published", "", "", f1, "")
    print_deletions(scratch / "abt-buy" / "run")


def wait(scratch: Path) -> None:
    given, rows = arguments("walmart-amazon", scratch), []
    for number in RUNS:
        first, cost, manifest = train_watched("boosted-trees", scratch / str(number), *given)
        f1 = 100 * manifest["test_metrics"][manifest["best"]]["f1"]
        rows.append((first, cost.seconds, cost.megabytes, f1))
    print_header("Seconds to boosted-trees", "To all four", "Peak MB", "The best's test F1")
    print_row(*np.median(rows, axis=0))


def percentages(metrics: dict[str, float]) -> list[float]:
    return [100 * metrics[name] for name in ("precision", "recall", "f1")]
