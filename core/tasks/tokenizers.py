"""Storing a run's tokenizer, so that its models always split text as they were trained to."""

from dataclasses import replace

import pandas as pd

from core.text.tokenizer import Tokenizer

TOKENIZER = "tokenizer"  # The name of the run's table.


def tokenizer_table(tokenizer: Tokenizer) -> pd.DataFrame:
    return pd.DataFrame({"flag": tokenizer.to_strings()})


def stored_tokenizer(table: pd.DataFrame | None, by_settings: Tokenizer) -> Tokenizer:
    """Return the run's tokenizer. A run without the table followed its settings, without signs."""
    if table is None:
        return replace(by_settings, signs=False)
    return Tokenizer.from_strings(table["flag"].tolist())
