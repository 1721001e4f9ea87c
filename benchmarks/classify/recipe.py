"""The peer: scikit-learn's usual recipe. As a command, it holds a fifth of a file out."""

import sys
from typing import Any

import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC


def recipe() -> Any:
    return make_pipeline(TfidfVectorizer(ngram_range=(1, 2)), LinearSVC())


def accuracy(training: pd.DataFrame, test: pd.DataFrame) -> float:
    model = recipe().fit(training["text"], training["label"])
    return 100 * float(model.score(test["text"], test["label"]))


if __name__ == "__main__":
    print(accuracy(*train_test_split(pd.read_csv(sys.argv[1]), test_size=0.2, random_state=0)))
