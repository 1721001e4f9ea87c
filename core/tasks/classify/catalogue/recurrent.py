"""Networks that read a text word by word, sentence by sentence, or up a tree."""

from core.options import variant
from core.tasks.classify import options
from core.tasks.classify.catalogue.rows import MODELS, ClassifierSpec, WordNetwork, family


def _recurrent(
    key: str, title: str, summary: str, paper: str, how: str, **defaults: object
) -> ClassifierSpec:
    return WordNetwork(
        key=key,
        title=title,
        summary=summary,
        paper=paper,
        how_it_works=how,
        options=variant(options.RecurrentOptions, **defaults),
        implementation=f"{MODELS}.architectures:Rnn",
        units_per_second=4e4 / (2 if "directions" in defaults else 1.3),
    )


_LSTM = r"""
At each word, gates $i, f, o = \sigma(W [x_t, h_{t-1}])$ decide what a memory takes in, keeps
and shows:

$$c_t = f \odot c_{t-1} + i \odot \tanh(W_c [x_t, h_{t-1}]), \qquad h_t = o \odot \tanh c_t$$

"""
_POOLED = "The softmax reads each unit's maximum over the text, or with `pooling=last` its last."

RECURRENT = family(
    "Recurrent",
    _recurrent(
        "rnn",
        "Plain RNN",
        "Carries one state from word to word.",
        "Elman 1990",
        r"""
$$h_t = \tanh(W x_t + U h_{t-1})$$

The gradient shrinks at every step back, so the last state forgets a long text's start. Taking each
unit's largest value over the text, as it does by default, hides much of that.
""",
        cell="rnn",
        learning_rate=0.002,
    ),
    _recurrent(
        "lstm",
        "LSTM",
        "Keeps a gated memory as it reads from left to right.",
        "Hochreiter and Schmidhuber 1997",
        _LSTM + _POOLED,
    ),
    _recurrent(
        "lstm-peephole",
        "LSTM with peepholes",
        "An LSTM whose gates also see the memory itself.",
        "Gers and Schmidhuber 2000",
        _LSTM + r"Here each gate also gets $p \odot c$.",
        cell="peephole",
    ),
    _recurrent(
        "lstm-coupled",
        "LSTM with coupled gates",
        "An LSTM that takes in only as much as it forgets.",
        "Greff et al. 2017",
        _LSTM + r"Here $i = 1 - f$.",
        cell="coupled",
    ),
    _recurrent(
        "lstm-softsign",
        "LSTM with softsign",
        "An LSTM whose activation saturates more slowly than tanh.",
        "Glorot and Bengio 2010",
        _LSTM + r"Here $z / (1 + |z|)$ takes the place of $\tanh z$.",
        cell="softsign",
    ),
    _recurrent(
        "gru",
        "GRU",
        "Two gates and no separate memory.",
        "Cho et al. 2014",
        r"""
With gates $r, z = \sigma(W [x_t, h_{t-1}])$, the state moves part of the way to a new one:

$$h_t = z \odot h_{t-1} + (1 - z) \odot \tanh(W_h x_t + r \odot U h_{t-1})$$
""",
        cell="gru",
    ),
    _recurrent(
        "bilstm",
        "Bidirectional LSTM",
        "Reads the text in both directions, so that word order and negation can count.",
        "Graves and Schmidhuber 2005",
        f"{_LSTM}One LSTM reads from the left and one from the right, and their states are joined. "
        + _POOLED,
        directions=2,
    ),
    _recurrent(
        "bilstm-attention",
        "Bidirectional LSTM with attention",
        "Learns which words to attend to.",
        "Zhou et al. 2016",
        _LSTM
        + r"The text is $\tanh \sum_t a_t h_t$, with $a = \mathrm{softmax}_t(w \cdot \tanh h_t)$.",
        directions=2,
        pooling="tanh-attention",
    ),
    WordNetwork(
        key="cnn-rnn",
        title="Convolution, then RNN",
        summary="An LSTM reads three-word phrases in the place of words.",
        paper="Zhou et al. 2015",
        how_it_works=r"""
$$h_t = \mathrm{LSTM}\big(\mathrm{relu}(W x_{t-1:t+1}),\, h_{t-1}\big)$$

A softmax reads the last state.
""",
        options=variant(options.CnnRnnOptions, pooling="last"),
        implementation=f"{MODELS}.architectures:CnnRnn",
        units_per_second=2.4e4,
    ),
)

