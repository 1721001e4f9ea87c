"""How long the next text and the next model take after an answer, with 20,000 texts."""

import time
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.classify.accuracy import SETS
from benchmarks.labelling.accuracy import Labeller
from benchmarks.measure import print_header, print_row
from core.runs.run import StoredRun
from core.tasks.classify.labelling.results import LabellingResults


def main(scratch: Path) -> None:
    files = "clinc150/train.csv", "ag-news-7600/all.csv"
    table = pd.concat(pd.read_csv(SETS / file) for file in files).query("label != 'oos'")
    table = table.drop_duplicates("text")[:20_000]
    truth = dict(zip(table["text"].str.strip(), table["label"], strict=True))
    labeller = Labeller(scratch, (table, table[:10]))
    labeller.learn("names")
    labeller.answer("names", 300, "answered")
    print_header("154 classes, seconds", "Opening", "Next text, slowest", "Learning, slowest")
    for run in ("names", "answered"):
        started = time.perf_counter()
        results = StoredRun(scratch / run).results_as(LabellingResults)
        (card,), waits = results.next_cards(), []
        opening = time.perf_counter() - started
        for _ in range(10):
            started = time.perf_counter()
            results.answer(card.key, truth.get(card.text, card.choices[0]))
            (card,) = results.next_cards()
            shown = time.perf_counter() - started
            results.wait()
            waits.append((shown, time.perf_counter() - started))
        print_row(run, *(f"{seconds:.2f}" for seconds in (opening, *np.max(waits, axis=0))))
