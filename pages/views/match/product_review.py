"""Going through the products: splitting offers off, merging groups, and learning from that."""

from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Literal

import streamlit as st

from core.errors import counted
from core.runs.run import StoredRun
from core.tasks.match.product_results import Action, ProductResults
from pages.views.match.product_card import product_card
from pages.views.match.review import learn_button
from pages.widgets import inputs, text
from pages.widgets.deck import Deck, Press, take_presses

_CARDS_AHEAD, _MOST_FOUND = 3, 50
_BUTTONS = "".join(
    f'<button value="{action}">{title}<kbd aria-hidden="true">{key}</kbd></button>'
    for action, title, key in (
        ("confirm", "Right as it is", "Y"),
        ("skip", "Skip", "S"),
        ("undo", "Undo", "U"),
    )
)
_DECK = Deck(
    f'<div class="wb-buttons">{_BUTTONS}</div><div class="wb-card wb-product"></div>',
    Path(__file__).with_suffix(".js"),
)


class _Press(Press):
    action: Action | Literal["skip", "undo"]
    row: int | None = None  # An offer of the product on screen,
    other: int | None = None  # one of its neighbour,
    offer: int | None = None  # the one to split off,
    next: int | None = None  # and one of the product that took its place.


@dataclass
class _Visit:
    """Products are known by the row of one of their offers, since their numbers change."""

    on_screen: int | None = None
    beside: int | None = None
    asked: tuple[int | None, int | None] = (None, None)  # What the two searches last chose.
    skipped: set[int] = field(default_factory=set)
    message: str = ""


def review_products(run: StoredRun, results: ProductResults) -> None:
    visit = _caught_up(run, results)
    review = results.review
    doubtful, saved = int(review.queue["is_doubtful"].sum()), results.decisions
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("Are these offers one product?", anchor=False, width="stretch")
        learn_button(run, results, has_decisions=saved > 0)
    status = f"{counted(doubtful, 'product')} in doubt · {counted(saved, 'decision')} saved."
    text.paragraph(visit.message or "Those that could put most right come first.", status)
    place = st.container()
    with st.grid(2, min_column_width=300):
        asked = (
            _found(results, "Open a product", "open"),
            _found(results, "Set it beside", "beside"),
        )
    if asked != visit.asked:
        visit.on_screen = visit.on_screen if asked[0] in (None, visit.asked[0]) else asked[0]
        visit.beside, visit.asked = asked[1], asked

    shown = [] if visit.on_screen is None else [visit.on_screen]
    rows = [*shown, *review.next_rows([*visit.skipped, *shown], _CARDS_AHEAD)]
    cards = []
    for number, row in enumerate(rows):
        card = review.card(row, None if number else visit.beside)
        other = card.neighbour[0].row if card.neighbour else None
        cards.append({"row": row, "other": other, "html": product_card(card)})
    with place:
        data = {"cards": cards, "canUndo": results.to_undo() is not None}
        _DECK.draw(f"{run.id}-products-deck", data, partial(_save, run, results))
        if not cards:
            st.caption("No product is left to look at. You can still open any, below.")


def _found(results: ProductResults, label: str, name: str) -> int | None:
    """Draw a search, and return an offer of the product that is chosen among its results."""
    with st.container(gap="xsmall"):
        if not (words := inputs.line(label, name, placeholder="Some of its words, or an id")):
            return None
        found = results.products.table.loc[results.products.search(words)[:_MOST_FOUND]]
        if found.empty:
            st.caption("No offer has all of those words.")
            return None
        titles = {
            row: f"{title} · {counted(offers, 'offer')}"
            for row, title, offers in found[["row", "title", "offers"]].to_numpy()
        }
        key = f"{name}-{words}-{results.journal.size}"
        hint = f"Choose among {len(titles)}"
        return st.selectbox(
            f"{label}: results",
            titles,
            None,
            titles.__getitem__,
            key,
            placeholder=hint,
            label_visibility="collapsed",
        )


def _caught_up(run: StoredRun, results: ProductResults) -> _Visit:
    """Return this visit's place in the review, once every key pressed has been saved."""
    visit: _Visit = st.session_state.setdefault(f"{run.id}-products", _Visit())

    def act(press: _Press) -> None:
        visit.on_screen, visit.beside, visit.message = press.next, None, ""
        if press.action == "undo":
            visit.on_screen, visit.message = results.undo()
        elif press.row is not None and press.action == "skip":
            visit.skipped.add(press.row)
        elif press.offer is not None and press.row is not None:
            rest = [row for row in results.review.rows_with(press.offer) if row != press.offer]
            results.decide("split", press.offer)
            visit.on_screen, visit.message = int(rest[-1]) if rest else None, "Split off one offer."
        elif press.row is not None and press.action in ("merge", "confirm"):
            results.decide(press.action, press.row, press.other)
            if press.action == "merge":
                visit.on_screen, visit.message = press.row, "Merged the two."

    take_presses(f"{run.id}-products-deck", _Press, act)
    return visit


def _save(run: StoredRun, results: ProductResults) -> None:
    with text.refusals_shown():
        _caught_up(run, results)
