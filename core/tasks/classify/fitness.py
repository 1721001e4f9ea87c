"""Saying when a classifier is not fit to use, and what to try."""

from core.tasks.classify.predictions import Predictions

_SIGNIFICANT = 0.05
_LEAST_USEFUL = 0.5  # Under this accuracy, a label is more often wrong than right.
_SCORES = {
    "accuracy": "{:.1%}",
    "macro_f1": "a macro F1 of {:.1%}",
    "mean_error": "a mean error of {:.2f}",
}


def why_unfit(key: str, held_out: Predictions, measure: str) -> str | None:
    if held_out.rows.empty:
        return None
    ours, theirs = held_out.scores, held_out.baseline()
    found, baseline = ours.metrics(measure), theirs.metrics(measure)[measure]
    sign, end = (-1, "high") if measure == "mean_error" else (1, "low")
    # Where one class is most of the texts, only the paired test can show a real lead.
    leads = sign * found[f"{measure}_{end}"] > sign * baseline or (
        sign * found[measure] > sign * baseline and ours.p_against(theirs, measure) <= _SIGNIFICANT
    )
    if not leads:
        score, to_beat = (_SCORES[measure].format(value) for value in (found[measure], baseline))
        usual = "middle rating" if sign < 0 else "commonest label"
        return (
            f"{key} is not fit to use: at {score} {'of' if measure == 'accuracy' else 'on'} "
            f"{len(held_out.rows):,} held-out texts, it does not beat the baseline of always "
            f"giving the {usual} ({to_beat}) by more than chance. Check the text and label "
            "columns, label more texts, or set folds=5 to score every row."
        )
    if held_out.is_all_or_nothing and found["accuracy"] < _LEAST_USEFUL:
        return (
            f"{key} is not fit to use unchecked: it is wrong on {1 - found['accuracy']:.1%} of the "
            "held-out texts. Merge the classes that it confuses, label more texts, try a model "
            "with an encoder, or set a precision so that its doubtful rows go to a person."
        )
    return None
