"""`python -m benchmarks.tag [words] [names] [defaults] [ready-made] [others]`

`words`, `names` and `others` run on one thread and are timed by the processor, so they can run side
by side.
"""

import random
from functools import partial
from itertools import product
from pathlib import Path

from seqeval.metrics import f1_score

import core
from benchmarks.measure import DATA, print_header, print_row, run_parts, train
from core.runs.run import StoredRun
from core.tasks.tag.results import TagResults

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


def defaults(scratch: Path) -> None:
    """The command with no option, on whole files and on 200 of their sentences."""
    print_header("Data", "Sentences", "Model", "Span F1", "Seconds")
    for name, count in product(("mit-restaurant", _NAMES), (200, None)):
        folder, run = DATA / "tagging" / name, scratch / f"{name}-{count}"
        sentences = (folder / "train.conll").read_text("utf-8").strip().split("\n\n")
        random.Random(0).shuffle(sentences)
        (file := scratch / "train.conll").write_text("\n\n".join(sentences[:count]) + "\n", "utf-8")
        cost, manifest = train(run, "tag", file, "--test", folder / "test.conll")
        for key, scores in manifest["test_metrics"].items():
            size, seconds = len(sentences[:count]), manifest["timings"][key]
            print_row(name, size, f"`{key}`", 100 * scores["span_f1"], seconds)
        print_row(name, size, f"The command, whose best is `{manifest['best']}`", "", cost.seconds)


def ready_made(scratch: Path) -> None:
    folder = DATA / "tagging" / _NAMES
    train(
        scratch / "run",
        "tag",
        folder / "train.conll",
        "--valid",
        folder / "test.conll",
        "--model=ready-made",
    )
    by_type = StoredRun(scratch / "run").results_as(TagResults).predictions().by_type()
    print_header("Type", "Span F1")
    for kind, f1 in by_type.query("found > 0")[["type", "f1"]].to_numpy():
        print_row(kind, 100 * f1)


if __name__ == "__main__":
    default = ["most-frequent", "bilstm-crf"]
    run_parts(
        {
            "words": partial(scored, _WORDS, default),
            "names": partial(scored, _NAMES, default),
            "defaults": defaults,
            "ready-made": ready_made,
            "others": partial(scored, _WORDS, ["bilstm", "cnn-crf", "cnn"]),
        }
    )
