"""Tagged sentences to learn from and to score on, under one scheme of tags."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, compress
from typing import NamedTuple

import pandas as pd

from core.data.splits import hold_out_by_content
from core.errors import InputError, Notices, counted, some_of
from core.files.source import Source, open_sources
from core.tasks.contract import Data, Inputs
from core.tasks.spec import TEST, VALID
from core.tasks.tag import spans
from core.tasks.tag.formats.tag_names import is_description, with_tag_names
from core.tasks.tag.formats.token_files import read_tokens
from core.tasks.tag.options import TagSettings

LONGEST_SENTENCE = 400
_FEWEST_SENTENCES, _MOST_TAGS = 10, 500
_HELD_OUT_SHARE, _MOST_HELD_OUT = 0.1, 3000
_NEARLY_ALL = 0.95


class Sentence(NamedTuple):
    tokens: list[str]
    tags: list[str]
    location: str = ""  # Its file, and its first line or row.


@dataclass(frozen=True, kw_only=True)
class TagData(Data):
    train: list[Sentence]
    valid: list[Sentence]
    test: list[Sentence]
    has_spans: bool
    token_counts: Counter[str]  # In the training sentences.


def read_data(inputs: Inputs, settings: TagSettings) -> TagData:
    notices, name = Notices(), inputs.files[0].name
    sources = [list(open_sources(paths)) for paths in (inputs.files, inputs[VALID], inputs[TEST])]
    reader = _Reader(settings, list(chain(*sources)), notices)
    splits = list(map(reader.sentences, sources))
    normalise, is_bio = _scheme(Counter(tag for s in splits[0] for tag in s.tags), notices)
    train, valid, test = (_normalised(split, normalise, is_bio, notices) for split in splits)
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
        train, valid = list(compress(train, ~held)), list(compress(train, held))
    for role, split in (("validation", valid), ("test", test)):
        _check_split(role, split, train, tags, notices)

    token_counts = Counter(token for sentence in train for token in sentence.tokens)
    return TagData(
        size=token_counts.total(),
        counts={"training sentences": len(train), "held-out sentences": len(valid)}
        | ({"test sentences": len(test)} if test else {})
        | {"tokens": token_counts.total(), "tags": len(tags)},
        notices=notices,
        guesses=reader.guesses,
        previews={
            "Tokens": token_table(train[:: -(-len(train) // 12)]),
            "Tags": pd.DataFrame(tags.most_common(), columns=["tag", "tokens"]),
        },
        train=train,
        valid=valid,
        test=test,
        has_spans=is_bio or tags.most_common(1)[0][0] == spans.OUTSIDE,
        token_counts=token_counts,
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
    run_sources: list[Source]  # Any of them may name the tags that another stores as numbers.
    notices: Notices
    guesses: dict[str, str] = field(default_factory=dict)  # They come from the first table.

    def sentences(self, sources: Sequence[Source]) -> list[Sentence]:
        tagged = (source for source in sources if not is_description(source))
        return [sentence for source in tagged for sentence in self._read(source)]

    def _read(self, source: Source) -> Iterator[Sentence]:
        file = read_tokens(source, self.settings, self.notices)
        column = file.tag_column(self.settings.tag_column)
        self.notices.notes.append(f"Tokens are in “{file.token_column}”, and tags in “{column}”.")
        if file.table.has_header:
            self.guesses.setdefault("token_column", file.token_column)
        for row in (file.table.frame[column] == "").to_numpy().nonzero()[0].tolist():
            cause = f"{file.location(row)} has a token but no tag"
            raise InputError(source.name, cause, "Fill it in: O stands for none.")
        starts = (row for row, is_start in enumerate(file.starts_sentence) if is_start)
        locations = (f"{source.name}, {file.location(row)}" for row in starts)
        sources, names = [source, *self.run_sources], self.settings.tag_names
        tags = with_tag_names(file.sentences(column), column, sources, names, self.notices)
        return map(Sentence, file.sentences(file.token_column), tags, locations)


def _scheme(counts: Counter[str], notices: Notices) -> tuple[Callable[[str], str | None], bool]:
    """Return how to normalise a tag, and whether the scheme is BIO. An invalid tag gives None."""
    fitting = sum(count for tag, count in counts.items() if spans.fits_bio(tag))
    is_bio = fitting > _NEARLY_ALL * counts.total() and any(
        spans.fits_bio(tag) and tag[0] in "BIbi" and (len(tag) > 1 or fitting == counts.total())
        for tag in counts
    )
    usual: dict[str, str] = {}

    def normalise(tag: str) -> str | None:
        if is_bio and not spans.fits_bio(tag):
            return None
        tag = spans.as_bio(tag) if is_bio else spans.OUTSIDE if tag == "o" else tag
        prefix, kind = (tag[:2], tag[2:]) if is_bio else ("", tag)
        return prefix + usual.setdefault(kind.casefold(), kind)

    changed = {old: new for old, _ in counts.most_common() if (new := normalise(old) or old) != old}
    if changed:
        notices.notes.append(f"Read {some_of(f'{old} as {new}' for old, new in changed.items())}.")
    return normalise, is_bio


def _normalised(
    split: list[Sentence], normalise: Callable[[str], str | None], is_bio: bool, notices: Notices
) -> list[Sentence]:
    """Put the tags into one scheme, repair broken spans, and cut up very long sentences."""
    normal = {tag: normalise(tag) for tag in sorted({tag for s in split for tag in s.tags})}
    repair = spans.repaired if is_bio else list[str]
    sentences, strays, long = [], [], []
    for tokens, written, location in split:
        for tag in (tag for tag in written if normal[tag] is None):
            cause = f"the sentence that starts here has the tag “{tag}”, and the others are BIO"
            raise InputError(location, cause, f"Write it as O, B-{tag} or I-{tag}.")
        tags = [normal[tag] or tag for tag in written]
        strays += [location for old, new in zip(tags, repair(tags), strict=True) if old != new]
        long += [location] * (len(tokens) > LONGEST_SENTENCE)
        for start in range(0, len(tokens), LONGEST_SENTENCE):
            part = slice(start, start + LONGEST_SENTENCE)
            sentences.append(Sentence(tokens[part], repair(tags[part]), location))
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
    return sentences


def _check_split(
    role: str, split: list[Sentence], train: list[Sentence], tags: Counter[str], notices: Notices
) -> None:
    if new := sorted({tag for sentence in split for tag in sentence.tags} - set(tags)):
        notices.warnings.append(f"No training token has the {role} tags {some_of(new)}.")
    known = set(map(_content, train))
    repeated = sum(len(sentence.tokens) for sentence in split if _content(sentence) in known)
    if split and (share := repeated / sum(len(sentence.tokens) for sentence in split)) > 0.05:
        notices.warnings.append(
            f"{share:.0%} of the {role} tokens are in sentences that are also trained on, "
            "so those scores are too good."
        )
