"""Tagged sentences to learn from and to score on, under one scheme of tags."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, compress, filterfalse
from typing import NamedTuple

import pandas as pd

from core.data.splits import hold_out_by_content
from core.errors import InputError, Notices, counted, some_of
from core.files.source import Source, open_sources
from core.tasks.contract import Data, Inputs
from core.tasks.spec import TEST, VALID, Need
from core.tasks.tag import spans
from core.tasks.tag.formats.new_files import has_no_tags, read_new_texts
from core.tasks.tag.formats.tag_names import is_description, with_tag_names
from core.tasks.tag.formats.token_files import read_tokens
from core.tasks.tag.options import READY_MADE_TYPES, TagSettings
from core.tasks.tag.queue import TaggedSentence
from core.tasks.tag.untagged import sentences_to_tag
from core.text.tokenizer import Tokenizer

LONGEST_SENTENCE = 400
FEWEST_SENTENCES, _MOST_TAGS = 10, 500
_MOST_ENCODED = 100_000  # Tokens, which a transformer reads in a few minutes.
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
    types: list[str]
    given: list[list[Sentence]]  # The main, validation and test files' own sentences.
    untagged: pd.DataFrame  # Sentences for people to tag, under their column's name.


def read_data(inputs: Inputs, settings: TagSettings) -> TagData:
    notices, name = Notices(), inputs.files[0].name
    sources = [list(open_sources(paths)) for paths in (inputs.files, inputs[VALID], inputs[TEST])]
    reader = _Reader(settings, list(chain(*sources)), notices)
    splits = [reader.sentences(own, may_be_untagged=n == 0) for n, own in enumerate(sources)]
    normalise, is_bio = _scheme(Counter(tag for s in splits[0] for tag in s.tags), notices)
    given = [_normalised(split, normalise, is_bio, notices) for split in splits]
    is_bio, answers = is_bio or not given[0], inputs.earlier_journal.latest(TaggedSentence)
    train, valid, test = given
    train = sorted([*train, *as_sentences(answers, is_bio)])  # So the file's order changes nothing.
    untagged = sentences_to_tag(reader.texts, Tokenizer(settings.tokenizer), settings.seed, notices)

    tags, contents = Counter(tag for s in train for tag in s.tags), list(map(_content, train))
    distinct, met_needs = len(set(contents)), {Need.DOWNLOAD}
    in_use = {*settings.type_names, *(tag[2:] for tag in tags if tag != spans.OUTSIDE)}
    if not given[0] and in_use <= {names[0] for names in READY_MADE_TYPES.values()}:
        met_needs.add(Need.UNTAGGED)
    if untagged and (distinct < FEWEST_SENTENCES or len(tags) < 2):
        notices.notes.append("Too little is tagged to learn from. Tag sentences on the run's page.")
    else:
        _check_enough(name, tags, distinct)
        met_needs.add(Need.TAGGED)
        if not valid:
            share = min(_HELD_OUT_SHARE, _MOST_HELD_OUT / distinct)
            held = hold_out_by_content(contents, [0] * len(train), share, settings.seed)
            train, valid = list(compress(train, ~held)), list(compress(train, held))
            if answers:
                notices.warnings.append(
                    f"The scores rest on {counted(len(valid), 'held-out sentence')}. Tags that "
                    "began as a model's guesses flatter it, and a test file gives a stricter score."
                )
        for role, split in (("validation", valid), ("test", test)):
            _check_split(role, split, train, tags, notices)

    token_counts = Counter(token for sentence in train for token in sentence.tokens)
    counts = {"training sentences": len(train), "held-out sentences": len(valid)}
    counts |= {"test sentences": len(test), "sentences to tag": len(untagged)}
    counts |= {"tokens": token_counts.total(), "tags": len(tags)}
    waiting = pd.DataFrame({reader.guesses.get("text_column", "text"): untagged}, dtype="str")
    previews = {
        "Tokens": token_table(train[:: -(-len(train) // 12) or 1]),
        "Tags": pd.DataFrame(tags.most_common(), columns=["tag", "tokens"]),
        "Sentences to tag": waiting.head(50),
    }
    return TagData(
        size=token_counts.total(),
        met_needs=frozenset(
            met_needs | ({Need.SHORT_TEXTS} if token_counts.total() <= _MOST_ENCODED else set())
        ),
        counts={name: count for name, count in counts.items() if count},
        notices=notices,
        guesses=reader.guesses,
        previews={title: table for title, table in previews.items() if len(table)},
        journal=answers,
        train=train,
        valid=valid,
        test=test,
        has_spans=is_bio or tags.most_common(1)[0][0] == spans.OUTSIDE,
        token_counts=token_counts,
        types=sorted(
            {span.kind for s in train or valid or test for span in spans.spans_of(s.tags)}
        ),
        given=given,
        untagged=waiting,
    )


def as_sentences(answers: Iterable[TaggedSentence], is_bio: bool) -> list[Sentence]:
    """Return the sentences that people tagged in the app, in the scheme of the run's files."""
    return [
        Sentence(answer.tokens, [tag if is_bio else tag[2:] or tag for tag in answer.tags])
        for answer in answers
        if answer.tags
    ]


def _check_enough(name: str, tags: Counter[str], distinct: int) -> None:
    if not distinct:
        raise InputError(name, "it holds no tagged sentences", "Give the files that it describes.")
    if not 1 < len(tags) <= _MOST_TAGS:
        cause = f"it has {counted(len(tags), 'different tag')} ({some_of(tags)})"
        raise InputError(name, cause, f"Choose a tag_column that has from 2 to {_MOST_TAGS}.")
    if distinct < FEWEST_SENTENCES:
        cause = f"it has {counted(distinct, 'sentence')}, and {FEWEST_SENTENCES} are the fewest"
        raise InputError(
            name,
            cause,
            "Give more, with a blank line after each. For untagged texts, set layout=texts.",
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
    texts: list[str] = field(default_factory=list)  # Of the files that have no tags.

    def sentences(self, sources: Sequence[Source], *, may_be_untagged: bool) -> list[Sentence]:
        found: list[Sentence] = []
        for source in filterfalse(is_description, sources):
            if may_be_untagged and has_no_tags(source, self.settings):
                table, column = read_new_texts(source, self.settings, set(), self.notices)
                self.texts += table.frame[column].tolist()
                self.guesses.setdefault("text_column", column)
            else:
                found += self._read(source)
        return found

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