_GRNN = r"""

A GRU reads the sentences' vectors $s_k$ in both directions, and its states are averaged:

$$d = \frac1K \sum_k \mathrm{BiGRU}(s_1, \dots, s_K)_k$$
"""

DOCUMENTS = family(
    "For documents",
    WordNetwork(
        key="conv-grnn",
        title="Conv-GRNN",
        summary="Convolutions sum up each sentence, and a GRU reads the sentences.",
        paper="Tang et al. 2015",
        how_it_works="Filters of one, two and three words are averaged over a sentence." + _GRNN,
        options=options.DocumentOptions,
        implementation=f"{MODELS}.architectures:ConvGrnn",
        units_per_second=2e4,
    ),
    WordNetwork(
        key="lstm-grnn",
        title="LSTM-GRNN",
        summary="An LSTM sums up each sentence, and a GRU reads the sentences.",
        paper="Tang et al. 2015",
        how_it_works="A sentence is the last state of an LSTM that has read it." + _GRNN,
        options=options.DocumentOptions,
        implementation=f"{MODELS}.architectures:LstmGrnn",
        units_per_second=2e4,
    ),
    WordNetwork(
        key="han",
        title="Hierarchical attention",
        summary="Attends to the words of each sentence, and then to the sentences.",
        paper="Yang et al. 2016",
        how_it_works=r"""
The same step runs twice, on a sentence's words and then on the text's sentences:

$$h = \mathrm{BiGRU}(x), \qquad a = \mathrm{softmax}_t\big(w \cdot \tanh(W h_t + b)\big),
\qquad s = \sum_t a_t h_t$$

A word's weight is its attention within its sentence times the sentence's within the text.
""",
        options=options.DocumentOptions,
        implementation=f"{MODELS}.architectures:HierarchicalAttention",
        units_per_second=2e4,
    ),
)

_TREES = """

Phrases are composed up the file's bracketed trees, whose phrase labels are learned too. A text
without one gets its tree from an autoencoder, which keeps merging the two neighbours that it can
best rebuild. The softmax reads the root and the mean of all the nodes.
"""

_FROM_RANDOM = variant(options.RecursiveOptions, embeddings="random")  # As in the papers.

RECURSIVE = family(
    "Recursive",
    WordNetwork(
        key="recursive",
        title="Recursive network",
        summary="Composes words into phrases, two at a time, up a tree.",
        paper="Socher et al. 2011",
        how_it_works=r"$$p = \tanh(W [a; b])$$" + _TREES,
        options=_FROM_RANDOM,
        implementation=f"{MODELS}.recursive:RecursiveClassifier",
        needs=frozenset(),
        units_per_second=2e4,
    ),
    WordNetwork(
        key="mv-rnn",
        title="Matrix-vector network",
        summary="Each phrase also has a matrix, which changes its neighbour's meaning.",
        paper="Socher et al. 2012",
        how_it_works=r"$$p = \tanh(W [B a; A b]), \qquad P = W_M [A; B]$$"
        "\n\nA word's matrix is worked out from its vector, where the paper learns one for each."
        + _TREES,
        options=variant(_FROM_RANDOM, composition="matrix-vector", dimensions=16),
        implementation=f"{MODELS}.recursive:RecursiveClassifier",
        needs=frozenset(),
        units_per_second=1e4,
    ),
    WordNetwork(
        key="rntn",
        title="Recursive tensor network",
        summary="Two phrases multiply one another through a tensor, which suits negation.",
        paper="Socher et al. 2013",
        how_it_works=r"$$p = \tanh(c^\top V c + W c), \qquad c = [a; b]$$" + _TREES,
        options=variant(_FROM_RANDOM, composition="tensor", dimensions=24),
        implementation=f"{MODELS}.recursive:RecursiveClassifier",
        needs=frozenset(),
        units_per_second=1.2e4,
    ),
)
