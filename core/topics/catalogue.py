from pydantic import Field

from core.catalogue import Epochs, Metric, ModelSpec, Options, TaskSpec
from core.collection.settings import CollectionSettings


class TopicSettings(CollectionSettings):
    """The terms and the number of topics belong to the run, so that its models can be compared."""

    topics: int | None = Field(None, ge=2, le=200, description="How many; suggested by default.")
    min_count: int | None = Field(
        None,
        ge=1,
        description="Words in fewer passages are left out. From 1 to 5, by their number.",
    )
    max_share: float = Field(
        0.5, gt=0, le=1, description="Words in a greater share of the passages are left out."
    )
    stop_words: str | None = Field(None, description="More words to leave out, such as mr, ltd.")


class PlsaOptions(Options):
    epochs: Epochs = 60


class LdaOptions(PlsaOptions):
    alpha: float = Field(0.1, gt=0, le=100, description="Higher gives a passage more topics.")
    eta: float = Field(0.1, gt=0, le=100, description="Higher gives a topic more words.")


COHERENCE = Metric("coherence", "Coherence", is_share=False)
QUALITY = Metric("quality", "Coherence × spread", is_share=False)

TOPICS = TaskSpec(
    key="topics",
    title="Topics",
    summary="See what your documents are about, and how that differs by year, source or author.",
    files_help="Give documents: files, a folder, a ZIP or a table.",
    scores_help=(
        "Coherence is how much more often than chance a topic's ten top words share a passage, "
        "from −1 to 1; above 0.1 they usually read as one subject. Diversity is the share of those "
        "words that only one topic has. Spread is 100% when the passages fall evenly among the "
        "topics, and 0% when one topic has them all. The best model has the highest coherence × "
        "spread. All are measured on the passages that the models learned from."
    ),
    accepts=frozenset({"journal"}),
    settings=TopicSettings,
    metrics=(COHERENCE, Metric("diversity", "Diversity"), Metric("spread", "Spread"), QUALITY),
    ranked_by=(QUALITY, COHERENCE),
    implementation="core.topics.task:TopicTask",
    bytes_each=45,
    models=(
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
            implementation="core.topics.models:Lda",
            pace=6e6,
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
            implementation="core.topics.models:Plsa",
            pace=6e6,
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
            implementation="core.topics.models:Lsa",
            pace=2e6,
        ),
    ),
)
