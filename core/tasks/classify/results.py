"""A finished run's stored predictions, as the tables that pages and reports show."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.maths.intervals import wilson_interval
from core.tasks.classify.earlier import comparison
from core.tasks.classify.review import with_yours
from core.tasks.classify.scores import paired_p
from core.tasks.contract import Trained

SIGNIFICANT = 0.05
_FEWEST_ABOVE_A_CUTOFF = 20
_LEAST_USEFUL = 0.5  # Under this accuracy, a label is more often wrong than right.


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


def suspects(trained: Trained) -> pd.DataFrame:
    """Likely wrong labels, the likeliest first, with any label that the user has given since."""
    found = trained.table("suspects").set_index("row")
    rows = trained.table("rows").iloc[found.index][["text", "label"]].join(found)
    return with_yours(trained, rows).reset_index(drop=True)


def against_earlier(trained: Trained) -> str:
    """Return how the model did beside the run that this one carries on from, if there is one."""
    if not trained.has_table("earlier"):
        return ""
    answers, held_out = trained.table("earlier"), predictions(trained)
    shared = held_out.loc[answers["row"]]
    is_right = (shared["label"] == shared["predicted"]).to_numpy()
    p = paired_p(is_right, answers["is_right"].to_numpy(), shared["group"].to_numpy())
    gap = "within chance of it" if p > SIGNIFICANT else "a gap that chance does not explain"
    here = f"Here {trained.spec.key} scores {is_right.mean():.1%} on them, {gap}."
    return f"{comparison(answers, len(held_out))} {here}"


def unfit(trained: Trained) -> str | None:
    """Return why the model should not label new texts, if its held-out texts show that."""
    key, held_out = trained.spec.key, predictions(trained)
    if held_out.empty:
        return None
    is_right = (held_out["label"] == held_out["predicted"]).to_numpy()
    is_commonest = (held_out["label"] == held_out["label"].mode()[0]).to_numpy()
    accuracy, baseline = is_right.mean(), is_commonest.mean()
    # Where one class is most of the texts, only the paired test can show a real lead.
    leads = trained.metrics["accuracy_low"] > baseline or (
        accuracy > baseline
        and paired_p(is_right, is_commonest, held_out["group"].to_numpy()) <= SIGNIFICANT
    )
    if not leads:
        return (
            f"{key} is not fit to use: at {accuracy:.1%} of {len(held_out):,} held-out texts, it "
            f"does not beat the baseline of always giving the commonest label ({baseline:.1%}) by "
            "more than chance. Check the text and label columns, label more texts, or set folds=5 "
            "to score every row."
        )
    if accuracy < _LEAST_USEFUL:
        return (
            f"{key} is not fit to use unchecked: it is wrong on {1 - accuracy:.1%} of the held-out "
            "texts. Merge the classes that it confuses, label more texts, try a model with an "
            "encoder, or set a precision so that its doubtful rows go to a person."
        )
    return None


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
