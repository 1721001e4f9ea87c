"""Undoing the line breaks of hard-wrapped prose, and mending the words that they split."""

import re
from collections import Counter
from collections.abc import Container
from functools import cache, cached_property
from itertools import pairwise

PAGE_BREAK = "\f"
_WORD = r"[^\W\d_]+"
_BROKEN = re.compile(
    r"""(?<![^\W_])(?P<head>[^\W_]+)(?P<hyphen>[-‐\xad])[ \t]*
    (?P<gap>(?:\n[ \d]*)*\f(?:[ \d]*\n)*|\n)[ \t]*  # A page's number may come between.
    (?P<tail>[^\W_]+)(?P<rest>\S*)[ \t]*(?P<end>\n?)""",
    flags=re.VERBOSE,
)
_LINE_END_HYPHEN = re.compile(r"[-‐\xad][ \t]*[\n\f]")
_CONJUNCTIONS = frozenset("and or und oder bzw et ou".split())  # As in "pre- and post-war".
# Languages that hyphenate many compounds in lower case. Others mostly write them as one word.
_DICTIONARIES = ("en", "fr")
_KNOWN_SHARE, _SAMPLED_WORDS = 0.6, 300
_SENTENCE_END = re.compile(r"""[.!?。！？।]["'”’)]*$""")
_SENTENCE_BREAK = re.compile(r"""[.!?।]["'”’)]* \S|[。！？]\S""")


def is_hard_wrapped(text: str) -> bool:
    """Return whether lines end because they are full, and sentences run on across them."""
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
    paragraphs = re.split(r"\n\s*\n", mend_hyphens(text))
    return [" ".join(paragraph.split()) for paragraph in paragraphs]


def mend_hyphens(text: str) -> str:
    """Move the second half of each broken word up to its first. Lines and pages stay apart."""
    if not _LINE_END_HYPHEN.search(text):
        return text
    spelling = _Spelling(_BROKEN.sub(r" \g<rest> ", text).lower())

    def mended(parts: re.Match[str]) -> str:
        head, tail, gap = parts["head"], parts["tail"], parts["gap"]
        is_compound = text.endswith("-", 0, parts.start()) or bool(re.match(r"-\w", parts["rest"]))
        joint = "" if parts["hyphen"] == "\xad" else spelling.joint(head, tail, is_compound)
        end = "" if gap == "\n" else parts["end"]  # Or a line of one half would be left blank.
        return f"{head}{joint}{tail}{parts['rest']}{gap}{end}"

    return _BROKEN.sub(mended, text)


class _Spelling:
    """Looks words up in the rest of the text first, and then in its language's dictionary."""

    def __init__(self, text: str) -> None:
        self._words = Counter(re.findall(_WORD, text))
        self._compounds = Counter(re.findall(rf"\b({_WORD})[-‐](?=({_WORD}))", text))

    def joint(self, head: str, tail: str, is_compound: bool) -> str:
        """Return what belongs between two halves: nothing, a hyphen, or a hyphen and a space."""
        halves, whole = (head.lower(), tail.lower()), (head + tail).lower()
        changes_case = not tail.isupper() if head.isupper() else tail[0].isupper()
        if self._compounds[halves] or self._words[whole]:
            return "-" if self._compounds[halves] > self._words[whole] else ""
        # No typesetter breaks a number, or leaves one letter on a line.
        if not whole.isalpha() or min(map(len, halves)) == 1 or changes_case:
            return "-"
        if whole in self._dictionary:
            return ""
        if tail in _CONJUNCTIONS and not is_compound:
            return "- "
        are_words = all(half in self._dictionary or half in self._words for half in halves)
        return "-" if is_compound or (are_words and self._dictionary != ()) else ""

    @cached_property
    def _dictionary(self) -> Container[str]:
        sample = [word for word, _ in self._words.most_common() if len(word) > 3][:_SAMPLED_WORDS]
        for words in map(_words_of, _DICTIONARIES):
            if sum(word in words for word in sample) >= _KNOWN_SHARE * len(sample):
                return words
        return ()


@cache
def _words_of(language: str) -> Container[str]:
    from spellchecker import SpellChecker

    return frozenset(SpellChecker(language=language).word_frequency.dictionary)
