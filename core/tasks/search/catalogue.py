"""The search task and its rankers, as data."""

from typing import TYPE_CHECKING

from core.options import variant
from core.tasks.search import options
from core.tasks.spec import Ability, Metric, ModelSpec, Need, TaskSpec

if TYPE_CHECKING:
    from core.tasks.search.model import Ranker

FOLDS = options.FOLDS
NDCG = Metric("ndcg_at_10", "nDCG@10", is_share=False)
UNGRADED_NDCG = Metric("binary_ndcg_at_10", "nDCG@10 without grades", is_share=False)
# Only in stored runs whose NDCG left the grades out.
GRADED_NDCG = Metric("graded_ndcg_at_10", "nDCG@10 by grade", is_share=False)

_EMBEDS = frozenset({Ability.LEARNS, Ability.EMBEDS})
_BLENDS = frozenset({Ability.LEARNS, Ability.BLENDS})
_PRETRAINED = frozenset({Need.DOWNLOAD})
_IF_SMALL = frozenset({Need.FEW_PASSAGES})

_LOSSES = {
    "pointwise": (
        "Point-wise",
        "Learns whether each hit is relevant, one hit at a time.",
        "Cooper et al. 1992",
        r"-\sum_i y_i \log \sigma(s_i) + (1 - y_i) \log \sigma(-s_i)",
    ),
    "pairwise": (
        "Pair-wise",
        "Learns to put each relevant hit above each other one.",
        "Burges et al. 2005",
        r"-\sum_{y_i > y_j} \log \sigma(s_i - s_j)",
    ),
    "listwise": (
        "List-wise",
        "Learns how much to trust each other ranker, from whole lists of hits.",
        "Cao et al. 2007",
        r"-\sum_i \frac{y_i}{\sum_j y_j} \log \mathrm{softmax}(s)_i",
    ),
}
_LEARNED: "list[ModelSpec[options.SearchOptions, Ranker]]" = [
    ModelSpec(
        key=f"ltr-{loss}",
        family="Learning to rank",
        title=f"{title} learning to rank",
        summary=summary,
        paper=paper,
        how_it_works=r"A hit's score is $s = w \cdot x$, where $x$ holds other rankers' scores, "
        f"standardised within the query. With judgements $y$, training lowers $${equation}$$",
        options=variant(options.LearnedOptions, loss=loss),
        implementation="core.tasks.search.models.learned:LearnedRanker",
        needs=frozenset({Need.JUDGED_QUERIES}),
        abilities=_BLENDS | {Ability.STARTS_FROM_VECTORS},
        recommended=loss == "listwise",
        recommended_with=_IF_SMALL,
        units_per_second=5e4,
    )
    for loss, (title, summary, paper, equation) in _LOSSES.items()
]

