"""Validation F1 under the defaults, beside that of each relation when a user sets it."""

from pathlib import Path

from benchmarks.match.labelled import PUBLISHED, arguments
from benchmarks.measure import print_header, print_row, train
from core.tasks.match.options import EXCLUSIVE_SIDES

MODELS = "--model", "self-taught", "--model", "boosted-trees"


def main(scratch: Path) -> None:
    print_header("Data", "Chosen", "Default", *EXCLUSIVE_SIDES)
    for name in (*PUBLISHED, "beer", "fodors-zagats"):
        given = arguments(name, scratch / name)
        manifests = [
            train(scratch / name / relation, *given, *MODELS, relation=relation)[1]
            for relation in ("auto", *EXCLUSIVE_SIDES)
        ]
        chosen = manifests[0]["tuned"][manifests[0]["best"]]["relation"]
        print_row(name, chosen, *(100 * m["metrics"][m["best"]]["f1"] for m in manifests))
