"""The classifiers at their defaults, beside the usual scikit-learn recipe."""

import tempfile
import time
from pathlib import Path

import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from benchmarks.measure import DATA, print_header, print_row, train

KIM_RANDOM_VECTORS = {"trec": 91.2, "sst-2": 82.7}


def recipe(folder: Path) -> tuple[float, float]:
    training, test = (pd.read_csv(folder / f"{part}.csv", dtype=str) for part in ("train", "test"))
    started = time.perf_counter()
    model = make_pipeline(TfidfVectorizer(ngram_range=(1, 2)), LinearSVC())
    model.fit(training["text"], training["label"])
    seconds = time.perf_counter() - started
    return 100 * model.score(test["text"], test["label"]), seconds


def main() -> None:
    print_header("Data", "Model", "Test accuracy", "Seconds")
    for name, published in KIM_RANDOM_VECTORS.items():
        folder = DATA / "classification" / name
        files = [folder / "train.csv", "--test", folder / "test.csv"]
        files += ["--valid", folder / "valid.csv"] * (folder / "valid.csv").exists()
        with tempfile.TemporaryDirectory() as scratch:
            _, manifest = train(Path(scratch) / "run", "classify", *files)
        for key, metrics in manifest["test_metrics"].items():
            print_row(name, key, 100 * metrics["accuracy"], manifest["timings"][key])
        print_row(name, "scikit-learn: TF-IDF and a linear SVM", *recipe(folder))
        print_row(name, "Kim 2014, from random vectors", published, "")


if __name__ == "__main__":
    main()
