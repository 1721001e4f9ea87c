"""Telling hard-wrapped prose from a text a line, and undoing the wrapping."""

import re
from itertools import pairwise

from core.files.hyphens import mend_hyphens

_SENTENCE_END = re.compile(r"""[.!?。！？।]["'”’)]*$""")
_SENTENCE_BREAK = re.compile(r"""[.!?।]["'”’)]* \S|[。！？]\S""")


def is_hard_wrapped(text: str) -> bool:
    """True when lines end because they are full, and sentences run on across them."""
    middle = max(0, len(text) // 2 - 100_000)  # Past the title page and the contents.
    lines = [line.rstrip() for line in text[middle : middle + 200_000].split("\n")]
    breaks = [(line, after) for line, after in pairwise(lines) if line and after.strip()]
    if len(breaks) < 3:
        return False
    lengths = sorted(len(line) for line, _ in breaks)
    width = lengths[int(0.95 * len(lengths))]
    if not 30 <= width <= 135:
        return False
    full = sum(len(line) + len(after.split()[0][:20]) >= 0.82 * width for line, after in breaks)
    closed = sum(bool(_SENTENCE_END.search(line)) for line, _ in breaks)
    has_sentences = any(_SENTENCE_BREAK.search(line) for line, _ in breaks)
    has_paragraphs = "" in lines[1:-1]
    is_prose = (has_sentences or has_paragraphs) and closed < 0.5 * len(breaks)
    return is_prose and full >= 0.7 * len(breaks)


def unwrap(text: str) -> list[str]:
    """Paragraphs, with the words that are broken at a line's end mended."""
    paragraphs = re.split(r"\n\s*\n", mend_hyphens(text))
    return [" ".join(paragraph.split()) for paragraph in paragraphs]
