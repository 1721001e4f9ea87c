from typing import Any, Literal

from pydantic import Field

from core.catalogue import (
    Ability,
    CorpusSettings,
    Dimensions,
    Epochs,
    LearningRate,
    Metric,
    MinCount,
    Minutes,
    ModelSpec,
    Need,
    Options,
    TaskSpec,
)


class VectorSettings(CorpusSettings):
    lowercase: bool = Field(True, description="Treat The and the as one word.")


class Word2VecOptions(Options):
    dimensions: Dimensions = 100
    window: int = Field(5, ge=1, le=50, description="Words on each side that count as context.")
    negatives: int = Field(5, ge=1, le=64, description="Noise words set against each real one.")
    min_count: MinCount = 5
    sample: float = Field(
        0.001, ge=0, le=1, description="Words more frequent than this are thinned out; 0 for none."
    )
    epochs: Epochs = 5
    minutes: Minutes = None
    learning_rate: LearningRate = 0.05
    engine: Literal["auto", "kernel", "torch"] = Field(
        "auto", description="The compiled kernel on the CPU, or batches in torch for a GPU."
    )

    @classmethod
    def suited_to(cls, size: int) -> dict[str, Any]:
        """A small corpus is read more often, into fewer dimensions, and keeps rarer words."""
        return {
            "epochs": min(max(round(20_000_000 / max(size, 1)), 5), 40),
            "dimensions": 100 if size >= 300_000 else 50,
            "min_count": 1 if size < 2_000 else 2 if size < 20_000 else 4 if size < 300_000 else 5,
        }


_NEGATIVE_SAMPLING = r"""
Each word $w$ has an input vector $v_w$ and an output vector $u_w$. For a real word $w$ and
$k$ noise words $n_i$, drawn in proportion to $\text{count}^{3/4}$, training lowers

$$-\log\sigma(u_w \cdot h) - \sum_{i=1}^{k} \log\sigma(-u_{n_i} \cdot h)$$

Frequent words are thinned out, and each window shrinks at random, so that near words count for
more. One set of noise words serves a whole window (Ji et al. 2016). The result is the input
vectors, less their mean.
"""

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
    accepts=frozenset(),
    settings=VectorSettings,
    metrics=(
        Metric("analogy", "Analogies"),
        Metric("analogy_coverage", "Analogy coverage"),
        Metric("wordsim353", "WordSim-353", is_share=False),
        Metric("wordsim353_coverage", "WordSim coverage"),
        Metric("simlex999", "SimLex-999", is_share=False),
        Metric("simlex999_coverage", "SimLex coverage"),
    ),
    ranked_by=None,  # Those are test sets, so they choose nothing.
    implementation="core.vectors.task:VectorTask",
    models=(
        ModelSpec(
            key="skipgram",
            title="Skip-gram",
            summary="Learns from each pair of nearby words. Best for rare words and small corpora.",
            paper="Mikolov et al. 2013",
            how_it_works="Each word $c$ near $w$ predicts it alone: $h = v_c$.\n"
            + _NEGATIVE_SAMPLING,
            options=Word2VecOptions,
            implementation="core.vectors.word2vec:SkipGram",
            needs=frozenset({Need.TEXT}),
            abilities=frozenset({Ability.LEARNS, Ability.EMBEDS}),
            pace=3e6,
        ),
        ModelSpec(
            key="cbow",
            title="CBOW",
            summary="Predicts a word from the average of its context. Faster, for large corpora.",
            paper="Mikolov et al. 2013",
            how_it_works=r"The words near $w$ predict it together: $h = \mathrm{mean}_c\, v_c$."
            + _NEGATIVE_SAMPLING,
            options=Word2VecOptions,
            implementation="core.vectors.word2vec:Cbow",
            needs=frozenset({Need.TEXT}),
            abilities=frozenset({Ability.LEARNS, Ability.EMBEDS}),
            recommended=False,
            pace=6e6,
        ),
        ModelSpec(
            key="imported",
            title="Imported vectors",
            summary="Vectors from a word2vec, GloVe or fastText file, just as they are.",
            how_it_works="Nothing is trained. Words are compared by the cosine of their vectors.",
            implementation="core.vectors.space:Imported",
            needs=frozenset({Need.VECTOR_FILE}),
            abilities=frozenset({Ability.EMBEDS}),
        ),
    ),
)
