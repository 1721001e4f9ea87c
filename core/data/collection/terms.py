"""Turning words into terms, and texts into counts of terms."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Self

import numpy as np
import Stemmer
from scipy import sparse

from core.data.collection.languages import FUNCTION_WORDS, NO_LANGUAGE
from core.data.collection.names import NAME_MARK, with_names_marked, words_before_letters
from core.data.collection.settings import CollectionSettings
from core.model import State
from core.text.stream import Numbering
from core.text.tokenizer import Tokenizer
from core.text.vocabulary import Vocabulary

_FUNCTION_MARK = "~"  # Keeps the function word "can" apart from the stem of "cans".
_ACCENT = re.compile(r"(?<=[a-z])[\u0300-\u036f]+")
_WITH_A_PLUS = re.compile(r"\b([^\W\d]\w+)\+(?![+\w])")
_ELISION = re.compile(r"^(?:[cdjlmnst]|qu|un|dell|all|dall|nell|sull)'")


@dataclass(frozen=True)
class Analyzer:
    """A word's term is its stem, in lower case and without accents."""

    tokenizer: Tokenizer
    language: str
    function_words: frozenset[str]
    # Stems such as "vitamin", after which a letter is a name. With None, no function word is one.
    before_letters: frozenset[str] | None = frozenset()

    @classmethod
    def of(cls, settings: CollectionSettings, language: str) -> Self:
        tokenizer = Tokenizer(settings.tokenizer, punctuation=False)
        return cls(tokenizer, language, FUNCTION_WORDS.get(language, frozenset()))

    def fitted_to(self, texts: Iterable[str]) -> Self:
        stems = words_before_letters(texts, self.function_words, self.terms)
        return replace(self, before_letters=stems)

    def with_names_marked(self, text: str) -> str:
        if (stems := self.before_letters) is None or not self.function_words:
            return text
        return with_names_marked(text, self.function_words, lambda word: _term(self, word) in stems)

    def unmarked(self, word: str) -> str:
        is_name = word.endswith(NAME_MARK) and word[:-1].lower() in self.function_words
        return word[:-1] if is_name else word

    def terms(self, words: Sequence[str]) -> list[str]:
        words = [word.lower() for word in words]
        if self.language in ("french", "italian", "catalan"):
            words = [_ELISION.sub("", word) or word for word in words]
        # English has no endings with accents, so résumé can get the stem of resume.
        stems = list(map(_plain, words)) if self.language == "english" else words
        if self.language != NO_LANGUAGE:
            stems = Stemmer.Stemmer(self.language, 0).stemWords(stems)  # One serves one thread.
        return [self._term_of(word, stem) for word, stem in zip(words, stems, strict=True)]

    def _term_of(self, word: str, stem: str) -> str:
        if word in self.function_words:
            return _FUNCTION_MARK + word
        name = self.unmarked(word)
        return name if name != word else _plain(stem or word)

    def count_words(self, texts: Sequence[str], index: dict[str, int]) -> sparse.csr_array:
        return count_words(list(map(self.with_names_marked, texts)), self.tokenizer, index)

    def __call__(self, text: str) -> list[str]:
        """Return a text's terms. Function words count only if it has no others: "The Who"."""
        terms = self.terms(self.tokenizer(self.with_names_marked(text)))
        if len(terms) == 1 and is_function_word(terms[0]) and self.before_letters is not None:
            return [terms[0], terms[0].removeprefix(_FUNCTION_MARK)]  # "it" may be meant as IT.
        return [term for term in terms if not is_function_word(term)] or terms


@lru_cache(maxsize=1 << 16)
def _term(analyzer: Analyzer, word: str) -> str:
    return analyzer.terms([word])[0]


def with_bare_names(text: str) -> str:
    """Follow a name such as Disney+ with the word itself, so that either finds it."""
    return _WITH_A_PLUS.sub(r"\1+ \1", text) if "+" in text else text


def is_function_word(term: str) -> bool:
    return term.startswith(_FUNCTION_MARK)


