"""What a user may choose for a whole comparison."""

import json
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from core.options import Settings, column_choice

_APART: dict[str, Any] = {"has_own_widget": True}  # The page has a place of its own for it.


def _typed_list(value: object) -> object:
    """The command line gives `a,b`, or JSON for names with commas in them."""
    if not isinstance(value, str):
        return value
    if value.startswith("["):
        return json.loads(value)
    return [name.strip() for name in value.split(",") if name.strip()]


def _typed_pairs(value: object) -> object:
    if not isinstance(value, str):
        return value
    if value.startswith("{"):
        return json.loads(value)
    pairs = [pair.partition("=") for pair in value.split(",") if pair.strip()]
    if not all(equals for _, equals, _ in pairs):
        raise ValueError("write it as OLD=NEW,OLD=NEW")
    return {old.strip(): new.strip() for old, _, new in pairs}


class ClassifySettings(Settings):
    text_column: str | None = column_choice("The column that holds the text.")
    extra_columns: Annotated[list[str], BeforeValidator(_typed_list)] = Field(
        [],
        description="Further columns to join to the text, such as a subject line.",
        json_schema_extra={"column_of": 0},
    )
    label_column: str | None = column_choice("The column that holds the label.")
    date_column: str | None = column_choice(
        "Hold out the latest rows, by the dates in this column.", is_guessed=False
    )
    group_column: str | None = column_choice(
        "Keep rows that agree in this column, such as a customer, on one side of the split.",
        is_guessed=False,
    )
    valid_share: float = Field(
        0.2, gt=0, le=0.5, description="The share held out, when no validation file is given."
    )
    folds: int | None = Field(
        None, ge=2, le=20, description="Cross-validate in this many folds, to score every row."
    )
    several_labels: Literal["combine", "first", "leave-out", "as-written"] | None = Field(
        None,
        description="For cells with several labels: make each combination a class, take the first "
        "label, leave the rows out, or take each cell as one label.",
        json_schema_extra=_APART,
    )
    rename: Annotated[dict[str, str], BeforeValidator(_typed_pairs)] = Field(
        {},
        description="OLD=NEW,OLD=NEW. Classes with one new name merge; with none, are left out.",
        json_schema_extra=_APART,
    )
    preset: Literal["quick", "recommended", "thorough"] = Field(
        "recommended",
        description="Which models to compare when none is named.",
        json_schema_extra=_APART,
    )
    tune: Literal["auto", "all", "none"] = Field(
        "auto", description="auto tunes the quick models, and in the thorough preset all of them."
    )
    refit: bool = Field(True, description="Train the winner again with the held-out rows.")
    check_labels: bool = Field(
        True, description="Look for wrong labels, and draw the learning curve and the map."
    )
    precision: float | None = Field(
        None,
        ge=0.5,
        le=1,
        description="In a new file, mark the rows for review that would drag precision below this.",
        json_schema_extra=_APART,
    )
