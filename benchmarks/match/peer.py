"""Splink, set up as its guide advises: cleaned and derived columns, several strict blocking rules,
u from random pairs, and m from expectation-maximisation on more than one rule."""

import sys
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from benchmarks.measure import Measured, measure

IdPairs = set[tuple[str, str]]

THRESHOLDS = 0.001, 0.01, 0.1, 0.5, 0.9, 0.99


class Linked(NamedTuple):
    measured: Measured
    candidates: IdPairs
    matches: dict[float, IdPairs]  # By threshold, one to one.


def run_splink(files: list[Path], folder: Path) -> Linked:
    measured = measure([sys.executable, "-m", __name__, *files, to := folder / "splink.parquet"])
    scored = pd.read_parquet(to).sort_values("match_weight", ascending=False, kind="stable")
    pairs = list(zip(scored["unique_id_l"], scored["unique_id_r"], strict=True))
    matches = {
        t: _best_links(pairs[: (scored["match_probability"] >= t).sum()]) for t in THRESHOLDS
    }
    return Linked(measured, set(pairs), matches)


def _best_links(best_first: list[tuple[str, str]]) -> IdPairs:
    partners: dict[str, str] = {}
    taken = set()
    for left, right in best_first:
        if left not in partners and right not in taken:
            partners[left] = right
            taken.add(right)
    return set(partners.items())


def _derived(path: str) -> pd.DataFrame:
    table = pd.read_csv(path, dtype=str, na_filter=False).rename(columns={"title": "name"})
    words = table["name"].str.lower().str.replace(r"[^\w\s]", "", regex=True).str.split()

    def code_in(title: list[str]) -> str | None:
        codes = (word for word in title if len(word) > 3 and not word.isalpha())
        return max(codes, key=len, default=None)

    counts = words.explode().value_counts().to_dict()
    columns = {
        "unique_id": table["id"],
        "words": words,
        "brand": words.str[0],
        "code": words.map(code_in),
        "rare_words": words.map(lambda title: [word for word in title if counts[word] <= 20]),
        "price": pd.to_numeric(table["price"].str.replace(r"[^\d.]", "", regex=True), "coerce"),
    }
    return pd.DataFrame(columns)


def main(left: str, right: str, to: str) -> None:
    import splink.comparison_level_library as levels
    import splink.comparison_library as compare_sizes
    from splink import DuckDBAPI, Linker, SettingsCreator, block_on

    prices = [levels.PercentageDifferenceLevel("price", share) for share in (0.1, 0.4)]
    sharing_a_rare_word = block_on("rare_words", arrays_to_explode=["rare_words"])
    settings = SettingsCreator(
        link_type="link_only",
        blocking_rules_to_generate_predictions=[
            block_on("code"),
            block_on("brand", "substr(code, 1, 4)"),
            sharing_a_rare_word,
        ],
        comparisons=[
            compare_sizes.ExactMatch("brand").configure(term_frequency_adjustments=True),
            compare_sizes.JaroWinklerAtThresholds("code", [0.95, 0.88]).configure(
                term_frequency_adjustments=True
            ),
            compare_sizes.ArrayIntersectAtSizes("words", [7, 5, 4, 3, 2]),
            compare_sizes.CustomComparison(
                [levels.NullLevel("price"), *prices, levels.ElseLevel()], "price"
            ),
        ],
    )
    database = DuckDBAPI()
    sides = {"a": _derived(left), "b": _derived(right)}
    linker = Linker(
        [database.register(table, dataset_display_name=name) for name, table in sides.items()],
        settings,
    )
    linker.training.estimate_probability_two_random_records_match([block_on("code", "brand")], 0.7)
    linker.training.estimate_u_using_random_sampling(max_pairs=1e7, seed=0)
    for rule in (block_on("code"), block_on("brand", "words[2]")):
        linker.training.estimate_parameters_using_expectation_maximisation(rule)
    kept = "unique_id_l, unique_id_r, match_weight, match_probability"
    linker.inference.predict().as_duckdbpyrelation().project(kept).write_parquet(to)


if __name__ == "__main__":
    main(*sys.argv[1:])
