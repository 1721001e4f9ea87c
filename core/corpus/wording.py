"""What each of a corpus's tables means, and how it was made, in sentences."""

from collections.abc import Collection

import pandas as pd

from core.corpus import rates, usage
from core.corpus import shifts as moves
from core.corpus.chance import FALSE_DISCOVERIES
from core.corpus.corpus import Corpus
from core.corpus.groups import Sides
from core.corpus.keyness import PER, PRIOR, WIDESPREAD
from core.corpus.vectors import WINDOW
from core.errors import counted

_CONTROLLED = (
    f"false discoveries were held to {FALSE_DISCOVERIES:.0%} (Benjamini and Hochberg 1995)"
)

RATE_METHOD = (
    "Shares by period have Wilson's 95% intervals at the effective sample size (Korn and Graubard "
    f"1998), with documents as clusters, or passages where a period has under "
    f"{rates.FEWEST_DOCUMENTS} documents."
)
COLLOCATES = (
    f"Collocates stand within {WINDOW} words of it. A logDice of 14 means that the two are never "
    "apart, and each point less, half as often together."
)
COLLOCATE_METHOD = f"Collocates within {WINDOW} words were ranked by logDice (Rychlý 2008)."
NEIGHBOURS = (
    "Neighbours are the period's words that the whole corpus uses in contexts like those that it "
    "has there. “Stays” is how often one remains near when its uses are resampled: under 0.8, take "
    f"it as a hint. So are all those from under {usage.FEWEST_TO_RESAMPLE} uses, and a period with "
    f"under {usage.FEWEST_USES} has none."
)


def keyness(sides: Sides, table: pd.DataFrame) -> str:
    found = int(table["is_distinctive"].sum())
    verdict = (
        f"{found:,} of {counted(len(table), 'term')} differ beyond chance. About one in "
        f"{1 / FALSE_DISCOVERIES:.0f} of those may still be chance."
        if found
        else f"None of {counted(len(table), 'term')} differs beyond chance: these are only leads."
    )
    return f"{_capital(str(sides))}. {verdict}{_caveat(sides.unit)}"


def keyness_method(sides: Sides, compared: str = "") -> str:
    return (
        f"For {compared or ' against '.join(sides.names)}, terms were scored by log-odds with "
        f"a Dirichlet prior of {PRIOR:.0%} of each side's length (Monroe et al. 2008). A "
        f"permutation test of whole {sides.unit}s gave their p-values, by a saddlepoint (Skovgaard "
        f"1987), and {_CONTROLLED}, among words and among phrases. A term also had to keep its "
        "lead without the document that uses it most."
    ) + (
        f" It needed a p of {WIDESPREAD} by whole documents too, or as near to that as their "
        "number allows."
    ) * (not sides.is_by_document)


def each_group(units: Collection[str]) -> str:
    return "The words and phrases that each uses beyond chance more than the rest do." + (
        " A group with too few documents is tested by passages. That finds more, but holds only "
        "for these texts, so the groups' counts cannot be compared."
    ) * ("passage" in units)


def trend(table: pd.DataFrame) -> str:
    said = []
    for query, rows in table.groupby("query", sort=False):
        peak = rows.iloc[int(rows["rate"].argmax())]
        most = f"most in {peak['period']}: {peak['rate']:.1f} in {PER:,} words"
        uses = int(rows["uses"].sum())
        said.append(
            f"“{query}” has {counted(uses, 'use')}, {most}." if uses else f"“{query}” has no use."
        )
    return f"{' '.join(said)} The 95% intervals are wide where a few documents hold the uses."


def neighbour_method(corpus: Corpus) -> str:
    return (
        f"Neighbours by period are à la carte (Khodak et al. 2018), from PPMI-SVD vectors of the "
        f"whole corpus in {corpus.vectors.units.shape[1]} dimensions, with a window of {WINDOW}. "
        f"Their stability is over {usage.RESAMPLES} bootstrap samples of the uses."
    )


def shifts(table: pd.DataFrame) -> str:
    first, second, dealt = table[["first", "second", "dealt"]].iloc[0]
    found = int(table["is_beyond_chance"].sum())
    return (
        f"{_capital(first)} against {second}: {found:,} of {counted(len(table), 'word')} moved "
        f"beyond both chance and the usual word{'' if found else ', so these are only leads'}. "
        "“Moved” is about 0 if a word keeps the same company on both sides, and about 1 if the "
        f"sides share none. It does not depend on how often the word is used.{_caveat(dealt[:-1])}"
    )


def shift_method(dealt: str) -> str:
    return (
        f"Words with {moves.FEWEST_USES} uses in {moves.FEWEST_UNITS} {dealt} on each side were "
        "tested for a change of context, by the unbiased distance between their mean context "
        f"vectors, less the median word's. The {dealt} were permuted {moves.DEALS} times, the "
        f"permutations were pooled over the words, and {_CONTROLLED}."
    )


def _caveat(unit: str) -> str:
    return (
        " The documents are too few to test, so passages were: the result holds for these texts, "
        "and may not for others by the same hands."
    ) * (unit == "passage")


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]
