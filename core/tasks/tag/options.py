"""What users can set for a tagging run and for its models."""

import re
from typing import ClassVar, Literal, Self

from pydantic import Field, JsonValue

from core.options import (
    Dimensions,
    Dropout,
    Epochs,
    Hidden,
    LearningRate,
    NetworkOptions,
    Options,
    Settings,
    column_choice,
)

# The ready-made tagger's types, each with our name for it and then those that users' files give it.
READY_MADE_TYPES = {
    "PER": ("person", "per", "pers", "people"),
    "LOC": ("place", "loc", "location", "gpe", "geo"),
    "ORG": ("organisation", "org", "organization", "corporation", "company"),
    "MISC": ("other name", "misc", "miscellaneous"),
}


class TagSettings(Settings):
    token_column: str | None = column_choice("The column of tokens. In CoNLL, the first.")
    tag_column: str | None = column_choice("The column of tags. In CoNLL, the last.")
    tag_names: str | None = Field(
        None, description="For tags stored as numbers, their names from 0 up: O, B-PER, I-PER."
    )
    sentence_column: str | None = column_choice(
        "In a table of tokens, the column that numbers the sentences.", may_be_none=True
    )
    text_column: str | None = column_choice("In a table of texts to tag, the column of text.")
    layout: Literal["auto", "tokens", "texts"] = Field(
        "auto", description="Whether a file to tag has a token or a whole text on each line."
    )
    types: str | None = Field(
        None, description="For texts that you will tag in the app, your own types: brand, size."
    )

    @property
    def type_names(self) -> list[str]:
        named = (" ".join(name.split()) for name in re.split("[,;]", self.types or ""))
        return list({name.casefold(): name for name in named if name}.values())

    def with_guessed_columns(self) -> Self:
        return self.model_copy(update={"token_column": None, "sentence_column": None})


class TagOptions(Options):
    """Every tagger's options derive from these. The data's size is its number of tokens."""


class NeuralTaggerOptions(TagOptions, NetworkOptions):
    fills_minutes: ClassVar[bool] = True

    encoder: Literal["bilstm", "cnn"] = Field("bilstm", description="The kind of encoder layer.")
    output: Literal["crf", "softmax"] = Field(
        "crf", description="softmax chooses each tag alone, and crf a sentence's tags together."
    )
    dimensions: Dimensions = 100
    filters: int = Field(
        16, ge=1, le=200, description="There are this many × w character filters of each width w."
    )
    hidden: Hidden = 256
    layers: int = Field(2, ge=1, le=8, description="The number of encoder layers.")
    dropout: Dropout = 0.35
    word_dropout: float = Field(
        0.25, ge=0, le=0.9, description="Share of words that training knows only by their spelling."
    )
    epochs: Epochs = 10
    patience: int = Field(
        10, ge=1, le=1000, description="Stop after this many epochs without a better validation."
    )
    learning_rate: LearningRate = 0.004
    weight_decay: float = Field(0.05, ge=0, le=10, description="How hard weights are kept small.")

    @classmethod
    def defaults_for(cls, size: int) -> dict[str, JsonValue]:
        if size >= 100_000:
            return {"epochs": min(max(round(2_000_000 / size), 2), 10)}
        return {"epochs": 20, "batch_size": 16} | ({"hidden": 128} if size < 30_000 else {})


class EncoderTaggerOptions(NeuralTaggerOptions):
    transformer: Literal["auto", "english", "multilingual"] = Field(
        "auto", description="The pretrained encoder. auto goes by the sentences' language."
    )
    depth: int = Field(8, ge=1, le=12, description="How many of its 12 layers are run.")
    layers: int = Field(1, ge=1, le=8, description="The number of encoder layers.")
    learning_rate: LearningRate = 0.002

    @classmethod
    def defaults_for(cls, size: int) -> dict[str, JsonValue]:
        if size < 30_000:
            epochs = min(round(600_000 / max(size, 1)), 40)
            return {"epochs": epochs, "batch_size": 8 if size < 10_000 else 32}
        return {"epochs": max(round(900_000 / size), 3), "layers": 2, "dropout": 0.45}
