"""A text of the queue, as the browser shows it."""

from html import escape

from core.errors import some_of
from core.tasks.classify.labelling.results import Card
from pages.widgets import text

_DIGITS = 9
_OPENING, _LONGEST_CELL, _MOST_CELLS = 120, 300, 12
_RANDOM = "Drawn at random to measure the accuracy. The guess is hidden, so that it can't sway you."


def for_the_browser(card: Card) -> dict[str, object]:
    likeliest = [name for name in card.choices[:_DIGITS] if name in card.chances]
    return {
        "key": card.key,
        "html": _heading(card) + text.shaded(card.words, largest=1, gap="") + _details(card),
        "opening": card.text[:_OPENING],
        "isAudit": card.is_audit,
        "guess": card.guess,
        "chances": [(name, min(card.chances[name], 0.99)) for name in likeliest],
    }


def _heading(card: Card) -> str:
    if card.guess:
        said = f"The model guesses <strong>{escape(card.guess)}</strong>."
    else:
        said = _RANDOM if card.is_audit else "The model has yet to learn the new classes."
    if card.earlier:
        parts = some_of(f"“{name}”" for name in card.earlier)
        said += escape(f" You gave it a class that has since been split into {parts}.")
    return f'<p class="wb-muted">{said}</p>'


def _details(card: Card) -> str:
    cells = (
        f"<dt>{escape(column)}</dt><dd>{escape(cell[:_LONGEST_CELL])}</dd>"
        for column, cell in list(card.details.items())[:_MOST_CELLS]
    )
    return f"<dl>{''.join(cells)}</dl>"