def _plain(word: str) -> str:
    if word.isascii():
        return word
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFD", word)))


def count_words(
    texts: Sequence[str], tokenizer: Tokenizer, index: dict[str, int]
) -> sparse.csr_array:
    """Return (texts, words) counts, and add each new word to `index`."""
    blocks = []
    for ids, bounds in Numbering(tokenizer, index).text_blocks(texts):
        cells = np.ones(len(ids), np.float32), ids.copy(), bounds.astype(np.int32)
        blocks.append(sparse.csr_array(cells, (len(bounds) - 1, len(index))))
        blocks[-1].sum_duplicates()
    for block in blocks:
        block.resize(block.shape[0], len(index))
    return sparse.vstack(blocks, format="csr")


def _as_shown(word: str) -> str:
    return word.removesuffix(NAME_MARK).upper() if word.endswith(NAME_MARK) else word


class Lexicon:
    """A lexicon holds a collection's terms, and the commonest spelling of each."""

    def __init__(self, analyzer: Analyzer, terms: Sequence[str], spellings: Sequence[str]) -> None:
        self.analyzer, self.terms, self.spellings = analyzer, Vocabulary(terms), list(spellings)

    @classmethod
    def counting(
        cls, fields: Mapping[str, Sequence[str]], analyzer: Analyzer
    ) -> tuple[Self, dict[str, sparse.csr_array]]:
        """Build the lexicon of some fields, and return it with their (texts, terms) counts."""
        index: dict[str, int] = {}
        counts = {name: analyzer.count_words(texts, index) for name, texts in fields.items()}
        for field in counts.values():
            field.resize(field.shape[0], len(index))
        words, totals = list(index), np.sum([c.sum(axis=0) for c in counts.values()], axis=0)
        terms = analyzer.terms(words)
        commonest = {term: word for _, word, term in sorted(zip(totals, words, terms, strict=True))}
        spellings = [_as_shown(commonest[term]) for term in sorted(commonest)]
        lexicon = cls(analyzer, sorted(commonest), spellings)
        merging = lexicon._merging(terms)
        return lexicon, {name: counts.pop(name) @ merging for name in fields}

    def count(self, texts: Sequence[str]) -> sparse.csr_array:
        index: dict[str, int] = {}
        counts = self.analyzer.count_words(texts, index)
        return counts @ self._merging(self.analyzer.terms(list(index)))

    def _merging(self, terms: list[str]) -> sparse.csr_array:
        """Return a (words, terms) matrix with a 1 at each word's term, if that is known."""
        columns = np.array([self.terms.index.get(term, -1) for term in terms], np.int32)
        rows = np.flatnonzero(columns >= 0).astype(np.int32)
        cells = np.ones(len(rows), np.float32), (rows, columns[rows])
        return sparse.csr_array(cells, (len(terms), len(self.terms)))

    @cached_property
    def is_content(self) -> np.ndarray:
        return np.array([not is_function_word(term) for term in self.terms.words], bool)

    def only(self, columns: np.ndarray) -> Self:
        terms = [self.terms.words[n] for n in columns]
        return type(self)(self.analyzer, terms, [self.spellings[n] for n in columns])

    def state(self) -> State:
        strings = {
            "terms": self.terms.words,
            "spellings": self.spellings,
            "tokenizer": self.analyzer.tokenizer.to_strings(),
            "language": [self.analyzer.language],
            "function_words": sorted(self.analyzer.function_words),
        }
        stems = self.analyzer.before_letters
        return State({}, strings if stems is None else strings | {"before_letters": sorted(stems)})

    @classmethod
    def restore(cls, state: State) -> Self:
        strings = state.strings
        tokenizer, language = Tokenizer.from_strings(strings["tokenizer"]), strings["language"][0]
        stems = frozenset(strings["before_letters"]) if "before_letters" in strings else None
        analyzer = Analyzer(tokenizer, language, frozenset(strings["function_words"]), stems)
        return cls(analyzer, strings["terms"], strings["spellings"])
