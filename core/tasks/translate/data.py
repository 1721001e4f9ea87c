"""Pairs to learn from and to score on, and the units that suit them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from rapidfuzz import fuzz

from core.data.splits import hold_out_by_content
from core.errors import InputError, Notices, counted, some_of
from core.tasks.contract import Data, Inputs
from core.tasks.translate.catalogue import TranslationSettings
from core.tasks.translate.pairs import read_pairs
from core.tasks.translate.scores import USUAL_TOKENIZER, bleu_tokenizer
from core.tasks.translate.units import Units

LONGEST = {"characters": 300, "subwords": 1000}  # Characters on either side of a training pair.
_FEWEST_PAIRS, _FEW_PAIRS = 20, 1000
_HELD_OUT_SHARE, _MOST_HELD_OUT = 0.1, 1000
_SHORT, _RESPELLABLE, _ALIKE = 30, 120, 65  # Mean lengths, and a likeness out of 100.
_CHARACTERS_IN_A_SUBWORD = 4


@dataclass(frozen=True, kw_only=True)
class TranslationData(Data):
    train: pd.DataFrame  # Each has the columns source and target.
    valid: pd.DataFrame
    test: pd.DataFrame | None
    subwords: int  # 0 for characters.
    columns: list[str]  # The user's names for the source and the target, or else their numbers.
    bleu_tokenizer: str

    @cached_property
    def units(self) -> tuple[Units, Units]:
        """Of the source and of the target."""
        source, target = (self.train[side].tolist() for side in ("source", "target"))
        return Units.learned(source, self.subwords), Units.learned(target, self.subwords)


def read_data(inputs: Inputs, settings: TranslationSettings) -> TranslationData:
    notices = Notices()
    train, sides, are_columns = read_pairs(inputs.files, settings, notices)
    valid, test = (
        read_pairs(paths, settings, notices, sides).frame if paths else None
        for paths in (inputs.valid, inputs.test)
    )
    kind = _suitable_units(train) if settings.units == "auto" else settings.units
    train = _within(LONGEST[kind], train, notices)
    if (distinct := train["source"].map(_folded).nunique()) < _FEWEST_PAIRS:
        cause = f"it has {counted(distinct, 'usable pair')}, and {_FEWEST_PAIRS} are the fewest"
        raise InputError(sides[0], cause, "Give more: a few thousand is a good start.")
    if distinct < _FEW_PAIRS:
        notices.warnings.append(f"From only {distinct} pairs, it can learn only a simple rule.")
    # Sorted, so that the order of the file changes nothing.
    train = train.sort_values(["source", "target"], ignore_index=True)
    if valid is None:
        share = min(_HELD_OUT_SHARE, _MOST_HELD_OUT / distinct)
        held = hold_out_by_content(
            [*map(_folded, train["source"])], [0] * len(train), share, settings.seed
        )
        train, valid = train[~held], train[held]
    known = set(map(_folded, train["source"]))
    for name, own in (("validation", valid), ("test", test)):
        if own is not None and (seen := own["source"].map(_folded).isin(known).mean()) > 0.05:
            notices.warnings.append(
                f"{seen:.0%} of the {name} inputs are also trained on, which flatters them."
            )

    characters = sum(int(train[side].str.len().sum()) for side in ("source", "target"))
    subwords = settings.subwords or int(np.clip(round(2.5 * characters**0.5, -2), 300, 16_000))
    is_spelt = kind == "characters"
    notices.notes.append(f"It is read and written in {kind}.")
    if (tokenizer := bleu_tokenizer(train["target"].tolist())) != USUAL_TOKENIZER:
        notices.notes.append(f"BLEU counts words with sacreBLEU's {tokenizer} tokenizer.")
    named = dict(zip(("source_column", "target_column"), sides, strict=True)) if are_columns else {}
    train, valid = (own[["source", "target"]].reset_index(drop=True) for own in (train, valid))
    return TranslationData(
        size=characters if is_spelt else characters // _CHARACTERS_IN_A_SUBWORD,
        met_needs=frozenset(),
        counts={"training pairs": len(train), "held-out pairs": len(valid)}
        | ({} if test is None else {"test pairs": len(test)}),
        notices=notices,
        previews={"Pairs": train.iloc[:: -(-len(train) // 50)]},
        guesses=named | {"units": kind} | ({} if is_spelt else {"subwords": subwords}),
        train=train,
        valid=valid,
        test=None if test is None else test[["source", "target"]],
        subwords=0 if is_spelt else subwords,
        columns=sides[:: -1 if settings.reverse else 1] if named else ["column 1", "column 2"],
        bleu_tokenizer=tokenizer,
    )


def _folded(text: str) -> str:
    return text.casefold()


def _suitable_units(pairs: pd.DataFrame) -> str:
    """Characters can copy a name or a code that was never seen, but make long texts slow."""
    length = max(pairs[side].str.len().mean() for side in ("source", "target"))
    some = pairs.sort_values(["source", "target"]).iloc[:: -(-len(pairs) // 2000)]
    likeness = np.mean(
        [fuzz.token_sort_ratio(a.lower(), b.lower()) for a, b in some[["source", "target"]].values]
    )
    is_respelling = length <= _RESPELLABLE and likeness >= _ALIKE
    return "characters" if length <= _SHORT or is_respelling else "subwords"


def _within(longest: int, pairs: pd.DataFrame, notices: Notices) -> pd.DataFrame:
    is_long = (pairs["source"].str.len() > longest) | (pairs["target"].str.len() > longest)
    if is_long.any():
        notices.warnings.append(
            f"Left out {counted(int(is_long.sum()), 'pair')} of over {longest:,} characters: "
            f"{some_of(pairs['place'][is_long], 20)}. Split them into sentences to learn from them."
        )
    return pairs[~is_long]
