"""Each task's cost at a usual size and at ten times it, on one thread and by the processor's time.

Where the default epochs or models depend on the size, they are fixed, so the rows can be compared.
"""

import gzip
import random
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from benchmarks.match.scale import generate
from benchmarks.measure import DATA, print_header, print_row, train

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


_ROWS: dict[str, tuple[int, str, Files, list[str]]] = {
    "vectors": (
        23_000,
        "lines",
        _opening("vectors/dictionaries/corpus.txt.gz"),
        ["--set=epochs=5"],
    ),
    "lm": (2_000, "sentences", _opening("lm/ptb/train.txt"), ["--set=epochs=1"]),
    "classify": (5_000, "texts", _news, ["--set=preset=quick"]),
    "match": (2_000, "products a side", lambda size, folder: generate(size, folder).files, []),
    "search": (5_000, "documents", _news, ["--model=bm25", "--model=lsa"]),
    "topics": (2_000, "documents", _news, []),
    "tag": (
        1_200,
        "sentences",
        _opening("tagging/ud-english-ewt/train.conll", parted_by="\n\n"),
        ["--set=epochs=2"],
    ),
    "translate": (
        2_000,
        "pairs",
        _opening("translation/multi30k/train.de", "translation/multi30k/train.en"),
        ["--model=attention", "--set=epochs=1", "--set=hidden=256"],
    ),
}


def main(scratch: Path) -> None:
    print_header("Task", "Size", "Flags", "Seconds", "Peak MB", "Ten times: seconds", "Peak MB")
    for task, (size, unit, files, flags) in _ROWS.items():
        costs = []
        for own in (size, 10 * size):
            (folder := scratch / f"{task}-{own}").mkdir()
            cost, _ = train(folder / "run", task, *files(own, folder), *flags, threads=1)
            costs += [round(cost.processor_seconds), round(cost.megabytes)]
        shown = " ".join(f"`{flag.partition('=')[2]}`" for flag in flags)
        print_row(f"`{task}`", f"{size:,} {unit}", shown, *costs)
