"""The matchers at their defaults on the standard splits, beside Mudgal et al. (2018)."""

import tempfile
from pathlib import Path

from benchmarks.measure import DATA, print_header, print_row, train

PUBLISHED = {  # Magellan, DeepMatcher
    "abt-buy": (43.6, 62.8),
    "amazon-google": (49.1, 69.3),
    "walmart-amazon": (71.9, 67.6),
}


def main() -> None:
    print_header("Data", "Model", "Precision", "Recall", "Test F1", "Seconds")
    for name, (magellan, deep_matcher) in PUBLISHED.items():
        folder = DATA / "matching" / name
        files: list[object] = [folder / "tableA.csv", folder / "tableB.csv"]
        for flag, part in (("--labels", "train"), ("--valid", "valid"), ("--test", "test")):
            files += [flag, folder / f"{part}.csv"]
        with tempfile.TemporaryDirectory() as scratch:
            _, manifest = train(Path(scratch) / "run", "match", *files)
        for key, metrics in manifest["test_metrics"].items():
            shares = (100 * metrics[metric] for metric in ("precision", "recall", "f1"))
            print_row(name, key, *shares, manifest["timings"][key])
        print_row(name, "Magellan, published", "", "", magellan, "")
        print_row(name, "DeepMatcher, published", "", "", deep_matcher, "")


if __name__ == "__main__":
    main()
