"""Texts that come with no tags, as sentences for people to tag."""

import hashlib
from collections.abc import Iterable

from core.errors import Notices
from core.tasks.tag.tokenizing import TrainedTokenizer
from core.text.tokenizer import Tokenizer, is_word

MOST_SENTENCES, _MOST_TOKENS = 10_000, 150


def sentences_to_tag(
    texts: Iterable[str], tokenizer: Tokenizer, seed: int, notices: Notices
) -> list[str]:
    """Return distinct sentences, in a random order that the files' own order does not change."""

    def lot(text: str) -> bytes:
        return hashlib.blake2b(f"{seed} {text}".encode(errors="replace"), digest_size=8).digest()

    splitter, found = TrainedTokenizer({}, tokenizer), set[str]()
    for text in sorted(set(filter(is_word, texts)), key=lot):
        if len(found) >= MOST_SENTENCES:
            notices.notes.append(f"The queue has a random {MOST_SENTENCES:,} of the sentences.")
            break
        for offsets in splitter.sentences(text):
            for start in range(0, len(offsets), _MOST_TOKENS):
                part = offsets[start : start + _MOST_TOKENS]
                found.add(" ".join(text[part[0][0] : part[-1][1]].split()))
    return sorted(filter(is_word, found), key=lot)[:MOST_SENTENCES]
