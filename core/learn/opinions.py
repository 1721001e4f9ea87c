"""Generated opinions, in which "not" turns a word round and what follows "but" wins."""

import random

_THINGS = "film food room staff music story hotel book".split()
_GOOD = "good great lovely fresh clever warm".split()
_BAD = "bad awful dull stale rude cold".split()
_DEGREES = ["", "", "very", "really", "quite"]
_OPENINGS = ["", "", "", "i think", "honestly"]
_ENDINGS = ["", "", "", "last night", "as usual", "in the end"]


def opinions(count: int, rng: random.Random) -> list[tuple[list[str], bool]]:
    """Make up opinions, and return each one's words and whether it is praise."""

    def clause(is_praise: bool) -> str:
        is_negated = rng.random() < 0.35
        word = rng.choice(_GOOD if is_praise != is_negated else _BAD)
        return f"the {rng.choice(_THINGS)} was {'not' * is_negated} {rng.choice(_DEGREES)} {word}"

    def opinion(is_praise: bool) -> list[str]:
        conceded = f"{clause(not is_praise)} but" * (rng.random() < 0.4)
        text = f"{rng.choice(_OPENINGS)} {conceded} {clause(is_praise)} {rng.choice(_ENDINGS)}"
        return text.split()

    return [(opinion(bool(number % 2)), bool(number % 2)) for number in range(count)]
