"""What the rows of a family have in common."""

from collections.abc import Callable
from functools import partial

from core.tasks.spec import Ability, ModelSpec

EXPLAINED = frozenset({Ability.LEARNS, Ability.EXPLAINS})
QUICK = EXPLAINED | {Ability.TUNES_QUICKLY}
MODELS = "core.tasks.classify.models"


def word_networks(family: str) -> Callable[..., ModelSpec]:
    return partial(
        ModelSpec,
        family=family,
        abilities=EXPLAINED | {Ability.STARTS_FROM_VECTORS},
        recommended=False,
        search_space=(("adversarial", 0.12),),
    )
