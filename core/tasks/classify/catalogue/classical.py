"""Models that see a text as a bag of words and n-grams."""

from core.options import variant
from core.tasks.classify import options
from core.tasks.classify.catalogue.rows import EXPLAINED, MODELS, QuickModel, WordNetwork, family
from core.tasks.spec import ModelSpec

CLASSICAL = family(
    "Classical",
    ModelSpec(
        key="majority",
        title="Majority baseline",
        summary="Always answers with the commonest label. The score to beat.",
        how_it_works=r"It ignores the text: $p(c \mid x) = n_c / n$.",
        options=options.ClassifierOptions,
        implementation=f"{MODELS}.linear:Majority",
        abilities=frozenset(),
        units_per_second=1e9,
    ),
    QuickModel(
        key="naive-bayes",
        title="Naive Bayes",
        summary="Counts which words and word pairs occur with each label.",
        paper="McCallum and Nigam 1998",
        how_it_works=r"""
Each feature $f$ that is present, a word or a run of words, is taken as separate evidence:

$$p(c \mid x) \propto p(c) \prod_{f \in x} p(f \mid c), \qquad
p(f \mid c) = \frac{n_{cf} + \alpha}{\sum_g (n_{cg} + \alpha)}$$

That counts related words twice and is overconfident. So, as with every model here, the scores are
divided by a temperature that is fitted on the held-out texts.
""",
        options=options.BayesOptions,
        implementation=f"{MODELS}.linear:NaiveBayes",
        search_space=(("smoothing", 0.1), ("smoothing", 1.5)),
        units_per_second=1e6,
    ),
    QuickModel(
        key="logistic",
        title="Logistic regression",
        summary="Learns a weight for each word and word pair, to make the right labels likely.",
        paper="Cox 1958",
        how_it_works=r"""
A text $x$ is its features' TF-IDF values, $(1 + \ln n_f) \cdot \mathrm{idf}_f$, scaled to length 1.

$$p = \mathrm{softmax}(W x + b), \qquad
\text{minimising } \tfrac12 \lVert W \rVert^2 - C \sum_i \ln p(y_i \mid x_i)$$
""",
        options=variant(options.LinearOptions, cost=30.0),
        implementation=f"{MODELS}.linear:Logistic",
        search_space=(("cost", 3),),
        recommended=False,
        units_per_second=3e4,
    ),
    QuickModel(
        key="ridge",
        title="Least squares",
        summary="Fits +1 for a text's own class and −1 for the others, by ridge regression.",
        paper="Rifkin et al. 2003",
        how_it_works=r"""
For each class the targets $t$ are $\pm 1$, and the best weights solve one linear system:

$$w = \left(X^\top X + \tfrac{1}{C} I\right)^{-1} X^\top t$$
""",
        options=options.LinearOptions,
        implementation=f"{MODELS}.linear:Ridge",
        search_space=(("cost", 0.3), ("cost", 3)),
        recommended=False,
        units_per_second=3e5,
    ),
    QuickModel(
        key="svm",
        title="Linear SVM",
        summary="Separates each class from the rest by the widest margin, on TF-IDF.",
        paper="Joachims 1998",
        how_it_works=r"""
For each class, with targets $t = \pm 1$, only texts inside the margin or beyond it cost anything:

$$\min_w \; \tfrac12 \lVert w \rVert^2 + C \sum_i \max\big(0,\, 1 - t_i (w \cdot x_i + b)\big)^2$$
""",
        options=options.LinearOptions,
        implementation=f"{MODELS}.linear:Svm",
        search_space=(("cost", 0.25), ("cost", 4)),
        units_per_second=4e5,
    ),
    QuickModel(
        key="nbsvm",
        title="NBSVM",
        summary="A linear SVM on features weighted by naive Bayes. Fast, and hard to beat.",
        paper="Wang and Manning 2012",
        how_it_works=r"""
For each class, a feature is scaled by how much more often it occurs inside the class ($p$) than
outside ($q$). A linear SVM learns weights $w$ on those, which are then pulled towards their mean:

$$r = \log\frac{p / \lVert p \rVert_1}{q / \lVert q \rVert_1}, \qquad
s(x) = \big((1 - \beta)\,\bar{w} + \beta w\big) \cdot (r \odot x) + \beta b$$
""",
        options=options.NbsvmOptions,
        implementation=f"{MODELS}.linear:Nbsvm",
        search_space=(("cost", 0.05), ("trust", 0.25)),
        units_per_second=2e5,
    ),
    QuickModel(
        key="decision-tree",
        title="Decision tree",
        summary="Asks one question after another about which words a text has.",
        paper="Breiman et al. 1984",
        how_it_works=r"""
Each node asks about the feature that most lowers the impurity $1 - \sum_c p_c^2$ of the texts on
its two sides. A text gets the shares of the labels in the leaf that it reaches.
""",
        options=options.TreeOptions,
        implementation=f"{MODELS}.trees:Trees",
        search_space=(("smallest_leaf", 1), ("smallest_leaf", 8)),
        recommended=False,
        units_per_second=1e5,
    ),
    QuickModel(
        key="random-forest",
        title="Random forest",
        summary="Averages many decision trees, each grown on a resample of the texts.",
        paper="Breiman 2001",
        how_it_works=r"""
Each tree sees a bootstrap sample of the texts, and each node a random $\sqrt{F}$ of the $F$
features. The trees' errors differ, so their mean is better than any one:
$p = \frac1T \sum_t p_t$.
""",
        options=options.ForestOptions,
        implementation=f"{MODELS}.trees:Trees",
        abilities=EXPLAINED,
        search_space=(("smallest_leaf", 2),),
        recommended=False,
        units_per_second=2e4,
    ),
)

