"""The price table's sections of a run's report."""

import pandas as pd

from core.errors import counted
from core.files.sections import Section
from core.tasks.match.market.prices import Prices

_ROWS = 25


def price_sections(prices: Prices, changes: pd.DataFrame | None) -> list[Section]:
    table = prices.table.sort_values("sellers", ascending=False, kind="stable")
    said = [f"{counted(len(table), 'product')}.", *prices.notes(), "Those with the most sellers:"]
    sections = [Section("Prices", " ".join(said), table.head(_ROWS).reset_index())]
    if prices.ours is not None:
        for by in ("brand", "category"):
            if len(standings := prices.standings(by)):
                text = f"The gap is how far {prices.ours} is above the cheapest rival."
                sections.append(Section(f"Our prices by {by}", text, standings.head(_ROWS)))
    if changes is not None:
        counts = ", ".join(f"{n:,} {name}" for name, n in changes["change"].value_counts().items())
        text = f"Offers since the earlier run: {counts or 'no change'}."
        sections.append(Section("Changes", text, changes.head(_ROWS)))
    return sections
