from typing import Any

from pydantic import Field

from core.catalogue import (
    Ability,
    BatchSize,
    CorpusSettings,
    Dropout,
    Epochs,
    Hidden,
    LearningRate,
    Metric,
    ModelSpec,
    Need,
    NetworkOptions,
    TaskSpec,
)


class LanguageSettings(CorpusSettings):
    """The vocabulary belongs to the run, so that its models' perplexities can be compared."""

    lowercase: bool = Field(False, description="Treat The and the as one word.")
    min_count: int | None = Field(
        None,
        ge=1,
        description="Rarer words are predicted as <unk>. 2, or 1 if the text already has <unk>.",
    )
    max_words: int = Field(20_000, ge=10, le=500_000, description="The largest vocabulary.")


class CharLstmOptions(NetworkOptions):
    filters: int = Field(25, ge=1, le=200, description="Filters for each letter of their width.")
    widest_filter: int = Field(6, ge=1, le=10, description="In letters.")
    highways: int = Field(1, ge=0, le=3, description="Highway layers after the convolutions.")
    hidden: Hidden = 300
    layers: int = Field(2, ge=1, le=4, description="LSTM layers.")
    dropout: Dropout = 0.25
    unroll: int = Field(35, ge=2, le=500, description="Words that the gradient flows back through.")
    epochs: Epochs = 8
    learning_rate: LearningRate = 0.004
    weight_decay: float = Field(0.1, ge=0, le=10, description="How hard weights are kept small.")
    batch_size: BatchSize = 20

    @classmethod
    def suited_to(cls, size: int) -> dict[str, Any]:
        """Kim's small model needs about a million words. Less text gets a smaller one."""
        if size >= 500_000:
            return {"epochs": min(max(round(8_000_000 / size), 1), 8)}
        small = {"filters": 12, "hidden": 200, "layers": 1, "dropout": 0.35}
        return small | ({"batch_size": 10, "unroll": 25} if size < 150_000 else {})


PERPLEXITY = Metric("perplexity", "Perplexity", is_share=False, higher_is_better=False)

LM = TaskSpec(
    key="lm",
    title="Language model",
    summary="Train a model that reads words letter by letter, then scores and continues text.",
    files_help="Give text files, a folder, a ZIP or a table.",
    scores_help=(
        "Perplexity is the number of words that the model is, in effect, choosing among at each "
        "step of held-out text; lower is better. Guessing by word frequency alone gives the "
        "unigram figure. Rare words all count as one unknown word, so compare perplexities only "
        "on the same text and vocabulary."
    ),
    accepts=frozenset({"valid", "test"}),
    settings=LanguageSettings,
    metrics=(
        PERPLEXITY,
        Metric("unigram_perplexity", "Unigram perplexity", is_share=False, higher_is_better=False),
        Metric("unknown_rate", "Unknown words", higher_is_better=False),
    ),
    ranked_by=PERPLEXITY,
    implementation="core.lm.task:LanguageTask",
    models=(
        ModelSpec(
            key="char-lstm",
            title="Character-aware LSTM",
            summary="Builds each word's vector from its letters, and predicts words with an LSTM.",
            paper="Kim et al. 2016",
            how_it_works=r"""
A word's letters are embedded as the columns of a matrix $C$. Each filter $H$, of width $w$,
slides along it and keeps its best match, so it learns to spot one character n-gram:

$$y = \tanh \max_i \; \langle C_{:,\,i:i+w},\; H \rangle$$

A highway layer mixes those features, or lets them through, as its gate $t$ decides:

$$z = t \odot \mathrm{relu}(W y) + (1 - t) \odot y, \qquad t = \sigma(W_t\, y)$$

An LSTM reads the vectors $z$, and an adaptive softmax over its state gives the next word's
probability. Since $y$ and $z$ come from spelling, any string has them. Neighbours by $y$ look
alike; neighbours by $z$ tend to be used alike.
""",
            options=CharLstmOptions,
            implementation="core.lm.char_lstm:CharLstm",
            needs=frozenset({Need.TEXT}),
            abilities=frozenset({Ability.LEARNS, Ability.EMBEDS}),
            pace=9_000,
        ),
    ),
)
