"""What a reviewer's decisions teach the model about the pairs that nobody reviewed."""

from pathlib import Path

import numpy as np

from benchmarks.match.catalogues import Catalogues, IdPairs, matches_of, precision_recall_f1, whole
from benchmarks.measure import print_header, print_row, train
from core.runs.run import StoredRun
from core.tasks.match.results import MatchResults

STEPS, SEEDS = (0, 20, 50, 200), range(3)


def main(scratch: Path) -> None:
    print_header("Data", "Seed", *(f"F1 after {step}" for step in STEPS))
    for name in ("abt-buy-raw", "amazon-google-raw"):
        curves = []
        for seed in SEEDS:
            folder = scratch / f"{name} {seed}"
            curves.append(_curve(whole(name, folder, seed), folder, seed))
            print_row(name, seed, *curves[-1])
        print_row(name, "Mean", *np.mean(curves, axis=0))


def _curve(catalogues: Catalogues, folder: Path, seed: int) -> list[float]:
    train(run := folder / "0", "match", *catalogues.files, seed=seed)
    found, reviewed = [matches_of(run)], IdPairs()
    for step in STEPS[1:]:
        reviewed |= {_review_one(run, catalogues.truth) for _ in range(step - len(reviewed))}
        train(later := folder / str(step), "match", *catalogues.files, "--from", run)
        found.append(matches_of(run := later))
    return [precision_recall_f1(f - reviewed, catalogues.truth - reviewed)[2] for f in found]


def _review_one(run: Path, truth: IdPairs) -> tuple[str, str]:
    results = StoredRun(run).results_as(MatchResults)
    left, right = results.review_queue()[["left", "right"]].iloc[0]
    ids = results.tables.left.ids[left], results.tables.right.ids[right]
    results.linkage.record(left, right, ids in truth)
    return ids
