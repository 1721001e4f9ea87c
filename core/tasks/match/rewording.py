"""Whether a record that keeps its id, but not its title, is still the same product."""

from rapidfuzz import fuzz

from core.tasks.match.words import words_of

_PROMOTIONS = frozenset(
    """new sale offer clearance bestseller updated discontinued neu angebot nouveau nouveaute promo
    nuevo oferta""".split()
)
_RESPELT = 75  # A long word that is this alike was corrected, and not replaced.


def is_same_name(old: str, new: str) -> bool:
    """Whether two titles differ only in case, spacing, word order and labels such as “NEW”."""
    ours, theirs = _words(old), _words(new)
    return sorted(ours) == sorted(theirs) or "".join(ours) == "".join(theirs)


def is_reworded(old: str, new: str) -> bool:
    """Whether words were only added, dropped or respelt. One that was replaced, as 12 by 18 or
    red by blue, makes another product."""
    ours, theirs = set(_words(old)), set(_words(new))

    def without_counterpart(words: set[str], others: set[str]) -> set[str]:
        return {word for word in words - others if not any(_is_respelt(word, o) for o in others)}

    dropped, added = without_counterpart(ours, theirs), without_counterpart(theirs, ours)
    return is_same_name(old, new) or (dropped != ours and not (dropped and added))


def _words(title: str) -> list[str]:
    words = [word.plain for word in words_of(title)]
    return [word for word in words if word not in _PROMOTIONS] or words


def _is_respelt(word: str, other: str) -> bool:
    return len(word) > 4 and (word + other).isalpha() and fuzz.ratio(word, other) >= _RESPELT
