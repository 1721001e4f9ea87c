"""Scores from a table of predictions: sentence, token, tag, predicted and is_seen."""

from collections import Counter
from itertools import pairwise

import numpy as np
import pandas as pd

from core.tasks.tag.data import Sentence, TagData, token_table
from core.tasks.tag.model import Tagger
from core.tasks.tag.spans import spans_of

_CONTEXT = 4  # Tokens on each side of an example.


def predictions(model: Tagger, sentences: list[Sentence], data: TagData) -> pd.DataFrame:
    table, seen = token_table(sentences), {token.lower() for token in data.spellings}
    predicted = [tag for tags in model.tag([own.tokens for own in sentences]) for tag in tags]
    return table.assign(predicted=predicted, is_seen=[t.lower() in seen for t in table["token"]])


def overall(table: pd.DataFrame, has_spans: bool) -> dict[str, float]:
    is_right, metrics = table["tag"] == table["predicted"], {}
    if has_spans:
        totals = _with_shares(_counts(table, has_spans).sum().to_frame().T).iloc[0]
        metrics = {f"span_{name}": float(totals[name]) for name in ("f1", "precision", "recall")}
    metrics["accuracy"] = float(is_right.mean())
    if len(unseen := is_right[~table["is_seen"]]):
        metrics["unseen_accuracy"] = float(unseen.mean())
    return metrics


def by_type(table: pd.DataFrame, has_spans: bool) -> pd.DataFrame:
    """For each type of span; or, without spans, for each tag."""
    counts = (
        _counts(table, has_spans).sort_index().sort_values("true", ascending=False, kind="stable")
    )
    return _with_shares(counts).rename_axis("type").reset_index()


def _counts(table: pd.DataFrame, has_spans: bool) -> pd.DataFrame:
    true, found = (_items(table, column, has_spans) for column in ("tag", "predicted"))
    items = {"true": true, "found": found, "right": true & found}
    counts = {name: Counter(kind for kind, _, _ in own) for name, own in items.items()}
    return pd.DataFrame(counts).fillna(0).astype(int)


def _items(table: pd.DataFrame, column: str, has_spans: bool) -> set[tuple[str, int, int]]:
    tags = table[column].tolist()
    if not has_spans:
        return {(tag, row, row + 1) for row, tag in enumerate(tags)}
    starts = np.flatnonzero(np.diff(table["sentence"], prepend=-1)).tolist()
    return {
        (span.kind, first + span.start, first + span.end)
        for first, last in pairwise([*starts, len(tags)])
        for span in spans_of(tags[first:last])
    }


def _with_shares(counts: pd.DataFrame) -> pd.DataFrame:
    right, found, true = counts["right"], counts["found"], counts["true"]
    shares = {"precision": right / found, "recall": right / true, "f1": 2 * right / (found + true)}
    return counts.assign(**{name: share.fillna(0) for name, share in shares.items()})


def confusions(table: pd.DataFrame, count: int = 15) -> pd.DataFrame:
    """The commonest wrong tags, each with its commonest words and one place where it happened."""
    rows = []
    for (tag, predicted), own in table[table["tag"] != table["predicted"]].groupby(
        ["tag", "predicted"]
    ):
        words = ", ".join(own["token"].value_counts().index[:5])
        rows.append((tag, predicted, len(own), words, own.index[0]))
    found = pd.DataFrame(rows, columns=["tag", "predicted", "times", "words", "example"])
    found = found.sort_values("times", ascending=False, kind="stable", ignore_index=True).head(
        count
    )
    return found.assign(example=[_in_context(table, row) for row in found["example"]])


def _in_context(table: pd.DataFrame, row: int) -> str:
    near = table.iloc[max(row - _CONTEXT, 0) : row + _CONTEXT + 1]
    near = near["token"][near["sentence"] == table["sentence"][row]]
    return " ".join(f"[{token}]" if n == row else token for n, token in near.items())
