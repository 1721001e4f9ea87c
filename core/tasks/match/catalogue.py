from typing import Any, Literal

from pydantic import Field

from core.options import (
    BatchSize,
    BestOnly,
    Dimensions,
    Dropout,
    Epochs,
    Hidden,
    LearningRate,
    NetworkOptions,
    Options,
    Settings,
    column_choice,
)
from core.tasks.match.policy import Relation, Rules
from core.tasks.spec import (
    TEST,
    VALID,
    Ability,
    FileRole,
    Metric,
    ModelSpec,
    Need,
    TaskSpec,
    TwoFiles,
)

BASELINE = "magellan"


def _role(of_file: int, what: str, *, may_be_none: bool = True) -> Any:
    help_text = f"The {('first', 'second')[of_file]} table's {what}{', or none' * may_be_none}."
    return column_choice(help_text, of_file=of_file, may_be_none=may_be_none)


class MatchSettings(Rules, Settings):
    left_id: str | None = _role(0, "ids")
    left_title: str | None = _role(0, "product names", may_be_none=False)
    left_description: str | None = _role(0, "longer texts")
    left_brand: str | None = _role(0, "brands")
    left_code: str | None = _role(0, "model codes")
    left_barcode: str | None = _role(0, "barcodes")
    left_price: str | None = _role(0, "prices")
    left_sale_price: str | None = _role(0, "sale prices, used where they are filled in")
    left_encoding: str | None = Field(
        None, description="The first table's encoding; detected by default."
    )
    left_sheet: str | None = Field(None, description="The first table's sheet; found by default.")
    left_header_row: int | None = Field(
        None,
        ge=0,
        description="The first table's row of column names, or 0 for none; found by default.",
    )
    right_id: str | None = _role(1, "ids")
    right_title: str | None = _role(1, "product names", may_be_none=False)
    right_description: str | None = _role(1, "longer texts")
    right_brand: str | None = _role(1, "brands")
    right_code: str | None = _role(1, "model codes")
    right_barcode: str | None = _role(1, "barcodes")
    right_price: str | None = _role(1, "prices")
    right_sale_price: str | None = _role(1, "sale prices, used where they are filled in")
    right_encoding: str | None = Field(
        None, description="The second table's encoding; detected by default."
    )
    right_sheet: str | None = Field(None, description="The second table's sheet; found by default.")
    right_header_row: int | None = Field(
        None,
        ge=0,
        description="The second table's row of column names, or 0 for none; found by default.",
    )
    ignore: str | None = Field(None, description="Columns not to compare, with commas between.")
    relation: Literal["auto", Relation] = Field(
        "auto", description="In one-to-many, a record of the first table may have many partners."
    )
    threshold: float | None = Field(
        None, gt=0, lt=1, description="The least score of a match. From held-out labels, if any."
    )
    candidates: int = Field(10, ge=1, le=100, description="Likely partners scored for each record.")
    valid_share: float = Field(
        0.25, gt=0, le=0.5, description="The share of labels held out, with no validation file."
    )
    best_only: BestOnly = False


class BoostedOptions(Options):
    trees: int = Field(300, ge=1, le=5000, description="Trees, each correcting those before it.")
    depth: int = Field(5, ge=1, le=12, description="Questions from a tree's root to its leaves.")
    learning_rate: float = Field(0.03, gt=0, le=1, description="How much of each tree is added.")


class MagellanOptions(Options):
    learner: Literal["auto", "forest", "svm", "tree", "logistic"] = Field(
        "auto", description="auto takes the one with the best cross-validated F1."
    )
    folds: int = Field(5, ge=2, le=20, description="Folds of that cross-validation.")
    attributes: int = Field(
        0, ge=0, le=100, description="Extract this many from the text first, such as 5 or 30."
    )


class NemoOptions(NetworkOptions):
    hidden: Hidden = 32
    dropout: Dropout = 0.1
    epochs: Epochs = 10
    learning_rate: LearningRate = 0.005
    batch_size: BatchSize = 64

    @classmethod
    def defaults_for(cls, size: int) -> dict[str, Any]:
        return {"epochs": 16, "patience": 8, "batch_size": 32} if size < 2_000 else {}


class ContentOptions(NemoOptions):
    encoder: Literal["average", "bilstm", "attention"] = Field(
        "bilstm", description="How a word is read: alone, in order, or beside every other word."
    )
    embeddings: Literal["characters", "words"] = Field(
        "characters", description="characters builds a word's vector from its runs of letters."
    )
    dimensions: Dimensions = 64
    longest: int = Field(60, ge=1, le=1000, description="Words read from the start of a record.")
    hidden: Hidden = 64
    dropout: Dropout = 0.2
    epochs: Epochs = 8
    learning_rate: LearningRate = 0.003
    batch_size: BatchSize = 32


