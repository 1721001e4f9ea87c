"""What users can give and set for a search run and for its rankers."""

from typing import Annotated, Literal

from pydantic import Field

from core.data.collection.settings import CollectionSettings
from core.options import BestOnly, Dimensions, Hidden, Options, TrainingOptions
from core.tasks.spec import FileRole

FOLDS = 5  # Of the judged queries, for the rankers that learn from them.

QUERIES = FileRole("queries", "Queries", "One on each line, or a table with their ids and texts.")
JUDGEMENTS = FileRole(
    "labels", "Judgements", "A query, a document's id and a grade on each row, or TREC's qrels."
)
TEST_JUDGEMENTS = FileRole("test", "Judgements to test on", "Only scored, never learned from.")
LINKS = FileRole("links", "Links", "On each row, the ids of a document and of one it links to.")
FILE_ROLES = (QUERIES, JUDGEMENTS, TEST_JUDGEMENTS, LINKS)

FieldWeight = Annotated[float, Field(ge=0, le=100)]


class SearchSettings(CollectionSettings):
    depth: int = Field(100, ge=10, le=10_000, description="Documents ranked for each query.")
    query_column: str | None = Field(
        None, description="In a table of queries, the column of their texts; guessed by default."
    )
    best_only: BestOnly = False


class SearchOptions(Options):
    """Every ranker's options derive from these."""


class FieldOptions(SearchOptions):
    title_weight: FieldWeight = Field(1, description="The weight of the title's words.")
    snippet_weight: FieldWeight = Field(1, description="The weight of the snippet's words.")
    body_weight: FieldWeight = Field(1, description="The weight of the body's words.")

    @property
    def weights(self) -> tuple[float, float, float]:
        return self.title_weight, self.snippet_weight, self.body_weight


class Bm25Options(FieldOptions):
    k1: float = Field(1.5, ge=0, le=10, description="Higher lets a word's repeats add more.")
    b: float = Field(0.75, ge=0, le=1, description="Higher penalises long passages more.")


class LikelihoodOptions(FieldOptions):
    mu: float = Field(300, gt=0, le=100_000, description="Dirichlet smoothing, in words.")


class PageRankOptions(Bm25Options):
    damping: float = Field(0.85, ge=0, le=0.99, description="The chance of following a link.")
    link_weight: float = Field(
        0.1, ge=0, le=10, description="PageRank's weight, where BM25's is 1."
    )


class LsaOptions(SearchOptions):
    dimensions: Dimensions = 200


class EncoderOptions(SearchOptions):
    encoder: Literal["auto", "small", "multilingual", "large"] = Field(
        "auto", description="The pretrained model. auto is small for English, else multilingual."
    )

    @property
    def is_quantised(self) -> bool:
        return self.encoder != "large"


class TwoTowerOptions(SearchOptions, TrainingOptions):
    learns_from: Literal["both", "titles", "judgements"] = Field(
        "both", description="titles uses each title, or else opening, as a query for its text."
    )
    dimensions: Dimensions = 128
    hidden: Hidden = 256


class HybridOptions(Bm25Options, EncoderOptions):
    meaning_weight: float = Field(0.5, ge=0, le=1, description="The encoder's share of the score.")
    least_cosine: float = Field(
        0.35, ge=0, le=1, description="The cosine that a hit needs if it has no word of the query."
    )


class RerankOptions(HybridOptions):
    reranked: int = Field(30, ge=1, le=1000, description="How many top passages are reordered.")

    @property
    def is_quantised(self) -> bool:
        return False


class LearnedOptions(Bm25Options, EncoderOptions):
    loss: Literal["pointwise", "pairwise", "listwise"] = Field(
        "listwise", description="What it learns from: single hits, pairs, or whole lists."
    )
    features: Literal["offline", "usual", "all"] = Field(
        "usual",
        description="The rankers that give features. offline needs no download, usual adds the "
        "encoder, and all adds two-tower and cross-encoder too.",
    )
    penalty: float = Field(1, gt=0, le=1000, description="How hard weights are kept small.")