SEARCH: "TaskSpec[options.SearchSettings, options.SearchOptions, Ranker]" = TaskSpec(
    key="search",
    title="Search",
    summary="Find things in your documents, ask them questions, and see which ranking serves you.",
    files_help="Give documents: files, a folder, a ZIP, a table, or a data set in BEIR's layout.",
    scores_help=(
        "Each runs from 0 to 1. nDCG@10 rewards relevant hits near the top, each by its grade. The "
        "others take any grade above 0 as relevant: MAP rewards all such hits, MRR the first, and "
        "recall is the share found at all. A document that nobody judged counts as not relevant. "
        "Rankers that learn from judgements are scored on queries that they never saw."
    ),
    file_roles=options.FILE_ROLES,
    file_roles_title="Queries, judgements and links",
    has_annotations=True,
    settings=options.SearchSettings,
    metrics=(
        NDCG,
        Metric("map", "MAP", is_share=False),
        Metric("mrr", "MRR", is_share=False),
        Metric("recall_at_100", "Recall@100", is_share=False),
        UNGRADED_NDCG,
        GRADED_NDCG,
    ),
    ranked_by=(NDCG,),
    implementation="core.tasks.search.task:SearchTask",
    results="core.tasks.search.results:SearchResults",
    annotations_change_scores=True,
    bytes_per_unit=45,
    models=(
        ModelSpec(
            key="hybrid",
            family="By terms and meaning",
            title="Hybrid",
            summary="BM25 and the pretrained encoder together. Each finds what the other misses.",
            paper="Bruch et al. 2023",
            how_it_works=r"""
$$s = (1 - \alpha)\, \widetilde{\mathrm{BM25}} + \alpha\, \widetilde{\cos}$$

Each score is first scaled so that the query's best passage has 1, and its thousandth has 0.
""",
            options=options.HybridOptions,
            implementation="core.tasks.search.models.hybrid:Hybrid",
            needs=_PRETRAINED,
            abilities=_BLENDS,
            recommended_with=_IF_SMALL,
        ),
        ModelSpec(
            key="cross-encoder",
            family="By terms and meaning",
            title="Cross-encoder",
            summary="Reorders the hybrid's top hits by reading each with the query. English only.",
            paper="Nogueira and Cho 2019",
            how_it_works="A transformer reads the query and a passage as one text, and gives the "
            "log-odds that it is relevant. That is slow, so it reads only the top hits.",
            options=options.RerankOptions,
            implementation="core.tasks.search.models.hybrid:Reranker",
            needs=_PRETRAINED,
            abilities=_BLENDS,
            recommended=False,
        ),
        ModelSpec(
            key="bm25",
            family="By terms",
            title="BM25",
            summary="Rewards rare words, with less for each repeat. The standard to beat.",
            paper="Robertson and Zaragoza 2009",
            how_it_works=r"""
$$s = \sum_{t \in q} \mathrm{idf}_t \; \frac{f_t}{f_t + k_1 (1 - b + b\, \ell / \bar\ell)}$$

$f_t$ counts the term in the title, snippet and body, and $\ell$ is the passage's length.
""",
            options=options.Bm25Options,
            implementation="core.tasks.search.models.lexical:Bm25",
        ),
        ModelSpec(
            key="tfidf",
            family="By terms",
            title="TF-IDF cosine",
            summary="The angle between the query's weighted words and the passage's.",
            paper="Salton and Buckley 1988",
            how_it_works=r"$$s = \cos(q, d), \qquad d_t = \log(1 + f_t)\; \mathrm{idf}_t$$",
            options=options.FieldOptions,
            implementation="core.tasks.search.models.lexical:TfidfCosine",
            recommended_with=_IF_SMALL,
        ),
        ModelSpec(
            key="query-likelihood",
            family="By terms",
            title="Query likelihood",
            summary="How likely the passage's own word frequencies are to produce the query.",
            paper="Zhai and Lafferty 2001",
            how_it_works=r"""
$$s = \sum_{t \in q} \log \frac{f_t + \mu\, p(t)}{\ell + \mu} + \text{a constant}$$

Each passage is smoothed with $\mu$ words of the collection, so a missing term cannot rule it out.
""",
            options=options.LikelihoodOptions,
            implementation="core.tasks.search.models.lexical:QueryLikelihood",
            recommended_with=_IF_SMALL,
        ),
        ModelSpec(
            key="pagerank",
            family="By terms",
            title="BM25 with PageRank",
            summary="Lifts the documents that well-linked documents link to.",
            paper="Brin and Page 1998",
            how_it_works=r"""
$$r_j = \frac{1 - d}{N} + d \sum_{i \to j} \frac{r_i}{\text{links from } i}$$

$\log r$ and BM25 are each scaled from 0 to 1, and added.
""",
            options=options.PageRankOptions,
            implementation="core.tasks.search.models.links:LinkedBm25",
            needs=frozenset({Need.LINKS}),
        ),
        ModelSpec(
            key="lsa",
            family="By meaning",
            title="Latent semantic analysis",
            summary="Learns from your documents alone which words go together.",
            paper="Deerwester et al. 1990",
            how_it_works=r"With TF-IDF rows $X \approx U \Sigma V^\top$, it is $\cos(qV, dV)$.",
            options=options.LsaOptions,
            implementation="core.tasks.search.models.dense:Lsa",
            abilities=_EMBEDS,
            recommended_with=_IF_SMALL,
            units_per_second=4e5,
        ),
        ModelSpec(
            key="encoder",
            family="By meaning",
            title="Pretrained encoder",
            summary="A transformer's vector for each passage, which knows synonyms and paraphrase.",
            paper="Reimers and Gurevych 2019",
            how_it_works="The score is the cosine of the query's and the passage's embeddings.",
            options=options.EncoderOptions,
            implementation="core.tasks.search.models.pretrained:PretrainedEncoder",
            needs=_PRETRAINED,
            abilities=_EMBEDS,
            recommended_with=_IF_SMALL,
            units_per_second=1.5e4,
        ),
        ModelSpec(
            key="word-vectors",
            family="By meaning",
            title="Averaged word vectors",
            summary="A weighted mean of a text's word vectors, from any run that has some.",
            paper="Arora et al. 2017",
            how_it_works=r"""
A word counts for less the larger its share $p(w)$ of the collection. The direction $u$ that the
passages' vectors have most in common is then removed, and texts are compared by their cosine:

$$v = \mathrm{mean}_w\ \frac{a}{a + p(w)}\, v_w, \qquad v \leftarrow v - u u^\top v,
\qquad a = 0.001$$
""",
            options=options.SearchOptions,
            implementation="core.tasks.search.models.dense:AveragedVectors",
            needs=frozenset({Need.VECTOR_RUN}),
            abilities=frozenset({Ability.EMBEDS, Ability.STARTS_FROM_VECTORS}),
            recommended=False,
        ),
        ModelSpec(
            key="two-tower",
            family="By meaning",
            title="Two-tower network",
            summary="Learns vectors from your judgements, and from titles against their bodies.",
            paper="Huang et al. 2013",
            how_it_works=r"""
*Word hashing* cuts each term into letter trigrams, such as `#go goo ood od#`, so a word that is
misspelt has a vector too. Each tower adds up its text's trigram vectors and passes them through
a layer of its own. Unlike in the paper, which had 100 million clicks to learn from, each known term
also has a vector, and the sums start as LSA's. A batch's other passages serve as wrong answers:

$$-\log \frac{e^{\cos(q, d^+) / \tau}}{\sum_d e^{\cos(q, d) / \tau}}$$
""",
            options=variant(options.TwoTowerOptions, epochs=4, learning_rate=0.001, batch_size=128),
            implementation="core.tasks.search.models.two_tower:TwoTower",
            abilities=_EMBEDS,
            recommended=False,
            units_per_second=1e5,
        ),
        *_LEARNED,
    ),
)