F1 = Metric("f1", "F1")
_LABELS, _MANY_LABELS = frozenset({Need.LABELS}), frozenset({Need.MANY_LABELS})
_READS_WORDS = frozenset({Ability.LEARNS, Ability.EMBEDS, Ability.STARTS_FROM_VECTORS})

KNOWN_PAIRS = FileRole(
    "labels",
    "Known pairs (optional)",
    "An id from each table, and a 1/0 column unless every pair is a match. "
    "Or a workbook from an earlier run, with its decisions filled in.",
    is_prominent=True,
)

MATCH = TaskSpec(
    key="match",
    title="Product matching",
    summary="Find the same products in two catalogues, or the duplicates in one.",
    files_help="Give two tables of products, or one to find duplicates in.",
    scores_help=(
        "Precision is the share of claimed matches that are real, recall the share of real matches "
        "that were found, and F1 balances the two. The gain is over magellan's F1, in points and "
        "as a share of its error. They are measured on held-out labelled pairs, which also set "
        "each model's threshold, so they are slightly flattering; a test file gives scores that "
        "are not. Without labels nothing can be scored."
    ),
    two_files=TwoFiles(
        ("Your catalogue", "The other catalogue"),
        (None, "Not needed to find the duplicates in one table."),
        (
            "That is one catalogue. Add the other to match them, "
            "or look for duplicates in this one.",
            "Find duplicates in this table",
        ),
    ),
    file_roles=(KNOWN_PAIRS, VALID, TEST),
    has_annotations=True,
    settings=MatchSettings,
    metrics=(
        Metric("precision", "Precision"),
        Metric("recall", "Recall"),
        F1,
        Metric("f1_gain", "Gain"),
        Metric("error_removed", "Error removed"),
    ),
    ranked_by=(F1,),
    implementation="core.tasks.match.task:MatchTask",
    results="core.tasks.match.results:MatchResults",
    bytes_per_unit=10_000,
    models=(
        ModelSpec(
            key="self-taught",
            title="Self-taught",
            summary="Learns from the tables alone what tells products apart. Needs no labels.",
            paper="Fellegi and Sunter 1969; Bayati et al. 2008",
            how_it_works=r"""
Each word is aligned with its best counterpart in the other record. That gives a pair's evidence
$x$: how much of each name is covered, and whether codes, numbers, sizes, brands, barcodes and
prices agree. The pair's own log odds are

$$z = w \cdot x + \sum_{v\ \text{in only one record}} u_v$$

Pairs that share a record then compete. With $\pi$ the share of records that have a partner,
and one partner at most, a record tells each of its pairs

$$m = -\log\Big(1 - \pi + \sum_{\text{rivals}} e^{z' + m'}\Big), \qquad
p = \sigma(z + m_{\text{left}} + m_{\text{right}})$$

It starts from common-sense weights, and in each round fits $w$, $u$ and $\pi$ to its own $p$, or
to your label where there is one. A word's **saliency** is what $z$ would lose without it.

Where a product has many offers, pairs are no rivals. Groups $A$ and $B$ then merge from the
highest level down, and a pair's score is $\sigma$ of the level at which it comes into one group:

$$\ell(A, B) = b + \tfrac{1}{2}\,\overline{z} + 10\,\overline{\cos} - 12\,[\text{same seller}]$$
""",
            implementation="core.tasks.match.self_taught:SelfTaught",
            abilities=frozenset({Ability.LEARNS, Ability.EXPLAINS}),
            units_per_second=500,
        ),
        ModelSpec(
            key="boosted-trees",
            title="Boosted trees",
            summary="Weighs alignment, codes, numbers and each pair's lead over its rivals.",
            paper="Friedman 2001",
            how_it_works=r"""
To the self-taught evidence it adds a score $z$ fitted to the labels, and the pair's margin over
the best other candidate of each of its records:

$$\Delta_{\text{left}}(a, b) = z(a, b) - \max_{b' \ne b} z(a, b')$$

Each small tree $f_t$ is fitted to the errors of those before it. The vote $q$ of a forest of
randomised trees then steadies their sum:

$$p = \sigma\Big(\frac{\eta}{2} \sum_t f_t(x, z, \Delta) + \frac{1}{2} \log\frac{q}{1 - q}\Big)$$
""",
            options=BoostedOptions,
            implementation="core.tasks.match.boosted:BoostedTrees",
            needs=_LABELS,
            recommended_with=_MANY_LABELS,
            units_per_second=1_000,
        ),
        ModelSpec(
            key="nemo",
            title="Neural matcher",
            summary="A network that reads how each word is aligned with the other description.",
            paper="Parikh et al. 2016",
            how_it_works=r"""
The network never sees a word. It sees the word's alignment $s_i$ (its best similarity in the other
record, and whether that is exact) and its traits $t_i$ (rarity, kind and place):

$$r = \mathrm{pool}\big(\mathrm{BiLSTM}([s_i, t_i])\big), \qquad
z = \mathrm{MLP}([r + r',\; r \odot r']) + \mathrm{MLP}(\Delta)$$

where $\Delta$ has the pair's margins over its rivals, its prices and its barcodes. So it has no
vocabulary to overfit. A word's **saliency** is $\lVert \partial z / \partial s_i \rVert$.
""",
            options=NemoOptions,
            implementation="core.tasks.match.nemo:Nemo",
            needs=_LABELS,
            recommended_with=_MANY_LABELS,
            abilities=frozenset({Ability.LEARNS, Ability.EXPLAINS}),
            units_per_second=6_000,
        ),
        ModelSpec(
            key="nemo-plain",
            title="Neural matcher on words",
            summary="A network that learns from the two descriptions' words, end to end.",
            paper="Parikh et al. 2016; Mudgal et al. 2018",
            how_it_works=r"""
A word's vector $e$ is the sum of vectors for its character trigrams, so a model code that was
never seen has one too. Each word looks for its counterpart in the other record:

$$s_i = \max_j \cos(e_i, e'_j), \qquad h = \mathrm{encoder}\big([\,W e_i,\; \phi(s_i)\,]\big)$$

where $\phi$ sorts the similarity into soft bins. Each record's states are pooled to $r$, and
the score is $\sigma(\mathrm{MLP}([r + r',\; r \odot r']))$. A word's **saliency** is
$\lVert \partial\,\mathrm{score} / \partial e_i \rVert$: how far it can move the score.
""",
            options=ContentOptions,
            implementation="core.tasks.match.nemo_plain:NemoPlain",
            needs=_LABELS,
            abilities=_READS_WORDS | {Ability.EXPLAINS},
            recommended=False,
            units_per_second=1_200,
        ),
        ModelSpec(
            key="siamese",
            title="Siamese encoder",
            summary="Turns each record into one vector, and scores a pair by their cosine.",
            paper="Bromley et al. 1993; Neculoiu et al. 2016",
            how_it_works=r"""
One encoder reads each record alone, and says how much each word's vector $e_i$ counts:

$$r = \sum_i \mathrm{softmax}_i(v \cdot h_i)\, e_i, \qquad
p = \sigma\big(12\,(\cos(r, r') - c)\big)$$

It cannot compare two records word by word, which costs it accuracy, but its map shows just what
it scores.
""",
            options=ContentOptions,
            implementation="core.tasks.match.siamese:Siamese",
            needs=_LABELS,
            abilities=_READS_WORDS,
            recommended=False,
            units_per_second=1_200,
        ),
        ModelSpec(
            key=BASELINE,
            title="Magellan",
            summary="Measures string similarities column by column, and learns how to weigh them.",
            paper="Konda et al. 2016",
            how_it_works=r"""
Each pair becomes a row of similarities for each shared column: Levenshtein, Jaro-Winkler, and
on the sets of words or trigrams,

$$\mathrm{Jaccard} = \frac{|A \cap B|}{|A \cup B|}, \qquad
\cos = \frac{|A \cap B|}{\sqrt{|A|\,|B|}}, \qquad
\mathrm{overlap} = \frac{|A \cap B|}{\min(|A|, |B|)}$$

With `attributes`, the commonest of brand, model, colour, sizes and so on are first pulled out of
the text as further columns. Cross-validation then picks among a random forest, an SVM, a decision
tree and logistic regression.
""",
            options=MagellanOptions,
            implementation="core.tasks.match.magellan:Magellan",
            needs=_LABELS,
            recommended_with=_MANY_LABELS,
            units_per_second=700,
        ),
        ModelSpec(
            key="tfidf",
            title="Character TF-IDF",
            summary="Ranks candidates by the rare runs of letters they share. Needs no labels.",
            paper="Salton and Buckley 1988",
            how_it_works=r"""
A record is a vector over its words and their runs of three and four characters, each weighted by
how rare it is:

$$x_g = (1 + \log \mathrm{tf}_g)\,\Big(1 + \log\frac{1 + N}{1 + \mathrm{df}_g}\Big), \qquad
\mathrm{score}(a, b) = \cos(x_a, x_b)$$

Punctuation is dropped first, so `PS-LX350H` meets `pslx350h`, and descriptions count for less
than titles. Every other model takes its candidates from these vectors.
""",
            implementation="core.tasks.match.tfidf:Tfidf",
            recommended=False,
            units_per_second=3_000,
        ),
    ),
)
