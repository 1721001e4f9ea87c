"""What a model's held-out predictions show: its mistakes, its calibration and a safe cutoff."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.maths.intervals import wilson_interval
from core.tasks.classify.metrics import mcnemar_p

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
    def __init__(self, rows: pd.DataFrame) -> None:
        self.rows = rows  # `text`, `label`, `group`, `predicted` and `confidence`
        self.is_right = rows["label"] == rows["predicted"]

    def baseline(self) -> pd.Series:
        """Return whether always giving the commonest label would be right on each text."""
        return self.rows["label"] == self.rows["label"].mode()[0]

    def p_against(self, is_right: pd.Series) -> float:
        return mcnemar_p(*(c.to_numpy() for c in (self.is_right, is_right, self.rows["group"])))

    def outcomes(self) -> pd.Series:
        """Call each prediction wrong, doubtful or right. A doubtful one is right, but unsure."""
        is_sure = self.rows["confidence"] >= SURE
        outcomes = np.select([~self.is_right, is_sure], ["wrong", "right"], "doubtful")
        return pd.Series(outcomes, self.rows.index, "str")

    def confusion(self) -> pd.DataFrame:
        """Count texts by true label (down) and predicted label (across), the commonest first."""
        true, predicted = self.rows["label"], self.rows["predicted"]
        order = list(dict.fromkeys([*true.value_counts().index, *predicted.unique()]))
        return pd.crosstab(true, predicted).reindex(index=order, columns=order, fill_value=0)

    def by_class(self) -> pd.DataFrame:
        counts = (matrix := self.confusion()).to_numpy()
        right, actual, predicted = counts.diagonal(), counts.sum(axis=1), counts.sum(axis=0)
        return pd.DataFrame({"label": matrix.index, "texts": actual}).assign(
            precision=right / predicted.clip(min=1),
            recall=right / actual.clip(min=1),
            f1=2 * right / (actual + predicted),
        )

    def select(self, true: str | None, predicted: str | None) -> pd.DataFrame:
        """Return a cell of the confusion matrix, or else mistakes, the most confident first."""
        rows = self.rows if true and predicted else self.rows[~self.is_right]
        for column, label in (("label", true), ("predicted", predicted)):
            rows = rows[rows[column] == label] if label else rows
        return rows.sort_values("confidence", ascending=False)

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
