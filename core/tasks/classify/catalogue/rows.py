"""The kinds of row in the catalogue, each with the defaults that its models share."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, TypeAlias

from core.tasks.classify.options import ClassifierOptions
from core.tasks.spec import Ability, ModelSpec, Need

if TYPE_CHECKING:
    from core.tasks.classify.model import Classifier

ClassifierSpec: TypeAlias = ModelSpec[ClassifierOptions, "Classifier"]

EXPLAINED = frozenset({Ability.LEARNS, Ability.EXPLAINS})
MODELS = "core.tasks.classify.models"


@dataclass(frozen=True, kw_only=True)
class QuickModel(ClassifierSpec):
    abilities: frozenset[Ability] = EXPLAINED | {Ability.TUNES_QUICKLY}


@dataclass(frozen=True, kw_only=True)
class WordNetwork(ClassifierSpec):
    abilities: frozenset[Ability] = EXPLAINED | {Ability.STARTS_FROM_VECTORS}
    needs: frozenset[Need] = frozenset({Need.DOWNLOAD})  # For its ready-made word vectors.
    recommended: bool = False
    search_space: tuple[tuple[str, float], ...] = (("adversarial", 0.06),)


@dataclass(frozen=True, kw_only=True)
class LetterNetwork(WordNetwork):
    abilities: frozenset[Ability] = EXPLAINED
    needs: frozenset[Need] = frozenset()
    search_space: tuple[tuple[str, float], ...] = (("learning_rate", 0.001),)


def family(name: str, *rows: ClassifierSpec) -> list[ClassifierSpec]:
    """Name a family of models, all of which learn from labelled texts."""
    return [replace(row, family=name, needs=row.needs | {Need.LABELS}) for row in rows]
