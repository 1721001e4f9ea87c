"""The headline of a run that groups many sellers' offers into products."""

from core.errors import counted
from core.runs.run import StoredRun
from core.tasks.match.product_results import ProductResults
from core.tasks.match.results import STANDINGS
from pages.widgets.scores import Figure

_CHEAPEST, _, _DEAREST, _ = STANDINGS


def product_headline(run: StoredRun, results: ProductResults) -> list[Figure]:
    prices = results.prices
    table, offers = prices.table, prices.listing
    source = f"{counted(len(offers), 'offer')} by {counted(offers['seller'].nunique(), 'seller')}"
    shared = f"{(table['sellers'] > 1).sum():,} have several sellers"
    figures = [Figure(f"{len(table):,}", "products", f"from {source}; {shared}")]
    if prices.ours is not None and len(ranked := prices.ranked):
        counts, among = ranked["standing"].value_counts(), f"of {len(ranked):,} that rivals price"
        figures += [
            Figure(f"{counts.get(standing, 0):,}", f"where we are {standing}", among)
            for standing in (_CHEAPEST, _DEAREST)
        ]
    elif families := table["family"].nunique():
        figures.append(Figure(f"{families:,}", "families", "one model in several sizes or colours"))
    trust = "the Audit tab tells how far to trust the rest"
    if len(results.linkage.reviewed) and (audit := results.audit()).checked:
        low, high = audit.interval
        trust = f"by your audit, {100 * low:.0f}–{high:.0%} of the sure pairs are right"
    doubtful = results.review.queue["is_doubtful"].sum()
    return [*figures, Figure(f"{doubtful:,}", "products to review", trust)]
