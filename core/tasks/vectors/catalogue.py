from functools import partial

from pydantic import Field

from core.options import CorpusSettings, column_choice, variant
from core.tasks.spec import (
    TEST,
    Ability,
    Metric,
    ModelSpec,
    Need,
    TaskSpec,
)
from core.tasks.vectors import options


class VectorSettings(CorpusSettings):
    lowercase: bool = Field(True, description="Treat The and the as one word.")
    phrases: bool = Field(False, description="Join pairs that belong together, as in new_york.")
    group_column: str | None = column_choice(
        "In a table, a column such as year, by which two parts of it can later be compared.",
        is_guessed=False,
    )


_LEARNS = frozenset({Ability.LEARNS, Ability.EMBEDS})
_row = partial(ModelSpec, needs=frozenset({Need.TEXT}), abilities=_LEARNS, recommended=False)
_counting, _predicting = (partial(_row, family=f"By {way}") for way in ("counting", "predicting"))

_PPMI = r"""
How much more often two words meet within a window than chance would have them:

$$\mathrm{PPMI}(w, c) = \max\Big(0,\; \ln \frac{p(w, c)}{p(w)\, p_\alpha(c)}\Big)$$

"""
_CONTEXTS = {
    "skipgram": ("Skip-gram", "Each word $c$ near $w$ predicts it alone: $h = v_c$.\n"),
    "cbow": ("CBOW", r"The words near $w$ predict it together: $h = \mathrm{mean}_c\, v_c$."),
}
_NEGATIVE_SAMPLING = r"""
Each word $w$ has an input vector $v_w$ and an output vector $u_w$. For a real word $w$ and
$k$ noise words $n_i$, drawn in proportion to $\text{count}^{3/4}$, training lowers

$$-\log\sigma(u_w \cdot h) - \sum_{i=1}^{k} \log\sigma(-u_{n_i} \cdot h)$$

Frequent words are thinned out, and each window shrinks at random, so that near words count for
more. One set of noise words serves a whole window (Ji et al. 2016). The result is the input
vectors, less their mean.
"""
_FASTEST_SOFTMAX = 0.075  # The highest rate that the softmaxes were tried at.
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
Clusters are made at random, by frequency, or as Brown's are: so that a word's cluster best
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


def _word2vec(
    key: str, summary: str, class_name: str, units_per_second: float, rate: float
) -> list[ModelSpec]:
    title, context = _CONTEXTS[key]
    row = partial(
        _predicting,
        implementation=f"core.tasks.vectors.word2vec:{class_name}",
        units_per_second=units_per_second,
    )
    sampled = row(
        key=key,
        title=title,
        summary=summary,
        paper="Mikolov et al. 2013",
        how_it_works=context + _NEGATIVE_SAMPLING,
        options=variant(options.Word2VecOptions, learning_rate=rate),
        recommended=key == "skipgram",
    )
    return [sampled] + [
        row(
            key=f"{key}-{output}",
            title=f"{title} with {name}",
            summary=does,
            paper=paper,
            how_it_works=f"{context}\n{equation}",
            options=variant(
                options.Word2VecOptions, output=output, learning_rate=min(rate, _FASTEST_SOFTMAX)
            ),
        )
        for output, (name, does, equation, paper) in _SOFTMAXES.items()
    ]


