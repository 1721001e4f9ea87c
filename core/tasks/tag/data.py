"""Tagged sentences to learn from and to score on, under one scheme of tags."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import pandas as pd

from core.data.splits import hold_out_by_content
from core.errors import InputError, Notices, counted, some_of
from core.files.source import Source, open_sources
from core.tasks.contract import Data, Inputs
from core.tasks.tag import spans
from core.tasks.tag.catalogue import TagSettings
from core.tasks.tag.names import TagNames, is_description
from core.tasks.tag.reading import read_tokens
from core.tasks.tag.spans import OUTSIDE

LONGEST_SENTENCE = 400
_FEWEST_SENTENCES, _MOST_TAGS = 10, 500
_HELD_OUT_SHARE, _MOST_HELD_OUT = 0.1, 3000
_NEARLY_ALL = 0.95


class Sentence(NamedTuple):
    tokens: list[str]
    tags: list[str]
    place: str = ""  # Its file, and its first line or row.


@dataclass(frozen=True, kw_only=True)
class TagData(Data):
    train: list[Sentence]
    valid: list[Sentence]
    test: list[Sentence]
    has_spans: bool

    @cached_property
    def spellings(self) -> Counter[str]:
        return Counter(token for sentence in self.train for token in sentence.tokens)


def read_data(inputs: Inputs, settings: TagSettings) -> TagData:
    notices, name = Notices(), inputs.files[0].name
    sources = [list(open_sources(paths)) for paths in (inputs.files, inputs.valid, inputs.test)]
    reader = _Reader(settings, TagNames(list(chain(*sources)), settings), notices)
    given = [reader.sentences(of_role) for of_role in sources]
    counts = Counter(tag for sentence in given[0] for tag in sentence.tags)
    respelt, is_bio = _scheme(counts, notices)
    train, valid, test = (_tidied(own, respelt, is_bio, notices) for own in given)
    train = sorted(train)  # So that the order of the file changes nothing.

    if not train:
        raise InputError(name, "it holds no tagged sentences", "Give the files that it describes.")
    tags = Counter(tag for sentence in train for tag in sentence.tags)
    if not 1 < len(tags) <= _MOST_TAGS:
        cause = f"it has {counted(len(tags), 'different tag')} ({some_of(tags)})"
        raise InputError(name, cause, f"Choose a tag_column that has from 2 to {_MOST_TAGS}.")
    contents = [_content(sentence) for sentence in train]
    if (distinct := len(set(contents))) < _FEWEST_SENTENCES:
        cause = f"it has {counted(distinct, 'sentence')}, and {_FEWEST_SENTENCES} are the fewest"
        raise InputError(name, cause, "Give more, with a blank line after each.")
    if not valid:
        share = min(_HELD_OUT_SHARE, _MOST_HELD_OUT / distinct)
        held = hold_out_by_content(contents, [0] * len(train), share, settings.seed)
        train, valid = ([s for s, h in zip(train, held, strict=True) if h == own] for own in (0, 1))
    for role, own in (("validation", valid), ("test", test)):
        _warn_of_strangers(role, own, train, tags, notices)

    size = sum(len(sentence.tokens) for sentence in train)
    some = train[:: -(-len(train) // 12)]
    return TagData(
        size=size,
        met_needs=frozenset(),
        counts={"training sentences": len(train), "held-out sentences": len(valid)}
        | ({"test sentences": len(test)} if test else {})
        | {"tokens": size, "tags": len(tags)},
        notices=notices,
        guesses=reader.guesses,
        previews={
            "Tokens": token_table(some),
            "Tags": pd.DataFrame(tags.most_common(), columns=["tag", "tokens"]),
        },
        train=train,
        valid=valid,
        test=test,
        has_spans=is_bio or tags.most_common(1)[0][0] == OUTSIDE,
    )


def token_table(sentences: Sequence[Sentence]) -> pd.DataFrame:
    rows = [
        (number, token, tag)
        for number, sentence in enumerate(sentences, 1)
        for token, tag in zip(sentence.tokens, sentence.tags, strict=True)
    ]
    return pd.DataFrame(rows, columns=["sentence", "token", "tag"])


def _content(sentence: Sentence) -> str:
    return " ".join(sentence.tokens).casefold()


@dataclass
class _Reader:
    settings: TagSettings
    names: TagNames
    notices: Notices
    guesses: dict[str, str] = field(default_factory=dict)  # Of the first table.

    def sentences(self, sources: Sequence[Source]) -> list[Sentence]:
        tagged = (source for source in sources if not is_description(source))
        return [sentence for source in tagged for sentence in self._of_file(source)]

    def _of_file(self, source: Source) -> Iterator[Sentence]:
        file = read_tokens(source, self.settings, self.notices)
        column = file.tag_column(self.settings.tag_column)
        self.notices.notes.append(f"Tokens are in “{file.token_column}”, and tags in “{column}”.")
        if file.table.has_header:
            self.guesses.setdefault("token_column", file.token_column)
        for row in (file.table.frame[column] == "").to_numpy().nonzero()[0].tolist():
            cause = f"{file.place(row)} has a token but no tag"
            raise InputError(source.name, cause, "Fill it in: O stands for none.")
        places = (f"{source.name}, {file.place(n)}" for n, opens in enumerate(file.opens) if opens)
        tags = self.names.spelt_out(file.sentences(column), source, column, self.notices)
        return map(Sentence, file.sentences(file.token_column), tags, places)


def _scheme(counts: Counter[str], notices: Notices) -> tuple[Callable[[str], str | None], bool]:
    """How each tag is respelt, or None if it does not fit; and whether the result is BIO."""

    def fits(tag: str) -> bool:
        return tag in ("O", "o", "0") or bool(spans.PREFIXED.fullmatch(tag))

    fitting = sum(count for tag, count in counts.items() if fits(tag))
    is_bio = fitting > _NEARLY_ALL * counts.total() and any(
        fits(tag) and tag[0] in "BIbi" and (len(tag) > 1 or fitting == counts.total())
        for tag in counts
    )
    usual: dict[str, str] = {}

    def respelt(tag: str) -> str | None:
        if is_bio and not fits(tag):
            return None
        tag = spans.as_bio(tag) if is_bio else OUTSIDE if tag == "o" else tag
        prefix, kind = (tag[:2], tag[2:]) if is_bio else ("", tag)
        return prefix + usual.setdefault(kind.casefold(), kind)

    changed = {tag: new for tag, _ in counts.most_common() if (new := respelt(tag) or tag) != tag}
    if changed:
        notices.notes.append(f"Read {some_of(f'{old} as {new}' for old, new in changed.items())}.")
    return respelt, is_bio


def _tidied(
    sentences: list[Sentence], respelt: Callable[[str], str | None], is_bio: bool, notices: Notices
) -> list[Sentence]:
    spellings = {tag: respelt(tag) for tag in sorted({t for own in sentences for t in own.tags})}
    tidy, strays, long = [], [], []
    for tokens, given, place in sentences:
        for tag in (tag for tag in given if spellings[tag] is None):
            cause = f"the sentence that starts here has the tag “{tag}”, and the others are BIO"
            raise InputError(place, cause, f"Write it as O, B-{tag} or I-{tag}.")
        tags = [spellings[tag] or tag for tag in given]
        mended = spans.repaired(tags) if is_bio else tags
        strays += [place for old, new in zip(tags, mended, strict=True) if old != new]
        long += [place] * (len(tokens) > LONGEST_SENTENCE)
        for start in range(0, len(tokens), LONGEST_SENTENCE):
            part = slice(start, start + LONGEST_SENTENCE)
            tidy.append(
                Sentence(
                    tokens[part], spans.repaired(mended[part]) if is_bio else tags[part], place
                )
            )
    if strays:
        notices.warnings.append(
            f"Repaired {counted(len(strays), 'I- tag')} with no B- before it, by starting a span "
            f"there. The first is in the sentence at {strays[0]}."
        )
    if long:
        notices.warnings.append(
            f"Split {counted(len(long), 'sentence')} of over {LONGEST_SENTENCE} tokens. The first "
            f"starts at {long[0]}. A blank line ends a sentence."
        )
    return tidy


def _warn_of_strangers(
    role: str, own: list[Sentence], train: list[Sentence], tags: Counter[str], notices: Notices
) -> None:
    if new := sorted({tag for sentence in own for tag in sentence.tags} - set(tags)):
        notices.warnings.append(f"No training token has the {role} tags {some_of(new)}.")
    known = set(map(_content, train))
    repeated = sum(len(sentence.tokens) for sentence in own if _content(sentence) in known)
    if own and (share := repeated / sum(len(sentence.tokens) for sentence in own)) > 0.05:
        notices.warnings.append(
            f"{share:.0%} of the {role} tokens are in sentences that are also trained on, "
            "so those scores are too good."
        )
