"""The language-modelling task and its models, as data."""

from dataclasses import replace
from typing import TYPE_CHECKING

from core.tasks.lm import options
from core.tasks.spec import TEST, VALID, Ability, Metric, ModelSpec, Need, TaskSpec

if TYPE_CHECKING:
    from core.tasks.lm.model import LanguageModel

PERPLEXITY = Metric("perplexity", "Perplexity", is_share=False, higher_is_better=False)
BITS = Metric("bits_per_character", "Bits a character", is_share=False, higher_is_better=False)
UNIGRAM_PERPLEXITY = replace(PERPLEXITY, key="unigram_perplexity", title="Unigram perplexity")
UNIGRAM_BITS = replace(BITS, key="unigram_bits", title="Unigram bits")
_UNKNOWN_RATE = Metric("unknown_rate", "Unknown words", higher_is_better=False)

_NEEDS_WORDS = frozenset({Need.TEXT, Need.REPEATED_WORDS})
_EMBEDS = frozenset({Ability.LEARNS, Ability.EMBEDS})
_CHAR_LSTM = r"""
A word's letters are embedded as the columns of a matrix $C$. Each filter $H$, of width $w$,
slides along it and keeps its best match, so it learns to spot one character n-gram:

$$y = \tanh \mathrm{norm}\big(\max_i \; \langle C_{:,\,i:i+w},\; H \rangle\big)$$

A highway layer mixes those features, or lets them through, as its gate $t$ decides:

$$z = t \odot \mathrm{relu}(W y) + (1 - t) \odot y, \qquad t = \sigma(W_t\, y)$$

An LSTM reads the vectors $z$, and a softmax over its state gives the next word's
probability. Since $y$ and $z$ come from spelling, any string has them. Neighbours by $y$ look
alike; neighbours by $z$ tend to be used alike.

The batch normalisation, and an adaptive softmax by default, are not in the paper. In training,
words that occur in like contexts also share a part of the softmax's weights.
"""


LM: "TaskSpec[options.LanguageSettings, options.LanguageOptions, LanguageModel]" = TaskSpec(
    key="lm",
    title="Language models",
    summary="Compare models that predict your text, then score and continue text with them.",
    files_help="Give text files, a folder, a ZIP or a table.",
    scores_help=(
        "Perplexity is the number of words that a model is, in effect, choosing among at each "
        "step of held-out text; lower is better. Guessing by word frequency alone gives the "
        "unigram figures. The run's models share one vocabulary, in which rare words are all one "
        "unknown word. Bits a character also charge for spelling those out, so they compare any "
        "two models on the same text, and they pick the best."
    ),
    file_roles=(VALID, TEST),
    settings=options.LanguageSettings,
    metrics=(PERPLEXITY, BITS, UNIGRAM_PERPLEXITY, UNIGRAM_BITS, _UNKNOWN_RATE),
    ranked_by=(BITS,),
    implementation="core.tasks.lm.task:LanguageTask",
    results="core.tasks.lm.results:LanguageResults",
    bytes_per_unit=20,
    models=(
        ModelSpec(
            key="kneser-ney",
            title="Kneser-Ney n-grams",
            summary="Counts phrases of up to five words. The baseline that a network must beat.",
            paper="Chen and Goodman 1999",
            how_it_works=r"""
A little is taken off every count, and given to a guess from the shorter context $h'$:

$$p(w \mid h) = \frac{c(hw) - D}{c(h)} + \gamma(h)\, p(w \mid h')$$

In shorter contexts an n-gram is counted once for each different word before it. So *Francisco*,
which is frequent but follows only *San*, is a poor guess anywhere else.
""",
            options=options.NgramOptions,
            implementation="core.tasks.lm.models.kneser_ney:KneserNey",
            needs=_NEEDS_WORDS,
        ),
        ModelSpec(
            key="bengio",
            title="Feed-forward model",
            summary="Predicts a word from the vectors of the four before it.",
            paper="Bengio et al. 2003",
            how_it_works=r"""
$$p(w_t) = \mathrm{softmax}\big(U \tanh(H [x_{t-4}, \dots, x_{t-1}])\big)$$

Words with similar vectors $x$ get similar predictions, so it generalises to phrases it never saw.
""",
            options=options.FeedForwardOptions,
            implementation="core.tasks.lm.models.word_models:LookupModel",
            needs=_NEEDS_WORDS,
            abilities=_EMBEDS,
            recommended=False,
        ),
        ModelSpec(
            key="word-lstm",
            title="Word LSTM",
            summary="Keeps a memory of all the text so far, and a vector for each known word.",
            paper="Zaremba et al. 2014",
            how_it_works=r"""
$$h_t = \mathrm{LSTM}(x_{t-1}, h_{t-1}), \qquad p(w_t) = \mathrm{softmax}(U h_t)$$

A full softmax scores all $V$ words at every step. The two-level one scores $\sqrt V$ clusters and
then one cluster's words. The adaptive one scores the frequent words, and the rest only when needed.
""",
            options=options.WordLstmOptions,
            implementation="core.tasks.lm.models.word_models:LookupModel",
            needs=_NEEDS_WORDS,
            abilities=_EMBEDS,
            recommended=False,
        ),
        ModelSpec(
            key="char-lstm",
            title="Character-aware LSTM",
            summary="Builds each word's vector from its letters, and predicts words with an LSTM.",
            paper="Kim et al. 2016",
            how_it_works=_CHAR_LSTM,
            options=options.CharLstmOptions,
            implementation="core.tasks.lm.models.char_lstm:CharLstm",
            needs=_NEEDS_WORDS,
            abilities=_EMBEDS,
        ),
        ModelSpec(
            key="char-lstm-large",
            title="Large character-aware LSTM",
            summary="char-lstm with four times the weights, for a GPU and millions of words.",
            paper="Kim et al. 2016",
            how_it_works="It has 1,100 filters, two highway layers and LSTMs of 650 units.",
            options=options.LargeCharLstmOptions,
            implementation="core.tasks.lm.models.char_lstm:CharLstm",
            needs=_NEEDS_WORDS,
            abilities=_EMBEDS,
            recommended=False,
        ),
        ModelSpec(
            key="letter-lstm",
            title="Letter-by-letter LSTM",
            summary="Predicts letters, so it can coin words. For small texts and lists of names.",
            paper="Graves 2013",
            how_it_works=r"""
A word's probability is that of its letters and the space after it:

$$p(w) = \prod_i \mathrm{softmax}\big(U\, \mathrm{LSTM}(c_{i-1}, h_{i-1})\big)_{c_i}$$

It has no unknown word, so it has no perplexity to set beside the others: compare bits a character.
""",
            options=options.LetterLstmOptions,
            implementation="core.tasks.lm.models.letter_lstm:LetterLstm",
            needs=frozenset({Need.TEXT}),
            recommended_with=frozenset({Need.FEW_KNOWN_WORDS}),
        ),
    ),
)
