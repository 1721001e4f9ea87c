"""What users can set for a matching run and for its models."""

from typing import Annotated, Literal

from pydantic import Field, JsonValue

from core.options import (
    BatchSize,
    BestOnly,
    Dimensions,
    Dropout,
    Epochs,
    Form,
    Hidden,
    LearningRate,
    NetworkOptions,
    Options,
    Settings,
    column_choice,
)
from core.tasks.spec import FileRole

KNOWN_PAIRS = FileRole(
    "labels",
    "Known pairs (optional)",
    "An id from each table, and a 1/0 column unless every pair is a match. "
    "Or a workbook from an earlier run, with its decisions filled in.",
    is_prominent=True,
)

Relation = Literal["one-to-one", "one-to-many", "many-to-one", "many-to-many"]

# The sides whose records have one partner at most. In one-to-many, a left record has many.
EXCLUSIVE_SIDES: dict[str, tuple[int, ...]] = {
    "one-to-one": (0, 1),
    "one-to-many": (1,),
    "many-to-one": (0,),
    "many-to-many": (),
}
_ENCODING = "The {} table's encoding; detected by default."
_HEADER_ROW = "The {} table's row of column names, or 0 for none; found by default."


class Rules(Form):
    brands_must_agree: bool = Field(False, description="Never match two different brands.")
    numbers_must_agree: bool = Field(
        False, description="Never match records whose numbers, sizes or pack counts conflict."
    )
    price_factor: float | None = Field(
        None, ge=1, le=1000, description="Never match prices further apart than this factor."
    )


class Policy(Rules):
    """A policy turns scores into verdicts. A user may change it after training."""

    relation: Relation
    threshold: float = Field(gt=0, lt=1)
    doubt: float  # A score within this many log odds of the threshold is to be reviewed.


def _role(of_file: int, what: str, *, may_be_none: bool = True) -> str | None:
    help_text = f"The {('first', 'second')[of_file]} table's {what}{', or none' * may_be_none}."
    return column_choice(help_text, of_file=of_file, may_be_none=may_be_none)


class MatchSettings(Rules, Settings):
    left_id: str | None = _role(0, "ids")
    left_title: str | None = _role(0, "product names", may_be_none=False)
    left_description: str | None = _role(0, "longer texts")
    left_brand: str | None = _role(0, "brands")
    left_code: str | None = _role(0, "model codes")
    left_barcode: str | None = _role(0, "barcodes")
    left_price: str | None = _role(0, "prices")
    left_sale_price: str | None = _role(0, "sale prices, used where they are filled in")
    left_encoding: str | None = Field(None, description=_ENCODING.format("first"))
    left_sheet: str | None = Field(None, description="The first table's sheet; found by default.")
    left_header_row: int | None = Field(None, ge=0, description=_HEADER_ROW.format("first"))
    right_id: str | None = _role(1, "ids")
    right_title: str | None = _role(1, "product names", may_be_none=False)
    right_description: str | None = _role(1, "longer texts")
    right_brand: str | None = _role(1, "brands")
    right_code: str | None = _role(1, "model codes")
    right_barcode: str | None = _role(1, "barcodes")
    right_price: str | None = _role(1, "prices")
    right_sale_price: str | None = _role(1, "sale prices, used where they are filled in")
    right_encoding: str | None = Field(None, description=_ENCODING.format("second"))
    right_sheet: str | None = Field(None, description="The second table's sheet; found by default.")
    right_header_row: int | None = Field(None, ge=0, description=_HEADER_ROW.format("second"))
    seller_column: str | None = column_choice(
        "In one table of several sellers' offers, the sellers' names, or none.", may_be_none=True
    )
    ours: str | None = Field(
        None, description="The seller whose prices are ranked. By default, the first table's."
    )
    currency: str | None = Field(
        None, description="The currency of the prices that name none, such as EUR."
    )
    repeats: Literal["auto", "yes", "no"] = Field(
        "auto", description="Whether a seller may list a product twice. auto estimates it for each."
    )
    ignore: str | None = Field(None, description="Columns not to compare, with commas between.")
    relation: Literal["auto", Relation] = Field(
        "auto", description="In one-to-many, a record of the first table may have many partners."
    )
    threshold: float | None = Field(
        None, gt=0, lt=1, description="A match's lowest score. By default, held-out labels set it."
    )
    candidates: int = Field(10, ge=1, le=100, description="Likely partners scored for each record.")
    valid_share: float = Field(
        0.25, gt=0, le=0.5, description="Without a validation file, the share held out."
    )
    best_only: BestOnly = False


class MatchOptions(Options):
    """Every matcher's options derive from these."""


class BoostedOptions(MatchOptions):
    trees: int = Field(300, ge=1, le=5000, description="Trees, each correcting those before it.")
    depth: int = Field(5, ge=1, le=12, description="Questions from a tree's root to its leaves.")
    learning_rate: float = Field(0.03, gt=0, le=1, description="How much of each tree is added.")


class MagellanOptions(MatchOptions):
    learner: Literal["auto", "forest", "svm", "tree", "logistic"] = Field(
        "auto", description="The classifier. auto takes the one with the best cross-validated F1."
    )
    folds: int = Field(5, ge=2, le=20, description="Folds for choosing the learner.")
    attributes: int = Field(
        0, ge=0, le=100, description="How many attributes, such as colour, to extract."
    )


class PairNetworkOptions(MatchOptions, NetworkOptions):
    hidden: Hidden = 32
    dropout: Dropout = 0.1
    epochs: Epochs = 10
    learning_rate: LearningRate = 0.005
    batch_size: BatchSize = 64

    @classmethod
    def defaults_for(cls, size: int) -> dict[str, JsonValue]:
        return {"epochs": 16, "patience": 8, "batch_size": 32} if size < 2_000 else {}


class NemoOptions(PairNetworkOptions):
    spelling_dropout: Annotated[Dropout, Field(description="Dropout on the words' vectors.")] = 0.6


class ContentOptions(PairNetworkOptions):
    encoder: Literal["average", "bilstm", "attention"] = Field(
        "bilstm", description="How a word is read: alone, in order, or beside every other word."
    )
    embeddings: Literal["characters", "words"] = Field(
        "characters", description="characters builds a word's vector from character n-grams."
    )
    dimensions: Dimensions = 64
    longest: int = Field(60, ge=1, le=1000, description="Words read from the start of a record.")
    hidden: Hidden = 64
    dropout: Dropout = 0.2
    epochs: Epochs = 8
    learning_rate: LearningRate = 0.003
    batch_size: BatchSize = 32
