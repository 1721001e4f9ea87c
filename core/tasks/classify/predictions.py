"""What a model's held-out predictions show: its mistakes, its calibration and a safe cutoff."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from core.maths.intervals import wilson_interval
from core.tasks.classify.decoders import DECODERS, OneClass, Rating, SeveralLabels
from core.tasks.classify.label_sets import indicators, labels_in
from core.tasks.classify.metrics import Scores, mcnemar_p

SURE = 0.6  # A prediction with less confidence is doubtful.

_FEWEST_ABOVE_A_CUTOFF = 20


@dataclass(frozen=True)
class Cutoff:
    """A cutoff is the lowest confidence above which the held-out texts reached some precision."""

    precision: float
    confidence: float  # Infinite if there is none.
    coverage: float
    interval: tuple[float, float]

    def __str__(self) -> str:
        wanted = f"{self.precision:.0%} precision"
        if not self.coverage:
            return f"No confidence reached {wanted}, so every row needs review."
        return (
            f"At {wanted} it labels {self.coverage:.0%} of the held-out rows: "
            f"those with a confidence of {self.confidence:.2f} or more. On new rows like them, "
            f"expect a precision of {self.interval[0]:.0%} to {self.interval[1]:.0%}."
        )


class Predictions:
    def __init__(self, rows: pd.DataFrame, kind: str = OneClass.kind) -> None:
        self.rows, self.kind = rows, kind  # `text`, `label`, `group`, `predicted` and `confidence`
        self.are_sets = kind == SeveralLabels.kind
        self.is_right = rows["label"] == rows["predicted"]

    @cached_property
    def labels(self) -> list[str]:
        """These are ratings in their order, or else the labels with the commonest first."""
        true, predicted = (self._each(column) for column in ("label", "predicted"))
        labels = list(dict.fromkeys([*true.value_counts().index, *predicted.unique()]))
        if self.kind == Rating.kind:
            return [labels[n] for n in np.argsort(Rating(labels).values)]
        return labels

    def _each(self, column: str) -> pd.Series:
        cells = self.rows[column]
        return cells.map(labels_in).explode().dropna() if self.are_sets else cells

    def mask(self, column: str) -> np.ndarray:
        return indicators(self.rows[column].tolist(), self.labels, are_sets=self.are_sets)

    @cached_property
    def scores(self) -> Scores:
        decoder = DECODERS[self.kind](self.labels)
        return Scores(
            self.mask("label"), self.mask("predicted"), self.rows["group"].to_numpy(), decoder
        )

    @property
    def is_all_or_nothing(self) -> bool:
        """Unlike one with a rating or several labels, such an answer cannot be nearly right."""
        return self.kind == OneClass.kind

    def baseline(self) -> Scores:
        """Score always giving the commonest label, or the middle rating."""
        truth, decoder = self.scores.truth, self.scores.decoder
        shares = np.log(truth.mean(axis=0, keepdims=True) + 1e-9)
        given = (OneClass(self.labels) if self.are_sets else decoder).decide(shares)
        return Scores(truth, given.repeat(len(truth), axis=0), self.scores.groups, decoder)

    def p_against(self, is_right: pd.Series) -> float:
        return mcnemar_p(*(c.to_numpy() for c in (self.is_right, is_right, self.rows["group"])))

    def outcomes(self) -> pd.Series:
        """Call each prediction wrong, doubtful or right. A doubtful one is right, but unsure."""
        is_sure = self.rows["confidence"] >= SURE
        outcomes = np.select([~self.is_right, is_sure], ["wrong", "right"], "doubtful")
        return pd.Series(outcomes, self.rows.index, "str")

    def confusion(self) -> pd.DataFrame:
        """Count texts by true label (down) and predicted label (across).

        Of several labels, one that was missed counts under each that was given in its place.
        """
        true, given = self.mask("label"), self.mask("predicted")
        missed, extra = (true & ~given).astype(float), (given & ~true).astype(float)
        counts = (missed.T @ extra).astype(int) + np.diag((true & given).sum(axis=0))
        return pd.DataFrame(counts, self.labels, self.labels).rename_axis(
            index="label", columns="predicted"
        )

    def by_class(self) -> pd.DataFrame:
        true, given = self.mask("label"), self.mask("predicted")
        right, actual, predicted = (mask.sum(axis=0) for mask in (true & given, true, given))
        return pd.DataFrame({"label": self.labels, "texts": actual}).assign(
            precision=right / predicted.clip(min=1),
            recall=right / actual.clip(min=1),
            f1=2 * right / (actual + predicted),
        )

    def select(self, true: str | None, predicted: str | None) -> pd.DataFrame:
        """Return a cell of the confusion matrix, or else mistakes, the most confident first."""
        has, got = self.mask("label"), self.mask("predicted")
        if true and true == predicted:
            has = got = has & got
        else:
            has, got = has & ~got, got & ~has
        is_chosen = (has | got).any(axis=1)
        for mask, label in ((has, true), (got, predicted)):
            is_chosen &= mask[:, self.labels.index(label)] if label else True
        return self.rows[is_chosen].sort_values("confidence", ascending=False)

    def reliability(self) -> pd.DataFrame:
        """Return the mean confidence and accuracy in up to ten bins with equally many texts."""
        ranked = self.rows.assign(accuracy=self.is_right).sort_values("confidence")
        count = int(np.clip(len(ranked) // 20, 1, 10))
        binned = ranked.groupby(np.arange(len(ranked)) * count // len(ranked))
        return binned[["confidence", "accuracy"]].mean().assign(texts=binned.size())

    def calibration_error(self) -> float:
        bins = self.reliability()
        return float(np.average(abs(bins["accuracy"] - bins["confidence"]), weights=bins["texts"]))

    def cutoff(self, precision: float) -> Cutoff:
        levels = self.is_right.groupby(self.rows["confidence"].round(4)).agg(["sum", "size"])
        above = levels[::-1].cumsum()
        is_evidence = above["size"] >= min(_FEWEST_ABOVE_A_CUTOFF, len(self.rows) / 4)
        reached = above[is_evidence & (above["sum"] >= precision * above["size"] - 1e-9)]
        if reached.empty:
            return Cutoff(precision, np.inf, 0, (0, 1))
        right, count = map(int, reached.iloc[-1])
        interval = wilson_interval(right / count, count)
        return Cutoff(precision, float(reached.index[-1]), count / len(self.rows), interval)
