"""The translation task and its models, as data."""

from dataclasses import replace
from typing import TYPE_CHECKING

from core.options import variant
from core.tasks.spec import TEST, VALID, Ability, Metric, ModelSpec, Need, TaskSpec, TwoFiles
from core.tasks.translate.options import (
    PretrainedOptions,
    RewardOptions,
    Seq2SeqOptions,
    TranslationOptions,
    TranslationSettings,
)

if TYPE_CHECKING:
    from core.tasks.translate.model import Translator

BLEU = Metric("bleu", "BLEU", is_share=False)
CHRF = Metric("chrf", "chrF", is_share=False)
EXACT_MATCH = Metric("exact_match", "Exact match")

_ATTENTION: "ModelSpec[Seq2SeqOptions, Translator]" = ModelSpec(
    key="attention",
    title="Encoder-decoder with attention",
    summary="Looks back at the input for each token that it writes.",
    paper="Bahdanau et al. 2015",
    how_it_works=r"""
An LSTM reads the input both ways, and leaves a state $h_j$ at each token. The decoder's first LSTM
has the state $s_i$ after writing $i$ tokens. It scores every $h_j$, and takes their weighted mean:

$$e_{ij} = v^\top \tanh(W s_i + U h_j), \qquad c_i = \sum_j \mathrm{softmax}_j(e_{ij})\, h_j$$

Its further layers read $s_i$ and $c_i$, and a softmax gives the next token. Greedy search always
takes the likeliest. Beam search keeps several outputs going, and ends with the one whose mean
log-probability is highest. The paper's decoder is a GRU that scores the input before its step.
This one scores after it, so that a whole output is trained at once.
""",
    options=Seq2SeqOptions,
    implementation="core.tasks.translate.models.neural:SupervisedTranslator",
)
REINFORCE: "ModelSpec[RewardOptions, Translator]" = ModelSpec(
    key="reinforce",
    title="Fine-tuning by reward",
    summary="Trains the best network further, on the score of each whole output.",
    paper="Williams 1992; Rennie et al. 2017",
    how_it_works=r"""
The network draws an output $y$ at random, and also writes its greedy one, $\hat y$. The reward $r$
comes only at the end. A draw that beats the greedy output is made likelier, and a worse one rarer:

$$\nabla L = -\big(r(y) - r(\hat y)\big)\, \nabla \log p(y \mid x)$$

Taking $r(\hat y)$ away, the self-critical baseline, leaves the mean gradient as it is and removes
most of its noise. The last weights are kept, even if they score worse.
""",
    options=RewardOptions,
    implementation="core.tasks.translate.models.reinforce:ReinforcedTranslator",
    abilities=frozenset({Ability.LEARNS, Ability.FINE_TUNES}),
    recommended=False,
)

TRANSLATE: "TaskSpec[TranslationSettings, TranslationOptions, Translator]" = TaskSpec(
    key="translate",
    title="Translation",
    summary="Learn to turn any string into another: languages, or messy titles into clean ones.",
    files_help="Give two files whose lines are translations of each other, or a two-column table.",
    scores_help=(
        "BLEU counts the runs of up to four words, in lower case, that an output shares with the "
        "right one; it says nothing about texts shorter than that. chrF counts runs of characters, "
        "suits any text, and picks the best model. Both go from 0 to 100. There is only one right "
        "answer for each input, so a good translation in other words scores low."
    ),
    two_files=TwoFiles(
        ("Texts to translate, or a table of pairs", "Their translations, line for line"),
        ("A text on each line, or two columns.", "Leave it out if the first file has both sides."),
    ),
    file_roles=(VALID, TEST),
    settings=TranslationSettings,
    metrics=(BLEU, CHRF, EXACT_MATCH),
    ranked_by=(CHRF,),
    implementation="core.tasks.translate.task:TranslationTask",
    results="core.tasks.translate.results:TranslationResults",
    bytes_per_unit=20,
    models=(
        ModelSpec(
            key="copy",
            title="Copy the input",
            summary="Changes nothing. The baseline that a translator must beat.",
            how_it_works="Its score comes from the names, numbers and words that both sides share.",
            options=TranslationOptions,
            implementation="core.tasks.translate.models.baseline:Copier",
            abilities=frozenset(),
        ),
        _ATTENTION,
        replace(
            _ATTENTION,
            key="seq2seq",
            title="Encoder-decoder without attention",
            summary="Writes from one vector for the whole input, so long inputs blur.",
            paper="Cho et al. 2014; Sutskever et al. 2014",
            how_it_works=r"""
There is no attention. At every step, the context is the encoder's last state in each direction:

$$c_i = [\overrightarrow{h}_n;\ \overleftarrow{h}_1]$$
""",
            options=variant(Seq2SeqOptions, attention="none"),
        ),
        replace(
            _ATTENTION,
            key="attention-dot",
            title="Dot-product attention",
            summary="Scores the input by a dot product, as the transformer does.",
            paper="after Luong et al. 2015",
            how_it_works=r"$$e_{ij} = (W s_i)^\top U h_j \,/\, \sqrt d$$",
            options=variant(Seq2SeqOptions, attention="dot"),
            recommended=False,
        ),
        replace(
            _ATTENTION,
            key="attention-shallow",
            title="Shallow attention",
            summary="One layer on each side. Faster, but it forgets where it has looked.",
            paper="after Luong et al. 2015",
            how_it_works="No layer comes after the attention, so $c_i$ serves only its own step.",
            options=variant(Seq2SeqOptions, layers=1),
            recommended=False,
        ),
        replace(
            _ATTENTION,
            key="attention-deep",
            title="Deep attention",
            summary="Four layers on each side, for much data and a GPU.",
            paper="after Wu et al. 2016",
            how_it_works=r"Each layer adds to the one below: $x \leftarrow x + \mathrm{LSTM}(x)$.",
            options=variant(Seq2SeqOptions, layers=4),
            recommended=False,
        ),
        ModelSpec(
            key="t5",
            title="Fine-tuned T5",
            summary="Starts from a model that can already read and copy, so it needs few pairs.",
            paper="Chung et al. 2022; Hu et al. 2022",
            how_it_works=r"""
Flan-T5-small is a transformer of 77 million weights, trained to turn texts into others. Its weights
$W$ stay as they are, and each layer learns a change of low rank, which is all that the run stores:

$$y = W x + B A x$$

It was trained mostly on English, with some German, French and Romanian.
""",
            options=PretrainedOptions,
            implementation="core.tasks.translate.models.pretrained:PretrainedTranslator",
            needs=frozenset({Need.DOWNLOAD}),
            recommended_with=frozenset({Need.FEW_PAIRS}),
        ),
        REINFORCE,
    ),
)
