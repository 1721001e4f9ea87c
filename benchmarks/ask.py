"""`python -m benchmarks.ask`: from the start of `wordbench ask` to its answer."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

import core
from benchmarks.measure import (
    DATA,
    RUNS,
    WORDBENCH,
    measure,
    print_header,
    print_row,
    run_parts,
    train,
)

_GENSIM = """import sys; from gensim.models import KeyedVectors
print(KeyedVectors.load_word2vec_format(sys.argv[1], binary=True).most_similar("king"))"""
_SCIKIT_LEARN = "import sys, joblib; print(joblib.load(sys.argv[1]).predict(['oil prices']))"


def main(scratch: Path) -> None:
    import joblib

    from benchmarks.classify.recipe import recipe

    news = DATA / "classification/ag-news-7600/all.csv"
    train(scratch / "vectors", "vectors", DATA / "vectors/dictionaries/corpus.txt.gz", epochs=1)
    core.open_run(scratch / "vectors").export(scratch / "vectors.bin")
    train(scratch / "svm", "classify", news, "--model=svm")
    joblib.dump(recipe().fit(*pd.read_csv(news)[["text", "label"]].T.to_numpy()), scratch / "peer")
    rows = {
        "vectors": ("king", _GENSIM, scratch / "vectors.bin"),
        "svm": ("oil prices", _SCIKIT_LEARN, scratch / "peer"),
    }
    print_header("Run", "Seconds", "The peer's")
    for run, (text, *peer) in rows.items():
        commands = [*WORDBENCH, "ask", scratch / run, text], [sys.executable, "-c", *peer]
        seconds = (np.median([measure(command).seconds for _ in RUNS]) for command in commands)
        print_row(run, *(f"{own:.2f}" for own in seconds))


if __name__ == "__main__":
    run_parts({"ask": main})
