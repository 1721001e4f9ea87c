"""Networks that slide filters over words or letters."""

from functools import partial

from core.options import variant
from core.tasks.classify import options
from core.tasks.classify.catalogue.rows import EXPLAINED, MODELS, word_networks
from core.tasks.spec import ModelSpec, Need

_on_words = word_networks("Convolutional")
_on_letters = partial(
    ModelSpec,
    family="Convolutional",
    abilities=EXPLAINED,
    recommended=False,
    search_space=(("learning_rate", 0.001),),
)

_KIM = r"""
Each filter $w$ slides over the words' vectors $x$, and only its strongest response is kept,
wherever in the text that was. A softmax layer weighs the responses:

$$c = \max_i \; \mathrm{relu}(w \cdot x_{i:i+h} + b), \qquad p = \mathrm{softmax}(W c)$$
"""


def _ready_made_kim(embeddings: str, summary: str, **defaults: object) -> ModelSpec:
    return _on_words(
        key=f"kim-cnn-{embeddings}",
        title=f"Kim's CNN, {embeddings}",
        summary=summary,
        paper="Kim 2014",
        how_it_works=f"{_KIM}\n{summary}",
        options=variant(options.CnnOptions, embeddings=embeddings, **defaults),
        implementation=f"{MODELS}.architectures:KimCnn",
        needs=frozenset({Need.DOWNLOAD}),
        units_per_second=9e3 if embeddings == "multichannel" else 1.6e4,
    )


CONVOLUTIONAL = (
    _on_words(
        key="kim-cnn",
        title="Kim's CNN",
        summary="Learns detectors for telling phrases of three to five words.",
        paper="Kim 2014",
        how_it_works=_KIM,
        options=options.CnnOptions,
        implementation=f"{MODELS}.architectures:KimCnn",
        units_per_second=1.6e4,
    ),
    _ready_made_kim(
        "static", "The word vectors are ready-made, and stay as they are.", adversarial=0.0
    ),
    _ready_made_kim("non-static", "The word vectors are ready-made, and go on learning."),
    _ready_made_kim("multichannel", "It reads two copies of ready-made vectors, one learning."),
    _on_words(
        key="dcnn",
        title="Dynamic CNN",
        summary="Keeps each filter's few strongest responses in order, fewer at each layer.",
        paper="Kalchbrenner et al. 2014",
        how_it_works=r"""
A wide convolution runs along each dimension of the word vectors, overhanging both ends. Folding
adds neighbouring dimensions together. Layer $l$ of $L$ then keeps, in their own order, the $k$
largest values of a text of $s$ words:

$$k_l = \max\Big(k_\text{top}, \Big\lceil \frac{L - l}{L}\, s \Big\rceil\Big)$$
""",
        options=options.DcnnOptions,
        implementation=f"{MODELS}.architectures:DynamicCnn",
        units_per_second=1e4,
    ),
    _on_letters(
        key="char-cnn",
        title="Character CNN",
        summary="Six convolutions over the letters. It needs very many texts to rival words.",
        paper="Zhang et al. 2015",
        how_it_works=r"""
Two convolutions of 7 letters, each followed by the maximum of every 3 positions, and four of 3
positions build words and then phrases out of letters:

$$h^{l+1}_i = \mathrm{relu}\big(\mathrm{norm}(W^l h^l_{i-k:i+k})\big)$$

The strongest response to each of the last filters goes to a hidden layer and a softmax.
""",
        options=options.CharacterOptions,
        implementation=f"{MODELS}.architectures:CharacterCnn",
        units_per_second=1e4,
    ),
    _on_letters(
        key="vdcnn",
        title="Very deep CNN",
        summary="9, 17 or 29 small convolutions over the letters, with shortcuts between them.",
        paper="Conneau et al. 2017",
        how_it_works=r"""
A block $F$ is two convolutions of 3 positions. After each of four levels of blocks the sequence is
halved and the filters are doubled. Shortcuts let the gradient reach the first layers:

$$\text{residual: } y = F(x) + x, \qquad \text{highway: } y = t \odot F(x) + (1 - t) \odot x$$
""",
        options=options.VdcnnOptions,
        implementation=f"{MODELS}.architectures:VeryDeepCnn",
        units_per_second=1.2e4,
    ),
    _on_words(
        key="inception",
        title="Inception CNN",
        summary="Filters that see one, three and five words, side by side behind narrow layers.",
        paper="Szegedy et al. 2015",
        how_it_works=r"""
With $C_k$ a convolution of $k$ words, four cheap branches are joined and pooled by their maximum:

$$\big[\, C_1 x,\;\; C_3 C_1 x,\;\; C_3 C_3 C_1 x,\;\; C_1 \,\mathrm{max}_3\, x \,\big]$$
""",
        options=variant(options.CnnOptions, filters=64),
        implementation=f"{MODELS}.architectures:InceptionCnn",
        units_per_second=2e4,
    ),
)

CAPSULES = (
    word_networks("Capsules")(
        key="capsules",
        title="Capsule network",
        summary="Phrases vote for small vectors, and are routed to those that agree with them.",
        paper="Sabour et al. 2017; Zhao et al. 2018",
        how_it_works=r"""
A convolution makes capsules $u_i$ at each word, which vote $\hat u_{j|i} = W_{ij} u_i$ for the
output capsules $v_j$. Each round of routing sends more of a vote where it agrees:

$$v_j = \mathrm{squash}\Big(\sum_i \mathrm{softmax}_j(b_{ij})\, \hat u_{j|i}\Big), \qquad
b_{ij} \leftarrow b_{ij} + \hat u_{j|i} \cdot v_j$$
""",
        options=options.CapsuleOptions,
        implementation=f"{MODELS}.architectures:Capsules",
        units_per_second=1.4e4,
    ),
)
