"""Text as one running stream of tokens, with a part held out and one vocabulary."""

from dataclasses import dataclass

import numpy as np

from core.data.corpus import Corpus, read_corpus
from core.data.splits import hold_out
from core.errors import InputError, Notices
from core.tasks.contract import Data, Inputs
from core.tasks.lm.copying import LONG_SPAN, share_seen
from core.tasks.lm.options import LanguageSettings
from core.tasks.spec import TEST, VALID, Need
from core.text.stream import END_ID, TokenStream, tokenize_all
from core.text.tokenizer import Tokenizer
from core.text.vocabulary import END, UNKNOWN, Vocabulary

_FEWEST_TOKENS = 100
_WORDS_REPEAT, _MOST_ARE_KNOWN = 0.3, 0.8  # Shares of the held-out words that are known.
_MOST_SEEN = 0.2
_BLOCKS = 100
_HELD_OUT_SHARE, _MOST_HELD_OUT = 0.1, 60_000


@dataclass(frozen=True, kw_only=True)
class LanguageData(Data):
    tokenizer: Tokenizer
    vocabulary: Vocabulary  # The words that are predicted. A model may read others too.
    train: TokenStream
    valid: TokenStream
    test: TokenStream | None
    corpora: dict[str, Corpus]  # By role.


def tokenizer_of(settings: LanguageSettings) -> Tokenizer:
    return Tokenizer(settings.tokenizer, settings.lowercase)


def detokenize(tokens: list[str], tokenizer: Tokenizer) -> str:
    """Join tokens into readable text, with a new line for each end mark."""
    return "\n".join(tokenizer.join(line.split()) for line in " ".join(tokens).split(END))


def read_data(inputs: Inputs, settings: LanguageSettings) -> LanguageData:
    notices, tokenizer = Notices(), tokenizer_of(settings)
    given = {role: paths for role, paths in inputs.by_role().items() if role != "journal"}
    corpora = {role: read_corpus(paths, settings, notices) for role, paths in given.items()}
    streams = {role: tokenize_all(corpus.texts, tokenizer) for role, corpus in corpora.items()}
    corpus, train = corpora["files"], streams["files"]
    if len(train) < _FEWEST_TOKENS:
        cause = f"it has {len(train)} tokens, and a language model needs at least {_FEWEST_TOKENS}"
        raise InputError(corpus.name, cause, "Give more text; a book is a good start.")
    if tokenizer.kind != "spaces" and any(UNKNOWN in text for text in corpus.texts[:200]):
        notices.warnings.append(
            "The text has <unk> marks, so it seems to be split already: set tokenizer=spaces."
        )
    train, valid = (train, streams[VALID.key]) if inputs[VALID] else split(train, settings.seed)

    min_count = settings.min_count or (1 if UNKNOWN in train.counts else 2)
    vocabulary = Vocabulary.from_counts(
        train.counts, min_count=min_count, limit=settings.max_words, reserved=(END, UNKNOWN)
    )
    known = sum(n for word, n in valid.counts.items() if word != END and word in vocabulary)
    known_share, met_needs = known / max(valid.word_count, 1), {Need.TEXT}
    if len(vocabulary) >= 4 and (known_share >= _WORDS_REPEAT or settings.min_count):
        met_needs.add(Need.REPEATED_WORDS)
    else:
        notices.notes.append("Few words repeat, so the text is learned letter by letter.")
    if known_share < _MOST_ARE_KNOWN or Need.REPEATED_WORDS not in met_needs:
        met_needs.add(Need.FEW_KNOWN_WORDS)
    every_word, test = Vocabulary(train.spellings), streams.get(TEST.key)
    for name, stream in (("held-out", valid), ("test", test)):
        if stream and (share := share_seen(stream.encode(every_word), train.ids)) > _MOST_SEEN:
            notices.warnings.append(
                f"{share:.0%} of the {name} text's runs of {LONG_SPAN} words are also in the "
                "training text, so its scores are too good. Remove the repeated files or passages."
            )
    counts = {"training tokens": len(train), "held-out tokens": len(valid)}
    return LanguageData(
        size=len(train),
        met_needs=frozenset(met_needs),
        counts={"texts": len(corpus.texts), **counts, "vocabulary": len(vocabulary)},
        notices=notices,
        previews={"Texts": corpus.preview()},
        guesses={
            "min_count": min_count,
            "text_column": corpus.column or settings.text_column,
            "lowercase": settings.lowercase and tokenizer.kind != "spaces",
        },
        tokenizer=tokenizer,
        vocabulary=vocabulary,
        train=train,
        valid=valid,
        test=test,
        corpora=corpora,
    )


def split(stream: TokenStream, seed: int) -> tuple[TokenStream, TokenStream]:
    """Hold out long blocks from all through the text, cut where a text ends if one is near."""
    cuts = np.linspace(0, len(stream), min(_BLOCKS, len(stream) // 10) + 1).astype(int)
    starts = np.flatnonzero(stream.ids == END_ID) + 1
    next_start = starts[np.searchsorted(starts, cuts[1:])]
    cuts[1:] = np.where(next_start - cuts[1:] < cuts[1] / 2, next_start, cuts[1:])

    blocks = len(cuts) - 1
    share = min(_HELD_OUT_SHARE, _MOST_HELD_OUT / len(stream))
    ranks = np.random.default_rng(seed).permutation(blocks)
    share = max(1, round(share * blocks)) / blocks
    is_held = hold_out(np.argsort(ranks).tolist(), [0] * blocks, share)[ranks]
    held = np.repeat(is_held, np.diff(cuts))
    train, valid = (TokenStream(stream.spellings, stream.ids[mask]) for mask in (~held, held))
    return train, valid
