"""A column of texts: its language, lengths, repeats and commonest words."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.data.collection.languages import FUNCTION_WORDS
from core.overview.histogram import histogram
from core.overview.sampling import MOST_ROWS, some_rows
from core.tasks.topics.cleaning import VAGUE_WORDS
from core.text.tokenizer import Tokenizer

words_of = Tokenizer(punctuation=False)

_MOST_CHARACTERS = 3_000_000
_FEWEST_ROWS = 100
_COMMONEST, _MOST_REPEATED = 12, 5
_PROSE_SHARE = 0.18  # Of function words. Lists of names have under a tenth.
_FEWEST_FUNCTION_WORDS, _CLEAR_LEAD = 8, 3


@dataclass(frozen=True)
class Texts:
    column: str
    count: int
    words: int  # An estimate, if there is a `sample`.
    language: str | None
    function_share: float
    median_words: float
    lengths: list[tuple[str, int]]
    repeats: int  # Texts that an earlier one has said already, whatever the case and spacing.
    most_repeated: list[tuple[str, int]]
    commonest: list[tuple[str, int]]
    sample: str  # What was looked at, if not everything.


def describe_texts(column: str, cells: pd.Series) -> Texts:
    texts = cells[cells != ""]
    characters = int(texts.str.len().sum())
    fitting = max(_FEWEST_ROWS, _MOST_CHARACTERS * len(texts) // characters)
    some = texts.iloc[some_rows(len(texts), min(MOST_ROWS, fitting))].tolist()
    longest = max(_MOST_CHARACTERS // len(some), _MOST_CHARACTERS // _FEWEST_ROWS)
    longest = characters if characters <= _MOST_CHARACTERS else longest
    counts, lengths = Counter[str](), []
    for text in some:
        counts.update(words := words_of(text[:longest]))
        lengths.append(round(len(words) * max(1, len(text) / longest)))
    sample = [f"{len(some):,} of the {len(texts):,} texts, taken at random"] * (
        len(some) < len(texts)
    )
    if max(map(len, some)) > longest:
        sample.append(f"the first {longest:,} characters of each text")
    likeliest, rival = sorted(FUNCTION_WORDS, key=lambda name: -_uses(counts, name))[:2]
    is_sure = _is_sure(counts, likeliest, rival)
    repeats, most_repeated = _repeats(texts)
    return Texts(
        column=column,
        count=len(texts),
        words=round(sum(lengths) * characters / sum(map(len, some))),
        language=likeliest.capitalize() if is_sure else None,
        function_share=_uses(counts, likeliest) / max(counts.total(), 1),
        median_words=float(np.median(lengths)),
        lengths=histogram(np.array(lengths)),
        repeats=repeats,
        most_repeated=most_repeated,
        commonest=_commonest(counts, [likeliest] if is_sure else [likeliest, rival]),
        sample=", and ".join(sample),
    )


def _uses(counts: Counter[str], language: str, unless_in: str = "") -> int:
    return sum(counts[w] for w in FUNCTION_WORDS[language] - FUNCTION_WORDS.get(unless_in, set()))


def _is_sure(counts: Counter[str], language: str, rival: str) -> bool:
    """Ask for more than `guess_language`, which must name a stemmer for any list of products."""
    uses, listed = _uses(counts, language), FUNCTION_WORDS[language]
    is_prose = uses >= max(_FEWEST_FUNCTION_WORDS, _PROSE_SHARE * counts.total())
    leads = _uses(counts, language, rival) > _CLEAR_LEAD * _uses(counts, rival, language)
    # A language that has no list, such as Croatian, uses a few words of its neighbour's very often.
    is_varied = len(listed & counts.keys()) >= min(0.4 * len(listed), 30, uses**0.5)
    return is_prose and leads and is_varied


def _commonest(counts: Counter[str], languages: list[str]) -> list[tuple[str, int]]:
    function_words = frozenset[str]().union(*(FUNCTION_WORDS[name] for name in languages))
    function_words |= {word for name in languages for word in VAGUE_WORDS.get(name, "").split()}

    def says_something(word: str) -> bool:
        pieces = word.split("'")  # As in "we'll" and "c'est".
        is_function_word = word in function_words or (
            len(pieces) > 1 and all(piece in function_words or len(piece) < 3 for piece in pieces)
        )
        is_a_letter = len(word) == 1 and word.isascii()
        return any(map(str.isalpha, word)) and not is_function_word and not is_a_letter

    telling = [(word, n) for word, n in counts.items() if n > 1 and says_something(word)]
    return sorted(telling, key=lambda pair: (-pair[1], pair[0]))[:_COMMONEST]


def _repeats(texts: pd.Series) -> tuple[int, list[tuple[str, int]]]:
    keys = np.array([hash(" ".join(text.casefold().split())) for text in texts])
    _, firsts, counts = np.unique(keys, return_index=True, return_counts=True)
    top = np.lexsort((firsts, -counts))[:_MOST_REPEATED]
    most = [(texts.iloc[firsts[n]][:200], int(counts[n])) for n in top if counts[n] > 1]
    return len(texts) - len(counts), most
