"""F1 on whole catalogues with no labels, beside Splink, and the recall of the candidates."""

from pathlib import Path

import numpy as np

from benchmarks.match.catalogues import Catalogues, matches_of, precision_recall_f1, whole
from benchmarks.match.peer import run_splink
from benchmarks.measure import print_header, print_row, train
from core.runs.run import StoredRun
from core.tasks.match.features.blocking import candidates_of
from core.tasks.match.results import MatchResults

SETS = {
    "abt-buy-raw": ("abt-buy-raw", 1, 1),
    "abt-buy-raw, five random halves": ("abt-buy-raw", 0.5, 5),
    "amazon-google-raw": ("amazon-google-raw", 1, 1),
}


def main(scratch: Path) -> None:
    print_header("Data", "By", "Precision", "Recall", "F1", "Seconds", "Candidates' recall")
    for title, (name, share, draws) in SETS.items():
        rows = []
        for seed in range(draws):
            folder = scratch / f"{title} {seed}"
            rows.append(_compare(whole(name, folder, seed, share), folder))
        for by in rows[0]:
            print_row(title, by, *np.mean([row[by] for row in rows], axis=0))


def _compare(catalogues: Catalogues, folder: Path) -> dict[str, list[float]]:
    measured, _ = train(run := folder / "run", "match", *catalogues.files)
    tables, truth = StoredRun(run).results_as(MatchResults).tables, catalogues.truth
    candidates = {(tables.left.ids[a], tables.right.ids[b]) for a, b in candidates_of(tables)}
    ours = [*precision_recall_f1(matches_of(run), truth), measured.seconds]

    peer = run_splink(catalogues.files, folder)
    at_thresholds = [precision_recall_f1(found, truth) for found in peer.matches.values()]
    rest = [peer.measured.seconds, precision_recall_f1(peer.candidates, truth)[1]]
    return {
        "Wordbench": [*ours, precision_recall_f1(candidates, truth)[1]],
        "Splink": [*precision_recall_f1(peer.matches[0.5], truth), *rest],
        "Splink, at its best threshold": [*max(at_thresholds, key=lambda row: row[2]), *rest],
    }
