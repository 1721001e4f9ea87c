"""The word-vector task and its models, as data."""

from dataclasses import replace
from typing import TYPE_CHECKING

from core.options import variant
from core.tasks.spec import TEST, Ability, Metric, ModelSpec, Need, TaskSpec
from core.tasks.vectors import options

if TYPE_CHECKING:
    from core.tasks.vectors.model import WordVectorModel

_Row = ModelSpec[options.VectorOptions, "WordVectorModel"]

_PPMI = r"""
PPMI measures how much more often two words co-occur within a window than they would by chance:

$$\mathrm{PPMI}(w, c) = \max\Big(0,\; \ln \frac{p(w, c)}{p(w)\, p_\alpha(c)}\Big)$$

"""
_NEGATIVE_SAMPLING = r"""
Each word $w$ has an input vector $v_w$ and an output vector $u_w$. For a real word $w$ and
$k$ noise words $n_i$, drawn in proportion to $\text{count}^{3/4}$, training lowers

$$-\log\sigma(u_w \cdot h) - \sum_{i=1}^{k} \log\sigma(-u_{n_i} \cdot h)$$

Frequent words are subsampled, and each window shrinks at random, so that near words count for
more. One set of noise words serves a whole window (Ji et al. 2016). The result is the input
vectors, less their mean.
"""
_SOFTMAX_RATE = 0.075  # The highest rate that the softmaxes were tried at.
_SOFTMAXES = {
    "huffman": (
        "a Huffman tree",
        "Finds the word by yes-or-no choices, few for a frequent word.",
        r"$$p(w \mid h) = \prod_{n \in \mathrm{path}(w)} \sigma(\pm u_n \cdot h)$$",
        "Morin and Bengio 2005",
    ),
    "two-level": (
        "a two-level softmax",
        "Picks one of about √V clusters, and then a word within it.",
        r"""$$p(w \mid h) = p(\mathrm{cluster}(w) \mid h)\; p(w \mid \mathrm{cluster}(w), h)$$
Clusters are made at random, by frequency, or by Brown clustering, in which a word's cluster best
predicts the next word's.""",
        "Goodman 2001",
    ),
    "full": (
        "a full softmax",
        "Scores every word at every step: exact, and only for small vocabularies.",
        r"$$p(w \mid h) = e^{u_w \cdot h} \Big/ \sum_{v} e^{u_v \cdot h}$$",
        "Mikolov et al. 2013",
    ),
}


def _family(name: str, *rows: _Row) -> list[_Row]:
    """Fill in what the rows of models that read a corpus have in common."""
    return [
        replace(
            row,
            family=name,
            needs=row.needs | {Need.TEXT},
            abilities=row.abilities | {Ability.EMBEDS},
            recommended=row.key == "skipgram",
        )
        for row in rows
    ]


def _word2vec(key: str, title: str, summary: str, how: str, rate: float, speed: int) -> list[_Row]:
    """Return a row for negative sampling, and then one for each kind of softmax."""
    sampled: _Row = ModelSpec(
        key=key,
        title=title,
        summary=summary,
        paper="Mikolov et al. 2013",
        how_it_works=how + _NEGATIVE_SAMPLING,
        options=variant(options.Word2VecOptions, learning_rate=rate),
        implementation=f"core.tasks.vectors.models.word2vec:{key.capitalize()}",
        units_per_second=speed,
    )
    return [sampled] + [
        replace(
            sampled,
            key=f"{key}-{output}",
            title=f"{title} with {name}",
            summary=does,
            paper=paper,
            how_it_works=f"{how}\n{equation}",
            options=variant(sampled.options, output=output, learning_rate=min(rate, _SOFTMAX_RATE)),
        )
        for output, (name, does, equation, paper) in _SOFTMAXES.items()
    ]


