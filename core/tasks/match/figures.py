"""A run's piles, rules and estimates in a few words each, to set beside another run's."""

from core.tasks.match import results
from core.tasks.match.outcome import Outcome
from core.tasks.match.records import find_pairs
from core.tasks.match.resolver import rows_of
from core.tasks.match.review import audit


def figures_of(outcome: Outcome) -> dict[str, str]:
    pairs, policy, reviewed = outcome.pairs, outcome.policy, outcome.reviewed
    piles = results.piles(pairs, outcome.tables) | {"Rejected": results.rejected(pairs)}
    figures = {name: f"{len(pile):,}" for name, pile in piles.items()}
    figures |= {"Decisions": f"{len(reviewed):,}", "Threshold": f"{policy.threshold:.2f}"}
    if not outcome.tables.is_single:
        figures["Relation"] = policy.relation
    figures |= {
        "Brands must agree": "yes" if policy.brands_must_agree else "no",
        "Numbers must not conflict": "yes" if policy.numbers_must_agree else "no",
        "Prices within a factor of": f"{policy.price_factor:g}" if policy.price_factor else "any",
        "Audited precision": "not audited",
    }
    if (sample := audit(outcome)).checked:
        low, high = sample.interval
        right = f"{sample.right} of {sample.checked} right"
        figures["Audited precision"] = f"{low:.0%} to {high:.0%} ({right})"
    if len(reviewed):
        unaided = outcome.given(outcome.known.head(0))
        says_yes = find_pairs(rows_of(reviewed), rows_of(unaided[unaided["is_match"] == 1])) >= 0
        agreed = int((says_yes == reviewed["answer"].to_numpy()).sum())
        figures["Decisions that the model agrees with"] = f"{agreed:,} of {len(reviewed):,}"
    return figures
