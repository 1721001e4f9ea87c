"""A classifier's own ZIP gives the labels that Wordbench gives."""

import os
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest

import core
from core.runs.run import StoredRun
from core.tasks.classify.standalone.runtime import Classifier
from tests import fixtures
from tests.harness import ODD_TEXTS

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

ROWS = fixtures.topic_rows()
NEW = [text for text, _ in fixtures.topic_rows(30, 5)] + ODD_TEXTS
NEW += [
    "Apples, SAW; heron's plum!",
    "lemons mangoes",
    "saw qq rr ss tt uu vv",
    "hammer 🙂 pear " * 300,
]
BAGS = ["majority", "naive-bayes", "logistic", "svm", "nbsvm", "fasttext", "blend"]


def unpacked(run, folder, model=None):
    run.export(path := folder / f"{model}.zip", format="standalone", model=model)
    with zipfile.ZipFile(path) as archive:
        archive.extractall(folder / str(model))
    return folder / str(model)


def assert_agrees(run, folder, model=None, tolerance=2e-4):
    answers = Classifier(unpacked(run, folder, model) / "classifier").predict(NEW)
    expected = run.apply(pd.Series(NEW), model=model)
    assert [answer.label for answer in answers] == expected["predicted"].tolist()
    confidences = [answer.confidence for answer in answers]
    np.testing.assert_allclose(confidences, expected["confidence"], atol=tolerance)


@pytest.mark.parametrize("kind", ["one", "rating", "several"])
def test_every_model_of_words_agrees_for_every_kind_of_label(kind, tmp_path):
    rng, numbers = np.random.default_rng(0), {name: n for n, name in enumerate(fixtures.TOPICS)}
    labels = {
        "one": [label if rng.random() < 0.8 else "fruit" for _, label in ROWS],
        "rating": [1 + numbers[label] + rng.integers(3) for _, label in ROWS],
        "several": [[label, *["long"] * (len(text) > 33)] for text, label in ROWS],
    }[kind]
    column = "rating" if kind == "rating" else "label"
    table = pd.DataFrame({"text": [text for text, _ in ROWS], column: labels})
    run = core.train("classify", table, out=tmp_path / "run", models=BAGS)
    assert StoredRun(run.folder).results().model.decoder.kind == kind
    for model in BAGS:
        assert_agrees(run, tmp_path, model)


@pytest.mark.parametrize("reads_by", ["words", pytest.param("english", marks=pytest.mark.download)])
def test_a_labelling_run_agrees_with_all_its_answers(reads_by, tmp_path):
    options = {"classes": ["fruit", "tools"], "reads_by": reads_by}
    run = core.train("classify", [text for text, _ in ROWS], out=tmp_path / "run", options=options)
    results, truth = StoredRun(run.folder).results(), dict(ROWS)
    for card in results.next_cards(40):
        results.answer(card.key, truth[card.text].replace("birds", "(none)"))
    assert_agrees(run, tmp_path, tolerance=5e-3)


@pytest.mark.download
@pytest.mark.parametrize(
    "options", [{"likeness": "subject"}, {"encoder": "multilingual", "layers": 4}], ids=str
)
def test_an_encoder_agrees(options, tmp_path):
    path = fixtures.labelled_file(tmp_path)
    run = core.train("classify", path, out=tmp_path / "run", models="encoder", options=options)
    assert_agrees(run, tmp_path)


@pytest.mark.data
@pytest.mark.download
def test_the_example_labels_trec_in_an_environment_without_wordbench(public_data, tmp_path):
    trec, models = public_data / "classification/trec", ["svm", "nbsvm", "encoder", "blend"]
    run = core.train("classify", trec / "train.csv", out=tmp_path / "run", models=models)
    expected, folder = run.apply(trec / "test.csv"), unpacked(run, tmp_path)
    assert (folder / "classifier/encoder.onnx").exists()
    assert len((folder / "example.py").read_text().splitlines()) <= 10

    subprocess.run([sys.executable, "-m", "venv", tmp_path / "bare"], check=True)
    python = tmp_path / "bare" / ("Scripts" if os.name == "nt" else "bin") / "python"

    def bare(*arguments):
        return subprocess.run(
            [python, "-E", *arguments], cwd=folder, capture_output=True, text=True
        )

    assert bare("-m", "pip", "install", "-r", "requirements.txt").returncode == 0
    assert all(bare("-c", f"import {name}").returncode for name in ("core", "torch"))
    done = bare("example.py", fixtures.write_lines(tmp_path / "texts.txt", expected["text"]))
    labels = [line.split("\t")[0] for line in done.stdout.splitlines()]
    assert labels == expected["predicted"].tolist(), done.stderr
