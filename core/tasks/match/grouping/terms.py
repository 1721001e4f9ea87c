"""Offers as bags of terms: words, numbers, codes, sizes, other columns' values and the seller."""

import re
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from itertools import chain

import numpy as np
import pandas as pd
from scipy import sparse

from core.compute import parallel
from core.tasks.match.grouping.vocabulary import (
    AFTER_A_MODEL,
    EDITIONS,
    EXTRA,
    GARMENT_SIZES,
    SYNONYMS,
)
from core.tasks.match.records.offers import Offers, offers_of
from core.tasks.match.records.parsing import WordLists
from core.tasks.match.records.quantities import PACK, TOLERANCE, split_at_quantities
from core.tasks.match.records.tables import SHARED, Tables, once_per_tables
from core.tasks.match.records.words import Kind, Word, number_in, signed_words, words_of

COPY, _BARCODE, _SELLER = "copy", "barcode", "seller"  # Attributes, besides the measures.
EDITION = 1
IMPLIED = 0.5  # What a term counts for that an offer only implies, as KX100GB does KX100.

_LONGEST_HEADLINE, _MOST_WORDS, _LONGEST_WORD = 600, 48, 40
_LONGEST_RUN, _LONGEST_PREFIX, _SHORTEST_STEM = 5, 4, 4
_OFFERS_AT_ONCE, _SHORT_LIST = 25_000, 50
_MAY_BE_A_CODE = re.compile(r"[^\s/,;()]*\d[^\s/,;()]*")
_AS_EDITION = "^"  # This marks the term of a word such as "pro" that follows a model's number.
_SINGLE = f"{PACK}=1"


class Role(IntEnum):
    WORD, NUMBER, CODE = map(int, Kind)
    SIZE = 3
    VALUE = 4  # Of another column, such as a category.
    BARCODE = 5  # Or the mark that the copies of one row share, which is as sure.
    SELLER = 6


@dataclass(frozen=True, eq=False)
class Terms:
    """A size or a value is named with its attribute, as in "volume=1500" and "barcode=4006381"."""

    names: list[str]
    roles: np.ndarray
    attributes: list[str]
    attribute_of: np.ndarray  # (terms,), -1 for a word, a number or a code.
    counts: sparse.csr_array  # (offers, terms): 1, or `IMPLIED`.
    sellers: np.ndarray  # (sellers,): the term of each.

    @cached_property
    def stated(self) -> sparse.csr_array:
        """This masks the words, numbers, codes and sizes that each headline itself has."""
        stated = self.counts.copy()
        stated.data = ((stated.data == 1) & (self.roles[stated.indices] <= Role.SIZE)).astype("f4")
        stated.eliminate_zeros()
        return stated

    @cached_property
    def shapes(self) -> np.ndarray:
        """This is the same for terms that take one another's place: S23 and S24, 14 and 15, or S
        and XL. It is `EDITION` for a word such as "pro", and 0 for any other word."""
        ids = {"": 0, "edition": EDITION}

        def shape(name: str, role: int) -> str:
            if role == Role.WORD:
                return "edition" if name[0] == _AS_EDITION else "size" * (name in GARMENT_SIZES)
            if role == Role.NUMBER:
                return re.sub(r"[\d.]+", "0", name)
            return re.sub(r"\d", "0", name) if role == Role.CODE else ""

        shapes = map(shape, self.names, self.roles.tolist())
        return np.array([ids.setdefault(shape, len(ids)) for shape in shapes])

    @cached_property
    def spellings(self) -> tuple[np.ndarray, ...]:
        """These are the fields of `Spellings`. Only words, numbers and codes have letters."""
        is_spelt, numbers = (self.roles < Role.SIZE).tolist(), {"": 0}
        words = [name if spelt else " " for name, spelt in zip(self.names, is_spelt, strict=True)]
        return (
            np.frombuffer("".join(words).encode("utf-32-le"), np.uint32).copy(),
            np.cumsum([0, *map(len, words)]),
            self.roles,
            np.array([numbers.setdefault(number_in(word), len(numbers)) for word in words]),
        )


def terms_in(headline: str) -> Iterator[Word]:
    """Yield a headline's words. A size is one word, with a term for each quantity that it states,
    and then for its bare number, which is marked ~."""
    signed = signed_words(headline)
    for piece, sizes in split_at_quantities(headline[:_LONGEST_HEADLINE]):
        if sizes:
            stated = [f"{size.measure.replace(' ', '_')}={size.size:.4g}" for size in sizes]
            yield Word(piece, " ".join([*stated, *(f"~{size.number:g}" for size in sizes)]))
        else:
            for shown, plain in words_of(EXTRA.sub("x", piece)):
                name = signed.get(plain, plain).casefold()
                if len(plain) > 1:  # S24+ is the S24 Plus, but A+ is a grade and C++ a language.
                    name = name.replace("+", " plus")
                yield Word(shown, SYNONYMS.get(name, name))


