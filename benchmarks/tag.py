"""`python -m benchmarks.tag [words] [names] [others]`

Each row runs on one thread and is timed by the processor, so rows can run side by side.
"""

from functools import partial
from pathlib import Path

from seqeval.metrics import f1_score

import core
from benchmarks.measure import DATA, print_header, print_row, run_parts, train

_WORDS, _NAMES = "ud-english-ewt", "wnut-17"


def scored(name: str, keys: list[str], scratch: Path) -> None:
    """The outside F1 is seqeval's, of the file that `apply` writes."""
    folder = DATA / "tagging" / name
    files = [folder / "train.conll", *(f"--{r}={folder}/{r}.conll" for r in ("valid", "test"))]
    print_header("Data", "Model", "Accuracy", "Unseen words", "Span F1", "Outside", "Minutes")
    for key in keys:
        cost, manifest = train(scratch / key, "tag", *files, "--model", key, threads=1)
        scores = {name: 100 * score for name, score in manifest["test_metrics"][key].items()}
        tagged = core.open_run(scratch / key).apply(folder / "test.conll").groupby("sentence")
        right, found = (tagged[column].agg(list).tolist() for column in ("column 2", "predicted"))
        spans = (scores["span_f1"], 100 * f1_score(right, found)) if name == _NAMES else ("", "")
        accuracies = scores["accuracy"], scores["unseen_accuracy"]
        print_row(name, f"`{key}`", *accuracies, *spans, cost.processor_seconds / 60)


if __name__ == "__main__":
    default = ["most-frequent", "bilstm-crf"]
    run_parts(
        {
            "words": partial(scored, _WORDS, default),
            "names": partial(scored, _NAMES, default),
            "others": partial(scored, _WORDS, ["bilstm", "cnn-crf", "cnn"]),
        }
    )
