"""The topics task and its models, as data."""

from typing import TYPE_CHECKING

from core.tasks.spec import Metric, ModelSpec, Need, TaskSpec
from core.tasks.topics.options import (
    ClusterOptions,
    LdaOptions,
    PlsaOptions,
    TopicOptions,
    TopicSettings,
)

if TYPE_CHECKING:
    from core.tasks.topics.model import TopicModel

COHERENCE = Metric("coherence", "Coherence", is_share=False)
QUALITY = Metric("quality", "Coherence × spread", is_share=False)
SEPARATION = Metric("separation", "Separation", is_share=False)


TOPICS: "TaskSpec[TopicSettings, TopicOptions, TopicModel]" = TaskSpec(
    key="topics",
    title="Topics",
    summary="See what your documents are about, and how that differs by year, source or author.",
    files_help="Give documents: files, a folder, a ZIP or a table.",
    scores_help=(
        "Coherence is how much more often than chance a topic's ten top words share a passage, "
        "from −1 to 1; above 0.1 they usually read as one subject. Diversity is the share of those "
        "words that only one topic has. Spread is 100% when the passages fall evenly among the "
        "topics, and 0% when one topic has them all. Separation is how much nearer a passage is "
        "to its own topic's passages than to the next topic's, from −1 to 1, half by their meaning "
        "and half by their words. Only runs that cluster by meaning have it, and there it picks "
        "the best model. Otherwise coherence × spread does. "
        "All are measured on the passages that the models learned from."
    ),
    has_annotations=True,
    settings=TopicSettings,
    metrics=(
        COHERENCE,
        Metric("diversity", "Diversity"),
        Metric("spread", "Spread"),
        QUALITY,
        SEPARATION,
    ),
    ranked_by=(SEPARATION, QUALITY, COHERENCE),
    implementation="core.tasks.topics.task:TopicTask",
    results="core.tasks.topics.results:TopicResults",
    bytes_per_unit=45,
    models=(
        # It comes first so that the page does not change its topics under a user who names them.
        ModelSpec(
            key="clusters",
            title="Clusters by meaning",
            summary="Groups texts that mean alike, whatever their words, and leaves outliers out.",
            paper="after Grootendorst 2022",
            how_it_works=r"""
A pretrained encoder gives each passage a vector, which is moved towards its nearest neighbours'.
k-means parts those, from random starts and from average linkage, and the cleaner parting is kept.
A passage that is unusually far from every centre, or from every other passage, gets no topic.

A topic's words are those with the highest class-based TF-IDF:

$$w_{kt} = \frac{n_{kt}}{\sum_u n_{ku}} \log\left(1 + \frac{A}{\sum_j n_{jt}}\right)$$

$n_{kt}$ counts the passages of topic $k$ that have the word $t$, and $A$ is a topic's mean total.
""",
            options=ClusterOptions,
            implementation="core.tasks.topics.models.clusters:MeaningClusters",
            needs=frozenset({Need.DOWNLOAD}),
            recommended_with=frozenset({Need.SHORT_TEXTS}),
            units_per_second=4e3,
        ),
        ModelSpec(
            key="lda",
            title="Latent Dirichlet allocation",
            summary="PLSA with priors that give each passage few topics.",
            paper="Blei et al. 2003",
            how_it_works=r"""
A passage draws its shares $\theta \sim \mathrm{Dir}(\alpha)$, and a topic its words
$\beta \sim \mathrm{Dir}(\eta)$. Variational Bayes takes PLSA's steps, but turns an expected count
$n$ into $e^{\psi(n + \alpha)}$, which is about $n + \alpha - \frac12$. So faint topics drop out.
""",
            options=LdaOptions,
            implementation="core.tasks.topics.models.plsa:Lda",
            units_per_second=4e6,
        ),
        ModelSpec(
            key="plsa",
            title="Probabilistic LSA",
            summary="Each passage is a mixture of topics, and each topic a mixture of words.",
            paper="Hofmann 1999",
            how_it_works=r"""
$$p(w \mid d) = \sum_k \theta_{dk}\, \beta_{kw}$$

Each step deals every word out among the topics, in proportion to $\theta_{dk} \beta_{kw}$, and then
counts what each passage and topic got. It starts from a non-negative factorisation of TF-IDF.
""",
            options=PlsaOptions,
            implementation="core.tasks.topics.models.plsa:Plsa",
            units_per_second=1e7,
        ),
        ModelSpec(
            key="lsa",
            title="Latent semantic analysis",
            summary="The main directions of the passages' words. The first is what all share.",
            paper="Deerwester et al. 1990",
            how_it_works=r"""
With TF-IDF rows $X \approx U \Sigma V^\top$, a topic is a column of $V$. Those have negative
weights too, so a passage's shares are its positive coordinates, scaled to add up to one.
""",
            options=TopicOptions,
            implementation="core.tasks.topics.models.lsa:Lsa",
            units_per_second=2e6,
        ),
    ),
)
