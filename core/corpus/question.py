"""What a user asks of a run, to get one of its tables."""

import re
from typing import Literal

from pydantic import field_validator

from core.data.journal import Annotation
from core.errors import InputError
from core.options import Form

Order = Literal["document", "left", "right", "match"]

MOST_LINES = 7

_SIDES, _TERMS, _FOLLOWED = (
    ("by", "periods", "first", "second"),
    ("terms", "function_words"),
    ("words", "by", "periods"),
)
# The parts of a question that each named table takes.
CHOICES: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(["keyness", "changes"], _SIDES + _TERMS),
    **dict.fromkeys(["trend", "collocates", "neighbours"], _FOLLOWED),
    **dict.fromkeys(["filters", "gains"], ()),
    "groups": ("by", "periods", *_TERMS),
    "concordance": (*_FOLLOWED, "first", "sort"),
    "moved": _SIDES,
    "over-time": ("by", "periods", "first"),
    "gates": ("words",),
}

_COMMA = re.compile(r"(?<!\d),|,(?![\d}])")  # Not that of 1,000 or {2,3}.


class Question(Form):
    words: str = ""  # A query. Where several may be given, commas part them.
    by: str = ""  # A column, or nothing for the likeliest.
    first: tuple[str, ...] = ()  # Groups of that column.
    second: tuple[str, ...] = ()
    periods: str = "auto"
    sort: Order = "document"
    terms: Literal["all", "words", "phrases"] = "all"
    function_words: bool = False

    @field_validator("first", "second", mode="before")
    @classmethod
    def _as_names(cls, groups: object) -> tuple[str, ...]:
        """Take one group as well as several, and a year or a rating as a number."""
        return tuple(
            map(str, groups if isinstance(groups, list | tuple | set | range) else [groups])
        )

    @field_validator("periods", mode="before")
    @classmethod
    def _as_text(cls, periods: object) -> str:
        return "; ".join(periods) if isinstance(periods, list | tuple) else str(periods)

    @field_validator("words", mode="before")
    @classmethod
    def _as_one(cls, words: object) -> object:
        return ", ".join(map(str, words)) if isinstance(words, list | tuple) else words

    @property
    def queries(self) -> list[str]:
        return list(dict.fromkeys(filter(None, map(str.strip, _COMMA.split(self.words)))))

    def lines(self) -> list[str]:
        """Return the queries, unless they are too many for a chart to have a line for each."""
        if len(queries := self.queries) > MOST_LINES:
            remedy = f"Give up to {MOST_LINES}, or join some with |."
            raise InputError("The words to follow", f"there are {len(queries)}", remedy)
        return queries


class Asked(Annotation, frozen=True):
    """This is what a page last showed in one of the tables, so that the report has the same."""

    kind: Literal["asked"] = "asked"
    table: str
    question: Question

    @property
    def subject(self) -> str:
        return self.table
