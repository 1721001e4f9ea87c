from typing import Any, Literal

from pydantic import Field

from core.catalogue import (
    Ability,
    Dimensions,
    Dropout,
    Epochs,
    Hidden,
    LearningRate,
    Metric,
    ModelSpec,
    Need,
    NetworkOptions,
    Options,
    Settings,
    TaskSpec,
    column_choice,
)


def _role(of_file: int, what: str, *, may_be_none: bool = True) -> Any:
    help_text = f"The {('first', 'second')[of_file]} table's {what}{', or none' * may_be_none}."
    return column_choice(help_text, of_file=of_file, may_be_none=may_be_none)


class MatchSettings(Settings):
    left_id: str | None = _role(0, "ids")
    left_title: str | None = _role(0, "product names", may_be_none=False)
    left_description: str | None = _role(0, "longer texts")
    left_brand: str | None = _role(0, "brands")
    left_price: str | None = _role(0, "prices")
    right_id: str | None = _role(1, "ids")
    right_title: str | None = _role(1, "product names", may_be_none=False)
    right_description: str | None = _role(1, "longer texts")
    right_brand: str | None = _role(1, "brands")
    right_price: str | None = _role(1, "prices")
    ignore: str | None = Field(None, description="Columns not to compare, with commas between.")
    candidates: int = Field(10, ge=1, le=100, description="Likely partners scored for each record.")
    valid_share: float = Field(
        0.25, gt=0, le=0.5, description="The share of labels held out, with no validation file."
    )


class TfidfOptions(Options):
    threshold: float | None = Field(
        None,
        gt=0,
        le=1,
        description="The least cosine of a match. From labels, or else 0.35; 0.8 within one table.",
    )


class MagellanOptions(Options):
    learner: Literal["auto", "forest", "svm", "tree", "logistic"] = Field(
        "auto", description="auto takes the one with the best cross-validated F1."
    )
    folds: int = Field(5, ge=2, le=20, description="Folds of that cross-validation.")


class NemoOptions(NetworkOptions):
    dimensions: Dimensions = 64
    hidden: Hidden = 64
    longest: int = Field(60, ge=1, le=1000, description="Words read from the start of a record.")
    dropout: Dropout = 0.2
    epochs: Epochs = 8
    learning_rate: LearningRate = 0.003

    @classmethod
    def suited_to(cls, size: int) -> dict[str, Any]:
        return {"epochs": 16, "patience": 8} if size < 1_500 else {}


F1 = Metric("f1", "F1")

MATCH = TaskSpec(
    key="match",
    title="Product matching",
    summary="Find the same products in two catalogues, or the duplicates in one.",
    files_help="Give two tables of products, or one to find duplicates in.",
    scores_help=(
        "Precision is the share of claimed matches that are real, recall the share of real matches "
        "that were found, and F1 balances the two. They are measured on held-out labelled pairs, "
        "which also set each model's threshold, so they are slightly flattering; a test file gives "
        "scores that are not. Without labels nothing can be scored."
    ),
    accepts=frozenset({"labels", "valid", "test"}),
    settings=MatchSettings,
    metrics=(Metric("precision", "Precision"), Metric("recall", "Recall"), F1),
    ranked_by=F1,
    implementation="core.match.task:MatchTask",
    models=(
        ModelSpec(
            key="tfidf",
            title="Character TF-IDF",
            summary="Ranks candidates by the rare runs of letters they share. Needs no labels.",
            paper="Salton and Buckley 1988",
            how_it_works=r"""
A record is a vector over runs of three and four characters, each weighted by how rare it is:

$$x_g = (1 + \log \mathrm{tf}_g)\,\Big(1 + \log\frac{1 + N}{1 + \mathrm{df}_g}\Big), \qquad
\mathrm{score}(a, b) = \cos(x_a, x_b)$$

Punctuation is dropped first, so `PS-LX350H` meets `pslx350h`, and descriptions count for less
than titles. Two records match when each is the other's best and the score passes the threshold.
""",
            options=TfidfOptions,
            implementation="core.match.tfidf:Tfidf",
            abilities=frozenset({Ability.EMBEDS}),
            pace=3_000,
        ),
        ModelSpec(
            key="magellan",
            title="Magellan",
            summary="Measures string similarities column by column, and learns how to weigh them.",
            paper="Konda et al. 2016",
            how_it_works=r"""
Each pair becomes a row of similarities for each shared column: Levenshtein, Jaro-Winkler, and
on the sets of words or trigrams,

$$\mathrm{Jaccard} = \frac{|A \cap B|}{|A \cup B|}, \qquad
\cos = \frac{|A \cap B|}{\sqrt{|A|\,|B|}}, \qquad
\mathrm{overlap} = \frac{|A \cap B|}{\min(|A|, |B|)}$$

Cross-validation then picks among a random forest, an SVM, a decision tree and logistic regression.
""",
            options=MagellanOptions,
            implementation="core.match.magellan:Magellan",
            needs=frozenset({Need.LABELS}),
            pace=400,
        ),
        ModelSpec(
            key="nemo-plain",
            title="Neural matcher",
            summary="A network that learns from the two descriptions' words, end to end.",
            paper="Parikh et al. 2016; Mudgal et al. 2018",
            how_it_works=r"""
A word's vector $e$ is the sum of vectors for its character trigrams, so a model code that was
never seen has one too. Each word looks for its counterpart in the other record:

$$s_i = \max_j \cos(e_i, e'_j), \qquad h = \mathrm{BiLSTM}\big([\,W e_i,\; \phi(s_i)\,]\big)$$

where $\phi$ sorts the similarity into soft bins. Each record's states are pooled to $r$, and
the score is $\sigma(\mathrm{MLP}([r + r',\; r \odot r']))$. A word's **saliency** is
$\lVert \partial\,\mathrm{score} / \partial e_i \rVert$: how far it can move the score.
""",
            options=NemoOptions,
            implementation="core.match.nemo:NemoPlain",
            needs=frozenset({Need.LABELS}),
            abilities=frozenset(
                {Ability.LEARNS, Ability.EXPLAINS, Ability.EMBEDS, Ability.STARTS_FROM_VECTORS}
            ),
            pace=900,
        ),
    ),
)
