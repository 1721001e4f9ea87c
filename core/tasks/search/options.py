"""The rankers' options. A size is a number of words."""

from typing import Annotated, Literal

from pydantic import Field

from core.options import (
    BatchSize,
    Dimensions,
    Epochs,
    Hidden,
    LearningRate,
    Options,
    TrainingOptions,
)

FieldWeight = Annotated[float, Field(ge=0, le=100, description="How many times its words count.")]


class FieldOptions(Options):
    title_weight: FieldWeight = 1
    snippet_weight: FieldWeight = 1
    body_weight: FieldWeight = 1

    @property
    def weights(self) -> dict[str, float]:
        return {
            "title": self.title_weight,
            "snippet": self.snippet_weight,
            "body": self.body_weight,
        }


class Bm25Options(FieldOptions):
    k1: float = Field(1.5, ge=0, le=10, description="How long a word's repeats go on adding.")
    b: float = Field(0.75, ge=0, le=1, description="How much a long passage is held back.")


class LikelihoodOptions(FieldOptions):
    mu: float = Field(300, gt=0, le=100_000, description="Words of smoothing added to a passage.")


class PageRankOptions(Bm25Options):
    damping: float = Field(0.85, ge=0, le=0.99, description="The chance of following a link.")
    link_weight: float = Field(0.1, ge=0, le=10, description="PageRank's say, beside BM25's 1.")


class LsaOptions(Options):
    dimensions: Dimensions = 200


class EncoderOptions(Options):
    encoder: Literal["auto", "small", "multilingual", "large"] = Field(
        "auto", description="auto takes the small English one, or else the multilingual one."
    )


class TwoTowerOptions(TrainingOptions):
    learns_from: Literal["both", "titles", "judgements"] = Field(
        "both", description="titles pairs each title, or else opening, with the rest of its text."
    )
    dimensions: Dimensions = 128
    hidden: Hidden = 256
    epochs: Epochs = 4
    learning_rate: LearningRate = 0.001
    batch_size: BatchSize = 128


class HybridOptions(Bm25Options, EncoderOptions):
    meaning_weight: float = Field(0.5, ge=0, le=1, description="The encoder's share of the score.")
    least_cosine: float = Field(
        0.35, ge=0, le=1, description="What a passage needs if it has none of the query's words."
    )


class RerankOptions(HybridOptions):
    reranked: int = Field(30, ge=1, le=1000, description="The top passages that it reads.")


class LearnedOptions(Bm25Options, EncoderOptions):
    loss: Literal["pointwise", "pairwise", "listwise"] = Field(
        "listwise", description="What it learns from: single hits, pairs, or whole lists."
    )
    features: Literal["offline", "usual", "all"] = Field(
        "usual", description="usual adds the encoder; all, the two towers and the cross-encoder."
    )
    penalty: float = Field(1, gt=0, le=1000, description="How hard weights are kept small.")
