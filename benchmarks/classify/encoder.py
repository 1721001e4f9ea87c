"""The frozen encoder in 8 bits: its speed beside sentence-transformers, and what that costs."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.classify.accuracy import SETS
from benchmarks.measure import RUNS, measure, print_header, print_row, train
from core.maths.neighbours import unit
from core.pretrained.hub import MINILM

_START = "import sys, numpy, pandas; texts = pandas.read_csv(sys.argv[1])['text'].tolist()\n"
_PROGRAMS = {
    "Wordbench": """from core.pretrained.encoders import Encoder
numpy.save(sys.argv[2], Encoder("small", bits=8).sentence_vectors(texts))""",
    "sentence-transformers": f"""from sentence_transformers import SentenceTransformer
numpy.save(sys.argv[2], SentenceTransformer("{MINILM}", device="cpu").encode(texts))""",
}


def speed(scratch: Path) -> None:
    pd.read_csv(SETS / "ag-news-7600/all.csv")[:5000].to_csv(file := scratch / "news.csv")
    print_header("By", "Seconds", "Peak MB")
    for name, program in _PROGRAMS.items():
        command = [sys.executable, "-c", _START + program, file, scratch / f"{name}.npy"]
        costs = [(cost.seconds, cost.megabytes) for cost in (measure(command) for _ in RUNS)]
        print_row(name, *np.median(costs, axis=0))
    ours, theirs = (unit(np.load(scratch / f"{name}.npy")) for name in _PROGRAMS)
    print(f"The mean cosine of their vectors is {(ours * theirs).sum(axis=1).mean():.4f}.")


def accuracy(scratch: Path) -> None:
    """Score every training text, in five folds, since a test file is too small for a close gap."""
    print_header("Data", "Texts", "In 32 bits", "In 8 bits")
    for name in ("trec/train.csv", "sst-2/train.csv", "ag-news-7600/all.csv"):
        scores = []
        for quantised in (False, True):
            run = scratch / f"{Path(name).parent}-{quantised}"
            values = {"folds": 5, "check_labels": False, "tune": "none", "quantised": quantised}
            _, manifest = train(run, "classify", SETS / name, "--model=encoder", **values)
            scores.append(f"{100 * manifest['metrics']['encoder']['accuracy']:.2f}")
        print_row(Path(name).parent, len(pd.read_csv(SETS / name)), *scores)
