"""How fast a corpus answers, and how far its answers can be trusted."""

import gzip
import re
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from nltk.text import ConcordanceIndex
from scipy import stats
from sklearn.feature_extraction.text import CountVectorizer

import core
from benchmarks.measure import DATA, print_header, print_row, run_parts, train
from core.corpus.corpus import Corpus
from core.corpus.question import Question
from core.corpus.reader import Reader, moved_table

_QUERIES = "liberty", "water", "of the", "electr*", "the"
_DEALS = _PAIRS = 10


def _seconds(action: Callable[[], object]) -> str:
    started = time.perf_counter()
    action()
    return f"{time.perf_counter() - started:.2f}"


def _log_likelihood(texts: pd.Series, is_first: np.ndarray) -> int:
    """Count the words that the usual G² test calls distinctive, at the same 5% of discoveries."""
    counts = CountVectorizer().fit_transform(texts)
    uses = np.array([counts[mask].sum(axis=0).A1 for mask in (is_first, ~is_first)])
    uses = uses[:, uses.sum(axis=0) >= 5]
    due = np.outer(uses.sum(axis=1), uses.sum(axis=0)) / uses.sum()
    p = stats.power_divergence(uses, due, lambda_="log-likelihood").pvalue
    return int((stats.false_discovery_control(p) <= 0.05).sum())


def speed(scratch: Path) -> None:
    lines = (
        gzip.decompress((DATA / "vectors/dictionaries/corpus.txt.gz").read_bytes())
        .decode()
        .splitlines()
    )
    table = pd.DataFrame({"text": [" ".join(lines[n : n + 50]) for n in range(0, len(lines), 50)]})
    table["part"] = [f"part {10 * n // len(table)}" for n in range(len(table))]
    table.to_csv(scratch / "corpus.csv", index=False)
    cost, manifest = train(scratch / "run", "corpus", scratch / "corpus.csv")
    print(f"{manifest['counts']}, in {cost.megabytes:.0f} MB")

    run, started = core.open_run(scratch / "run"), time.perf_counter()
    peer = ConcordanceIndex(re.findall(r"\w+", " ".join(lines)), key=str.lower)
    print_header("Seconds", "Wordbench", "Peer")
    print_row("Indexing, once", cost.seconds, time.perf_counter() - started)
    print_row("Opening the run, and a first word", _seconds(partial(run.ask, "freedom")), "")
    for query in _QUERIES:
        ours = (
            partial(run.table, "concordance", query)
            if query in _QUERIES[:2]
            else partial(run.ask, query)
        )
        theirs = partial(peer.find_concordance, query.split())
        print_row(
            f"Concordance of `{query}`", _seconds(ours), "" if "*" in query else _seconds(theirs)
        )
    for part in ("part 0", "part 5"):
        theirs = partial(_log_likelihood, table["text"], (table["part"] == part).to_numpy())
        print_row(
            f"Keyness of {part}",
            _seconds(partial(run.table, "keyness", first=part)),
            _seconds(theirs),
        )


def _collections() -> dict[str, pd.Series]:
    """Each has its texts in their order, so that its halves differ as they naturally do."""
    plays = (DATA / "lm/tiny-shakespeare/all.txt").read_text().splitlines()
    return {
        "110 addresses": pd.read_csv(DATA / "topics/state-of-the-union/all.csv")["text"],
        "9,600 reviews": pd.read_csv(DATA / "classification/clothing-reviews/train.csv")["text"],
        "7,600 news stories": pd.read_csv(DATA / "classification/ag-news-7600/all.csv")["text"],
        "40 stretches of plays": pd.Series(
            [" ".join(plays[n : n + 1000]) for n in range(0, 40_000, 1000)]
        ),
    }


def _moved(corpus: Corpus) -> pd.DataFrame:
    reader = Reader(corpus, Question(by="side", first=("False",)))
    return moved_table(reader.sides(reader.groups), lambda done: None)


def _sided(corpus: Corpus, is_second: np.ndarray) -> Corpus:
    return corpus.with_columns({"side": is_second.astype(str)})


def _corpus(texts: pd.Series) -> Corpus:
    return Corpus.of_rows(texts, pd.DataFrame(index=texts.index))


def false_alarms(scratch: Path) -> None:
    print_header(
        "Texts", "Deals with a distinctive term", "With a moved word", "By G²", "Its mean of words"
    )
    for name, texts in _collections().items():
        corpus, found = _corpus(texts), []
        for seed in range(100, 100 + _DEALS):
            is_second = np.random.default_rng(seed).permutation(len(texts)) % 2 == 1
            dealt = _sided(corpus, is_second)
            terms = Reader(dealt, Question(by="side", function_words=True)).keyness().table
            assert terms is not None
            ours = terms["is_distinctive"].sum(), _moved(dealt)["is_beyond_chance"].sum()
            found.append((*ours, _log_likelihood(texts, is_second)))
        print_row(name, *np.count_nonzero(found, axis=0), float(np.mean(found, axis=0)[-1]))


def swaps(scratch: Path) -> None:
    print_header(
        "Texts", "Words compared", "Moved", "Top 20 shared by two seeds", "Swapped pairs found"
    )
    for name, texts in _collections().items():
        is_later = np.arange(len(texts)) >= len(texts) / 2
        first, second = (_moved(_sided(replace(_corpus(texts), seed=s), is_later)) for s in (0, 1))
        uses = first[["uses_in_first", "uses_in_second"]].min(axis=1)
        middling = sorted(first["word"][uses.between(30, 150) & first["word"].str.isalpha()])
        pairs = np.random.default_rng(100).choice(middling, (_PAIRS, 2), replace=False).tolist()
        swapped = texts.where(~is_later, _swapped(texts, dict(pairs) | {b: a for a, b in pairs}))
        flagged = set(
            _moved(_sided(_corpus(swapped), is_later)).query("is_beyond_chance == 1")["word"]
        )
        shared = len(set(first["word"][:20]) & set(second["word"][:20]))
        found = sum(set(pair) <= flagged for pair in pairs)
        print_row(name, len(first), first["is_beyond_chance"].sum(), shared, f"{found} of {_PAIRS}")


def _swapped(texts: pd.Series, swap: dict[str, str]) -> pd.Series:
    pattern = re.compile(rf"\b({'|'.join(swap)})\b", re.IGNORECASE)
    return texts.str.replace(pattern, lambda word: swap[word[0].lower()], regex=True)


if __name__ == "__main__":
    run_parts({"speed": speed, "false-alarms": false_alarms, "swaps": swaps})
