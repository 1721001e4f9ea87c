"""Which words are used differently in two corpora.

A word's shift is the divergence between the contexts that it has in each. Any two samples differ,
those of a rare word most, so a permutation test judges the shift (Dubossarsky et al. 2017). Aligned
vectors (Hamilton et al. 2016) only describe it, since a novel is too short to train them steadily.
"""

from itertools import chain, repeat

import numpy as np
import pandas as pd
from scipy.linalg import orthogonal_procrustes

from core.errors import InputError
from core.model import Context, Step
from core.tasks.vectors.analyses.contexts import ContextCounts
from core.tasks.vectors.corpus import EncodedCorpus
from core.tasks.vectors.models.word2vec import Skipgram
from core.tasks.vectors.options import Word2VecOptions
from core.text.stream import END_ID, TokenStream
from core.text.token_file import TokenFile

FEWEST_USES = 20
_BEYOND_CHANCE = 3.5  # Standard deviations.
_PERMUTATIONS = 100
_FEWEST_WORDS = 20
_ANCHORS = 5000
_USES_AT_ONCE = 500_000  # It bounds the memory.
_ORDINARY_SPREAD = 0.05  # Between any two books, words that keep their sense drift about so much.


def shift_table(streams: list[TokenStream], context: Context) -> pd.DataFrame:
    """Give a row to each word that both corpora use often, the surest shift first."""
    corpora = [TokenFile([stream.ids], stream.spellings) for stream in streams]
    table = rank_shifts(corpora, context.part(0, 0.2, with_losses=False))
    words, units = table["word"].tolist(), []
    spans = {"first": (0.2, 0.6), "second": (0.6, 1)}  # Shares of the time.
    for tokens, (name, span) in zip(corpora, spans.items(), strict=True):
        options = Word2VecOptions.parse(Word2VecOptions.defaults_for(tokens.word_count))
        part = context.part(*span, with_losses=False)
        model = Skipgram.fit(EncodedCorpus(tokens, options), options, part)
        near = np.array(model.vocabulary.words, object)[model.nearest_ten(words)[0][:, :6]]
        table[f"neighbours_in_{name}"] = list(map(", ".join, near))
        units.append(model.unit_vectors(words))
    anchors = np.argsort(-table[["uses_in_first", "uses_in_second"]].min(axis=1))[:_ANCHORS]
    rotation, _ = orthogonal_procrustes(units[0][anchors], units[1][anchors])
    cosines = (units[0] @ rotation * units[1]).sum(axis=1)
    table.insert(len(table.columns) - 2, "cosine_distance", (1 - cosines).clip(min=0))
    return table


def rank_shifts(corpora: list[TokenFile], context: Context) -> pd.DataFrame:
    """Rank the words of two corpora that number their spellings alike."""
    spellings, fewest = corpora[0].spellings, np.minimum(corpora[0].totals, corpora[1].totals)
    words = np.setdiff1d(np.flatnonzero(fewest >= FEWEST_USES), END_ID)
    if len(words) < _FEWEST_WORDS:
        cause = f"only {len(words)} words occur {FEWEST_USES} times in each"
        raise InputError("The two corpora", cause, "Give each about a novel's worth of text.")
    rng = np.random.default_rng(context.seed)
    ids = [corpus.read(0, len(corpus)) for corpus in corpora]
    uses = np.cumsum((corpora[0].totals + corpora[1].totals)[words])
    chunks = np.split(words, np.flatnonzero(np.diff(uses // _USES_AT_ONCE)) + 1)
    divergences: list[np.ndarray] = []
    distinctive: list[list[list[tuple[int, int]]]] = [[], []]
    for chunk in chunks:
        contexts = ContextCounts(ids, chunk, rng)
        splits = chain([contexts.sides], map(contexts.permuted, repeat(rng, _PERMUTATIONS)))
        divergences.append(np.array([contexts.divergences(sides) for sides in splits]))
        for side in (0, 1):
            distinctive[side] += contexts.distinctive(side, 3)
        context.report(Step(len(divergences) / len(chunks)))
    moved, permuted = np.hstack(divergences)[0], np.hstack(divergences)[1:]

    # The excess is a share of the room that chance leaves, so rare and frequent words compare.
    chance = permuted.mean(axis=0)
    room = (1 - chance).clip(min=1e-6)
    excess, noise = (moved - chance) / room, permuted.std(axis=0, ddof=1) / room
    usual = max(float(np.median(excess)), 0)  # Two authors use every word a little differently.
    z = (excess - usual) / np.hypot(noise, _ORDINARY_SPREAD)

    table = pd.DataFrame({"word": [spellings[word] for word in words], "moved": moved})
    table = table.assign(by_chance=chance, is_beyond_chance=(z > _BEYOND_CHANCE).astype(int), z=z)
    table["by_chance_from"], table["by_chance_to"] = np.quantile(permuted, [0.025, 0.975], axis=0)
    for side, name in enumerate(("first", "second")):
        table[f"uses_in_{name}"] = corpora[side].totals[words]
        table[f"contexts_in_{name}"] = [
            ", ".join(f"{spellings[n]} _" if at < 0 else f"_ {spellings[n]}" for n, at in of_word)
            for of_word in distinctive[side]
        ]
    return table.sort_values(["z", "word"], ascending=[False, True], ignore_index=True)


def how_ranked(table: pd.DataFrame) -> str:
    if "by_chance_from" not in table:  # The table is an older run's.
        return (
            "Cosine distances between two parts of the corpus, after alignment, beside those that "
            "parts drawn at random give. Both are by skip-gram at its defaults."
        )
    return (
        "“Moved” is how much the two words on each side of a word differ between the corpora, from "
        "0 to 1. “By chance” is the same with its uses shuffled between them, with the range of 95 "
        f"in {_PERMUTATIONS} shuffles. Style alone carries many words a little above that range, "
        "so z counts the standard deviations beyond both chance and the usual word, and one above "
        f"{_BEYOND_CHANCE} stands out. The cosine distance and neighbours are by skip-gram, "
        "trained on each corpus and aligned."
    )
