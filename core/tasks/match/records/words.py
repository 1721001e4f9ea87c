"""Splitting a product's text into words, so that a model code stays in one piece."""

import re
import unicodedata
from enum import IntEnum
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from core.text.tokenizer import UNSPACED, Tokenizer

_TOKENIZER = Tokenizer(punctuation=False, signs=False)  # `signed_words` reads the signs.
_SIGNED = re.compile(r"(?<!\w)([a-z]\w*)(\++(?!\w)|\+{2,}|(?<!\w\w)#)", re.IGNORECASE)
_PARTS = re.compile(r"(?:[^/|;,()\[\]+&]|(?<=\d),(?=\d))+[/|;,()\[\]+&]*")
_HYPHENATED = re.compile(r"[^-–]+[-–]*")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
_DROPPED_PUNCTUATION = re.compile(r"[^a-z\d.]|(?<!\d)\.|\.(?!\d)|\.0+(?![\d.])")
_ACCENTS = re.compile(r"(?<=[a-zα-ω])[\u0300-\u036f]+")  # Greek drops them in capitals.
_UNSPACED_RUN = re.compile(f"[{UNSPACED}]+")
_NUMBER = re.compile(
    r"v?(\d{1,4}(?:\.\d+)*)(?:[a-z]{1,2}|[a-z]{0,2}[aeiou][a-z]*|[kmg]hz|[mg]bps)?"
)

COLOURS = """black white grey gray silver red blue green yellow orange pink purple brown beige gold
    navy teal cream ivory charcoal turquoise violet cyan magenta schwarz weiss grau silber blau grun
    gelb noir blanc gris rouge bleu vert jaune negro blanco rojo azul verde""".split()
# Further words that mark a variant: clothes' sizes, shades, scents, flavours and finishes.
OPTIONS = """xxs xs s m l xl xxl xxxl small medium large ochre sage rust olive khaki tan taupe sand
    stone mustard burgundy maroon coral mint lilac lavender plum indigo aqua rose blush bronze
    copper chrome brass oak walnut pine vanilla chocolate strawberry lemon lime cherry mango
    left right men mens women womens boys girls""".split()


class Word(NamedTuple):
    shown: str
    plain: str  # In lower case and without punctuation: PS-LX350H is pslx350h.


class Kind(IntEnum):
    WORD = 0
    NUMBER = 1  # 12, 2.5, 16gb, v5, cs3
    CODE = 2  # pslx350h, 1733536

    @classmethod
    def of(cls, plain: str) -> "Kind":
        if not any(map(str.isdigit, plain)):
            return cls.WORD
        return cls.NUMBER if len(plain) < 4 or _NUMBER.fullmatch(plain) else cls.CODE


def words_of(text: str) -> list[Word]:
    return list(chain.from_iterable(map(_split, text.split())))


def plain_text(text: str) -> str:
    return " ".join(word.plain for word in words_of(text))


def signed_words(text: str) -> dict[str, str]:
    """Return each word that bears a sign, by its plain form, as in {"c": "C++"}."""
    if "+" not in text and "#" not in text:
        return {}
    return {found[1].casefold(): found[0] for found in _SIGNED.finditer(text)}


def number_in(plain: str) -> str:
    """Return the number in a word, such as the 16 of 16gb or v16, or else an empty string."""
    found = _NUMBER.fullmatch(plain)
    return found[1] if found else ""


@lru_cache(maxsize=1 << 16)
def _split(piece: str) -> tuple[Word, ...]:
    if piece.isascii() and piece.isalnum():
        return (Word(piece, piece.lower()),)
    if not piece.isascii() and _UNSPACED_RUN.search(piece):  # A code may stand within a run.
        pieces = _UNSPACED_RUN.sub(r" \g<0> ", unicodedata.normalize("NFKC", piece)).split()
        if pieces != [piece]:
            return tuple(word for part in pieces for word in _split(part))
    words: list[Word] = []
    for part in _PARTS.findall(piece):
        is_code = any(map(str.isdigit, part))
        for shown in [part] if is_code else _HYPHENATED.findall(part):
            words += _plain_words(shown)
    return tuple(word for word in words if word.plain)


def _plain_words(shown: str) -> list[Word]:
    folded = shown.casefold()
    if not folded.isascii():
        folded = _ACCENTS.sub("", unicodedata.normalize("NFKD", re.sub("[™®©]", "", folded)))
        if any(letter.isalpha() and not letter.isascii() for letter in folded):
            tokens = _TOKENIZER.split_piece(folded)
            if len(tokens) > 1 and "-" not in shown:  # A script with no spaces.
                return [Word(token, token) for token in tokens]
            return [Word(shown, "".join(tokens))]
    return [Word(shown, _DROPPED_PUNCTUATION.sub("", _THOUSANDS.sub("", folded).replace(",", ".")))]
