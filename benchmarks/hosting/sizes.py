"""Each task's cost at a usual size and at ten times it, beside the estimate that its page shows.

Where the default epochs or models depend on the size, they are fixed, so the rows can be compared.
"""

import gzip
import random
from collections.abc import Callable
from pathlib import Path

import pandas as pd
from pydantic import JsonValue

from benchmarks.match.scale import generate
from benchmarks.measure import DATA, print_header, print_row, train
from core.runs.request import Request
from core.samples.catalogue import SAMPLES
from core.samples.runs import request_for
from core.tasks.contract import Inputs

Files = Callable[[int, Path], list[Path]]


def _opening(*names: str, parted_by: str = "\n") -> Files:
    def files(size: int, folder: Path) -> list[Path]:
        paths = [folder / Path(name).name.removesuffix(".gz") for name in names]
        for name, path in zip(names, paths, strict=True):
            data = (DATA / name).read_bytes()
            text = (gzip.decompress(data) if name.endswith(".gz") else data).decode()
            path.write_text(parted_by.join(text.split(parted_by)[:size]) + "\n", "utf-8")
        return paths

    return files


def _news(size: int, folder: Path) -> list[Path]:
    """Each text is a half of each of two items of one class."""
    news, rng = pd.read_csv(DATA / "classification/ag-news-7600/all.csv"), random.Random(0)
    texts = {label: [text.split() for text in own] for label, own in news.groupby("label")["text"]}
    rows = []
    for label in rng.choices(list(texts), k=size):
        first, second = rng.sample(texts[label], 2)
        rows.append((" ".join(first[: len(first) // 2] + second[len(second) // 2 :]), label))
    pd.DataFrame(rows, columns=["text", "label"]).to_csv(folder / "news.csv", index=False)
    return [folder / "news.csv"]


_ROWS: dict[str, tuple[int, str, Files, tuple[str, ...], dict[str, JsonValue]]] = {
    "vectors": (23_000, "lines", _opening("vectors/dictionaries/corpus.txt.gz"), (), {"epochs": 5}),
    "corpus": (5_000, "documents", _news, (), {}),
    "lm": (2_000, "sentences", _opening("lm/ptb/train.txt"), (), {"epochs": 1}),
    "classify": (5_000, "texts", _news, (), {"preset": "quick"}),
    "match": (2_000, "products a side", lambda size, folder: generate(size, folder).files, (), {}),
    "search": (5_000, "documents", _news, ("bm25", "lsa"), {}),
    "topics": (2_000, "documents", _news, ("lda",), {}),
    "tag": (
        1_200,
        "sentences",
        _opening("tagging/ud-english-ewt/train.conll", parted_by="\n\n"),
        ("bilstm-crf",),
        {"epochs": 2},
    ),
    "translate": (
        2_000,
        "pairs",
        _opening("translation/multi30k/train.de", "translation/multi30k/train.en"),
        ("attention",),
        {"epochs": 1, "hidden": 256},
    ),
}
_DEFAULT_RUNS = {
    "vectors": ["lm/tiny-shakespeare/all.txt"],
    "classify": [
        "classification/trec/train.csv",
        "classification/sms-spam/spam.csv",
        "classification/clinc150/train.csv",
        "classification/goemotions/test.csv",
        "classification/clothing-reviews/train.csv",
        "classification/subj/all.csv",
        "classification/sst-1/train.csv",
    ],
    "search": ["retrieval/cranfield", "retrieval/cacm"],
    "topics": ["classification/clinc150/test.csv"],
    "corpus": ["classification/clothing-reviews/train.csv"],
}


def main(scratch: Path) -> None:
    columns = "Seconds", "Estimate", "Peak MB"
    print_header("Task", "Size", "Flags", *columns, "Ten times: seconds", *columns[1:], "Ratio")
    for task, (size, unit, files, models, values) in _ROWS.items():
        costs = []
        for own in (size, 10 * size):
            (folder := scratch / f"{task}-{own}").mkdir()
            inputs = Inputs(tuple(files(own, folder)))
            costs += _costs(Request(task=task, inputs=inputs, models=models, values=values), folder)
        flags = " ".join(
            f"`{flag}`" for flag in (*models, *(f"{n}={v}" for n, v in values.items()))
        )
        print_row(f"`{task}`", f"{size:,} {unit}", flags, *map(round, costs), costs[3] / costs[0])


def estimates(scratch: Path) -> None:
    """Run with no options at all, on data of other shapes."""
    requests = [
        Request(task=task, inputs=Inputs((DATA / name,)))
        for task, names in _DEFAULT_RUNS.items()
        for name in names
    ]
    requests += [request_for(key) for key, sample in SAMPLES.items() if sample.is_offline]
    print_header("Task", "Data", "Seconds", "Estimate", "Ratio")
    for number, request in enumerate(requests):
        seconds, estimate, _ = _costs(request, scratch / str(number))
        name = Path(*request.inputs.files[0].parts[-2:])
        print_row(f"`{request.task}`", name, seconds, estimate, estimate / seconds)


def _costs(request: Request, folder: Path) -> list[float]:
    """Return the whole command's seconds, the estimate of them, and its peak megabytes."""
    roles = request.inputs.by_role()
    flags = [*roles.pop("files"), *(f"--{role}={path}" for role in roles for path in roles[role])]
    flags += [f"--model={key}" for key in request.models]
    cost, _ = train(folder / "run", request.task, *flags, **request.values)
    estimate = request.whole_seconds(request.open_task().read(request.inputs))
    return [cost.seconds, estimate, cost.megabytes]
