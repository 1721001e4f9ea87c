"""The matching task and its models, as data."""

from typing import TYPE_CHECKING

from core.tasks.match import options
from core.tasks.spec import TEST, VALID, Ability, Metric, ModelSpec, Need, TaskSpec, TwoFiles

if TYPE_CHECKING:
    from core.tasks.match.model import MatchModel

BASELINE, SELF_TAUGHT, PRODUCTS = "magellan", "self-taught", "products"
F1 = Metric("f1", "F1")
_LABELS, _MANY_LABELS = frozenset({Need.LABELS}), frozenset({Need.MANY_LABELS})
_READS_WORDS = frozenset({Ability.LEARNS, Ability.EMBEDS, Ability.STARTS_FROM_VECTORS})

MATCH: "TaskSpec[options.MatchSettings, options.MatchOptions, MatchModel]" = TaskSpec(
    key="match",
    title="Product matching",
    summary="Find the same products in sellers' catalogues, and compare their prices.",
    files_help="Give a table for each seller, or one with a column of sellers or duplicates.",
    scores_help=(
        "Precision is the share of claimed matches that are real, recall the share of real matches "
        "that were found, and F1 balances the two. Gain is how far a model's F1 is above that of "
        "the baseline, Magellan; error removed is that gain as a share of Magellan's error. The "
        "held-out pairs that give these scores also set each model's threshold, so the scores are "
        "slightly high; a test file gives unbiased ones. Without labels nothing can be scored."
    ),
    two_files=TwoFiles(
        ("Your catalogue", "The other catalogues"),
        (None, "A file for each seller. Not needed if your table has a column of sellers."),
        (
            "That is one table. Add others to match them with it, or go on with this one "
            "to find its duplicates, or to group the offers of the sellers in it.",
            "Find duplicates in this table",
        ),
        has_many_seconds=True,
    ),
    file_roles=(options.KNOWN_PAIRS, VALID, TEST),
    has_annotations=True,
    settings=options.MatchSettings,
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
            key=SELF_TAUGHT,
            title="Self-taught",
            summary="Learns from the tables alone what tells products apart. Needs no labels.",
            paper="Fellegi and Sunter 1969; Bayati et al. 2008",
            how_it_works=r"""
Each word is aligned with its best counterpart in the other record. That gives a pair's features
$x$: how much of each name is covered, and whether codes, numbers, sizes, brands, barcodes and
prices agree. The pair's own log odds are

$$z = w \cdot x + \sum_{v\ \text{in only one record}} u_v$$

Pairs that share a record are rivals, and compete. With $\pi$ the share of records that have a
partner, and one partner at most, a record sends each of its pairs the message

$$m = -\log\Big(1 - \pi + \sum_{\text{rivals}} e^{z' + m'}\Big), \qquad
p = \sigma(z + m_{\text{left}} + m_{\text{right}})$$

It starts from prior weights, and in each round fits $w$, $u$ and $\pi$ to its own $p$, or
to your label where there is one. A word's **saliency** is what $z$ would lose without it.

Where a product has many offers, pairs are no rivals. Clusters $A$ and $B$ then merge from the
highest level down, and a pair's score is $\sigma$ of the level at which it joins one cluster:

$$\ell(A, B) = b + \tfrac{1}{2}\,\overline{z} + 10\,\overline{\cos} - 12\,[\text{same seller}]$$
""",
            options=options.MatchOptions,
            implementation="core.tasks.match.models.self_taught:SelfTaught",
            abilities=frozenset({Ability.LEARNS, Ability.EXPLAINS}),
            recommended_with=frozenset({Need.PAIRS}),
            units_per_second=1_600,
        ),
        ModelSpec(
            key=PRODUCTS,
            title="Product groups",
            summary="Groups many sellers' offers into products and families. Needs no labels.",
            paper="Sokal and Michener 1958; Fellegi and Sunter 1969",
            how_it_works=r"""
A group of offers is known by the share $p_t$ of them that have each term: a word, a code, a size or
a seller. Groups merge, from the likeliest pair down, while the log odds that they are one product,

$$z(A, B) = w \cdot x(A, B), \qquad
x_{\cos} = \frac{\sum_t v_t^2\, p_t\, q_t}{\sqrt{\sum_t v_t^2\, p_t \sum_t v_t^2\, q_t}}$$

stay above the threshold. The other features $x$ say what rare terms the two share, and which codes,
sizes, words, prices and sellers conflict. Whole groups are compared, so no chain can form.

It then learns from its own groups, and groups the offers anew. A term weighs
$v_t = \mathrm{idf}_t \cdot a_t$, where $a_t$ is how often a product's offers agree on it. Two words
part variants if they are what differs between two offers of one seller, and seldom meet in one
product. Your decisions join those counts, and $w$ is fitted to them.
""",
            options=options.MatchOptions,
            implementation="core.tasks.match.models.products:ProductGrouper",
            results="core.tasks.match.product_results:open_results",
            recommended_with=frozenset({Need.SELLERS}),
            units_per_second=300,
        ),
        ModelSpec(
            key="boosted-trees",
            title="Boosted trees",
            summary="Weighs alignment, codes, numbers and each pair's margin over its rivals.",
            paper="Friedman 2001",
            how_it_works=r"""
To the self-taught features it adds a score $z$ fitted to the labels, and the pair's margin over
the best other candidate of each of its records:

$$\Delta_{\text{left}}(a, b) = z(a, b) - \max_{b' \ne b} z(a, b')$$

Each small tree $f_t$ is fitted to the errors of those before it. The vote $q$ of a forest of
randomised trees then steadies their sum:

$$p = \sigma\Big(\frac{\eta}{2} \sum_t f_t(x, z, \Delta) + \frac{1}{2} \log\frac{q}{1 - q}\Big)$$
""",
            options=options.BoostedOptions,
            implementation="core.tasks.match.models.boosted:BoostedTrees",
            needs=_LABELS,
            recommended_with=_MANY_LABELS,
            goes_first=True,
            units_per_second=1_000,
        ),
        ModelSpec(
            key="nemo",
            title="Neural matcher",
            summary="Each word attends to the other description, and is compared with it.",
            paper="Parikh et al. 2016",
            how_it_works=r"""
A word's embedding $a_i = [e_i, s_i, t_i]$ is a vector $e_i$ learnt from its character trigrams, its
best similarity $s_i$ in the other record, and its traits $t_i$: rarity, kind and place. Each word
**attends** to the other record's words $b_j$, and is **compared** with what it finds:

$$\beta_i = \sum_j \mathrm{softmax}_j\big(F(e_i) \cdot F(e'_j)\big)\, b_j, \qquad
v_i = G([a_i,\; \beta_i,\; e_i \odot \beta_i^{(e)}])$$

The comparisons are **aggregated** by a BiLSTM, where the paper sums them:

$$r = \mathrm{pool}\big(\mathrm{BiLSTM}(v)\big), \qquad
z = \mathrm{MLP}([r + r',\; r \odot r']) + \mathrm{MLP}(\Delta)$$

$\Delta$ has the pair's margins over its rivals, its prices and its barcodes. A word's **saliency**
is $\lVert \partial z / \partial [e_i, s_i] \rVert$. On the map, a product is the sum of its words'
$F(e_i)$, weighted by rarity.
""",
            options=options.NemoOptions,
            implementation="core.tasks.match.models.nemo:Nemo",
            needs=_LABELS,
            recommended_with=_MANY_LABELS,
            abilities=frozenset({Ability.LEARNS, Ability.EXPLAINS, Ability.EMBEDS}),
            recommended_from_mb=1_000,  # PyTorch comes on top of the other matchers' libraries.
            units_per_second=4_000,
        ),
        ModelSpec(
            key="nemo-plain",
            title="Neural matcher on words",
            summary="A network that learns from the two descriptions' words, end to end.",
            paper="after Mudgal et al. 2018",
            how_it_works=r"""
A word's vector $e$ is the sum of vectors for its character trigrams, so a model code that was
never seen has one too. Each word looks for its counterpart in the other record:

$$s_i = \max_j \cos(e_i, e'_j), \qquad h = \mathrm{encoder}\big([\,W e_i,\; \phi(s_i)\,]\big)$$

where $\phi$ sorts the similarity into soft bins. Each record's states are pooled to $r$, and
the score is $\sigma(\mathrm{MLP}([r + r',\; r \odot r']))$. A word's **saliency** is
$\lVert \partial\,\mathrm{score} / \partial e_i \rVert$: how far it can move the score.
""",
            options=options.ContentOptions,
            implementation="core.tasks.match.models.word_networks:NemoPlain",
            needs=_LABELS,
            abilities=_READS_WORDS | {Ability.EXPLAINS},
            recommended=False,
            units_per_second=1_200,
        ),
        ModelSpec(
            key="siamese",
            title="Siamese encoder",
            summary="Turns each record into one vector, and scores a pair by their cosine.",
            paper="after Bromley et al. 1993; Neculoiu et al. 2016",
            how_it_works=r"""
One encoder reads each record alone, and says how much each word's vector $e_i$ counts:

$$r = \sum_i \mathrm{softmax}_i(v \cdot h_i)\, e_i, \qquad
p = \sigma\big(12\,(\cos(r, r') - c)\big)$$

It cannot compare two records word by word, which costs it accuracy, but its map shows just what
it scores.
""",
            options=options.ContentOptions,
            implementation="core.tasks.match.models.word_networks:Siamese",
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
            options=options.MagellanOptions,
            implementation="core.tasks.match.models.magellan:Magellan",
            needs=_LABELS,
            recommended_with=_MANY_LABELS,
            units_per_second=1_300,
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
            options=options.MatchOptions,
            implementation="core.tasks.match.models.tfidf:Tfidf",
            recommended=False,
            units_per_second=3_000,
        ),
    ),
)
