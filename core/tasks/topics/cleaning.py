"""What would make topics of its own, and says nothing of a subject."""

import html
import re
from collections.abc import Sequence

_MARKUP = re.compile(
    r"</?[A-Za-z][^<>]{0,500}>|(?:https?://|www\.)\S+|(?:#\d{2,4}|\b(?:quot|amp|nbsp|lt|gt));"
)
# Unlike function words, these are worth searching for.
VAGUE_WORDS = {
    "english": """already although always among another around back came come could down even ever
        every first get go going gone got know last let like made make many much never new next now
        off often one out please really said say see several since still take thank thing think
        though three told two up use want way well went yet aren't couldn't hasn't haven't i'd i'll
        there's they're we're we've what's wouldn't you'll you've"""
}


def without_markup(texts: Sequence[str]) -> list[str]:
    """Scraped text has tags, addresses and entities, some of them escaped or broken."""
    return [_MARKUP.sub(" ", html.unescape(text)) for text in texts]
