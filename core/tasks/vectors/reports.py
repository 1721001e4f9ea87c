"""The sections of a report that show a run's stored analyses."""

import pandas as pd

from core.tasks.contract import Section, Trained
from core.tasks.vectors import shifts
from core.tasks.vectors.stability import RESAMPLES, WHY_LOWER

SHIFTS = "context-shifts"  # The kind of the stored analysis.
DISTANCES = "shifts"  # That of one that is ranked by cosine distance, as older runs may hold.

HOW_RANKED = {
    SHIFTS: (
        "“Moved” is how much the two words on each side of a word differ between the corpora, "
        "from 0 to 1. “By chance” is the same with its uses dealt at random, with the range of 95 "
        f"in {shifts.DEALS} deals. Style alone carries many words a little above that range, so z "
        "counts the standard deviations beyond both chance and the usual word, and one above "
        f"{shifts.BEYOND_CHANCE} stands out. The cosine distance and neighbours are by skip-gram, "
        "trained on each corpus and aligned."
    ),
    DISTANCES: (
        "Cosine distances between two parts of the corpus, after alignment, beside those that "
        "parts drawn at random give. Both are by skip-gram at its defaults."
    ),
}


def analysis_sections(trained: Trained, examples: list[str]) -> list[Section]:
    """Show the model's stability for some example words, and every comparison of two corpora."""
    text = (
        f"How often each neighbour stayed among the top ten in {RESAMPLES} resamples of the "
        f"passages, and its cosine in them. {WHY_LOWER}"
    )
    stability = [
        Section("Stability", text, _named(table[table["word"].isin(examples)]))
        for table in trained.studies("stability")
    ]
    return stability + [
        _moved(table, how)
        for kind, how in HOW_RANKED.items()
        for key in trained.leaderboard()["model"]
        for table in trained.sibling(key).studies(kind)
    ]


def _named(stability: pd.DataFrame) -> pd.DataFrame:
    """An older run's table has only the model's cosine, under the name that the mean has here."""
    has_mean = "cosine_in_model" in stability
    return stability if has_mean else stability.rename(columns={"cosine": "cosine_in_model"})


def _moved(table: pd.DataFrame, how: str) -> Section:
    sides = f"The first corpus is {table['first'][0]}, and the second {table['second'][0]}."
    shown = table.drop(columns=["first", "second"]).head(30)
    return Section("Words that moved", f"{sides} {how}", shown)
