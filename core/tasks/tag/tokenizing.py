"""Tokenizing raw text in the way that the training file was tokenized."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, pairwise

from core.text.tokenizer import SIGNED, Tokenizer, sentences

Offsets = tuple[int, int]  # Where a token starts and ends in its text.

_NON_SPACE = re.compile(r"\S+")
_ADDRESS = re.compile(r"(https?://|www\.)\S*[\w/]|[\w.+-]+@[\w-]+(\.[\w-]+)+")
_CLITIC = re.compile(r"(?<=\w)(n['’]t|['’]\w{1,2})$", flags=re.IGNORECASE)
_LONGEST_UNSPLIT = 40  # Words. A product's title has full stops that end no sentence.
_MOST_JOINED, _LONGEST_ADDRESS = 12, 500


def keeps_signs(tokenized: Iterable[Sequence[str]]) -> bool:
    """Return whether names such as C# are one token at least as often as they are two."""
    whole = split = 0
    for tokens in tokenized:
        whole += sum(token[-1] in "+#" and bool(SIGNED.search(token)) for token in tokens)
        split += sum(
            sign in ("+", "++", "#") and len(name) == 1 and name.isalpha()
            for name, sign in pairwise(tokens)
        )
    return whole >= split


class TrainedTokenizer:
    """Files differ on "t-shirt", "#tag" and "don't", so this follows the training file."""

    def __init__(self, counts: Mapping[str, int], tokenizer: Tokenizer) -> None:
        self.known = {token.lower() for token in counts}
        self._segments, self._only_spaces = tokenizer.segments, tokenizer.kind == "spaces"
        within = Counter[str]()
        for token, count in counts.items():
            if any(map(str.isalnum, token)):
                within.update({mark: count for mark in token if not mark.isalnum()})
        self._joiners = {mark for mark, count in within.items() if count >= counts.get(mark, 0)}

    def sentences(self, text: str) -> list[list[Offsets]]:
        is_whole = self._only_spaces or len(text.split()) <= _LONGEST_UNSPLIT
        parts = text.splitlines(keepends=True) if is_whole else sentences(text)
        # Not inside a web address, where a question mark ends nothing.
        ends = [n for n in accumulate(map(len, parts)) if not "!" <= text[n - 1] <= "~"]
        bounds = pairwise([0, *ends, len(text)])
        return [found for start, end in bounds if (found := [*self._offsets(text, start, end)])]

    def _offsets(self, text: str, start: int, end: int) -> Iterator[Offsets]:
        pieces = list(_NON_SPACE.finditer(text, start, end))
        for piece in pieces:
            is_last = piece is pieces[-1]
            tokens = [piece[0]] if self._only_spaces else self._tokens(piece[0], is_last)
            yield from pairwise(accumulate(map(len, tokens), initial=piece.start()))

    def _tokens(self, piece: str, is_last: bool) -> list[str]:
        if address := _ADDRESS.search(piece[:_LONGEST_ADDRESS]):
            before, after = piece[: address.start()], piece[address.end() :]
            return [*self._segments(before), address[0], *self._segments(after)]
        segments, tokens = self._segments(piece), []
        # "No." is an abbreviation in the file, but seldom at the end of a sentence.
        stop = [segments.pop()] if is_last and len(segments) > 1 and segments[-1] == "." else []
        while segments:
            sizes = range(min(len(segments), _MOST_JOINED), 1, -1)
            size = next((n for n in sizes if self._is_one_token(segments[:n])), 1)
            tokens += self._without_clitic("".join(segments[:size]))
            del segments[:size]
        return tokens + stop

    def _is_one_token(self, segments: list[str]) -> bool:
        marks = {segment for segment in segments if not any(map(str.isalnum, segment))}
        is_joined = bool(marks) and marks <= self._joiners and segments[-1] not in marks
        return is_joined or "".join(segments).lower() in self.known

    def _without_clitic(self, token: str) -> list[str]:
        found = None if token.lower() in self.known else _CLITIC.search(token)
        if found and found[0].lower().replace("’", "'") in self.known:
            return [token[: found.start()], found[0]]
        return [token]
