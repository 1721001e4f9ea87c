"""Labelled sets, as texts to learn from and texts to test on."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.classify.accuracy import SETS as FOLDER
from core.samples import catalogue

Split = tuple[pd.DataFrame, pd.DataFrame]

_TREC = {
    "ABBR": "abbreviation",
    "DESC": "description or definition",
    "ENTY": "thing or entity",
    "HUM": "person",
    "LOC": "place",
    "NUM": "number or date",
}
# No German set with classes is at hand. A caption's class goes by a word in its English side.
_GERMAN = {
    "Hunde": r"dogs?|pupp(?:y|ies)",
    "Radfahren": r"bikes?|bicycles?|cyclists?|bicyclists?",
    "Musik": r"guitars?|band|musicians?|singing|sings|drums?|violin|piano",
    "Ballsport": r"soccer|football|baseball|basketball|tennis|volleyball",
    "Kochen": r"cooking|cooks?|kitchen|chefs?|grill(?:ing)?",
    "Bauarbeiten": r"construction|scaffold(?:ing)?",
}


def _read(name: str) -> Split:
    train, test = (pd.read_csv(FOLDER / name / f"{part}.csv") for part in ("train", "test"))
    return train[train["label"] != "oos"], test[test["label"] != "oos"]


def _cut(table: pd.DataFrame, tested: int) -> Split:
    table = table[["text", "label"]].sample(frac=1, random_state=0)
    return table[tested:], table[:tested]


def news() -> Split:
    return _cut(pd.read_csv(FOLDER / "ag-news-7600" / "all.csv"), 2000)


def _trec() -> Split:
    train, test = _read("trec")
    return train.replace({"label": _TREC}), test.replace({"label": _TREC})


def _tickets() -> Split:
    path = Path(catalogue.__file__).parent / "data" / "tickets.csv"
    return _cut(pd.read_csv(path).rename(columns={"team": "label"}), 150)


def _german() -> Split:
    folder = FOLDER.parent / "translation" / "multi30k"
    english, german = (
        pd.Series((folder / f"train.{side}").read_text("utf-8").splitlines())
        for side in ("en", "de")
    )
    has = pd.DataFrame({n: english.str.contains(rf"(?i)\b(?:{w})\b") for n, w in _GERMAN.items()})
    table = pd.DataFrame({"text": german, "label": has.idxmax(axis=1)})[has.sum(axis=1) == 1]
    return _cut(table.drop_duplicates("text").sample(2500, random_state=0), 500)


def _lopsided(split: Split) -> Split:
    """Thin the classes out, so that the largest is twelve times the smallest."""
    rng, names = np.random.default_rng(0), sorted(set(split[0]["label"]))
    kept = dict(zip(names, rng.permutation(np.geomspace(1, 1 / 12, len(names))), strict=True))
    train, test = (part[part["label"].map(kept) > rng.random(len(part))] for part in split)
    return train, test


SETS: dict[str, Callable[[], Split]] = {
    "news": news,
    "news-lopsided": lambda: _lopsided(news()),
    "clinc150": lambda: _read("clinc150"),
    "clinc150-lopsided": lambda: _lopsided(_read("clinc150")),
    "trec": _trec,
    "tickets": _tickets,
    "german": _german,
}
