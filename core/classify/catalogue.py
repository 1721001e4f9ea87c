from typing import Any

from pydantic import Field

from core.catalogue import (
    Ability,
    Dimensions,
    Dropout,
    Epochs,
    Hidden,
    LearningRate,
    Metric,
    MinCount,
    ModelSpec,
    NetworkOptions,
    Options,
    Settings,
    TaskSpec,
    column_choice,
)


class ClassifySettings(Settings):
    text_column: str | None = column_choice("The column that holds the text.")
    label_column: str | None = column_choice("The column that holds the label.")
    valid_share: float = Field(
        0.2, gt=0, le=0.5, description="The share held out, when no validation file is given."
    )


class NgramOptions(Options):
    ngrams: int = Field(2, ge=1, le=4, description="The longest run of words that is a feature.")
    min_count: MinCount = 1
    smoothing: float = Field(1.0, gt=0, le=100, description="Added to every count.")


class NbsvmOptions(NgramOptions):
    cost: float = Field(
        0.1, gt=0, le=1000, description="The SVM's C. Higher fits the training texts more closely."
    )


class WordNetworkOptions(NetworkOptions):
    dimensions: Dimensions = 128
    min_count: MinCount = 1
    longest: int = Field(400, ge=1, le=10_000, description="Words read from the start of a text.")
    dropout: Dropout = 0.5
    word_dropout: float = Field(0.1, ge=0, le=0.9, description="Share of words hidden in training.")
    epochs: Epochs = 8

    @classmethod
    def suited_to(cls, size: int) -> dict[str, Any]:
        """A few hundred texts make few steps in an epoch, so they get more epochs."""
        if size < 30_000:
            return {"epochs": 16, "batch_size": 16, "patience": 8}
        return {"epochs": 4, "min_count": 2, "batch_size": 64} if size > 1_000_000 else {}


class CnnOptions(WordNetworkOptions):
    filters: int = Field(100, ge=1, le=1024, description="Filters of each span: 3, 4 and 5 words.")


class LstmOptions(WordNetworkOptions):
    hidden: Hidden = 100
    learning_rate: LearningRate = 0.005


ACCURACY = Metric("accuracy", "Accuracy")
_LINEAR = frozenset({Ability.LEARNS, Ability.EXPLAINS})
_NETWORK = _LINEAR | {Ability.STARTS_FROM_VECTORS}

CLASSIFY = TaskSpec(
    key="classify",
    title="Classifiers",
    summary="Compare classifiers on your labelled texts, then label a new file with the best.",
    files_help="Give a table with a column of texts and a column of labels.",
    scores_help=(
        "Every model is scored on the same held-out texts, and repeats of a text never straddle "
        "the split. Macro F1 weighs rare classes as much as common ones. The held-out texts also "
        "pick the winner and the networks' best epoch, so the top score is slightly flattering; "
        "a test file gives one that is not."
    ),
    accepts=frozenset({"valid", "test"}),
    settings=ClassifySettings,
    metrics=(ACCURACY, Metric("macro_f1", "Macro F1")),
    ranked_by=ACCURACY,
    implementation="core.classify.task:ClassifyTask",
    models=(
        ModelSpec(
            key="majority",
            title="Majority baseline",
            summary="Always answers with the commonest label. The score to beat.",
            how_it_works=r"It ignores the text: $p(c \mid x) = n_c / n$.",
            implementation="core.classify.linear:Majority",
            abilities=frozenset(),
            pace=1e9,
        ),
        ModelSpec(
            key="naive-bayes",
            title="Naive Bayes",
            summary="Counts which words and word pairs occur with each label.",
            paper="McCallum and Nigam 1998",
            how_it_works=r"""
Each feature $f$ that is present, a word or a run of words, is taken as separate evidence:

$$p(c \mid x) \propto p(c) \prod_{f \in x} p(f \mid c), \qquad
p(f \mid c) = \frac{n_{cf} + \alpha}{\sum_g (n_{cg} + \alpha)}$$

That counts related words twice and is overconfident, so the scores are divided by a temperature
that is fitted on the held-out texts.
""",
            options=NgramOptions,
            implementation="core.classify.linear:NaiveBayes",
            abilities=_LINEAR,
            pace=4e5,
        ),
        ModelSpec(
            key="nbsvm",
            title="NBSVM",
            summary="A linear SVM on features weighted by naive Bayes. Fast, and hard to beat.",
            paper="Wang and Manning 2012",
            how_it_works=r"""
For each class, a feature is scaled by how much more often it occurs inside the class ($p$) than
outside ($q$). A linear SVM learns weights $w$ on those, which are then pulled towards their mean:

$$r = \log\frac{p / \lVert p \rVert_1}{q / \lVert q \rVert_1}, \qquad
s(x) = \big((1 - \beta)\,\bar{w} + \beta w\big) \cdot (r \odot x) + b$$

$\beta$, and a temperature that turns scores into probabilities, are chosen on the held-out texts.
""",
            options=NbsvmOptions,
            implementation="core.classify.linear:Nbsvm",
            abilities=_LINEAR,
            pace=1e5,
        ),
        ModelSpec(
            key="kim-cnn",
            title="Convolutional network",
            summary="Learns detectors for telling phrases of three to five words.",
            paper="Kim 2014",
            how_it_works=r"""
Each filter $w$ slides over the words' vectors $x$, and only its strongest response is kept,
wherever in the text that was. A softmax layer weighs the responses:

$$c = \max_i \; \mathrm{relu}(w \cdot x_{i:i+h} + b), \qquad p = \mathrm{softmax}(W c)$$
""",
            options=CnnOptions,
            implementation="core.classify.networks:KimCnn",
            abilities=_NETWORK,
            pace=2.5e4,
        ),
        ModelSpec(
            key="bilstm",
            title="Bidirectional LSTM",
            summary="Reads the text in both directions, so that word order and negation can count.",
            paper="Graves and Schmidhuber 2005",
            how_it_works=r"""
At each word, gates $i, f, o = \sigma(W [x_t, h_{t-1}])$ decide what a memory takes in, keeps
and shows:

$$c_t = f \odot c_{t-1} + i \odot \tanh(W_c [x_t, h_{t-1}]), \qquad h_t = o \odot \tanh c_t$$

One LSTM reads from the left and one from the right. The largest value of each unit over the
text goes to a softmax layer.
""",
            options=LstmOptions,
            implementation="core.classify.networks:BiLstm",
            abilities=_NETWORK,
            pace=2.5e4,
        ),
    ),
)
