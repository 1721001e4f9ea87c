"""char-lstm at its defaults on the Penn Treebank, beside the paper."""

import tempfile
from pathlib import Path

from benchmarks.measure import DATA, print_header, print_row, train


def main() -> None:
    ptb = DATA / "lm/ptb"
    files = [ptb / "train.txt", "--valid", ptb / "valid.txt", "--test", ptb / "test.txt"]
    with tempfile.TemporaryDirectory() as folder:
        cost, manifest = train(Path(folder) / "run", "lm", *files, tokenizer="spaces")
    print_header("Model", "Epochs", "Test perplexity", "Minutes", "Peak MB")
    for key, metrics in manifest["test_metrics"].items():
        epochs = manifest["options"][key]["epochs"]
        print_row(key, epochs, metrics["perplexity"], cost.seconds / 60, round(cost.megabytes))
    print_row("Kim et al. 2016, small", 25, 92.3, "", "")
    print_row("Kneser-Ney 5-grams, from the same paper", "", 141.2, "", "")


if __name__ == "__main__":
    main()