@once_per_tables
def terms_of(tables: Tables) -> Terms:
    offers = offers_of(tables)
    texts = list(chain.from_iterable(_in_parallel(_plain_texts, None, offers.headlines)))
    known = set(chain.from_iterable(map(str.split, texts)))
    spelt = {word for word in known if _role(word) in (Role.NUMBER, Role.CODE)}
    ids: dict[str, int] = {}

    def numbered(lists: Iterator[list[str]]) -> WordLists:
        found, starts = array("i"), array("q", [0])
        for terms in lists:
            found.extend([ids.setdefault(term, len(ids)) for term in terms])
            starts.append(len(found))
        return WordLists(np.array(found, np.int32), np.array(starts))

    joined = chain.from_iterable(_in_parallel(_with_runs_joined, spelt, texts))
    stated = numbered(map(str.split, joined))
    del texts, known
    codes = frozenset(name for name in ids if _is_a_model(name))
    described = chain.from_iterable(_in_parallel(_codes_among, codes, offers.descriptions))
    hinted, columns = numbered(map(str.split, described)), _column_terms(offers, ids)
    ids.setdefault(_SINGLE.replace(" ", "_"), len(ids))
    names = [_spaced(name) for name in ids]

    stated_terms, implications = stated.matrix(len(ids)), _implications(ids, codes)
    stated_terms = stated_terms @ _canonical(names, stated_terms.sum(axis=0))
    implied = (stated_terms + hinted.matrix(len(ids))) @ implications + hinted.matrix(len(ids))
    is_term = np.array([not name.startswith("~") for name in names], "f4")
    counts = sparse.csr_array((stated_terms.sign() * is_term).maximum(IMPLIED * implied.sign()))
    counts += _singles(counts, names) + _one_hot(columns, len(ids))
    counts.eliminate_zeros()
    counts.sort_indices()

    attribute = pd.Series([name.partition("=")[0] if "=" in name else None for name in names])
    attribute_of, attributes = pd.factorize(attribute)
    sellers = np.array([ids[f"{_SELLER}={n}"] for n in range(len(offers.sellers))])
    roles = np.array(list(map(_role, names)), np.int8)
    return Terms(names, roles, list(attributes), attribute_of, counts.astype("f4"), sellers)


def _in_parallel(work: parallel.Work, shared: object, texts: Sequence[str]) -> Iterator[list[str]]:
    blocks = [texts[n : n + _OFFERS_AT_ONCE] for n in range(0, len(texts), _OFFERS_AT_ONCE)]
    return parallel.map_in_order(work, shared, blocks)


def _plain_texts(_: None, headlines: Sequence[str]) -> list[str]:
    lists = (list(terms_in(headline))[:_MOST_WORDS] for headline in headlines)
    return [
        " ".join(w.plain if " " in w.plain else w.plain[:_LONGEST_WORD] for w in words)
        for words in lists
    ]


def _with_runs_joined(spelt: set[str], texts: Sequence[str]) -> list[str]:
    """Join the words that spell another offer's code, as "kx 100 b" do, and mark editions."""

    def joined(words: list[str]) -> Iterator[str]:
        start = 0
        while start < len(words):
            run, end = words[start], start + 1
            for place in range(end, min(start + _LONGEST_RUN, len(words))):
                if words[place][0].isdigit() and run.isdigit():  # 1 and 2 are not 12.
                    break
                if (run := run + words[place]) in spelt:
                    end = place + 1
            yield "".join(words[start:end])
            start = end

    def with_edition(found: re.Match[str]) -> str:
        return f"{found[0]} {_AS_EDITION}{found[1]}"

    return [AFTER_A_MODEL.sub(with_edition, " ".join(joined(text.split()))) for text in texts]


def _codes_among(codes: frozenset[str], descriptions: Sequence[str]) -> list[str]:
    pieces = (" ".join(_MAY_BE_A_CODE.findall(text[:_LONGEST_HEADLINE])) for text in descriptions)
    return [" ".join(w.plain for w in words_of(text) if w.plain in codes) for text in pieces]


