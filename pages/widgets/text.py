"""Showing users' text as text. Most of Streamlit reads Markdown, which can load remote images."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from html import escape

import pandas as pd
import streamlit as st

from core.errors import InputError
from core.runs.bounded import watched
from core.runs.run import StoredRun
from pages.widgets.wording import for_a_page

_BLUE, _ORANGE = "86, 180, 233", "230, 159, 0"
_KINDS = [
    _BLUE,
    _ORANGE,
    "0, 158, 115",
    "204, 121, 167",
    "240, 228, 66",
    "213, 94, 0",
    "150, 150, 150",
]
# Streamlit also acts on these after unescaping: links, :icons:, and arrows and dashes.
_SPECIAL = re.compile(r":(?=\S)|(?<=\w)@|(?i:www)(?=\.)|[-<](?=[->=])|[>~](?==)")


def plain(text: str) -> str:
    """Markdown that renders as exactly this text."""
    unlinked = _SPECIAL.sub("\\g<0>\u2060", " ".join(text.split()))
    return re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", unlinked)


def message(said: str) -> str:
    """Return Markdown for one of the library's messages, in the words of the page."""
    return plain(for_a_page(said, st.session_state.get("page")))


def refusal(problem: InputError) -> None:
    st.error(message(str(problem)), icon=":material/error:")


@contextmanager
def refusals_shown() -> Iterator[None]:
    """Show a refusal in place of the rest of the block, which a host's limits may also end."""
    try:
        with watched():
            yield
    except InputError as problem:
        refusal(problem)


def warnings(messages: Iterable[str]) -> None:
    for warning in dict.fromkeys(messages):
        st.warning(message(warning), icon=":material/warning:")


def notes(messages: Iterable[str]) -> None:
    if lines := list(map(message, dict.fromkeys(messages))):
        st.caption("  \n".join(lines))


def paragraph(text: str, opening: str = "") -> None:
    gap = "" if not opening or text.startswith(tuple(".,;:!?")) else " "
    st.html(f'<p class="wb-text"><strong>{escape(opening)}</strong>{gap}{escape(text)}</p>')


def quotations(texts: Iterable[str]) -> None:
    st.html("".join(f'<p class="wb-quotation">{escape(text)}</p>' for text in texts))


def with_marks(spans: Iterable[tuple[str, bool]], opening: str = "") -> None:
    """Running text, of which some spans are marked."""
    html = f"<strong>{escape(opening)}</strong>"
    for text, is_marked in spans:
        gap = "" if text.startswith(tuple(".,;:!?\n")) or html.endswith("\n") else " "
        style = f'class="against" style="background: rgba({_ORANGE}, 0.3)"'
        html += gap + (f"<span {style}>{escape(text)}</span>" if is_marked else escape(text))
    st.html(f'<p class="wb-text">{html}</p>')


def labelled(runs: Iterable[tuple[str, str]], kinds: Sequence[str]) -> None:
    """Running text, in which a span has its kind's colour and is followed by its name."""
    html = ""
    for text, kind in runs:
        if kind:
            colour = _KINDS[(kinds.index(kind) if kind in kinds else -1) % len(_KINDS)]
            named = f"{escape(text)} <small>{escape(kind)}</small>"
            html += f'<span style="background: rgba({colour}, 0.3)">{named}</span>'
        else:
            html += escape(text)
    st.html(f'<p class="wb-text">{html}</p>')


def highlighted(words: Sequence[tuple[str, float]], largest: float | None = None) -> None:
    st.html(shaded(words, largest))


def shaded(words: Sequence[tuple[str, float]], largest: float | None = None, gap: str = " ") -> str:
    """Return HTML in which a word is blue for a positive weight, orange and underlined for a
    negative one, and bold when that is strong. Pieces that have their own spaces need no `gap`."""
    largest = largest or max((abs(weight) for _, weight in words), default=0) or 1
    spans = []
    for word, weight in words:
        strength = min(abs(weight) / largest, 1)
        classes = "against" * (weight < -0.1 * largest) + " strong" * (strength > 0.6)
        colour = f"rgba({_BLUE if weight > 0 else _ORANGE}, {0.65 * strength:.2f})"
        style = f'class="{classes}" style="background: {colour}" title="{weight:.3g}"'
        spans.append(f"<span {style}>{escape(word)}</span>")
    return f'<p class="wb-text{" unspaced" * (not gap)}">{gap.join(spans)}</p>'


def bar(label: str, share: float, shown: str, as_html: Callable[[str], str] = escape) -> str:
    """HTML for a label and its value, on a bar as long as `share`."""
    end = f"{100 * min(max(share, 0), 1):.0f}%"
    fill = f"linear-gradient(to right, rgba({_BLUE}, 0.35) {end}, #8881 {end})"
    cells = f"<span>{as_html(label)}</span><span>{escape(shown)}</span>"
    return f'<div class="wb-bar" style="background: {fill}">{cells}</div>'


def weight_grid(weights: pd.DataFrame, description: str) -> None:
    """Draw a small heat map of weights from 0 to 1. Plotly would take a second to load."""
    rows = ["".join(f"<th>{escape(str(name))}</th>" for name in ["", *weights.columns])]
    for name, row in zip(weights.index, weights.to_numpy(), strict=True):
        cells = (f'<td style="background: rgba({_BLUE}, {w:.2f})">{w:.1f}</td>' for w in row)
        rows.append(f"<th>{escape(str(name))}</th>{''.join(cells)}")
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    st.html(f'<div class="wb-grid"><table aria-label="{description}">{body}</table></div>')


def chance(label: str, probability: float) -> str:
    """HTML for a bar of a model's probability, which is never rounded up to a certainty."""
    return bar(label, probability, f"{min(probability, 0.99):.0%}")


def cosine_bars(
    neighbours: Iterable[tuple[str, float]], as_html: Callable[[str], str] = escape
) -> None:
    if bars := [bar(word, cosine, f"{cosine:.2f}", as_html) for word, cosine in neighbours]:
        st.html("".join(bars))


def run_labels(runs: Iterable[StoredRun]) -> dict[str, str]:
    """Give each run's id a distinct label, since a select box tells options apart by theirs."""
    labels, seen = {}, Counter[str]()
    for run in runs:
        label = f"{run.manifest.name} · {run.manifest.created.astimezone():%d %b %H:%M}"
        seen[label] += 1
        labels[run.id] = label if seen[label] == 1 else f"{label} ({seen[label]})"
    return labels


def duration(seconds: float) -> str:
    if seconds < 55:
        return f"{max(5, 5 * round(seconds / 5))} seconds"
    if seconds < 90:
        return "a minute"
    return f"{seconds / 60:.0f} minutes" if seconds < 5400 else f"{seconds / 3600:.1f} hours"
