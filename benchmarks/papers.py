"""Every model's scores beside its paper's.

`python -m benchmarks.papers` prints those on record, which the app shows too.
`python -m benchmarks.papers DATA [MODEL]...` first measures them again on one set, such as TREC,
and records them. Each command runs on one thread, so that its scores repeat.
"""

import csv
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.match.labelled import arguments as matching
from benchmarks.measure import DATA, print_header, print_row, train
from core.tasks.catalogue import TASKS
from core.tasks.figures import FILE, Figure, figures, figures_of

METRICS = {  # Each measure's key in a manifest, and its format.
    "accuracy": ("accuracy", "{:.1%}"),
    "F1": ("f1", "{:.1%}"),
    "span F1": ("span_f1", "{:.1%}"),
    "analogies": ("analogy", "{:.1%}"),
    "WordSim-353": ("wordsim353", "{:.1%}"),
    "perplexity": ("perplexity", "{:.1f}"),
    "nDCG@10": ("ndcg_at_10", "{:.3f}"),
}


class Benchmark(NamedTuple):
    command: Callable[[Path], Sequence[object]]  # Given a scratch folder.
    values: dict[str, object]


def _files(task: str, pattern: str, *roles: str) -> Callable[[Path], list[object]]:
    given = [f"--{role}={DATA / pattern.format(role)}" for role in roles]
    return lambda _: [task, DATA / pattern.format("train"), *given]


_ONE_FIT: dict[str, object] = {"refit": False, "valid_share": 0.1, "check_labels": False}
_LONG = {"epochs": 24, "patience": 24, "learning_rate": 0.003, "weight_decay": 0.06}
_REGULARISED = {"dropout": 0.3, "weight_dropout": 0.3, "word_dropout": 0.08, "activation_decay": 1}
BENCHMARKS = {
    "TREC": Benchmark(_files("classify", "classification/trec/{}.csv", "test"), _ONE_FIT),
    "SST-2's sentences": Benchmark(
        _files("classify", "classification/sst-2/{}.csv", "valid", "test"), _ONE_FIT
    ),
    "SST-2": Benchmark(
        _files("classify", "classification/sst-1/{}-trees.txt", "valid", "test"),
        _ONE_FIT | {"rename": "0=negative,1=negative,2=,3=positive,4=positive"},
    ),
    "Penn Treebank": Benchmark(
        _files("lm", "lm/ptb/{}.txt", "valid", "test"),
        {"tokenizer": "spaces", "word-lstm.shared": 0}
        | {f"char-lstm.{name}": value for name, value in (_LONG | _REGULARISED).items()},
    ),
    "Dictionaries": Benchmark(_files("vectors", "vectors/dictionaries/corpus.txt.gz"), {}),
    "WNUT-17": Benchmark(_files("tag", "tagging/wnut-17/{}.conll", "test"), {}),
    "Cranfield": Benchmark(_files("search", "retrieval/cranfield"), {}),
    "Abt-Buy": Benchmark(lambda scratch: matching("abt-buy", scratch), {}),
}


def measure(data: str, keys: Sequence[str]) -> None:
    command, values = BENCHMARKS[data]
    keys = keys or [figure.model for figure in figures() if figure.data == data and figure.ours]
    values = {n: v for n, v in values.items() if "." not in n or n.partition(".")[0] in keys}
    with tempfile.TemporaryDirectory() as folder:
        arguments = [*command(Path(folder)), *(f"--model={key}" for key in dict.fromkeys(keys))]
        _, manifest = train(Path(folder) / "run", *arguments, threads=1, **values)
    scores = manifest["metrics"] | manifest["test_metrics"]

    def updated(figure: Figure) -> Figure:
        if figure.data != data or figure.model not in keys:
            return figure
        metric, form = METRICS[figure.measure]
        ours = form.format(scores[figure.model][metric]).removesuffix("%")
        seconds = manifest["timings"][figure.model]
        print(f"{figure.model}: {ours} on {data}, in {seconds:.0f} seconds", file=sys.stderr)
        return figure._replace(ours=ours)

    figures.cache_clear()
    rows = list(map(updated, figures()))
    with FILE.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([Figure._fields, *rows])
    figures.cache_clear()


def rows(task: str) -> Iterator[tuple[str, str, str]]:
    """Yield each model's key, its scores with the published ones in brackets, and their source."""
    for model in TASKS[task].models:
        own = figures_of(task, model.key)
        sources = dict.fromkeys(figure.source for figure in own if figure.published)
        yield f"`{model.key}`", "; ".join(map(_scores, own)), "; ".join(sources)


def _scores(figure: Figure) -> str:
    measure = "" if figure.measure == "accuracy" else f", {figure.measure}"
    published = f" ({figure.published})" if figure.published else ""
    return f"{figure.data}{measure} **{figure.ours or 'not measured'}**{published}"


def main() -> None:
    if len(sys.argv) > 1:
        measure(sys.argv[1], sys.argv[2:])
    for key, task in TASKS.items():
        print_header(task.title, "Ours (published)", "Published by")
        for model, scores, sources in rows(key):
            print_row(model, scores or "no figure on these data", sources)


if __name__ == "__main__":
    main()
