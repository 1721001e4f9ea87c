"""Networks that slide filters over words or letters."""

from dataclasses import replace

from core.options import variant
from core.tasks.classify import options
from core.tasks.classify.catalogue.rows import (
    MODELS,
    LetterNetwork,
    WordNetwork,
    family,
)
from core.tasks.spec import Need

_KIM = WordNetwork(
    key="kim-cnn",
    title="Kim's CNN",
    summary="Learns detectors for telling phrases of three to five words.",
    paper="Kim 2014",
    how_it_works=r"""
Each filter $w$ slides over the words' vectors $x$, and only its strongest response is kept,
wherever in the text that was. A softmax layer weighs the responses:

$$c = \max_i \; \mathrm{relu}(w \cdot x_{i:i+h} + b), \qquad p = \mathrm{softmax}(W c)$$

The four variants are trained alike, and differ only in their word vectors. The first's are random.
""",
    options=variant(options.CnnOptions, embeddings="random"),
    implementation=f"{MODELS}.architectures:KimCnn",
    needs=frozenset(),
    units_per_second=2.4e4,
)


def _pretrained_kim(embeddings: str, summary: str) -> WordNetwork:
    return replace(
        _KIM,
        key=f"kim-cnn-{embeddings}",
        title=f"Kim's CNN, {embeddings}",
        summary=summary,
        how_it_works=f"{_KIM.how_it_works}\n{summary}",
        options=variant(options.CnnOptions, embeddings=embeddings),
        needs=frozenset({Need.DOWNLOAD}),
        units_per_second=1.3e4 if embeddings == "multichannel" else _KIM.units_per_second,
    )


CONVOLUTIONAL = family(
    "Convolutional",
    _KIM,
    _pretrained_kim("static", "Kim's CNN on pretrained word vectors, which stay fixed."),
    _pretrained_kim("non-static", "Kim's CNN on pretrained word vectors, which are fine-tuned."),
    _pretrained_kim(
        "multichannel", "Kim's CNN on two copies of pretrained vectors, one of them fixed."
    ),
    WordNetwork(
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
        units_per_second=2e4,
    ),
    LetterNetwork(
        key="char-cnn",
        title="Character CNN",
        summary="Six convolutions over the letters. It needs very many texts to rival words.",
        paper="Zhang et al. 2015",
        how_it_works=r"""
Two convolutions of 7 letters, each followed by the maximum of every 3 positions, and four of 3
positions build words and then phrases out of letters:

$$h^{l+1}_i = \mathrm{relu}\big(\mathrm{norm}(W^l h^l_{i-k:i+k})\big)$$

The strongest response to each of the last filters goes to a hidden layer and a softmax. The paper's
network is larger, reads letters as one-hot vectors, and flattens its last layer. It learns from
120,000 texts or more.
""",
        options=options.CharacterOptions,
        implementation=f"{MODELS}.architectures:CharacterCnn",
        units_per_second=1e4,
    ),
    LetterNetwork(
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
    WordNetwork(
        key="inception",
        title="Inception CNN",
        summary="Filters that see one, three and five words, side by side behind narrow layers.",
        paper="after Szegedy et al. 2015",
        how_it_works=r"""
With $C_k$ a convolution of $k$ words, four cheap branches are joined and pooled by their maximum:

$$\big[\, C_1 x,\;\; C_3 C_1 x,\;\; C_3 C_3 C_1 x,\;\; C_1 \,\mathrm{max}_3\, x \,\big]$$
""",
        options=variant(options.CnnOptions, filters=64, dimensions=128),
        implementation=f"{MODELS}.architectures:InceptionCnn",
        units_per_second=3.5e4,
    ),
)

CAPSULES = family(
    "Capsules",
    WordNetwork(
        key="capsules",
        title="Capsule network",
        summary="Phrases vote for small vectors, and are routed to those that agree with them.",
        paper="Sabour et al. 2017; Zhao et al. 2018",
        how_it_works=r"""
A convolution makes capsules $u_i$ at each word, which vote $\hat u_{j|i} = W_{ij} u_i$ for the
output capsules $v_j$. Each round of routing sends more of a vote where it agrees:

$$v_j = \mathrm{squash}\Big(\sum_i \mathrm{softmax}_j(b_{ij})\, \hat u_{j|i}\Big), \qquad
b_{ij} \leftarrow b_{ij} + \hat u_{j|i} \cdot v_j$$

A softmax reads the output capsules, as in Gong et al. (2018). Zhao's network has one more layer of
capsules, and a last one for each class, whose length is its score.
""",
        options=options.CapsuleOptions,
        implementation=f"{MODELS}.architectures:Capsules",
        units_per_second=3e4,
    ),
)
