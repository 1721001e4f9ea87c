"""Pairs to learn from and to score on, and whether characters or subwords suit them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from rapidfuzz import fuzz

from core.data.splits import hold_out_by_content
from core.errors import InputError, Notices, counted, some_of
from core.tasks.contract import Data, Inputs
from core.tasks.spec import TEST, VALID, Need
from core.tasks.translate.metrics import USUAL_TOKENIZER, bleu_tokenizer
from core.tasks.translate.options import TranslationSettings
from core.tasks.translate.pairs import SIDES, read_pairs

_LONGEST = {"characters": 300, "subwords": 1000}  # Characters on either side of a training pair.
_FEWEST_PAIRS, _FEW_PAIRS = 20, 1000
_HELD_OUT_SHARE, _MOST_HELD_OUT = 0.1, 1000
_SHORT, _MEDIUM, _ALIKE = 30, 120, 65  # Mean lengths, and a similarity out of 100.
_CHARACTERS_IN_A_SUBWORD = 4
_FINE_TUNED_CHARACTERS = 200_000  # Over all the epochs, which takes a few minutes.


@dataclass(frozen=True, kw_only=True)
class TranslationData(Data):
    train: pd.DataFrame  # Each has the columns source and target.
    valid: pd.DataFrame
    test: pd.DataFrame | None
    subwords: int  # 0 for characters.
    columns: list[str]  # The user's names for the source and the target, or else their numbers.
    bleu_tokenizer: str


def read_data(inputs: Inputs, settings: TranslationSettings) -> TranslationData:
    notices = Notices()
    train, sides, are_columns = read_pairs(inputs.files, settings, notices)
    valid, test = (
        read_pairs(paths, settings, notices, sides).frame if paths else None
        for paths in (inputs[VALID], inputs[TEST])
    )
    kind = _suitable_units(train) if settings.units == "auto" else settings.units
    train = _without_long(_LONGEST[kind], train, notices)
    # Sorted, so that the order of the file changes nothing.
    train = train.sort_values(SIDES, ignore_index=True)
    contents = [text.casefold() for text in train["source"]]
    if (distinct := len(set(contents))) < _FEWEST_PAIRS:
        cause = f"it has {counted(distinct, 'usable pair')}, and {_FEWEST_PAIRS} are the fewest"
        raise InputError(sides[0], cause, "Give more: a few thousand is a good start.")
    if distinct < _FEW_PAIRS:
        notices.warnings.append(f"From only {distinct} pairs, it can learn only a simple rule.")
    if valid is None:
        share = min(_HELD_OUT_SHARE, _MOST_HELD_OUT / distinct)
        held = hold_out_by_content(contents, [0] * len(train), share, settings.seed)
        train, valid = train[~held], train[held]
    known = set(map(str.casefold, train["source"]))
    for name, split in (("validation", valid), ("test", test)):
        seen = 0 if split is None else split["source"].map(str.casefold).isin(known).mean()
        if seen > 0.05:
            warning = f"{seen:.0%} of the {name} inputs are also trained on, which flatters them."
            notices.warnings.append(warning)

    characters = sum(int(train[side].str.len().sum()) for side in SIDES)
    subwords = settings.subwords or int(np.clip(round(2.5 * characters**0.5, -2), 300, 16_000))
    beyond_latin = sum(
        int(train[side].str.count("[\u0250-\u1fff\u2e80-\uffff]").sum()) for side in SIDES
    )
    suits_t5 = (
        distinct <= 2 * _FEW_PAIRS
        and 2 * characters <= _FINE_TUNED_CHARACTERS
        and beyond_latin < characters / 20
    )
    by_character = kind == "characters"
    notices.notes.append(f"It is read and written in {kind}.")
    if (tokenizer := bleu_tokenizer(train["target"].tolist())) != USUAL_TOKENIZER:
        notices.notes.append(f"BLEU counts words with sacreBLEU's {tokenizer} tokenizer.")
    named = dict(zip(("source_column", "target_column"), sides, strict=True)) if are_columns else {}
    train, valid = (t[SIDES].reset_index(drop=True) for t in (train, valid))
    return TranslationData(
        size=characters if by_character else characters // _CHARACTERS_IN_A_SUBWORD,
        met_needs=frozenset({Need.DOWNLOAD, *[Need.FEW_PAIRS] * suits_t5}),
        option_defaults={
            "t5": {"epochs": int(np.clip(_FINE_TUNED_CHARACTERS // characters, 2, 12))}
        },
        counts={"training pairs": len(train), "held-out pairs": len(valid)}
        | ({} if test is None else {"test pairs": len(test)}),
        notices=notices,
        previews={"Pairs": train.iloc[:: -(-len(train) // 50)]},
        guesses=named | {"units": kind} | ({} if by_character else {"subwords": subwords}),
        train=train,
        valid=valid,
        test=None if test is None else test[SIDES],
        subwords=0 if by_character else subwords,
        columns=sides[:: -1 if settings.reverse else 1] if named else ["column 1", "column 2"],
        bleu_tokenizer=tokenizer,
    )


def _suitable_units(pairs: pd.DataFrame) -> str:
    """Choose the units. Characters can copy an unseen name or code, but make long texts slow."""
    length = max(pairs[side].str.len().mean() for side in SIDES)
    some = pairs[SIDES].sort_values(SIDES).to_numpy()[:: -(-len(pairs) // 2000)]
    similarity = np.mean([fuzz.token_sort_ratio(a.lower(), b.lower()) for a, b in some])
    changes_little = length <= _MEDIUM and similarity >= _ALIKE
    return "characters" if length <= _SHORT or changes_little else "subwords"


def _without_long(longest: int, pairs: pd.DataFrame, notices: Notices) -> pd.DataFrame:
    is_long = (pairs["source"].str.len() > longest) | (pairs["target"].str.len() > longest)
    if len(long := pairs["location"][is_long]):
        notices.warnings.append(
            f"Left out {counted(len(long), 'pair')} of over {longest:,} characters: "
            f"{some_of(long, 20)}. Split them into sentences to learn from them."
        )
    return pairs[~is_long]
