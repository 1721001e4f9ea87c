"""A product's offers with their differing words marked, beside the product that is most like it."""

import math
from collections.abc import Mapping
from html import escape

from core.errors import counted
from core.tasks.match.product_results import Card, ShownOffer
from pages.views.match.score_parts import score_parts

_MOST_OFFERS, _MOST_OF_NEIGHBOUR, _KEYS = 30, 4, 9
_LEGEND = {"spare": "most offers lack it", "conflict": "a size or variant that differs"}


def product_card(card: Card) -> str:
    """Return the card's HTML, in which all of the user's text is escaped."""
    can_split = len(card.offers) > 1
    offers = [
        _offer(offer, _split_button(number, offer) * can_split)
        for number, offer in enumerate(card.offers[:_MOST_OFFERS], 1)
    ]
    heading = f"Product {card.product:,}: {counted(len(card.offers), 'offer')}"
    heading += ", the least certain first" * can_split
    html = _section(heading, offers, len(card.offers))
    if card.neighbour:
        merge = '<button value="merge">Merge the two<kbd aria-hidden="true">M</kbd></button>'
        shown = [_offer(offer, "") for offer in card.neighbour[::-1][:_MOST_OF_NEIGHBOUR]]
        footer = f'<div class="wb-offer"><div>{_why(card.parts, "the same")}</div>{merge}</div>'
        heading = f"Another product like it: {counted(len(card.neighbour), 'offer')}"
        html += _section(heading, shown, len(card.neighbour), footer)
    kinds = "".join(f'<span class="wb-word {k}">{name}</span>' for k, name in _LEGEND.items())
    return f'{html}<p class="wb-muted">{kinds}</p>'


def _section(heading: str, offers: list[str], count: int, footer: str = "") -> str:
    more = f'<p class="wb-muted">And {count - len(offers):,} more.</p>' * (count > len(offers))
    return f'<section><p class="wb-muted">{heading}</p>{"".join(offers)}{more}{footer}</section>'


def _split_button(number: int, offer: ShownOffer) -> str:
    key = f'<kbd aria-hidden="true">{number}</kbd>' * (number <= _KEYS)
    return f'<button value="split" data-row="{offer.row}">Split off{key}</button>'


def _offer(offer: ShownOffer, button: str) -> str:
    words = " ".join(
        escape(word) if mark == "same" else f'<span class="wb-word {mark}">{escape(word)}</span>'
        for word, mark in offer.words
    )
    price = "" if math.isnan(offer.price) else f"{offer.price:,.2f} {escape(offer.currency)}"
    return (
        f'<div class="wb-offer"><span class="seller">{escape(offer.seller)}</span>'
        f"<div>{words}{_why(offer.parts, 'to belong')}</div>"
        f'<span class="price">{price}</span>{button}</div>'
    )


def _why(parts: Mapping[str, float], claim: str) -> str:
    if not parts:
        return ""
    chance = min(max(0.5 + math.tanh(sum(parts.values()) / 2) / 2, 0.01), 0.99)
    return f"<details><summary>{chance:.0%} likely {claim}</summary>{score_parts(parts)}</details>"
