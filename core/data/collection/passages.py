"""Cutting a long text into passages of about equal length, between sentences."""

import math

from core.text.tokenizer import sentences

_BYTES_IN_A_WORD = 8


def size_of(text: str) -> int:
    """Count a text's words, or estimate them from its length if its script has no spaces."""
    return max(len(text.split()), math.ceil(len(text.encode()) / _BYTES_IN_A_WORD))


def cut(text: str, most: int) -> list[str]:
    if len(text) <= 2 * most or size_of(text) <= most:
        return [text]
    pieces = [piece for sentence in sentences(text) for piece in _halved(sentence, most)]
    sizes = list(map(size_of, pieces))
    passages, size, left = [""], 0, sum(sizes)
    for piece, added in zip(pieces, sizes, strict=True):
        even_share = left / math.ceil(left / most)
        if size and (size + added > most or size + added / 2 > even_share):
            passages.append("")
            size, left = 0, left - size
        passages[-1] += piece
        size += added
    return [passage.strip() for passage in passages if passage.strip()] or [""]


def _halved(sentence: str, most: int) -> list[str]:
    if size_of(sentence) <= most:
        return [sentence]
    half = len(sentence) // 2
    middle = sentence.rfind(" ", half // 2, half) + 1 or half
    return _halved(sentence[:middle], most) + _halved(sentence[middle:], most)
