"""The settings that say how files are read as documents."""

from typing import Literal

from pydantic import Field

from core.options import CorpusSettings, column_choice

Language = Literal[
    "auto", "none", "arabic", "armenian", "basque", "catalan", "czech", "danish", "dutch",
    "english", "estonian", "finnish", "french", "german", "greek", "hindi", "hungarian",
    "indonesian", "irish", "italian", "lithuanian", "nepali", "norwegian", "persian", "polish",
    "portuguese", "romanian", "russian", "serbian", "spanish", "swedish", "tamil", "turkish",
]  # fmt: skip


class CollectionSettings(CorpusSettings):
    id_column: str | None = column_choice("In a table, each document's id.", may_be_none=True)
    title_column: str | None = column_choice("In a table, the titles.", may_be_none=True)
    snippet_column: str | None = column_choice("In a table, the summaries.", may_be_none=True)
    language: Language = Field("auto", description="Picks the stemmer and the stop words.")
    documents: Literal["auto", "files", "parts"] = Field(
        "auto",
        description="Outside tables, whether a document is a whole file, or one of its lines or "
        "passages. auto takes whole files when there are several.",
    )
    repeated_ids: Literal["apart", "joined"] = Field(
        "apart", description="joined makes one document of a table's rows that share an id."
    )
    passage_words: int = Field(
        300, ge=20, le=100_000, description="Documents with more words are cut into passages."
    )
