"""What users can set for a corpus, and for its vectors."""

from pydantic import Field

from core.data.collection.settings import CollectionSettings
from core.options import Dimensions, Options, column_choice


class ReadingSettings(CollectionSettings):
    """These say what the page opens on and the report holds. Every table can be asked otherwise."""

    group_column: str | None = column_choice("The column whose groups are compared first.")
    date_column: str | None = column_choice("The column of dates or years.")
    periods: str | None = Field(
        None,
        description="year, decade, 25 years and so on, or eras such as "
        "“War: 1939-1945; After: 1946-”. By default, about a dozen periods.",
    )
    words: str | None = Field(
        None, description="Words or phrases to follow through time, such as energy, civil rights."
    )


class ContextOptions(Options):
    dimensions: Dimensions = 100
