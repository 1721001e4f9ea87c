"""What users can set for a topics run and for its models."""

from pydantic import Field

from core.data.collection.settings import CollectionSettings
from core.options import Epochs, Options


class TopicSettings(CollectionSettings):
    """The terms and the number of topics belong to the run, so that its models can be compared."""

    topics: int | None = Field(
        None, ge=2, le=200, description="The number of topics. By default, one is suggested."
    )
    min_count: int | None = Field(
        None,
        ge=1,
        description="Leave out words in fewer passages than this. "
        "The default is 1 to 5, by the collection's size.",
    )
    max_share: float = Field(
        0.5, gt=0, le=1, description="Words in a greater share of the passages are left out."
    )
    stop_words: str | None = Field(None, description="More words to leave out, such as mr, ltd.")


class TopicOptions(Options):
    """Every topic model's options derive from these."""


class PlsaOptions(TopicOptions):
    epochs: Epochs = 60


class LdaOptions(PlsaOptions):
    alpha: float = Field(0.1, gt=0, le=100, description="Higher gives a passage more topics.")
    eta: float = Field(0.1, gt=0, le=100, description="Higher gives a topic more words.")


class ClusterOptions(TopicOptions):
    outliers: bool = Field(
        True, description="Give no topic to a text that is far from every topic or other text."
    )
    neighbours: int | None = Field(
        None,
        ge=2,
        le=100,
        description="How many similar texts each is averaged with. Fewer let smaller topics "
        "stand out. The default is 3 to 16, by the number of texts.",
    )

    @property
    def is_quantised(self) -> bool:
        return True
