"""The model that learns from the classes' names and from unlabelled texts."""

from typing import Literal

from pydantic import Field

from core.tasks.classify.catalogue.rows import EXPLAINED, ClassifierSpec
from core.tasks.classify.options import ClassifierOptions
from core.tasks.spec import ModelSpec, Need

SELF_TRAINING = "self-training"


class SelfTrainingOptions(ClassifierOptions):
    reads_by: Literal["auto", "english", "multilingual", "words"] = Field(
        "auto",
        description="An encoder for English or for many languages, or words alone, which need no "
        "download. auto goes by the language, and takes words if no encoder can be had.",
    )


FEW_LABELS: list[ClassifierSpec] = [
    ModelSpec(
        key=SELF_TRAINING,
        title="Self-training",
        summary="Starts from the classes' names, and learns from the texts and your answers.",
        family="Few labels",
        paper="Nigam et al. 2000",
        how_it_works=r"""
A frozen encoder turns texts and class names into vectors. Each class starts at its name and its
labelled texts, and then moves, over several rounds, to the unlabelled texts that it is given:

$$\mu_c \propto \text{name}_c + \sum_{\text{labelled}} x_i + \lambda \sum_j p(c \mid x_j)\, x_j$$

A linear classifier learns from the labels and from those guesses, which count for less as labels
come. Its accuracy is measured only on texts that were drawn at random and never trained on.
""",
        options=SelfTrainingOptions,
        implementation="core.tasks.classify.labelling.model:SelfTraining",
        results="core.tasks.classify.labelling.results:LabellingResults",
        needs=frozenset({Need.UNLABELLED}),
        abilities=EXPLAINED,
        units_per_second=7e3,
    )
]
