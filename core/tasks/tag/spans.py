"""Tags as spans. Inside Wordbench, every scheme with prefixes becomes BIO."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

OUTSIDE = "O"
# BIO, and the schemes that also mark a span's last token (E or L) and a lone one (S or U).
PREFIXED = re.compile(r"([BIELSU])(?:[-_](.+))?", flags=re.IGNORECASE)
_AS_BIO = str.maketrans("ELSU", "IIBB")


class Span(NamedTuple):
    kind: str
    start: int
    end: int  # One past its last token.


def is_bio(tags: Collection[str]) -> bool:
    return all(tag == OUTSIDE or tag[:2] in ("B-", "I-") for tag in tags)


def fits_bio(tag: str) -> bool:
    """Return whether a tag has a scheme's prefix, or is the outside tag in any spelling."""
    return tag in (OUTSIDE, "o", "0") or bool(PREFIXED.fullmatch(tag))


def as_bio(tag: str) -> str:
    if (found := PREFIXED.fullmatch(tag)) is None:
        return OUTSIDE
    return f"{found[1].upper().translate(_AS_BIO)}-{found[2] or 'span'}"


def may_follow(previous: str, tag: str) -> bool:
    return not tag.startswith("I-") or previous in (tag, f"B{tag[1:]}")


def repaired(tags: Sequence[str]) -> list[str]:
    """Start a span at any I- tag that continues nothing, as the CoNLL scorer does."""
    before = [OUTSIDE, *tags]
    return [t if may_follow(before[n], t) else f"B{t[1:]}" for n, t in enumerate(tags)]


def spans_of(tags: Sequence[str]) -> list[Span]:
    """Find a sentence's spans. With plain tags, a span is a run of one tag."""
    spans: list[Span] = []
    for position, tag in enumerate(tags):
        kind = tag[2:] if tag[:2] in ("B-", "I-") else tag
        continues = spans and (spans[-1].kind, spans[-1].end) == (kind, position)
        if continues and not tag.startswith("B-"):
            spans[-1] = spans[-1]._replace(end=position + 1)
        elif tag != OUTSIDE:
            spans.append(Span(kind, position, position + 1))
    return spans


def to_bio(tags: Sequence[str], *, by_token: bool) -> list[str]:
    """Mark where the spans of plain tags begin. Word classes begin anew at every token."""
    bio = [OUTSIDE] * len(tags)
    for kind, start, end in spans_of(tags):
        bio[start:end] = [
            f"{'B' if by_token or n == start else 'I'}-{kind}" for n in range(start, end)
        ]
    return bio
