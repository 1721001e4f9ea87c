"""A finished run's stored predictions, as the tables that pages and reports show."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.analysis.intervals import wilson_interval
from core.classify.corrections import corrections_in, text_key
from core.task import Trained

SIGNIFICANT = 0.05
_FEWEST_ABOVE_A_CUTOFF = 20


def predictions(trained: Trained) -> pd.DataFrame:
    """The held-out rows: `text`, `label`, `group`, `predicted` and `confidence`."""
    own = trained.table("validation").set_index("row")
    return trained.table("rows").iloc[own.index].join(own)


def confusion(predictions: pd.DataFrame) -> pd.DataFrame:
    """True labels down the side and predicted ones across, the commonest first."""
    labels = [*predictions["label"].value_counts().index, *predictions["predicted"].unique()]
    order = list(dict.fromkeys(labels))
    counts = pd.crosstab(predictions["label"], predictions["predicted"])
    return counts.reindex(index=order, columns=order, fill_value=0)


def by_class(predictions: pd.DataFrame) -> pd.DataFrame:
    matrix = confusion(predictions)
    counts = matrix.to_numpy()
    right, actual, predicted = counts.diagonal(), counts.sum(axis=1), counts.sum(axis=0)
    return pd.DataFrame(
        {
            "label": matrix.index,
            "texts": actual,
            "precision": right / predicted.clip(min=1),
            "recall": right / actual.clip(min=1),
            "f1": 2 * right / (actual + predicted),
        }
    )


def mistakes(predictions: pd.DataFrame) -> pd.DataFrame:
    wrong = predictions[predictions["label"] != predictions["predicted"]]
    columns = ["label", "predicted", "confidence", "text"]
    return wrong.sort_values("confidence", ascending=False)[columns]


def disagreements(first: Trained, second: Trained) -> pd.DataFrame:
    ours, theirs = predictions(first), predictions(second)
    a, b, label = ours["predicted"], theirs["predicted"], ours["label"]
    right = np.select([a == label, b == label], [first.spec.key, second.spec.key], "neither")
    table = {"right": right, "label": label, first.spec.key: a, second.spec.key: b}
    surest = (ours["confidence"] + theirs["confidence"])[a != b].sort_values(ascending=False)
    return pd.DataFrame(table | {"text": ours["text"]}).loc[surest.index]


def reliability(predictions: pd.DataFrame) -> pd.DataFrame:
    """Mean confidence and accuracy, in up to ten bins with equally many texts."""
    ranked = predictions.sort_values("confidence")
    count = int(np.clip(len(ranked) // 20, 1, 10))
    bins = np.arange(len(ranked)) * count // len(ranked)
    binned = ranked.assign(accuracy=ranked["label"] == ranked["predicted"]).groupby(bins)
    return binned[["confidence", "accuracy"]].mean().assign(texts=binned.size())


@dataclass(frozen=True)
class Cutoff:
    """The lowest confidence at which the held-out texts were labelled with some precision."""

    wanted: float
    confidence: float  # Infinite if there is none.
    coverage: float
    interval: tuple[float, float]

    def __str__(self) -> str:
        if not self.coverage:
            return f"No confidence reached {self.wanted:.0%} precision, so every row needs review."
        return (
            f"At {self.wanted:.0%} precision it labels {self.coverage:.0%} of the held-out rows: "
            f"those with a confidence of {self.confidence:.2f} or more. On new rows like them, "
            f"expect a precision of {self.interval[0]:.0%} to {self.interval[1]:.0%}."
        )


def cutoff(predictions: pd.DataFrame, precision: float) -> Cutoff:
    is_right = predictions["label"] == predictions["predicted"]
    levels = is_right.groupby(predictions["confidence"].round(4)).agg(["sum", "size"])
    above = levels[::-1].cumsum()
    is_evidence = above["size"] >= min(_FEWEST_ABOVE_A_CUTOFF, len(predictions) / 4)
    reached = above[is_evidence & (above["sum"] >= precision * above["size"] - 1e-9)]
    if reached.empty:
        return Cutoff(precision, np.inf, 0, (0, 1))
    right, count = map(int, reached.iloc[-1])
    interval = wilson_interval(right / count, count)
    return Cutoff(precision, float(reached.index[-1]), count / len(predictions), interval)


def _with_yours(trained: Trained, rows: pd.DataFrame) -> pd.DataFrame:
    """With the label that the user has given each row, if any, and the file's name for it."""
    corrections = corrections_in([trained.journal])
    keys = map(text_key, rows["text"]) if corrections else [""] * len(rows)
    given = [corrections.get(key, (None, None)) for key in keys]
    return rows.join(pd.DataFrame(given, rows.index, ["yours", "in_file"], dtype="str"))


def suspects(trained: Trained) -> pd.DataFrame:
    """Likely wrong labels, the likeliest first, with any label that the user has given since."""
    found = trained.table("suspects").set_index("row")
    rows = trained.table("rows").iloc[found.index][["text", "label"]].join(found)
    return _with_yours(trained, rows).drop(columns="in_file").reset_index(drop=True)


def changed_labels(trained: Trained) -> int:
    """How many rows the user has corrected since the run was trained."""
    rows = _with_yours(trained, trained.table("rows")).dropna()
    return int((rows["yours"] != rows["label"]).sum())


def corrected_table(trained: Trained, label_column: str) -> pd.DataFrame:
    """The training file, in which only the corrected cells have changed."""
    table, rows = trained.table("files"), _with_yours(trained, trained.table("rows")).dropna()
    rows = rows[(rows["source_row"] >= 0) & (rows["yours"] != rows["uncorrected"])]
    table.loc[rows["source_row"].to_numpy(), label_column] = rows["in_file"].to_numpy()
    return table


def lead(board: pd.DataFrame) -> str:
    """Whether the best model's lead is real."""
    if "p_value" not in board or len(board) < 2:
        return ""
    others = board.iloc[1:]
    if tied := others["model"][others["p_value"] > SIGNIFICANT].tolist():
        return f"A paired test cannot tell it from {', '.join(tied)}."
    return "Its lead over every other model is more than chance would give."


def advice_on_labels(curve: pd.DataFrame) -> str:
    if len(curve) < 2:
        return "There are too few texts to tell whether more would help."
    gain = 100 * float(curve["accuracy"].iloc[-1] - curve["accuracy"].iloc[-2])
    if gain < 0.5:
        return "Doubling the labels last added under half a point, so more will help little."
    return (
        f"Doubling the labels last added {gain:.1f} points. Doubling them again should add "
        "somewhat less."
    )
