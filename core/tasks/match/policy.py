"""How scores become verdicts: what a user may choose, before training or after it."""

from typing import Literal

from pydantic import Field

from core.options import Form

Relation = Literal["one-to-one", "one-to-many", "many-to-one", "many-to-many"]

# The sides whose records have one partner at most. In one-to-many, a left record has many.
EXCLUSIVE_SIDES: dict[str, tuple[int, ...]] = {
    "one-to-one": (0, 1),
    "one-to-many": (1,),
    "many-to-one": (0,),
    "many-to-many": (),
}


class Rules(Form):
    brands_must_agree: bool = Field(False, description="Never match two different brands.")
    numbers_must_agree: bool = Field(
        False, description="Never match records whose numbers, sizes or pack counts conflict."
    )
    price_factor: float | None = Field(
        None, ge=1, le=1000, description="Never match prices further apart than this factor."
    )


class Policy(Rules):
    relation: Relation
    threshold: float = Field(gt=0, lt=1)
    doubt: float  # A score within this many log odds of the threshold is to be reviewed.
