"""Several classifiers as one: the product of their probabilities, each raised to a weight."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np

from core.model import Context, State
from core.tasks.classify.catalogue import CLASSIFY
from core.tasks.classify.examples import Lesson
from core.tasks.classify.model import Classifier
from core.tasks.spec import Ability


class Blend(Classifier):
    """It carries its members' whole states, so it needs nothing else from its run."""

    members: dict[str, Classifier]

    @classmethod
    def of(cls, members: Mapping[str, Classifier], weights: np.ndarray, options: Any) -> Self:
        first = next(iter(members.values()))
        blend = cls(first.labels, first.tokenizer, options, first.memo)
        blend.members, blend.arrays = dict(members), {"weights": weights}
        blend.strings = {"members": list(members)}
        for key, member in members.items():
            state = member.state()
            blend.arrays |= {f"{key}/{name}": array for name, array in state.arrays.items()}
            blend.strings |= {f"{key}/{name}": own for name, own in state.strings.items()}
            blend.strings[f"{key}/options"] = [member.options.model_dump_json()]
        return blend

    def learn(self, lesson: Lesson, context: Context) -> None:
        raise TypeError("A blend is made of models that have learned: see Blend.of.")

    def assemble(self) -> None:
        self.members = {}
        for key in self.strings["members"]:
            if Ability.BLENDS in (spec := CLASSIFY.model(key)).abilities:
                raise ValueError("a blend cannot hold a blend")
            state = State(_under(key, self.arrays), _under(key, self.strings))
            options = spec.options.model_validate_json(state.strings["options"][0])
            self.members[key] = spec.load().restore(state, options)

    def recognises(self, text: str) -> bool:
        return any(member.recognises(text) for member in self.members.values())

    def scores(self, texts: Sequence[str]) -> np.ndarray:
        logs = [member.log_probabilities(texts)[0] for member in self.members.values()]
        return np.tensordot(self.arrays["weights"], logs, axes=1)


def _under(key: str, named: Mapping[str, Any]) -> dict[str, Any]:
    return {n.removeprefix(f"{key}/"): own for n, own in named.items() if n.startswith(f"{key}/")}
