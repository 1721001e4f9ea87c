"""Accuracy on public sets, beside the papers' figures and scikit-learn's recipe."""

import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pandas as pd
from sklearn.model_selection import StratifiedKFold, cross_val_score

from benchmarks.classify import recipe
from benchmarks.measure import DATA, print_header, print_row, train
from core.tasks.classify.catalogue import CLASSIFY

SETS = DATA / "classification"
PUBLISHED: dict[str, tuple[object, object, str]] = {  # TREC, SST-2, by whom
    "naive-bayes": ("", 83.1, "Socher 2013"),
    "svm": ("", 79.4, "Socher 2013"),
    "mlp": ("", 83.2, "Iyyer 2015"),
    "paragraph-vector": ("", 87.8, "Le 2014"),
    "kim-cnn": (91.2, 82.7, "Kim 2014"),
    "kim-cnn-static": (92.8, 86.8, "Kim 2014"),
    "kim-cnn-non-static": (93.6, 87.2, "Kim 2014"),
    "kim-cnn-multichannel": (92.2, 88.1, "Kim 2014"),
    "dcnn": (93.0, 86.8, "Kalchbrenner 2014"),
    "lstm": ("", 84.9, "Tai 2015"),
    "bilstm": ("", 87.5, "Tai 2015"),
    "cnn-rnn": (94.6, 87.8, "Zhou 2015"),
    "capsules": (91.8, 86.4, "Zhao 2018"),
    "recursive": ("", 82.4, "Socher 2013"),
    "mv-rnn": ("", 82.9, "Socher 2013"),
    "rntn": ("", 85.4, "Socher 2013"),
}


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


def every_row(scratch: Path) -> None:
    """Run the two sets side by side, on a thread each, and fit no model twice."""
    keys = [model.key for model in CLASSIFY.models]
    values = {"threads": 1, "refit": False, "valid_share": 0.1, "check_labels": False}

    def run(name: str) -> dict[str, Any]:
        return train(scratch / name, *_files(name), *_named(*keys), **values)[1]

    with ThreadPoolExecutor() as pool:
        manifests = list(pool.map(run, ("trec", "sst-2")))
    print_header("Model", "TREC", "Published", "SST-2", "Published", "By")
    for key in keys:
        trec, sst = (_tested(manifest, key) for manifest in manifests)
        their_trec, their_sst, by = PUBLISHED.get(key, ("", "", ""))
        print_row(f"`{key}`", trec, their_trec, sst, their_sst, by)
    print_row("scikit-learn: TF-IDF and a linear SVM", _peer("trec"), "", _peer("sst-2"), "", "")


def on_trees(scratch: Path) -> None:
    """Make SST-2 from the treebank, without its neutral sentences and with signed phrases."""
    signs = {"0": "negative", "1": "negative", "2": "neutral", "3": "positive", "4": "positive"}
    for part in ("train", "valid", "test"):
        trees = (SETS / "sst-1" / f"{part}-trees.txt").read_text("utf-8").split("\n")
        kept = "\n".join(tree for tree in trees if not tree.startswith("(2"))
        signed = re.sub(r"\((\d) ", lambda found: f"({signs[found[1]]} ", kept)
        (scratch / f"{part}.txt").write_text(signed, "utf-8")
    files = [scratch / "train.txt", *(f"--{p}={scratch / p}.txt" for p in ("valid", "test"))]
    keys = ("recursive", "mv-rnn", "rntn")
    _, manifest = train(scratch / "run", "classify", *files, *_named(*keys), refit=False)
    print_header("On SST-2's own trees", "Test accuracy", "Published")
    for key in keys:
        print_row(key, _tested(manifest, key), PUBLISHED[key][1])


def recommended(scratch: Path) -> None:
    print_header("Data", "Models", "Best", "Accuracy", "Seconds", "scikit-learn")
    for name, keys in (("trec", ()), ("sst-2", ()), ("trec", ("nbsvm",)), ("trec", ("kim-cnn",))):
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
