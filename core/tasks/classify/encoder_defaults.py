"""Choosing the frozen encoder, and how much of it to run, for the data."""

from pydantic import JsonValue

from core.tasks.classify.decoders import Decoder, OneClass, Rating
from core.tasks.classify.rejection import MANY_CLASSES

_MOST_WORDS = {12: 80_000, 8: 130_000, 6: 190_000}  # By layers. On more, the last are too slow.


def encoder_defaults(size: int, decoder: Decoder, preset: str) -> dict[str, JsonValue]:
    affordable = (n for n, most in _MOST_WORDS.items() if size <= most or preset == "thorough")
    layers = next(affordable, 4)
    if decoder.kind == Rating.kind:  # The lowest layers know a text's subject, but not its tone.
        return {"layers": max(layers, 8)}
    if decoder.kind == OneClass.kind and len(decoder.labels) >= MANY_CLASSES:
        # Its six layers were trained to tell near subjects apart, and so also tell a stranger.
        return {"english": "minilm", "likeness": "subject", "layers": max(layers, 6)}
    return {"layers": layers}
