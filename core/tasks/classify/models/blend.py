"""Several classifiers as one: the product of their probabilities, each raised to a weight."""

from collections.abc import Mapping, Sequence
from typing import Self, TypeVar

import numpy as np

from core.model import Context, State
from core.tasks.classify.catalogue import CLASSIFY
from core.tasks.classify.model import Classifier, EmbeddingClassifier, Examined, TrainingData
from core.tasks.classify.options import ClassifierOptions
from core.tasks.spec import Ability

_Value = TypeVar("_Value")


class Blend(Classifier):
    """A blend stores its members' whole states, so it needs nothing else from its run."""

    members: dict[str, Classifier]

    @classmethod
    def of(
        cls, members: Mapping[str, Classifier], weights: np.ndarray, options: ClassifierOptions
    ) -> Self:
        first = next(iter(members.values()))
        blend = cls(first.labels, first.tokenizer, options, first.cache)
        blend.members, blend.arrays = dict(members), {"weights": weights}
        blend.decoder = type(first.decoder)(first.labels)
        blend.strings = {"members": list(members)}
        for key, member in members.items():
            state = member.state()
            blend.arrays |= {f"{key}/{name}": array for name, array in state.arrays.items()}
            blend.strings |= {f"{key}/{name}": texts for name, texts in state.strings.items()}
            blend.strings[f"{key}/options"] = [member.options.model_dump_json()]
        return blend

    def _fit(self, data: TrainingData, context: Context) -> None:
        raise TypeError("A blend is made of models that are fitted already: see Blend.of.")

    def _rebuild(self) -> None:
        self.members = {}
        for key in self.strings["members"]:
            if Ability.BLENDS in (spec := CLASSIFY.model(key)).abilities:
                raise ValueError("a blend cannot hold a blend")
            state = State(_under(key, self.arrays), _under(key, self.strings))
            options = spec.options.model_validate_json(state.strings["options"][0])
            self.members[key] = spec.load().restore(state, options)

    def recognises(self, text: str) -> bool:
        return any(member.recognises(text) for member in self.members.values())

    def decision_function(self, texts: Sequence[str]) -> np.ndarray:
        return self.examine(texts).scores

    def examine(self, texts: Sequence[str]) -> Examined:
        found = {key: member.predict(texts) for key, member in self.members.items()}
        logits = [prediction.logits for prediction in found.values()]
        scores = np.tensordot(self.arrays["weights"], logits, axes=1)
        return Examined(scores, found[self.judge].familiarity.clip(min=-1))

    @property
    def judge(self) -> str:
        """This member tells how familiar a text is. An encoder does that best."""
        embedding = (k for k, m in self.members.items() if isinstance(m, EmbeddingClassifier))
        return next(embedding, next(iter(self.members)))


def _under(key: str, named: Mapping[str, _Value]) -> dict[str, _Value]:
    return {n.removeprefix(f"{key}/"): v for n, v in named.items() if n.startswith(f"{key}/")}
