"""Every method on one corpus, and how the command scales."""

import gzip
from pathlib import Path

from benchmarks.measure import DATA, print_header, print_row, train

_WHOLE = "skipgram cbow skipgram-huffman cbow-huffman ppmi-svd glove ppmi one-hot"
_PART = [
    *((key, {}) for key in ("skipgram", "gensim", "fasttext")),
    *((f"{key}-two-level", {}) for key in ("skipgram", "cbow")),
    *(("cbow-two-level", {"clusters": way}) for way in ("random", "brown")),
    ("bengio", {}),
]
_SMALL_PART: list[tuple[str, dict[str, str]]] = [
    (key, {}) for key in ("skipgram", "skipgram-full", "cbow-full")
]


def _lines() -> list[str]:
    packed = (DATA / "vectors/dictionaries/corpus.txt.gz").read_bytes()
    return gzip.decompress(packed).decode().splitlines(keepends=True)


def _written(path: Path, lines: list[str]) -> Path:
    path.write_text("".join(lines), "utf-8")
    return path


def every_method(scratch: Path) -> None:
    """On one thread, so that the scores repeat. Seconds are the processor's, for the command."""
    lines, tests = _lines(), ("analogy", "wordsim353", "simlex999")
    print_header("Lines", "Model", "Analogies", "WordSim-353", "SimLex-999", "Seconds")
    whole: list[tuple[str, dict[str, str]]] = [(key, {}) for key in _WHOLE.split()]
    for count, models in ((len(lines), whole), (40_000, _PART), (4_000, _SMALL_PART)):
        corpus = _written(scratch / "corpus.txt", lines[:count])
        for number, (key, options) in enumerate(models):
            values = options | {"min_count": "5"} | ({} if models is whole else {"epochs": "5"})
            values |= {"epochs": "2"} if key == "bengio" else {}
            run = scratch / f"{count}-{number}"
            cost, manifest = train(run, "vectors", corpus, "--model", key, threads=1, **values)
            scores = (100 * manifest["metrics"][key].get(test, 0.0) for test in tests)
            print_row(
                f"{count:,}",
                " ".join([f"`{key}`", *options.values()]),
                *scores,
                cost.processor_seconds,
            )


def ten_times_the_corpus(scratch: Path) -> None:
    """The minimum count grows with it, so that the vocabulary stays the same."""
    lines = _lines()
    print_header("Copies of the corpus", "Seconds", "Peak MB")
    for copies in (1, 10):
        corpus = _written(scratch / "corpus.txt", lines * copies)
        cost, _ = train(scratch / str(copies), "vectors", corpus, min_count=5 * copies)
        print_row(copies, cost.seconds, round(cost.megabytes))
