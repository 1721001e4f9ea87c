"""Every method on one corpus; how the command scales; and whether moved words are found."""

import gzip
import random
import re
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

import core
from benchmarks.measure import DATA, print_header, print_row, train
from core.model import Context
from core.tasks.vectors.analyses.shifts import rank_shifts
from core.text.stream import END_ID
from core.text.token_file import TokenFile
from core.text.tokenizer import Tokenizer
from core.text.vocabulary import END

_WHOLE = "skipgram cbow skipgram-huffman cbow-huffman ppmi-svd glove ppmi one-hot"
_NETWORKS = ("bengio", "collobert-weston")
_PART = [
    *((key, {}) for key in ("skipgram", "gensim", "fasttext")),
    *((f"{key}-two-level", {}) for key in ("skipgram", "cbow")),
    *(("cbow-two-level", {"clusters": way}) for way in ("random", "brown")),
    *((key, {}) for key in _NETWORKS),
]
_SMALL_PART: list[tuple[str, dict[str, str]]] = [
    (key, {}) for key in ("skipgram", "skipgram-full", "cbow-full")
]
_SWAPPED = {"horse": "music", "music": "horse"}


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
            values |= {"epochs": "2"} if key in _NETWORKS else {}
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


def small_shifts(scratch: Path) -> None:
    """Swap two words in one of two short texts, ten times over, and count false alarms."""
    plays = (DATA / "lm/tiny-shakespeare/all.txt").read_text().split("\n\n")
    speeches = pd.read_csv(DATA / "topics/state-of-the-union/all.csv")["text"]
    news = (DATA / "lm/ptb/train.txt").read_text().splitlines()
    sources = {
        "Shakespeare": plays,
        "Addresses": " ".join(speeches[-45:]).split(". "),
        "News": news,
    }
    tokenizer = Tokenizer(punctuation=False)
    print_header(
        "Text",
        "Words a side",
        "Compared",
        "Flagged, alternate passages",
        "Flagged, first and second half",
        "Swapped words flagged",
        "In the first five",
    )
    for (name, texts), size in product(sources.items(), (25_000, 80_000)):
        passages = [tokenizer(text) for text in texts]
        ends = np.cumsum([len(words) for words in passages])
        middle, end = np.searchsorted(ends, [size, 2 * size])
        first, second = passages[:middle], passages[middle:end]
        mixed, halves = _ranked(passages[:end:2], passages[1:end:2]), _ranked(first, second)
        common = halves.nlargest(150, "uses_in_second")["word"].tolist()
        rng, planted = random.Random(0), []
        for _ in range(10):
            a, b = rng.sample(common, 2)
            table = _ranked(first, [[{a: b, b: a}.get(w, w) for w in words] for words in second])
            planted.append(table[table["word"].isin([a, b])])
        found = pd.concat(planted)
        flagged = (table["is_beyond_chance"].sum() for table in (mixed, halves))
        shares = (f"{n} of 20" for n in (found["is_beyond_chance"].sum(), (found.index < 5).sum()))
        print_row(name, size, len(halves), *flagged, *shares)


def _ranked(*sides: list[list[str]]) -> pd.DataFrame:
    index = {END: END_ID}
    ids = [
        np.array([index.setdefault(word, len(index)) for words in side for word in (*words, END)])
        for side in sides
    ]
    return rank_shifts([TokenFile([side], index) for side in ids], Context())


def shifts(scratch: Path) -> None:
    lines, pattern = _lines(), re.compile(rf"\b({'|'.join(_SWAPPED)})\b")
    random.Random(0).shuffle(lines)
    swapped = [pattern.sub(lambda found: _SWAPPED[found[0]], line) for line in lines[1::2]]
    print_header("Second half", "Words compared", "Flagged", "Moved most")
    for name, second in (("as it is", lines[1::2]), ("with two words swapped", swapped)):
        files = _written(scratch / "a.txt", lines[::2]), _written(scratch / "b.txt", second)
        run = core.train("vectors", files, out=scratch / name, options={"epochs": 1})
        run.export(scratch / "shifts.parquet", format="shifts")
        table = pd.read_parquet(scratch / "shifts.parquet")
        print_row(name, len(table), table["is_beyond_chance"].sum(), ", ".join(table["word"][:4]))
