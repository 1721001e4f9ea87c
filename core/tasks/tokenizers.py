"""Keeping a run's tokenizer, so that its models always split text as they were trained to."""

from dataclasses import replace

import pandas as pd

from core.tasks.contract import Trained
from core.text.tokenizer import Tokenizer

TOKENIZER = "tokenizer"  # The name of the run's table.


def kept_tokenizer(tokenizer: Tokenizer) -> pd.DataFrame:
    return pd.DataFrame({"flag": tokenizer.to_strings()})


def trained_tokenizer(trained: Trained, by_settings: Tokenizer) -> Tokenizer:
    """Return the run's tokenizer. One that keeps none was split as its settings say, but
    without signs."""
    if trained.has_table(TOKENIZER):
        return Tokenizer.from_strings(trained.table(TOKENIZER)["flag"].tolist())
    return replace(by_settings, signs=False)
