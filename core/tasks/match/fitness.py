"""Whether a matcher is good enough to use."""

from core.tasks.contract import Trained
from core.tasks.match.outcome import outcome_of

_LEAST_F1 = 0.5  # Below this it makes more than two mistakes for each match that it finds.
_FEWEST_MATCHES = 3


def unfit(trained: Trained) -> str | None:
    """Why the model is not fit to use, going by the held-out labels under today's policy."""
    truth = trained.table("validation")["label"]
    if truth.sum() < _FEWEST_MATCHES:
        return None
    outcome, share = outcome_of(trained), truth.mean()
    found, all_yes = outcome.expected, 2 * share / (1 + share)
    if found["f1"] < _LEAST_F1:
        cause = f"it finds {found['recall']:.0%} of their matches"
        if found["true_positives"] + found["false_positives"]:
            cause += f", and {found['precision']:.0%} of those that it claims are right"
    elif found["f1"] <= all_yes and found["f1"] < 0.9:
        cause = f"calling every pair a match would score {all_yes:.0%}"
    else:
        return None
    remedies = ["check that the labels' ids and each table's columns are the right ones"]
    if outcome.policy.relation != "many-to-many" and not outcome.tables.is_single:
        remedies.insert(0, "set the relation to many-to-many if a product may have several offers")
    return (
        f"{trained.spec.key} is not fit to use. Its F1 on the held-out pairs is "
        f"{found['f1']:.0%}: {cause}. Label more pairs, or {', or '.join(remedies)}."
    )
