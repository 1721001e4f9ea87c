"""What reading letters gains over reading whole words, by how rare the word is."""

import numpy as np
import pandas as pd

from core.files.sections import Lines, Section
from core.text.stream import END_ID, TokenStream

_BOUNDS = 0, 1, 3, 10, 100, 1000
_BANDS = "unseen", "1 or 2", "3 to 9", "10 to 99", "100 to 999", "1,000 or more"
_FEWEST = 20


def held_out_table(logs: np.ndarray, held_out: TokenStream, train: TokenStream) -> pd.DataFrame:
    """Return each held-out token's `bits`, and the `uses` in training of the word before it."""
    uses = np.array([train.counts[word] for word in held_out.spellings], np.int32)
    uses[END_ID] = -1
    before = np.append(np.int32(-1), uses[held_out.ids[:-1]])
    return pd.DataFrame({"bits": (-logs / np.log(2)).astype(np.float32), "uses": before})


def gains(by_letters: pd.DataFrame, by_words: pd.DataFrame) -> pd.DataFrame:
    """Compare two models' tables. Both predict whole words, so letters can help only in reading
    one, and the gain shows in the word that follows."""
    tokens = pd.DataFrame({"letters": by_letters["bits"], "words": by_words["bits"]}, dtype=float)
    band = pd.cut(by_letters["uses"], [*_BOUNDS, np.inf], right=False, labels=_BANDS)
    bands = tokens.assign(gain=tokens["words"] - tokens["letters"]).groupby(band, observed=True)
    means, margin = bands.mean(), 1.96 * bands["gain"].sem()
    table = pd.DataFrame(
        {
            "tokens": bands.size(),
            "bits_by_words": means["words"],
            "bits_by_letters": means["letters"],
            "gain": means["gain"],
            "low": means["gain"] - margin,
            "high": means["gain"] + margin,
        }
    )
    table = table[table["tokens"] >= _FEWEST]
    return table.set_axis(table.index.astype("str")).reset_index(names="uses_of_the_word_read")


def gain_section(table: pd.DataFrame, other: str) -> Section:
    bands = table["uses_of_the_word_read"]
    verdicts = {"ahead": bands[table["low"] > 0], "behind": bands[table["high"] < 0]}
    said = [
        f"{verdict} at: {'; '.join(found)}" for verdict, found in verdicts.items() if len(found)
    ]
    text = (
        f"The bits that the character model saves against {other} on the next word, by the uses "
        "in training of the word that it has just read, on held-out text. By the 95% intervals it "
        f"is {'. It is '.join(said) or 'level in each band alone'}."
    )
    if len(rare := table[bands.isin(_BANDS[:3])]) > 1:
        weights = rare["tokens"] / rare["tokens"].sum()
        gain, margin = (
            weights @ rare["gain"],
            np.linalg.norm(weights * (rare["high"] - rare["gain"])),
        )
        text += f" After all the words with under 10 uses, it saves {gain:.2f} ± {margin:.2f}."
    points = table.assign(line="gain", period=bands, x=range(len(table)), value=table["gain"])
    method = (
        f"The gain over {other} has a normal 95% interval, from the tokens' paired differences."
    )
    return Section(
        "What letters gain", text, table, Lines(points, "Bits saved on the next word"), method
    )
