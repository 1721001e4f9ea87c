"""Each format-1/TASK.jsonl holds lines that format 1's own code added to that run's journal."""

import zipfile

import pandas as pd
import pytest

from core.runs.run import StoredRun
from tests.stored.record import FOLDER


@pytest.fixture
def annotated(tmp_path):
    def opened(task):
        with zipfile.ZipFile(FOLDER / f"format-1/{task}.zip") as archive:
            archive.extractall(tmp_path / task)
        with (tmp_path / task / "journal.jsonl").open("ab") as journal:
            journal.write((FOLDER / f"format-1/{task}.jsonl").read_bytes())
        return StoredRun(tmp_path / task).results()

    return opened


def test_a_correction_holds(annotated, tmp_path):
    annotated("classify").export(tmp_path / "corrected.csv", "corrected")
    labels = pd.read_csv(tmp_path / "corrected.csv").set_index("text")["label"]
    assert labels["that file chisel pliers saw pliers"] == "birds"


def test_a_decision_a_threshold_and_a_rule_hold(annotated, tmp_path):
    results = annotated("match")
    results.export(tmp_path / "pairs.csv", None)
    pairs = pd.read_csv(tmp_path / "pairs.csv", dtype=str).set_index(["left_id", "right_id"])
    assert pairs.loc[("0000", "R0"), ["is_match", "decision"]].tolist() == ["0", "no"]
    policy = results.linkage.policy
    assert (policy.threshold, policy.brands_must_agree) == (0.8, True)


def test_a_judgement_holds(annotated):
    assert annotated("search").grades("owl in a barn") == {"d7": 2}


def test_a_topics_name_holds(annotated):
    assert annotated("topics").given_names() == ["", "Mine", ""]
