"""Test accuracy from names alone and after answers from the queue, and the audit's honesty."""

import json
from pathlib import Path
from typing import Any

import pandas as pd

import core
from benchmarks.labelling.sets import SETS, Split, news
from benchmarks.measure import print_header, print_row, train


class Labeller:
    """A labeller drives the commands, and answers the queue from the set's true labels."""

    def __init__(self, folder: Path, split: Split) -> None:
        self.folder, self.truth = folder, split[0]["label"].reset_index(drop=True)
        texts = split[0][["text"]].reset_index(drop=True)
        texts.to_csv(folder / "texts.csv", index_label="id")
        split[1].to_csv(folder / "test.csv", index=False)

    def learn(self, run: str, *arguments: object, **values: object) -> dict[str, Any]:
        files = self.folder / "texts.csv", "--test", self.folder / "test.csv"
        classes = json.dumps(sorted(set(self.truth)))
        _, manifest = train(
            self.folder / run, "classify", *files, *arguments, classes=classes, **values
        )
        return manifest

    def answer(self, run: str, count: int, new_run: str) -> dict[str, Any]:
        core.open_run(self.folder / run).export(path := self.folder / "queue.csv", format="queue")
        queue = pd.read_csv(path)[:count]
        queue.assign(label=queue["id"].map(self.truth)).to_csv(path, index=False)
        return self.learn(new_run, "--from", self.folder / run, "--labels", path)


def _tested(manifest: dict[str, Any]) -> float:
    return 100 * float(manifest["test_metrics"]["self-training"]["accuracy"])


def of_set(name: str, scratch: Path) -> None:
    labeller = Labeller(scratch, SETS[name]())
    print_header(name, "Names alone", "50 answers", "300 at once", "300, in rounds of 50")
    for reads_by in ("auto", "words"):
        scores = [labeller.learn(f"{reads_by}0", reads_by=reads_by)]
        rounds = [labeller.answer(f"{reads_by}{n}", 50, f"{reads_by}{n + 1}") for n in range(6)]
        scores += [rounds[0], labeller.answer(f"{reads_by}0", 300, reads_by), rounds[-1]]
        print_row(f"reads_by={reads_by}", *map(_tested, scores))


def intervals(scratch: Path) -> None:
    """Label 150 texts from nothing, 20 times. The test texts stand for the true accuracy."""
    labeller, held = Labeller(scratch, news()), 0
    labeller.learn("vectors")
    print_header("Seed", "Audit", "From", "To", "Test")
    for seed in range(20):
        labeller.learn(f"{seed}-0", "--from", scratch / "vectors", seed=seed)
        labeller.answer(f"{seed}-0", 75, f"{seed}-1")
        manifest = labeller.answer(f"{seed}-1", 75, f"{seed}-2")
        value, low, high = (100 * n for n in manifest["metrics"]["self-training"].values())
        held += low <= _tested(manifest) <= high
        print_row(seed, value, low, high, _tested(manifest))
    print(f"\nThe interval held the test accuracy {held} times in 20.")
