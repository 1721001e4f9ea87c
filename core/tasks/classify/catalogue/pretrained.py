"""Models that build on a pretrained encoder, or on the run's other models."""

from core.tasks.classify import options
from core.tasks.classify.catalogue.rows import EXPLAINED, MODELS, QuickModel, family
from core.tasks.spec import Ability, ModelSpec, Need

PRETRAINED = family(
    "Pretrained",
    QuickModel(
        key="encoder",
        title="Frozen sentence encoder",
        summary="A transformer that already knows the language, with a linear head.",
        paper="Wang et al. 2022",
        how_it_works=r"""
The transformer is not trained. Its states are averaged over the text at a third, two thirds and
all of its depth, since lower layers keep the wording and higher ones the meaning:

$$s = W \,[\bar h^{L/3}, \bar h^{2L/3}, \bar h^L] + b$$

$W$ is fitted by ridge regression. English gets E5-small, or MiniLM among ten classes or more, and
other languages a multilingual MiniLM.
""",
        options=options.EncoderOptions,
        implementation=f"{MODELS}.pretrained:FrozenEncoder",
        needs=frozenset({Need.DOWNLOAD}),
        search_space=(("cost", 0.008), ("cost", 0.0003)),
        units_per_second=8e3,
    ),
    ModelSpec(
        key="fine-tuned",
        title="Fine-tuned encoder",
        summary="The same transformer, with its upper layers trained on your labels.",
        paper="after Devlin et al. 2019",
        how_it_works=r"""
Each layer lets every word piece gather from the others,
$\mathrm{softmax}(Q K^\top / \sqrt d)\, V$. The upper layers learn, in small steps, together with a
softmax on the mean of the last states. Only those layers are stored with the run.
""",
        options=options.FineTuningOptions,
        implementation=f"{MODELS}.fine_tuned:FineTunedEncoder",
        needs=frozenset({Need.DOWNLOAD}),
        abilities=EXPLAINED,
        recommended=False,
        units_per_second=550,
    ),
    ModelSpec(
        key="blend",
        title="Blend",
        summary="The run's best models together, weighted on the held-out texts.",
        paper="Wolpert 1992",
        how_it_works=r"""
$$p(c \mid x) \propto \prod_m p_m(c \mid x)^{w_m}, \qquad w_m \ge 0$$

Models join one at a time, for as long as the held-out loss falls. The blend's own score is
cross-fitted: each held-out text is judged by members and weights that were chosen without it.
""",
        options=options.BlendOptions,
        implementation=f"{MODELS}.blend:Blend",
        abilities=EXPLAINED | {Ability.BLENDS},
    ),
)
