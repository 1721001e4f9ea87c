from typing import Any, ClassVar, Literal, Self

from pydantic import Field

from core.options import (
    BatchSize,
    Dimensions,
    Dropout,
    Epochs,
    Hidden,
    LearningRate,
    NetworkOptions,
    Settings,
    column_choice,
    variant,
)
from core.tasks.spec import TEST, VALID, Ability, Metric, ModelSpec, TaskSpec


class TagSettings(Settings):
    token_column: str | None = column_choice("The column of tokens. In CoNLL, the first.")
    tag_column: str | None = column_choice("The column of tags. In CoNLL, the last.")
    tag_names: str | None = Field(
        None, description="For tags stored as numbers, their names from 0 up: O, B-PER, I-PER."
    )
    sentence_column: str | None = column_choice(
        "In a table of tokens, the column that numbers the sentences.", may_be_none=True
    )
    text_column: str | None = column_choice("In a table of texts to tag, the column of text.")
    layout: Literal["auto", "tokens", "texts"] = Field(
        "auto", description="Whether a file to tag has a token or a whole text on each line."
    )

    def guessing_columns(self) -> Self:
        return self.model_copy(update={"token_column": None, "sentence_column": None})


class TaggerOptions(NetworkOptions):
    """A size is a number of tokens."""

    fills_minutes: ClassVar[bool] = True

    encoder: Literal["bilstm", "cnn"] = Field("bilstm", description="What reads the sentence.")
    output: Literal["crf", "softmax"] = Field(
        "crf", description="softmax chooses each tag alone, and crf the whole sequence."
    )
    dimensions: Dimensions = 100
    filters: int = Field(16, ge=1, le=200, description="Letter filters for each letter of width.")
    hidden: Hidden = 256
    layers: int = Field(2, ge=1, le=8, description="Layers that read the sentence.")
    dropout: Dropout = 0.35
    word_dropout: float = Field(
        0.25, ge=0, le=0.9, description="Share of words that training knows only by their spelling."
    )
    epochs: Epochs = 10
    patience: int = Field(
        10, ge=1, le=1000, description="Stop after this many epochs without a better validation."
    )
    learning_rate: LearningRate = 0.004
    weight_decay: float = Field(0.05, ge=0, le=10, description="How hard weights are kept small.")
    batch_size: BatchSize = 32

    @classmethod
    def defaults_for(cls, size: int) -> dict[str, Any]:
        if size >= 100_000:
            return {"epochs": min(max(round(2_000_000 / size), 2), 10)}
        return {"epochs": 20, "batch_size": 16} | ({"hidden": 128} if size < 30_000 else {})


ACCURACY = Metric("accuracy", "Accuracy")
SPAN_F1 = Metric("span_f1", "Span F1")

_NETWORK: dict[str, Any] = {
    "implementation": "core.tasks.tag.networks:NeuralTagger",
    "abilities": frozenset({Ability.LEARNS, Ability.STARTS_FROM_VECTORS}),
    "units_per_second": 10_000,
}
_CNN = r"""
Each layer sees three positions, and adds what it finds to the layer below, so four layers see nine
words. All positions are worked out at once:

$$h_t \leftarrow h_t + \mathrm{relu}\big(W [h_{t-1};\ h_t;\ h_{t+1}]\big)$$
"""


TAG = TaskSpec(
    key="tag",
    title="Tagging",
    summary="Learn to tag each word, and pull names, brands or sizes out of your texts.",
    files_help="Give CoNLL, CoNLL-U or a table, with a token and its tag on each line.",
    scores_help=(
        "Accuracy is the share of held-out tokens with the right tag, and the figure for unseen "
        "words says how well a model reads spelling and context. A span, such as a name, is right "
        "only if its type and both its ends are. Where there are spans, most tokens lie outside "
        "them and accuracy flatters, so span F1 picks the best model. A network also picks its "
        "epoch on these sentences, so a test file gives the stricter score."
    ),
    file_roles=(VALID, TEST),
    settings=TagSettings,
    metrics=(
        SPAN_F1,
        Metric("span_precision", "Precision"),
        Metric("span_recall", "Recall"),
        ACCURACY,
        Metric("unseen_accuracy", "On unseen words"),
    ),
    ranked_by=(SPAN_F1, ACCURACY),
    implementation="core.tasks.tag.task:TagTask",
    results="core.tasks.tag.results:TagResults",
    bytes_per_unit=100,
    models=(
        ModelSpec(
            key="most-frequent",
            title="Most frequent tag",
            summary="Gives each word the tag that it had most often. The baseline to beat.",
            how_it_works="An unseen word gets the tag that is commonest among words seen once.",
            implementation="core.tasks.tag.model:MostFrequentTag",
            abilities=frozenset(),
        ),
        ModelSpec(
            key="bilstm-crf",
            title="BiLSTM with a CRF",
            summary="Reads words and their letters both ways, and chooses all the tags together.",
            paper="Lample et al. 2016; Ma and Hovy 2016",
            how_it_works=r"""
A word is its own vector joined to what a character CNN finds in its spelling. LSTMs read those from
both ends, and give each tag $y$ a score $e_t(y)$ at each word. A conditional random field adds a
score $A$ for each tag following another, and compares whole sequences:

$$p(y \mid x) = \frac1Z \exp \sum_t \big(e_t(y_t) + A_{y_{t-1}\, y_t}\big)$$

$Z$ sums over every sequence. The forward algorithm finds it in one pass, and Viterbi's finds the
best sequence. An `I-` tag may only continue a span of its own type.
""",
            options=TaggerOptions,
            **_NETWORK,
        ),
        ModelSpec(
            key="bilstm",
            title="BiLSTM with a softmax",
            summary="The same reader, choosing each tag alone.",
            paper="Plank et al. 2016",
            how_it_works=r"$$p(y_t \mid x) = \mathrm{softmax}(e_t)$$",
            options=variant(TaggerOptions, output="softmax"),
            recommended=False,
            **_NETWORK,
        ),
        ModelSpec(
            key="cnn-crf",
            title="CNN with a CRF",
            summary="Reads a window round each word, and chooses all the tags together.",
            paper="Collobert et al. 2011",
            how_it_works=_CNN,
            options=variant(TaggerOptions, encoder="cnn", layers=4),
            recommended=False,
            **_NETWORK,
        ),
        ModelSpec(
            key="cnn",
            title="CNN with a softmax",
            summary="Reads a window round each word, and chooses each tag alone.",
            paper="dos Santos and Zadrozny 2014",
            how_it_works="The same convolutions, with no scores for pairs of tags.",
            options=variant(TaggerOptions, encoder="cnn", layers=4, output="softmax"),
            recommended=False,
            **_NETWORK,
        ),
    ),
)
