"""The one tokenizer: white space, then Unicode's word boundaries within each piece."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import Literal, Self

from icu4py.breakers import SentenceBreaker, WordBreaker

# Scripts that put no spaces between words: Thai, Lao, Myanmar, Khmer, kana and Han.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3000-\u30ff\u3400-\u9fff\uff00-\uffef"
_NEEDLESS_SPACE = re.compile(
    rf" (?=[.,;:!?%)\]}}”»…])(?!(?i:\.net))|(?<=[(\[{{“«$£€]) "
    rf"|(?<=[{UNSPACED}]) (?=[{UNSPACED}])"
)
_QUOTATION = re.compile(r'" ([^"]+) "')
_SPACED_HYPHEN = re.compile(r"(?<=\w) - (?=\w)")
# Curly apostrophes become straight; soft hyphens, direction marks and the like are dropped.
_TYPOGRAPHY = str.maketrans("’‘\u200b", "'' ", "\u00ad\u200e\u200f\u2060\ufeff")
_LATIN = "a-zß-öø-ɏ"
# Where a sign is part of a name. It is none in "a+b", "18+" or "order# 12".
SIGNED = re.compile(
    rf"""[{_LATIN}]\d*(?:[+＋]{{2,}}|[+＋](?![{_LATIN}\d]))  # C++17, A+++, S21+, Disney+
    | (?<![{_LATIN}\d])[a-z][#＃♯♭](?![#＃])  # C#, B♭
    | (?<![\w-])(?:ab|[a-fo])[-−](?![\w-])  # Grades and blood groups: B-, AB-
    | (?<![{_LATIN}\d.])\.net(?![{_LATIN}])""",
    flags=re.IGNORECASE | re.VERBOSE,
)
# Any match of SIGNED has one of this, which is ten times as quick to look for.
_SIGN = re.compile(r"[-−+＋#＃♯♭.](?:(?<=[+＋])|(?<=\w[#＃♯♭])|(?<=\w[-−])(?!\w)|(?<=\.)(?i:net))")
# Most pieces that are no bare word are this, which needs none of Unicode's rules.
_PUNCTUATED_WORD = re.compile(r"""([(\["']*)([A-Za-z]+)([.,;:!?)\]"']*)""")
_PLAIN_SIGNS = str.maketrans("♯−", "#-")


@dataclass(frozen=True)
class Tokenizer:
    kind: Literal["unicode", "spaces"] = "unicode"
    lowercase: bool = True
    punctuation: bool = True
    signs: bool = True  # Whether C# and C++ are words. A model that was stored without it has C.

    def __call__(self, text: str) -> list[str]:
        return [token for piece in text.split() for token in _cached_split(self, piece)]

    def split_piece(self, piece: str) -> Sequence[str]:
        """Return the tokens in a piece of text that has no white space."""
        if self.kind == "spaces":
            return (piece,) if piece else ()
        if self.lowercase:
            piece = piece.lower()
        if piece.isascii() and piece.isalpha():
            return (piece,)
        if plain := _PUNCTUATED_WORD.fullmatch(piece):
            before, word, after = plain.groups()
            return (*before, word, *after) if self.punctuation else (word,)
        # NFKC also undoes ligatures and full-width letters.
        piece = unicodedata.normalize("NFKC", piece).translate(_TYPOGRAPHY)
        segments = self.segments(piece.lower() if self.lowercase else piece)
        if self.signs and not piece.isascii():
            segments = [s.translate(_PLAIN_SIGNS) if is_word(s) else s for s in segments]
        # Unicode glues underscores to words, but plain-text books write _emphasis_ with them.
        tokens = (segment.strip().strip("_") or segment.strip() for segment in segments)
        return [token for token in tokens if is_word(token) or (token and self.punctuation)]

    def segments(self, text: str) -> list[str]:
        """Cut a text at its words' boundaries. Joined again, the segments are the text."""
        segments = list(WordBreaker(text, "und"))
        names = SIGNED.finditer(text) if self.signs and _SIGN.search(text) else ()
        if not (inside := {n for name in names for n in range(name.start() + 1, name.end())}):
            return segments
        bounds = (n for n in accumulate(map(len, segments), initial=0) if n not in inside)
        return [text[start:end] for start, end in pairwise(bounds)]

    def join(self, tokens: Sequence[str]) -> str:
        """Join tokens back into readable text."""
        text = " ".join(tokens)
        if self.kind == "spaces":
            return text
        text = _QUOTATION.sub(r'"\1"', text)
        return _SPACED_HYPHEN.sub("-", _NEEDLESS_SPACE.sub("", text))

    def to_strings(self) -> list[str]:
        flags = [name for name in ("lowercase", "punctuation", "signs") if getattr(self, name)]
        return [self.kind, *flags]

    @classmethod
    def from_strings(cls, strings: list[str]) -> Self:
        kind: Literal["unicode", "spaces"] = "spaces" if "spaces" in strings else "unicode"
        return cls(kind, "lowercase" in strings, "punctuation" in strings, "signs" in strings)


_cached_split = lru_cache(maxsize=1 << 17)(Tokenizer.split_piece)


def sentences(text: str) -> list[str]:
    """Split a text into sentences by Unicode's rules, under which a newline ends one too."""
    return list(SentenceBreaker(text, "und"))


def is_word(token: str) -> bool:
    return any(map(str.isalnum, token))
