"""Accuracy on public sets, beside scikit-learn's recipe."""

from pathlib import Path
from typing import Any

import pandas as pd
from sklearn.model_selection import StratifiedKFold, cross_val_score

from benchmarks.classify import recipe
from benchmarks.measure import DATA, print_header, print_row, train

SETS = DATA / "classification"


def _files(name: str) -> list[object]:
    parts = (part for part in ("valid", "test") if (SETS / name / f"{part}.csv").exists())
    given = (f"--{part}={SETS / name / part}.csv" for part in parts)
    return ["classify", SETS / name / "train.csv", *given]


def _named(*keys: str) -> list[str]:
    return [f"--model={key}" for key in keys]


def _tested(manifest: dict[str, Any], key: str) -> float:
    return float(100 * manifest["test_metrics"][key]["accuracy"])


def _peer(name: str) -> float:
    return recipe.accuracy(*(pd.read_csv(SETS / name / f"{p}.csv") for p in ("train", "test")))


def recommended(scratch: Path) -> None:
    print_header("Data", "Models", "Best", "Accuracy", "Seconds", "scikit-learn")
    for name, keys in (("trec", ()), ("sst-2", ()), ("trec", ("nbsvm",))):
        cost, manifest = train(scratch / f"{name}{keys}", *_files(name), *_named(*keys))
        best = manifest["best"]
        ours = _tested(manifest, best)
        print_row(name, *keys or ["Recommended"], best, ours, cost.seconds, _peer(name))
    for name in ("mr", "subj"):
        cost, manifest = train(scratch / name, "classify", SETS / name / "all.csv", folds=10)
        table, folds = pd.read_csv(SETS / name / "all.csv"), StratifiedKFold(10)
        peer = cross_val_score(recipe.recipe(), table["text"], table["label"], cv=folds).mean()
        ours = 100 * manifest["metrics"][best := manifest["best"]]["accuracy"]
        print_row(f"{name}, 10 folds", "Recommended", best, ours, cost.seconds, 100 * peer)


def thorough(scratch: Path) -> None:
    cost, manifest = train(scratch / "run", *_files("sst-2"), preset="thorough")
    print_header("Thorough on SST-2", "Test accuracy", "Seconds")
    for key in manifest["models"]:
        print_row(key, _tested(manifest, key), manifest["timings"][key])
    print_row(f"best: {manifest['best']}", _tested(manifest, manifest["best"]), cost.seconds)
