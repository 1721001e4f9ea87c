"""A score taken apart, as bars for and against."""

from collections.abc import Mapping
from html import escape

_SLIGHT = 0.05  # Log odds.


def score_parts(parts: Mapping[str, float]) -> str:
    """Return the HTML of the parts of a score, which are log odds."""
    largest, rows = max(map(abs, parts.values()), default=0) or 1, []
    for name, value in parts.items():
        if abs(value) >= _SLIGHT:
            side = "for" if value > 0 else "against"
            bar = f'<i class="{side}" style="--share: {abs(value) / largest / 2:.0%}"></i>'
            rows.append(f"<span>{escape(name)}</span><span>{bar}</span><span>{value:+.1f}</span>")
    total = f"<b>In all</b><span></span><b>{sum(parts.values()):+.1f}</b>"
    note = "Above 0 is more likely than not. Each point makes the odds 2.7 times as good."
    return f'<div class="wb-parts">{"".join(rows)}{total}</div><p class="wb-muted">{note}</p>'
