"""The words of a product description, which keep a model code in one piece."""

from functools import lru_cache
from typing import NamedTuple

from core.text.tokenizer import Tokenizer

_TOKENIZER = Tokenizer(punctuation=False)


class Word(NamedTuple):
    shown: str
    plain: str  # In lower case and without punctuation: PS-LX350H is pslx350h.


def words_of(text: str) -> list[Word]:
    return [word for piece in text.split() for word in _split(piece)]


def plain_text(text: str) -> str:
    return " ".join(word.plain for word in words_of(text))


@lru_cache(maxsize=1 << 17)
def _split(piece: str) -> tuple[Word, ...]:
    tokens = _TOKENIZER.split_piece(piece)
    if len(tokens) > 1 and not piece.isascii() and "-" not in piece:  # A script with no spaces.
        return tuple(Word(token, token) for token in tokens)
    return (Word(piece, "".join(tokens)),) if tokens else ()
