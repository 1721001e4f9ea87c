"""Function words that are used as names: the A of "vitamin A", and the IT of "IT support"."""

import re
from collections import Counter
from collections.abc import Callable, Container, Iterable

NAME_MARK = "\u02b9"  # A modifier letter, so the tokenizer keeps it in the word that it ends.

_GAPS = " \xa0\u202f-"  # What may lie between a word and its letter.
_WORD_END = r"(?![\w+#]|['’.]\w|[-−](?!\w))"
_LETTER_OR_CAPITALS = re.compile(rf"[\s(/\"“-]([^\W\d_]|[A-Z]{{2,4}}){_WORD_END}")
_LABEL = re.compile(rf"[{_GAPS}]([^\W\d_]\d*|ii+|II+){_WORD_END}")
_CLOSED = re.compile(r"\s*$| ?(?:[,;:!?)/]|\.(?![.\d]))")  # Not "a ..." or "a .45".
_NEXT_WORD = re.compile(rf"[{_GAPS}](\w+)")
_LETTERS = re.compile(r"[^\W\d_]+")
_OPERATORS = frozenset({"and", "or", "not"})
_LEAST_SURE_SHARE = 0.25
_LONGEST_WORD = 40


def words_before_letters(
    texts: Iterable[str], function_words: Container[str], stems: Callable[[list[str]], list[str]]
) -> frozenset[str]:
    """Find the stems after which a letter is often clearly a name. Where "vitamin d" occurs,
    the "a" of "vitamin a deficiency" is a name too."""
    seen, sure = Counter[str](), Counter[str]()
    for text in texts:
        for found in _LABEL.finditer(text):
            word = _word_before(text, found.start()).lower()
            if len(word) > 1 and word not in function_words:
                seen[word] += 1
                sure[word] += found[1].lower() not in function_words or _is_sure(text, found)
    surplus: dict[str, float] = {}
    for word, stem in zip(seen, stems(list(seen)), strict=True):
        surplus[stem] = surplus.get(stem, 0) + sure[word] - _LEAST_SURE_SHARE * seen[word]
    return frozenset(stem for stem, value in surplus.items() if value >= 0)


def with_names_marked(
    text: str, function_words: Container[str], takes_letters: Callable[[str], bool]
) -> str:
    """Put NAME_MARK after each function word that is a name where it stands."""
    padded = f" {text}"

    def marked(found: re.Match[str]) -> str:
        word = found[1].lower()
        if word not in function_words or word in _OPERATORS:
            return found[0]
        before = _word_before(padded, found.start()) if found[0][0] in _GAPS else ""
        if len(word) > 1:
            after = _NEXT_WORD.match(padded, found.end())
            is_name = not (before + (after[1] if after else "")).isupper()
        else:
            is_name = _is_sure(padded, found) or takes_letters(before)
        return found[0] + NAME_MARK * is_name

    return _LETTER_OR_CAPITALS.sub(marked, padded)[1:]


def _is_sure(text: str, letter: re.Match[str]) -> bool:
    """Return whether a letter must be a name: it ends a phrase, or is a capital inside one."""
    before, after = _word_before(text, letter.start()), _NEXT_WORD.match(text, letter.end())
    is_closed = _CLOSED.match(text, letter.end()) is not None
    if letter[1] in "iI":  # As a pronoun it does both.
        return is_closed and before.istitle()
    is_inside = bool(before) and letter[0][0] in _GAPS and after is not None and after[1].islower()
    return is_closed or (is_inside and letter[1].isupper())


def _word_before(text: str, end: int) -> str:
    backwards = _LETTERS.match(text[max(end - _LONGEST_WORD, 0) : end][::-1])
    return backwards[0][::-1] if backwards else ""