SHALLOW = family(
    "Shallow",
    WordNetwork(
        key="mlp",
        title="Multilayer perceptron",
        summary="Averages the words' vectors and passes them through a hidden layer.",
        paper="Iyyer et al. 2015",
        how_it_works=r"""
Word order is lost in the mean, but the hidden layer lets words act together:

$$p = \mathrm{softmax}\Big(W_2 \,\mathrm{relu}\big(W_1 \tfrac1n \textstyle\sum_i x_i\big)\Big)$$
""",
        options=options.MlpOptions,
        implementation=f"{MODELS}.architectures:Mlp",
        units_per_second=1e5,
    ),
    QuickModel(
        key="fasttext",
        title="fastText",
        summary="Averages small vectors for the hashed words and word pairs.",
        paper="Joulin et al. 2017",
        how_it_works=r"""
Each feature has a short vector $e_f$, and the classes share what is learned about it:

$$p = \mathrm{softmax}\Big(W \tfrac1n \sum_{f \in x} e_f\Big)$$

It learns one text at a time. Nothing in it is non-linear, so it is stored as the weights $W e_f$.
""",
        options=options.FastTextOptions,
        implementation=f"{MODELS}.fasttext:FastText",
        search_space=(("learning_rate", 0.15),),
        units_per_second=5e6,
    ),
    QuickModel(
        key="paragraph-vector",
        title="Paragraph Vector",
        summary="Learns a vector for each text without its label, then a linear head.",
        paper="Le and Mikolov 2014",
        how_it_works=r"""
A text has two vectors. The *distributed bag of words*, $d$, learns to tell the text's own words and
word pairs $w$ from random ones $n$. The *distributed memory*, $m$, learns to tell each word
together with the vectors $v$ of the $k$ words before it:

$$\max \; \ln \sigma(h \cdot u_w) + \sum_n \ln \sigma(-h \cdot u_n), \qquad
h = d \quad \text{or} \quad h = m + \frac1k \sum_{j=1}^k v_{w_{t-j}}$$

A new text's vectors are found in the same way, with the $u$ and $v$ fixed. A linear head labels
$[d, m]$.
""",
        options=options.ParagraphOptions,
        implementation=f"{MODELS}.paragraph:ParagraphVector",
        abilities=EXPLAINED,
        recommended=False,
        units_per_second=3e5,
    ),
)
