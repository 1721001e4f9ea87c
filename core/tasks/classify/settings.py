"""What users can set for a whole comparison of classifiers."""

import json
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, JsonValue

from core.options import (
    Settings,
    column_choice,
)
from core.tasks.spec import FileRole

LABELS = FileRole("labels", "Filled-in queue", "Rows of the queue, with their labels filled in.")

_OWN_WIDGET: dict[str, JsonValue] = {"has_own_widget": True}


def _typed_list(value: object) -> object:
    """Parse the command line's `a,b`, or its JSON for names with commas in them."""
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


def _typed_classes(value: object) -> object:
    """Parse a list of names, or a map from each name to its description."""
    if isinstance(value, str):
        value = json.loads(value) if value.lstrip().startswith("{") else _typed_list(value.strip())
    return dict.fromkeys(map(str, value), "") if isinstance(value, list | tuple) else value


class ClassifySettings(Settings):
    text_column: str | None = column_choice("The column that holds the text.")
    extra_columns: Annotated[list[str], BeforeValidator(_typed_list)] = Field(
        [],
        description="Further columns to join to the text, such as a subject line.",
        json_schema_extra={"column_of": 0},
    )
    label_column: str | None = column_choice("The column that holds the label.")
    label_columns: Annotated[list[str], BeforeValidator(_typed_list)] = Field(
        [],
        description="In place of one label column: a column for each label, of 1s and 0s.",
        json_schema_extra={"column_of": 0},
    )
    ordered: Literal["auto", "yes", "no"] = Field(
        "auto", description="Whether the labels are ratings, so that a near miss counts as near."
    )
    classes: Annotated[dict[str, str], BeforeValidator(_typed_classes)] = Field(
        {},
        description="The classes, for texts with few labels or none: a JSON list of their names, "
        "or a map from each name to a line that describes it.",
        json_schema_extra=_OWN_WIDGET,
    )
    unlabelled: Literal["auto", "learn", "ignore"] = Field(
        "auto",
        description="Whether to learn from the rows without a label too, and to offer them for "
        "labelling. auto does so if classes are named, or if labels are few.",
    )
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
    several_labels: Literal["each", "combine", "first", "leave-out", "as-written"] | None = Field(
        None,
        description="For cells with several labels: learn each label, which is the default; make "
        "each combination a class; take the first; leave the rows out; or keep cells whole.",
        json_schema_extra=_OWN_WIDGET,
    )
    rename: Annotated[dict[str, str], BeforeValidator(_typed_pairs)] = Field(
        {},
        description="Rename classes, as in OLD=NEW,OLD=NEW. The same NEW merges them, and an "
        "empty NEW drops one.",
        json_schema_extra=_OWN_WIDGET,
    )
    preset: Literal["quick", "recommended", "thorough"] = Field(
        "recommended",
        description="Which models to compare when none is named.",
        json_schema_extra=_OWN_WIDGET,
    )
    tune: Literal["auto", "all", "none"] = Field(
        "auto", description="auto tunes the quick models, or every model if the preset is thorough."
    )
    refit: bool = Field(True, description="After scoring, train the best model again on all rows.")
    check_labels: bool = Field(
        True, description="Look for wrong labels, and draw the learning curve."
    )
    unfamiliar: Literal["unlabelled", "labelled"] = Field(
        "unlabelled", description="What becomes of a new text that is unlike any in training."
    )
    precision: float | None = Field(
        None,
        ge=0.5,
        le=1,
        description="The precision wanted of a new file's labels. Rows that are too doubtful for "
        "that are marked for review.",
        json_schema_extra=_OWN_WIDGET,
    )