_PREDICTING = _family(
    "By predicting",
    *_word2vec(
        "skipgram",
        "Skip-gram",
        "Learns from each pair of nearby words. Best for rare words and small corpora.",
        "Each word $c$ near $w$ predicts it alone: $h = v_c$.\n",
        rate=0.05,
        speed=3_000_000,
    ),
    *_word2vec(
        "cbow",
        "CBOW",
        "Predicts a word from the average of its context. Faster, for large corpora.",
        r"The words near $w$ predict it together: $h = \mathrm{mean}_c\, v_c$.",
        rate=0.1,
        speed=6_000_000,
    ),
    ModelSpec(
        key="gensim",
        title="gensim's skip-gram",
        summary="The usual library's word2vec, at its own defaults, to compare with ours.",
        paper="Řehůřek and Sojka 2010",
        how_it_works="It draws new noise words for every pair, and leaves the mean vector in.",
        options=options.PredictingOptions,
        implementation="core.tasks.vectors.models.by_gensim:GensimWord2Vec",
        units_per_second=3.5e5,
    ),
    ModelSpec(
        key="bengio",
        title="Neural language model",
        summary="Vectors as a by-product of predicting the next word through a hidden layer.",
        paper="Bengio et al. 2003",
        how_it_works=r"$$p(w_t) = \mathrm{softmax}(U \tanh(H [v_{t-4}, \dots, v_{t-1}]))$$",
        options=options.WindowNetworkOptions,
        implementation="core.tasks.vectors.models.networks:Bengio",
        units_per_second=2.5e4,
    ),
    ModelSpec(
        key="collobert-weston",
        title="Ranking model",
        summary="Learns to score a real run of words above one with a wrong middle word.",
        paper="Collobert and Weston 2008",
        how_it_works=r"""
With $s = u \cdot \tanh(H [v_{t-5}, \dots, v_{t+5}])$ for a real window, and $s'$ for the same with
a random middle word, it lowers $\max(0,\, 1 - s + s')$. No softmax is needed.
Unlike in the paper, frequent words are subsampled, or they would take up most of the training.
""",
        options=variant(
            options.WindowNetworkOptions, window=5, sample=0.0001, epochs=3, learning_rate=0.005
        ),
        implementation="core.tasks.vectors.models.networks:CollobertWeston",
        units_per_second=6e4,
    ),
)
_COUNTING = _family(
    "By counting",
    ModelSpec(
        key="ppmi-svd",
        title="PPMI with SVD",
        summary="Compresses the table of co-occurrences. It gives the same vectors every time.",
        paper="Levy et al. 2015",
        how_it_works=_PPMI
        + r"With $\mathrm{PPMI} \approx U \Sigma V^\top$, it keeps $U \sqrt\Sigma$.",
        options=options.PpmiOptions,
        implementation="core.tasks.vectors.models.counting:PpmiSvd",
        units_per_second=3e5,
    ),
    ModelSpec(
        key="glove",
        title="GloVe",
        summary="Fits dot products to the logarithms of co-occurrence counts.",
        paper="Pennington et al. 2014",
        how_it_works=r"""
$$\min \sum_{w, c} f(X_{wc})\, \big(v_w \cdot u_c + b_w + b_c - \ln X_{wc}\big)^2, \qquad
f(x) = \min(1, x / x_\text{full})^{3/4}$$

Two words at distance $d$ add $1/d$ to $X$. The result is $v + u$, centred.
""",
        options=options.GloveOptions,
        implementation="core.tasks.vectors.models.glove:Glove",
        units_per_second=8e5,
    ),
    ModelSpec(
        key="ppmi",
        title="PPMI",
        summary="A word's vector is a sparse list of the words that are unusually often near it.",
        paper="Church and Hanks 1990",
        how_it_works=_PPMI + "Cosines are exact. Maps and files use a random projection.",
        options=options.PpmiOptions,
        implementation="core.tasks.vectors.models.counting:Ppmi",
        units_per_second=6e5,
    ),
    ModelSpec(
        key="one-hot",
        title="One-hot",
        summary="A dimension for each word, to show why that fails: all words are unrelated.",
        how_it_works="No two words share a dimension, so every cosine is 0.",
        options=options.CorpusOptions,
        implementation="core.tasks.vectors.models.counting:OneHot",
        abilities=frozenset({Ability.EMBEDS}),
        units_per_second=1e8,
    ),
)
_SPELLING = _family(
    "From spelling",
    ModelSpec(
        key="fasttext",
        title="fastText",
        summary="Skip-gram over a word's runs of letters too, so any string has a vector.",
        paper="Bojanowski et al. 2017",
        how_it_works=r"""
A word's vector is the mean of its own and those of its runs of 3 to 6 letters, such as `<wh`,
`whe` and `ere>` in *where*. gensim trains it.
""",
        options=variant(options.PredictingOptions, learning_rate=0.05),
        implementation="core.tasks.vectors.models.by_gensim:FastText",
        units_per_second=1.8e5,
    ),
    ModelSpec(
        key="borrowed",
        title="A language model's vectors",
        summary="The character CNN's vectors from a language-model run, beside the others.",
        how_it_works="Nothing is trained. The run's character model (Kim et al. 2016) spells "
        "out each word of this corpus. A run without one gives the words that it has.",
        options=options.VectorOptions,
        implementation="core.tasks.vectors.models.ready_made:Borrowed",
        needs=frozenset({Need.VECTOR_RUN}),
        abilities=frozenset({Ability.STARTS_FROM_VECTORS}),
        units_per_second=1e8,
    ),
)
_IMPORTED: _Row = ModelSpec(
    key="imported",
    family="Ready-made",
    title="Imported vectors",
    summary="Vectors from a word2vec, GloVe or fastText file, just as they are.",
    how_it_works="Nothing is trained. Words are compared by the cosine of their vectors.",
    options=options.VectorOptions,
    implementation="core.tasks.vectors.models.ready_made:Imported",
    needs=frozenset({Need.VECTOR_FILE}),
    abilities=frozenset({Ability.EMBEDS}),
)

VECTORS: "TaskSpec[options.VectorSettings, options.VectorOptions, WordVectorModel]" = TaskSpec(
    key="vectors",
    title="Word vectors",
    summary="Learn which words are used in similar contexts in your texts, and map them.",
    files_help="Give text files, a folder, a ZIP or a table; or one file of word vectors.",
    scores_help=(
        "These tests are of general English and count only the questions whose words the vectors "
        "know (their coverage). Analogies need millions of words. A low score on a small or "
        "specialised corpus does not make its neighbours wrong."
    ),
    file_roles=(TEST,),
    file_roles_title="Test file",
    settings=options.VectorSettings,
    metrics=(
        Metric("analogy", "Analogies"),
        Metric("analogy_coverage", "Analogy coverage"),
        Metric("wordsim353", "WordSim-353", is_share=False),
        Metric("wordsim353_coverage", "WordSim coverage"),
        Metric("simlex999", "SimLex-999", is_share=False),
        Metric("simlex999_coverage", "SimLex coverage"),
        Metric("similarity", "Similarity", is_share=False),
        Metric("similarity_coverage", "Similarity coverage"),
    ),
    ranked_by=(),  # Those are test sets, so they choose nothing.
    implementation="core.tasks.vectors.task:VectorTask",
    results="core.tasks.vectors.results:VectorResults",
    models=(*_PREDICTING, *_COUNTING, *_SPELLING, _IMPORTED),
)
