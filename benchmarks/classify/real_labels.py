"""Several labels, ratings and texts of no class, scored from the file that `apply` writes."""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MultiLabelBinarizer

from benchmarks.classify.accuracy import SETS
from benchmarks.classify.recipe import recipe
from benchmarks.measure import WORDBENCH, measure, print_header, print_row, train


def _read(name: str) -> list[pd.DataFrame]:
    return [pd.read_csv(SETS / name / f"{part}.csv", na_filter=False) for part in ("train", "test")]


def _predicted(scratch: Path, name: str, **values: object) -> tuple[str, pd.Series]:
    """Train on a set's training file alone. Return the best model, and its answers to the test."""
    run, to = scratch / "run", scratch / "labelled.csv"
    _, manifest = train(run, "classify", SETS / name / "train.csv", check_labels=False, **values)
    measure([*WORDBENCH, "apply", run, SETS / name / "test.csv", "--to", to])
    return f"`{manifest['best']}`", pd.read_csv(to, dtype=str, na_filter=False)["predicted"]


def out_of_scope(scratch: Path) -> None:
    training, test = _read("clinc150")
    peer = recipe().fit(training["text"], training["label"]).predict(test["text"])
    is_out = test["label"] == "oos"
    print_header("CLINC150", "% of the intents' texts right", "% of the others given no intent")
    for name, given in (_predicted(scratch, "clinc150"), ("scikit-learn", pd.Series(peer))):
        is_right, has_none = given == test["label"], given.isin(["oos", ""])
        print_row(name, 100 * is_right[~is_out].mean(), 100 * has_none[is_out].mean())


def several_labels(preset: str, scratch: Path) -> None:
    training, test = _read("goemotions")
    sets = MultiLabelBinarizer().fit(training["labels"].str.split("; "))

    def mask(cells: pd.Series) -> np.ndarray:
        return np.asarray(sets.transform(cell.split("; ") if cell else [] for cell in cells))

    peer = make_pipeline(recipe()[0], OneVsRestClassifier(recipe()[1]))
    theirs = peer.fit(training["text"], mask(training["labels"])).predict(test["text"])
    best, ours = _predicted(scratch, "goemotions", preset=preset)
    print_header(f"GoEmotions, {preset}", "Macro F1", "Micro F1")
    for name, given in ((best, mask(ours)), ("scikit-learn", theirs)):
        scores = (f1_score(mask(test["labels"]), given, average=a) for a in ("macro", "micro"))
        print_row(name, *(100 * score for score in scores))


def ratings(scratch: Path) -> None:
    training, test = _read("clothing-reviews")
    peer = recipe().fit(training["text"], training["rating"]).predict(test["text"])
    best, ours = _predicted(scratch, "clothing-reviews")
    print_header("Clothing reviews", "Mean error", "Given 1, 2, 3, 4 and 5", "Given none")
    for name, given in ((best, pd.to_numeric(ours)), ("scikit-learn", pd.Series(peer))):
        # A text with no rating counts as if it had the commonest.
        error = (given.fillna(training["rating"].mode()[0]) - test["rating"]).abs().mean()
        counts = ", ".join(str((given == rating).sum()) for rating in range(1, 6))
        print_row(name, f"{error:.3f}", counts, int(given.isna().sum()))