VECTORS = TaskSpec(
    key="vectors",
    title="Word vectors",
    summary="Learn which words keep the same company in your texts, and map them.",
    files_help="Give text files, a folder, a ZIP or a table; or one file of word vectors.",
    scores_help=(
        "These tests are of general English and count only the questions whose words the vectors "
        "know (their coverage). Analogies need millions of words. A low score on a small or "
        "specialised corpus does not make its neighbours wrong."
    ),
    file_roles=(TEST,),
    file_roles_title="Test file",
    settings=VectorSettings,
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
    models=(
        *_word2vec(
            "skipgram",
            "Learns from each pair of nearby words. Best for rare words and small corpora.",
            "SkipGram",
            units_per_second=3e6,
            rate=0.05,
        ),
        *_word2vec(
            "cbow",
            "Predicts a word from the average of its context. Faster, for large corpora.",
            "Cbow",
            units_per_second=6e6,
            rate=0.1,
        ),
        _predicting(
            key="gensim",
            title="gensim's skip-gram",
            summary="The usual library's word2vec, at its own defaults, to compare with ours.",
            paper="Řehůřek and Sojka 2010",
            how_it_works="It draws new noise words for every pair, and leaves the mean vector in.",
            options=options.PredictingOptions,
            implementation="core.tasks.vectors.by_gensim:GensimWord2Vec",
            units_per_second=3.5e5,
        ),
        _predicting(
            key="bengio",
            title="Neural language model",
            summary="Vectors as a by-product of predicting the next word through a hidden layer.",
            paper="Bengio et al. 2003",
            how_it_works=r"$$p(w_t) = \mathrm{softmax}(U \tanh(H [v_{t-4}, \dots, v_{t-1}]))$$",
            options=options.WindowNetworkOptions,
            implementation="core.tasks.vectors.networks:Bengio",
            units_per_second=2.5e4,
        ),
        _predicting(
            key="collobert-weston",
            title="Ranking model",
            summary="Learns to score a real run of words above one with a wrong middle word.",
            paper="Collobert and Weston 2008",
            how_it_works=r"""
With $s = u \cdot \tanh(H [v_{t-2}, \dots, v_{t+2}])$ for a real window, and $s'$ for the same with
a random middle word, it lowers $\max(0,\, 1 - s + s')$. No softmax is needed.
""",
            options=options.WindowNetworkOptions,
            implementation="core.tasks.vectors.networks:CollobertWeston",
            units_per_second=6e4,
        ),
        _counting(
            key="ppmi-svd",
            title="PPMI with SVD",
            summary="Compresses the table of which words meet. Nothing in it is left to chance.",
            paper="Levy et al. 2015",
            how_it_works=_PPMI
            + r"With $\mathrm{PPMI} \approx U \Sigma V^\top$, it keeps $U \sqrt\Sigma$.",
            options=options.PpmiOptions,
            implementation="core.tasks.vectors.counting:PpmiSvd",
            units_per_second=3e5,
        ),
        _counting(
            key="glove",
            title="GloVe",
            summary="Fits dot products to the logarithms of how often words meet.",
            paper="Pennington et al. 2014",
            how_it_works=r"""
$$\min \sum_{w, c} f(X_{wc})\, \big(v_w \cdot u_c + b_w + b_c - \ln X_{wc}\big)^2, \qquad
f(x) = \min(1, x / x_\text{full})^{3/4}$$

A meeting at distance $d$ adds $1/d$ to $X$. The result is $v + u$, centred and partly whitened.
""",
            options=options.GloveOptions,
            implementation="core.tasks.vectors.glove:Glove",
            units_per_second=8e5,
        ),
        _counting(
            key="ppmi",
            title="PPMI",
            summary="A word is the long, sparse list of the words that it meets unusually often.",
            paper="Church and Hanks 1990",
            how_it_works=_PPMI + "Cosines are exact. Maps and files use a random projection.",
            options=options.PpmiOptions,
            implementation="core.tasks.vectors.counting:Ppmi",
            units_per_second=6e5,
        ),
        _counting(
            key="one-hot",
            title="One-hot",
            summary="A dimension for each word, to show why that fails: all words are unrelated.",
            how_it_works="No two words share a dimension, so every cosine is 0.",
            options=options.CorpusOptions,
            implementation="core.tasks.vectors.counting:OneHot",
            abilities=frozenset({Ability.EMBEDS}),
            units_per_second=1e8,
        ),
        _row(
            key="fasttext",
            family="From spelling",
            title="fastText",
            summary="Skip-gram over a word's runs of letters too, so any string has a vector.",
            paper="Bojanowski et al. 2017",
            how_it_works=r"""
A word's vector is the mean of its own and those of its runs of 3 to 6 letters, such as `<wh`,
`whe` and `ere>` in *where*. gensim trains it.
""",
            options=options.FastTextOptions,
            implementation="core.tasks.vectors.by_gensim:FastText",
            units_per_second=1.8e5,
        ),
        _row(
            key="borrowed",
            family="From spelling",
            title="A language model's vectors",
            summary="The character CNN's vectors from a language-model run, beside the others.",
            how_it_works="Nothing is trained. The run's character model (Kim et al. 2016) spells "
            "out each word of this corpus. A run without one gives the words that it has.",
            implementation="core.tasks.vectors.space:Borrowed",
            needs=frozenset({Need.TEXT, Need.VECTOR_RUN}),
            abilities=frozenset({Ability.EMBEDS, Ability.STARTS_FROM_VECTORS}),
            units_per_second=1e8,
        ),
        ModelSpec(
            key="imported",
            family="Ready-made",
            title="Imported vectors",
            summary="Vectors from a word2vec, GloVe or fastText file, just as they are.",
            how_it_works="Nothing is trained. Words are compared by the cosine of their vectors.",
            implementation="core.tasks.vectors.space:Imported",
            needs=frozenset({Need.VECTOR_FILE}),
            abilities=frozenset({Ability.EMBEDS}),
        ),
    ),
)
