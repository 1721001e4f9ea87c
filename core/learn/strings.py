"""A list of short strings, and how far others resemble it."""

from collections.abc import Sequence

from core.errors import InputError, some_of

LONGEST = 16
DRAWN = 300  # The samples that a model is judged by, each time.
_FEWEST, _MOST, _MOST_LETTERS = 30, 5000, 150


def listed(text: str) -> list[str]:
    """Read a list of strings, one on each line or all on one with commas."""
    parts = text.strip().split("\n" if "\n" in text.strip() else ",")
    strings = sorted({" ".join(part.lower().split()) for part in parts} - {""})
    if long := [string for string in strings if len(string) > LONGEST]:
        cause = f"some have over {LONGEST} characters ({some_of(s[:40] for s in long)})"
    elif not _FEWEST <= len(strings) <= _MOST:
        cause = f"it has {len(strings):,} different ones, and needs from {_FEWEST} to {_MOST:,}"
    elif len(letters := set("".join(strings))) > _MOST_LETTERS:
        cause = f"it uses {len(letters):,} different characters, and {_MOST_LETTERS} are the most"
    else:
        return strings
    raise InputError("The list", cause, "Give short strings, such as names, one on each line.")


def judged(samples: Sequence[str], real: Sequence[str]) -> dict[str, float]:
    """Return the shares of samples that are `distinct`, of those that are `new` to the list, and
    of their letter trigrams, ends included, that are `plausible` because the list has them."""
    known, triples = set(_triples(real)), _triples(samples)
    return {
        "distinct": len(set(samples)) / len(samples),
        "new": len(set(samples) - set(real)) / len(set(samples)),
        "plausible": sum(triple in known for triple in triples) / max(len(triples), 1),
    }


def _triples(strings: Sequence[str]) -> list[str]:
    return [f"\n{s}\n"[n : n + 3] for s in strings for n in range(len(s))]
