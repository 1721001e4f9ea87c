"""Variants of the language models on the Penn Treebank, beside Kim et al. (2016).

`python -m benchmarks.lm [ROW]...`; all the rows take a few hours. Each runs on one thread and is
timed by the processor, so rows can run side by side, one to a core.
"""

import sys
import tempfile
from pathlib import Path

from benchmarks.measure import DATA, print_header, print_row, train

ROWS: dict[str, tuple[str, dict[str, object], object]] = {  # Model, options, published perplexity
    "bengio": ("bengio", {}, ""),
    "char-lstm": ("char-lstm", {}, ""),
    "unshared": ("char-lstm", {"shared": 0}, ""),
    "no-highway": ("char-lstm", {"shared": 0, "highways": 0}, 100.3),
    "longer": ("char-lstm", {"shared": 0, "epochs": 14, "dropout": 0.35}, 92.3),
}


def main() -> None:
    ptb = DATA / "lm/ptb"
    files = [ptb / "train.txt", "--valid", ptb / "valid.txt", "--test", ptb / "test.txt"]
    print_header(
        "Row", "Epochs", "Test perplexity", "Published", "Weights, M", "Minutes", "Peak MB"
    )
    for name in sys.argv[1:] or ROWS:
        key, options, published = ROWS[name]
        with tempfile.TemporaryDirectory() as folder:
            run = Path(folder) / "run"
            values = {"tokenizer": "spaces", "threads": 1} | options
            cost, manifest = train(run, "lm", *files, "--model", key, **values)
        perplexity = manifest["test_metrics"][key]["perplexity"]
        size, epochs = (
            manifest["files"][f"{key}/arrays.safetensors"],
            manifest["options"][key].get("epochs", ""),
        )
        print_row(
            name,
            epochs,
            perplexity,
            published,
            size / 4e6 if epochs else "",
            cost.processor_seconds / 60,
            round(cost.megabytes),
        )


if __name__ == "__main__":
    main()