def _column_terms(offers: Offers, ids: dict[str, int]) -> list[np.ndarray]:
    """Return each offer's term, or -1, in the columns of sellers, barcodes and the like."""
    barcodes = pd.Series(offers.barcodes).astype("str").replace("0", "")
    columns = {
        _SELLER: pd.Series(offers.seller_of).astype("str"),
        _BARCODE: barcodes,
        COPY: _copies(offers),
    }
    found = []
    for name, cells in (columns | offers.compared).items():
        places, values = pd.factorize(cells)
        own = [ids.setdefault(f"{name}={value}", len(ids)) if value else -1 for value in values]
        found.append(np.array(own)[places])
    return found


def _copies(offers: Offers) -> pd.Series:
    """Mark the rows that a seller has twice. Without prices, a long list may well give several
    products one name, so there it is left to the estimate of the seller's repeats."""
    titles = pd.Series(offers.headlines, dtype="str").str.casefold()
    keys = [offers.seller_of, titles, np.nan_to_num(offers.prices), offers.barcodes]
    numbers = titles.groupby(keys).ngroup().to_numpy()
    is_short = np.bincount(offers.seller_of)[offers.seller_of] < _SHORT_LIST
    is_copy = (np.bincount(numbers)[numbers] > 1) & (is_short | np.isfinite(offers.prices))
    return pd.Series(numbers).astype("str").where(is_copy, "")


def _one_hot(columns: list[np.ndarray], terms: int) -> sparse.csr_array:
    places = np.stack(columns, axis=1)
    rows, _ = np.nonzero(places >= 0)
    entries = np.ones(len(rows), "f4"), (rows, places[places >= 0])
    return sparse.csr_array(entries, (len(places), terms))


def _singles(counts: sparse.csr_array, names: list[str]) -> sparse.csr_array:
    """Make an offer that states no pack size a pack of one, if others state theirs."""
    has_pack = counts @ np.array([name.startswith(f"{PACK}=") for name in names], "f4") > 0
    single = np.where(has_pack | (not has_pack.any()), -1, names.index(_SINGLE))
    return _one_hot([single], len(names))


def _canonical(names: list[str], frequencies: np.ndarray) -> sparse.csr_array:
    """Map each size to a commoner one that is equal but for rounding, as 12 inches are to 30 cm."""
    target, kept = np.arange(len(names)), dict[str, dict[int, int]]()
    sizes = [n for n, name in enumerate(names) if _role(name) == Role.SIZE and frequencies[n]]
    for n in sorted(sizes, key=lambda n: (-frequencies[n], names[n])):
        measure, _, size = names[n].partition("=")
        if measure != PACK and float(size) > 0:
            step = round(np.log(float(size)) / (TOLERANCE / 6))
            near = kept.setdefault(measure, {})
            target[n] = near.get(step, n)
            if target[n] == n:
                near |= {other: n for other in range(step - 3, step + 4) if other not in near}
    return _one_hot([target], len(names))


def _implications(ids: dict[str, int], codes: frozenset[str]) -> sparse.csr_array:
    """Return a (terms, terms) mask of what a term implies: a size its bare number, "pro" the
    edition, and a code each shorter one within it."""

    def implied(name: str) -> list[int]:
        if name.startswith("~"):
            return [ids[name[1:]]] if name[1:] in ids else []
        if name in EDITIONS:
            return [ids[_AS_EDITION + name]] if _AS_EDITION + name in ids else []
        if name not in codes:
            return []
        cuts = [n for n in range(1, len(name)) if not name[n - 1 : n + 1].isdigit()]
        starts = [0, *(n for n in cuts if n <= _LONGEST_PREFIX)]
        stems = (name[a:b] for a in starts for b in [*cuts, len(name)] if b - a >= _SHORTEST_STEM)
        return [ids[stem] for stem in stems if stem != name and stem in codes]

    return WordLists.of(list(map(implied, ids))).matrix(len(ids))


def _is_a_model(name: str) -> bool:
    return _role(name) == Role.CODE or (_role(name) == Role.NUMBER and name[0].isalpha())


def _spaced(name: str) -> str:
    return name.replace("pack_size=", f"{PACK}=")


def _role(name: str) -> int:
    attribute, is_named, _ = name.partition("=")
    if not is_named:
        return Role.WORD if name[0] == "~" else Role.CODE if name[-1] in "+#" else Kind.of(name)
    if attribute in (_SELLER, _BARCODE, COPY):
        return Role.SELLER if attribute == _SELLER else Role.BARCODE
    return Role.VALUE if attribute.startswith(SHARED) else Role.SIZE
