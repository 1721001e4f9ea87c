"""The baseline, which copies its input."""

from collections.abc import Sequence
from typing import Self

from core.model import Context, State
from core.tasks.translate.data import TranslationData
from core.tasks.translate.model import Translation, Translator
from core.tasks.translate.options import TranslationOptions


class Copier(Translator):
    @classmethod
    def fit(cls, data: TranslationData, options: TranslationOptions, context: Context) -> Self:
        return cls()

    def translate(self, texts: Sequence[str], beam: int | None = None) -> list[Translation]:
        return [Translation(" ".join(text.split())) for text in texts]

    def state(self) -> State:
        return State()

    @classmethod
    def restore(cls, state: State, options: TranslationOptions) -> Self:
        return cls()
