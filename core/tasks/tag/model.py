"""A tagger gives each token of a sentence a tag."""

from abc import abstractmethod
from collections.abc import Sequence

from core.model import Model


class Tagger(Model):
    @property
    def types(self) -> list[str] | None:
        """These are the types of its spans, if they are not those that it was trained on."""
        return None

    @abstractmethod
    def tag(self, sentences: Sequence[Sequence[str]]) -> list[list[str]]:
        """Return a tag for each token. BIO tags are well formed."""
