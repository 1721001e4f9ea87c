"""Scoring a tagger's predictions, and finding its mistakes."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from core.tasks.tag.data import Sentence, TagData, token_table
from core.tasks.tag.model import Tagger
from core.tasks.tag.spans import spans_of
from core.tasks.tag.texts import TaggedText

_CONFUSIONS, _WORDS_LISTED = 15, 5
_CONTEXT = 4  # Tokens on each side of an example.


@dataclass(frozen=True)
class Predictions:
    table: pd.DataFrame  # `sentence`, `token`, `tag`, `predicted` and `is_seen`
    has_spans: bool

    def metrics(self) -> dict[str, float]:
        is_right, metrics = self.table["tag"] == self.table["predicted"], {}
        if self.has_spans:
            totals = _with_f1(self._counts().sum().to_frame().T).iloc[0]
            metrics = {f"span_{key}": float(totals[key]) for key in ("f1", "precision", "recall")}
        metrics["accuracy"] = float(is_right.mean())
        if len(unseen := is_right[~self.table["is_seen"]]):
            metrics["unseen_accuracy"] = float(unseen.mean())
        return metrics

    def by_type(self) -> pd.DataFrame:
        """Return precision, recall and F1 for each type of span or, without spans, each tag."""
        counts = self._counts().sort_index().sort_values("true", ascending=False, kind="stable")
        return _with_f1(counts).rename_axis("type").reset_index()

    def mistakes(self) -> pd.DataFrame:
        return self.table[self.table["tag"] != self.table["predicted"]]

    def confusions(self) -> pd.DataFrame:
        """Return the commonest wrong tags, each with its commonest words and one example."""
        groups, rows = self.mistakes().groupby(["tag", "predicted"]), []
        for tags, group in sorted(groups, key=lambda item: -len(item[1]))[:_CONFUSIONS]:
            words = ", ".join(group["token"].value_counts().index[:_WORDS_LISTED])
            rows.append((*tags, len(group), words, self._in_context(group.index[0])))
        return pd.DataFrame(rows, columns=["tag", "predicted", "times", "words", "example"])

    def sentence(self, number: int, column: str) -> TaggedText:
        """Return one sentence with the tags of a column, which is `tag` or `predicted`."""
        rows = self.table[self.table["sentence"] == number]
        return TaggedText.of_tokens(rows["token"].tolist(), rows[column].tolist())

    def _counts(self) -> pd.DataFrame:
        true, found = self._spans("tag"), self._spans("predicted")
        columns = {"true": true, "found": found, "right": true & found}
        counts = {name: Counter(kind for kind, _, _ in spans) for name, spans in columns.items()}
        return pd.DataFrame(counts).fillna(0).astype(int)

    def _spans(self, column: str) -> set[tuple[str, int, int]]:
        tags = self.table[column].tolist()
        if not self.has_spans:
            return {(tag, row, row + 1) for row, tag in enumerate(tags)}
        starts = np.flatnonzero(np.diff(self.table["sentence"], prepend=-1)).tolist()
        return {
            (span.kind, first + span.start, first + span.end)
            for first, last in pairwise([*starts, len(tags)])
            for span in spans_of(tags[first:last])
        }

    def _in_context(self, row: int) -> str:
        near = self.table.iloc[max(row - _CONTEXT, 0) : row + _CONTEXT + 1]
        tokens = near["token"][near["sentence"] == self.table["sentence"][row]]
        return " ".join(f"[{token}]" if n == row else token for n, token in tokens.items())


def predict(model: Tagger, sentences: list[Sentence], data: TagData) -> Predictions:
    table, seen = token_table(sentences), {token.lower() for token in data.token_counts}
    table["predicted"] = [tag for tags in model.tag([s.tokens for s in sentences]) for tag in tags]
    table["is_seen"] = [token.lower() in seen for token in table["token"]]
    return Predictions(table, data.has_spans)


def _with_f1(counts: pd.DataFrame) -> pd.DataFrame:
    right, found, true = counts["right"], counts["found"], counts["true"]
    scores = {"precision": right / found, "recall": right / true, "f1": 2 * right / (found + true)}
    return counts.assign(**scores).fillna(0)
