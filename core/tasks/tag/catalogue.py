"""The tagging task and its models, as data."""

from dataclasses import replace
from typing import TYPE_CHECKING

from core.options import variant
from core.tasks.spec import TEST, VALID, Ability, Metric, ModelSpec, Need, TaskSpec
from core.tasks.tag.options import (
    EncoderTaggerOptions,
    NeuralTaggerOptions,
    TagOptions,
    TagSettings,
)

if TYPE_CHECKING:
    from core.tasks.tag.model import Tagger

ACCURACY = Metric("accuracy", "Accuracy")
SPAN_F1 = Metric("span_f1", "Span F1")

_BILSTM_CRF: "ModelSpec[NeuralTaggerOptions, Tagger]" = ModelSpec(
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
    options=NeuralTaggerOptions,
    implementation="core.tasks.tag.models.neural:NeuralTagger",
    needs=frozenset({Need.TAGGED}),
    abilities=frozenset({Ability.LEARNS, Ability.STARTS_FROM_VECTORS}),
    units_per_second=8_000,
)

TAG: "TaskSpec[TagSettings, TagOptions, Tagger]" = TaskSpec(
    key="tag",
    title="Tagging",
    summary="Learn to tag each word, and pull names, brands or sizes out of your texts.",
    files_help="Give CoNLL, CoNLL-U or a table, with a token and its tag on each line. "
    "Or give plain texts, to find the names in them or to tag them yourself.",
    has_annotations=True,
    scores_help=(
        "Accuracy is the share of held-out tokens with the right tag. On unseen words, it shows "
        "how well a model reads spelling and context. A span, such as a name, is right only if its "
        "type and both its ends are. Most tokens lie outside any span, which inflates accuracy, so "
        "span F1 picks the best model where there are spans. A network also picks its best epoch "
        "on the held-out sentences, so a test file gives the stricter score."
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
            options=TagOptions,
            implementation="core.tasks.tag.models.baseline:MostFrequentTag",
            abilities=frozenset(),
        ),
        _BILSTM_CRF,
        replace(
            _BILSTM_CRF,
            key="encoder-crf",
            title="BiLSTM with a CRF, on a pretrained encoder",
            summary="Adds what a transformer knows of each word, so it needs few sentences.",
            paper="Devlin et al. 2019; Liu et al. 2019",
            how_it_works=r"""
A frozen transformer reads the sentence in word pieces. A word's state $s_t$ is the mean over its
pieces $p$, and over the upper half of the layers $l$ that are run:

$$s_t = \mathrm{mean}_{p \in t}\ \mathrm{norm}\big(\mathrm{mean}_l\ h^l_p\big)$$

That is joined to the word's vector and its letters, and the rest is `bilstm-crf`. This is Devlin's
feature-based approach: each sentence goes through the transformer once, however many the epochs.
""",
            options=EncoderTaggerOptions,
            implementation="core.tasks.tag.models.pretrained:EncoderTagger",
            needs=frozenset({Need.TAGGED, Need.DOWNLOAD}),
            recommended_with=frozenset({Need.SHORT_TEXTS}),
        ),
        ModelSpec(
            key="ready-made",
            title="Ready-made names",
            summary="Finds people, places and organisations in English, with no training.",
            paper="Devlin et al. 2019",
            how_it_works=r"""
This is `dslim/bert-base-NER`: BERT, fine-tuned on the news stories of CoNLL-2003. A word's tag
comes from the last state of its first piece, and capitals are its strongest clue:

$$p(y_t \mid x) = \mathrm{softmax}(W h_t)$$
""",
            options=TagOptions,
            implementation="core.tasks.tag.models.pretrained:ReadyMadeTagger",
            needs=frozenset({Need.DOWNLOAD}),
            abilities=frozenset(),
            recommended_with=frozenset({Need.UNTAGGED}),
        ),
        replace(
            _BILSTM_CRF,
            key="bilstm",
            title="BiLSTM with a softmax",
            summary="Reads words and their letters both ways, and chooses each tag alone.",
            paper="Plank et al. 2016",
            how_it_works=r"$$p(y_t \mid x) = \mathrm{softmax}(e_t)$$",
            options=variant(NeuralTaggerOptions, output="softmax"),
            recommended=False,
        ),
        replace(
            _BILSTM_CRF,
            key="cnn-crf",
            title="CNN with a CRF",
            summary="Reads a window round each word, and chooses all the tags together.",
            paper="after Collobert et al. 2011",
            how_it_works=r"""
Each layer sees three positions, and adds what it finds to the layer below, so four layers see nine
words. All positions are worked out at once:

$$h_t \leftarrow h_t + \mathrm{relu}\big(W [h_{t-1};\ h_t;\ h_{t+1}]\big)$$
""",
            options=variant(NeuralTaggerOptions, encoder="cnn", layers=4),
            recommended=False,
        ),
        replace(
            _BILSTM_CRF,
            key="cnn",
            title="CNN with a softmax",
            summary="Reads a window round each word, and chooses each tag alone.",
            paper="after dos Santos and Zadrozny 2014",
            how_it_works="It has the convolutions of `cnn-crf`, with no scores for pairs of tags.",
            options=variant(NeuralTaggerOptions, encoder="cnn", layers=4, output="softmax"),
            recommended=False,
        ),
    ),
)
