from typing import Literal

from pydantic import Field

from core.options import Settings, column_choice, variant
from core.tasks.spec import TEST, VALID, Ability, Metric, ModelSpec, TaskSpec, TwoFiles
from core.tasks.translate.options import RewardOptions, TranslatorOptions


class TranslationSettings(Settings):
    """The units belong to the run, so that its models differ only in themselves."""

    source_column: str | None = column_choice("In a table, the column to translate.")
    target_column: str | None = column_choice("In a table, the column of right translations.")
    reverse: bool = Field(False, description="Learn from the second file or column to the first.")
    units: Literal["auto", "characters", "subwords"] = Field(
        "auto", description="auto takes characters for short texts, and for respellings."
    )
    subwords: int | None = Field(
        None, ge=100, le=64_000, description="Subwords on each side. It grows with the data."
    )

    @property
    def input_column(self) -> str | None:
        """The column that the model reads, whichever way round the run is."""
        return self.target_column if self.reverse else self.source_column


BLEU = Metric("bleu", "BLEU", is_share=False)
CHRF = Metric("chrf", "chrF", is_share=False)
EXACT_MATCH = Metric("exact_match", "Exact match")

_NETWORK = "core.tasks.translate.translator:NeuralTranslator"


TRANSLATE = TaskSpec(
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
            how_it_works="Names, numbers and shared words give it a score, which is no skill.",
            implementation="core.tasks.translate.model:Copier",
            abilities=frozenset(),
        ),
        ModelSpec(
            key="attention",
            title="Encoder-decoder with attention",
            summary="Looks back at the input for each unit that it writes.",
            paper="Bahdanau et al. 2015",
            how_it_works=r"""
An LSTM reads the input both ways, and leaves a state $h_j$ at each unit. The decoder's first LSTM
has the state $s_i$ after writing $i$ units. It scores every $h_j$, and takes their weighted mean:

$$e_{ij} = v^\top \tanh(W s_i + U h_j), \qquad c_i = \sum_j \mathrm{softmax}_j(e_{ij})\, h_j$$

Its further layers read $s_i$ and $c_i$, and a softmax gives the next unit. Greedy search always
takes the likeliest. Beam search keeps several outputs going, and ends with the one whose mean
log-probability is highest.
""",
            options=TranslatorOptions,
            implementation=_NETWORK,
        ),
        ModelSpec(
            key="seq2seq",
            title="Encoder-decoder without attention",
            summary="Writes from one vector for the whole input, so long inputs blur.",
            paper="Cho et al. 2014; Sutskever et al. 2014",
            how_it_works=r"""
The same network, but at every step the context is the encoder's last state in each direction:

$$c_i = [\overrightarrow{h}_n;\ \overleftarrow{h}_1]$$
""",
            options=variant(TranslatorOptions, attention="none"),
            implementation=_NETWORK,
        ),
        ModelSpec(
            key="attention-dot",
            title="Dot-product attention",
            summary="Attention by one multiplication, which is the transformer's kind.",
            paper="Luong et al. 2015",
            how_it_works=r"$$e_{ij} = (W s_i)^\top U h_j \,/\, \sqrt d$$",
            options=variant(TranslatorOptions, attention="dot"),
            implementation=_NETWORK,
            recommended=False,
        ),
        ModelSpec(
            key="attention-shallow",
            title="Shallow attention",
            summary="One layer on each side. Faster, but it forgets where it has looked.",
            paper="Luong et al. 2015",
            how_it_works="No layer comes after the attention, so $c_i$ serves only its own step.",
            options=variant(TranslatorOptions, layers=1),
            implementation=_NETWORK,
            recommended=False,
        ),
        ModelSpec(
            key="attention-deep",
            title="Deep attention",
            summary="Four layers on each side, for much data and a GPU.",
            paper="Wu et al. 2016",
            how_it_works=r"Each layer adds to the one below: $x \leftarrow x + \mathrm{LSTM}(x)$.",
            options=variant(TranslatorOptions, layers=4),
            implementation=_NETWORK,
            recommended=False,
        ),
        ModelSpec(
            key="reinforce",
            title="Fine-tuning by reward",
            summary="Takes the best network further, told only the score of each whole output.",
            paper="Williams 1992; Rennie et al. 2017",
            how_it_works=r"""
The network draws an output $y$ at random, and also writes its greedy one, $\hat y$. The reward $r$
comes only at the end. A draw that beats the greedy output is made likelier, and a worse one rarer:

$$\nabla L = -\big(r(y) - r(\hat y)\big)\, \nabla \log p(y \mid x)$$

Taking $r(\hat y)$ away, the self-critical baseline, leaves the mean gradient as it is and removes
most of its noise. The last weights are kept, even if they score worse.
""",
            options=RewardOptions,
            implementation="core.tasks.translate.reinforce:Reinforced",
            abilities=frozenset({Ability.LEARNS, Ability.FINE_TUNES}),
            recommended=False,
        ),
    ),
)
