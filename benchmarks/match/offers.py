"""Pairwise F1 with no labels, where a product has many offers and no sellers are named."""

from pathlib import Path

from benchmarks.match.catalogues import matches_of, precision_recall_f1, read, shuffled
from benchmarks.match.labelled import percentages
from benchmarks.measure import print_header, print_row, train


def main(scratch: Path) -> None:
    offers = read("pricerunner", "offers.csv").merge(read("pricerunner", "clusters.csv"))
    fridges = offers[offers["category"] == "Fridge Freezers"]
    is_first = ~fridges["cluster"].duplicated()
    shapes = {
        "Fridge freezers, without the shops": [fridges.drop(columns="shop")],
        "Fridge freezers, dealt into two tables": [fridges[::2], fridges[1::2]],
        "Fridge freezers, one offer of each against the rest": [
            fridges[is_first].drop(columns="shop"),
            fridges[~is_first],
        ],
    }
    print_header("Data", "Precision", "Recall", "F1", "Seconds", "Peak MB")
    for number, (title, tables) in enumerate(shapes.items()):
        files = [scratch / str(number) / f"{side}.csv" for side in range(len(tables))]
        for seed, (table, file) in enumerate(zip(tables, files, strict=True)):
            shuffled(table.drop(columns="cluster"), file, seed)
        measured, _ = train(run := scratch / str(number) / "run", "match", *files)
        found = matches_of(run)
        same = tables[0].merge(tables[-1], on="cluster")
        truth = set(zip(same["id_x"], same["id_y"], strict=True))
        if len(tables) == 1:
            found = {(min(pair), max(pair)) for pair in found}
            truth = {(a, b) for a, b in truth if a < b}
        cost = measured.seconds, round(measured.megabytes)
        print_row(title, *precision_recall_f1(found, truth), *cost)
    _watches(scratch / "watches")


def _watches(folder: Path) -> None:
    """Only some pairs have a label, so the score is on the test pairs."""
    parts = ["tableA.csv", "tableB.csv", "test.csv"]
    for seed, part in enumerate(parts):
        shuffled(read("wdc-watches", part), folder / part, seed)
    *files, test = (folder / part for part in parts)
    measured, manifest = train(folder / "run", "match", *files, "--test", test)
    shares = percentages(manifest["test_metrics"]["self-taught"])
    print_row("wdc-watches, test pairs", *shares, measured.seconds, round(measured.megabytes))
