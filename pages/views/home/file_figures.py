"""The dashboard's figures. The small ones are HTML, since a wide table would need dozens."""

from collections.abc import Sequence
from html import escape

import plotly.graph_objects as go
import streamlit as st

from core.errors import counted
from core.overview.columns import Column, Counts
from core.overview.description import Description
from core.overview.histogram import written
from core.overview.texts import Texts
from core.overview.timeline import Timeline
from pages.widgets import charts

_TOP_VALUES = 6
_STEPS = {"day": 86_400_000, "month": "M1", "year": "M12"}
_FORMATS = {"day": "%e %b %Y", "month": "%b %Y", "year": "%Y"}


def headlines(part: Description) -> str:
    figures = {f"{part.unit}s": f"{part.rows:,}"} | {n: f"{c:,}" for n, c in part.counts.items()}
    if part.texts:
        texts = part.texts[0]
        figures["words, roughly" if texts.sample else "words"] = f"{texts.words:,}"
        figures["language"] = texts.language or "Not sure"
        figures["repeats"] = f"{texts.repeats:,}"
    if timeline := next((column.timeline for column in part.columns if column.timeline), None):
        figures["dates"] = _range(timeline)
    cells = (
        f"<div><dt>{n.capitalize()}</dt><dd>{escape(v)}</dd></div>" for n, v in figures.items()
    )
    return f'<dl class="wb-file-figures">{"".join(cells)}</dl>'


def panels(sections: Sequence[str]) -> str:
    return f'<div class="wb-file-panels">{"".join(sections)}</div>'


def cards(sections: Sequence[str]) -> str:
    return f'<div class="wb-file-cards">{"".join(sections)}</div>'


def commonest_words(texts: Texts) -> str:
    if not texts.commonest:
        return _section("Commonest words", "No word occurs twice.", "")
    language = texts.language or "Language not sure"
    bars = f'<div class="wb-file-words">{_bars(texts.commonest)}</div>'
    return _section("Commonest words", f"{language} · without filler words", bars)


def lengths(texts: Texts) -> str:
    about = f"In words. Half of the texts have {int(texts.median_words):,} or fewer."
    return _section("Lengths", about, _histogram(texts.lengths))


def repeats(texts: Texts) -> str:
    share = _percent(texts.repeats, texts.count)
    about = f"{counted(texts.repeats, 'text')} ({share}) with the very words of an earlier one."
    return _section("Repeats", about, _bars(texts.most_repeated))


def column_card(column: Column, rows: int) -> str:
    about = f"{_percent(column.filled, rows)} filled · {column.distinct:,} different"
    if column.kind == "category":
        body = _bars(top := column.spread[:_TOP_VALUES])
        if more := column.distinct - len(top):
            body += f"<p>and {more:,} more</p>"
    elif column.timeline:
        body = _histogram(column.spread, (column.timeline.first, column.timeline.last))
    elif column.numbers:
        low, median, high = map(written, column.numbers)
        body = _histogram(column.spread, (low, f"median {median}", high))
    else:
        body = f"<blockquote>{escape(column.example)}</blockquote>"
        body += _histogram(column.spread, (f"{column.mean_words:,.0f} words on average",))
    return _section(column.name, about, body, column.kind)


def over_time(name: str, timeline: Timeline) -> None:
    periods, counts = zip(*timeline.rows, strict=True)
    style = _FORMATS[timeline.period]
    bars = go.Bar(
        x=periods,
        y=counts,
        xperiod=_STEPS[timeline.period],
        xperiodalignment="start",
        marker_color=charts.BLUE,
        hovertemplate=f"%{{x|{style}}}: %{{y:,}}<extra></extra>",
    )
    figure = go.Figure(bars).update_xaxes(type="date", tickformat=style)
    if len(periods) <= 6:  # Plotly would put ticks between so few bars.
        figure.update_xaxes(tickvals=periods)
    title = f"Rows each {timeline.period}"
    with st.container(border=True, gap=None):
        st.html(f'<div class="wb-file-title">{_heading(title, f"By “{name}”", "")}</div>')
        charts.show(figure, title, "drop-timeline", height=220)


def _section(title: str, about: str, body: str, kind: str = "") -> str:
    return f"<section>{_heading(title, about, kind)}{body}</section>"


def _heading(title: str, about: str, kind: str) -> str:
    badge = f'<small class="{kind}">{kind}</small>' * bool(kind)
    return f"<header><strong>{escape(title)}</strong>{badge}</header><p>{escape(about)}</p>"


def _bars(counts: Counts) -> str:
    most = max(count for _, count in counts)
    return "".join(
        f'<div class="wb-file-bar" style="--share: {count / most:.1%}" title="{escape(name)}">'
        f"<span>{escape(name)}</span><span>{count:,}</span></div>"
        for name, count in counts
    )


def _histogram(counts: Counts, axis: Sequence[str] = ()) -> str:
    if not counts:
        return ""
    most = max(count for _, count in counts)
    bars = "".join(
        f'<i style="--share: {max(count / most, 0.02 * bool(count)):.1%}" '
        f'title="{escape(name)}: {count:,}"></i>'
        for name, count in counts
    )
    described = escape("; ".join(f"{name}: {count:,}" for name, count in counts if count))
    ends = axis or dict.fromkeys([counts[0][0].split(" to ")[0], counts[-1][0].split(" to ")[-1]])
    labels = "".join(f"<span>{escape(end)}</span>" for end in ends)
    drawn = f'<div class="wb-file-histogram" role="img" aria-label="{described}">{bars}</div>'
    return f"{drawn}<footer>{labels}</footer>"


def _range(timeline: Timeline) -> str:
    return " – ".join(dict.fromkeys([timeline.first, timeline.last]))


def _percent(part: int, whole: int) -> str:
    """Never round to all or to none."""
    share = part / whole
    return "over 99%" if 0.99 < share < 1 else "under 1%" if 0 < share < 0.01 else f"{share:.0%}"
