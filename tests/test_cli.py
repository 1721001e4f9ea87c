import json
import subprocess
import sys

import numpy as np
import pytest

import core
from core import cli
from core.runs.request import Request
from core.runs.workspace import Workspace
from core.tasks.catalogue import TASKS
from core.tasks.contract import Inputs
from tests import fixtures


@pytest.fixture
def wordbench(monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["wordbench", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            cli.main()
        return stop.value.code, *capsys.readouterr()

    return run


def test_training_prints_its_guesses_and_stores_a_manifest(wordbench, tmp_path):
    path, out = fixtures.labelled_file(tmp_path), tmp_path / "run"
    code, scores, progress = wordbench(
        "classify", path, "--test", path, "--out", out, "--model", "naive-bayes", "--set", "seed=7"
    )
    assert code == 0
    assert "naive-bayes" in scores
    assert "The text is the column “text” and the label is “label”." in progress
    manifest = json.loads(wordbench("show", out, "--json")[1])
    assert (manifest["format"], manifest["status"], manifest["seed"]) == (1, "done", 7)
    assert manifest["metrics"]["naive-bayes"]["accuracy"] == 1
    assert manifest["test_metrics"]["naive-bayes"]["accuracy"] == 1
    assert [len(file["sha256"]) for file in manifest["inputs"]] == [64, 64]

    assert wordbench("classify", path, "--out", tmp_path / "next", "--from", out)[0] == 0
    carried_on = core.open_run(tmp_path / "next").manifest
    assert (carried_on["models"], carried_on["seed"]) == (["naive-bayes"], 7)


def test_a_refusal_exits_2_and_creates_no_folder(wordbench, tmp_path):
    (path := tmp_path / "empty.csv").touch()
    code, out, error = wordbench("classify", path, "--out", tmp_path / "new" / "run")
    assert (code, out) == (2, "")
    assert error.endswith("empty.csv: the file is empty. Save or export it again.\n")
    assert list(tmp_path.iterdir()) == [path]


def test_an_earlier_run_is_never_overwritten(wordbench, runs, tmp_path):
    before = runs["vectors"].manifest
    code, _, error = wordbench(
        "vectors", fixtures.corpus_file(tmp_path), "--out", runs["vectors"].folder
    )
    assert (code, runs["vectors"].manifest) == (2, before)
    assert "already exists" in error


def test_ask_prints_tab_separated_lines(wordbench, runs):
    lines = wordbench("ask", runs["vectors"].folder, "saw - apple + pear")[1].splitlines()
    words, cosines = zip(*(line.split("\t") for line in lines), strict=True)
    assert words[0] in fixtures.TOPICS["tools"]
    assert sorted(map(float, cosines), reverse=True) == list(map(float, cosines))
    assert wordbench("ask", runs["classify"].folder, "-apple pear")[1].startswith("fruit\t")
    assert wordbench("ask", runs["vectors"].folder, "hamer")[::2] == (
        2,
        "“hamer”: it is not in the vocabulary. Near spellings: hammer, heron.\n",
    )


def test_vectors_are_exported_most_frequent_first_and_applied_a_line_each(
    wordbench, runs, tmp_path
):
    folder, texts = (
        runs["vectors"].folder,
        fixtures.write_lines(tmp_path / "in.txt", ["Saw", "", "saw pear"]),
    )
    wordbench("export", folder, "--to", tmp_path / "v.txt", "--format", "glove")
    exported = {
        w: np.array(v, float)
        for w, *v in map(str.split, (tmp_path / "v.txt").read_text().splitlines())
    }
    corpus = (folder.parent / "corpus.txt").read_text().split()
    assert sorted(map(corpus.count, exported), reverse=True) == list(map(corpus.count, exported))
    wordbench("apply", folder, texts, "--to", tmp_path / "out.txt")
    expected = [exported["saw"], 0 * exported["saw"], (exported["saw"] + exported["pear"]) / 2]
    np.testing.assert_allclose(np.loadtxt(tmp_path / "out.txt"), expected, atol=1e-6)


def test_a_network_starts_from_a_vector_run(wordbench, runs, tmp_path):
    _, _, progress = wordbench(
        *("classify", fixtures.labelled_file(tmp_path), "--out", tmp_path / "run"),
        *("--model", "kim-cnn", "--set", "epochs=1", "--vectors", runs["vectors"].folder),
    )
    assert "29 of 29 words start from the given vectors" in progress


@pytest.mark.parametrize("task", TASKS)
def test_every_task_shows_and_exports(wordbench, runs, task, tmp_path):
    best = runs[task].manifest["best"]
    assert best in wordbench("show", runs[task].folder)[1]
    for name in ("result.txt", "report.html"):
        assert wordbench("export", runs[task].folder, "--to", tmp_path / name)[0] == 0
    assert len((tmp_path / "result.txt").read_text().splitlines()) > 3
    assert f"<td>{best}</td>" in (tmp_path / "report.html").read_text("utf-8")
    assert wordbench("export", runs[task].folder, "--to", tmp_path / "result.doc")[0] == 2


def test_models_lists_the_catalogue(wordbench):
    rows = json.loads(wordbench("models", "lm", "--json")[1])
    assert {row["key"]: row["task"] for row in rows}["char-lstm"] == "lm"
    assert {row["task"] for row in rows} == {"lm"}
    assert "negatives" in wordbench("models", "vectors")[1]
    assert "nemo-plain" in wordbench("models")[1]


def test_reading_the_catalogue_imports_nothing_heavy():
    script = (
        "import core, sys; core.models(); print({'torch', 'pandas', 'numba'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_stop_ends_a_run_and_keeps_its_model(wordbench, tmp_path):
    workspace, values = Workspace.local(), {"minutes": 60, "patience": 1000, "threads": 1}
    inputs = Inputs((fixtures.corpus_file(tmp_path),))
    request = Request(task="lm", inputs=inputs, models=("bengio",), values=values)
    folder = workspace.run(workspace.start(request, "slow")).folder
    assert wordbench("stop", folder)[0] == 0
    manifest = core.open_run(folder).manifest
    assert (manifest["status"], manifest["models"]) == ("done", ["bengio"])
    assert "stopped early" in " ".join(manifest["warnings"])
    assert "it is not training" in wordbench("stop", folder)[2]


def test_a_tasks_options_are_listed_with_their_choices(wordbench):
    assert "One of: apart, joined." in " ".join(wordbench("models", "topics")[1].split())


@pytest.mark.parametrize(("task", "model"), [("vectors", "skipgram"), ("classify", "nbsvm")])
def test_asking_imports_no_library_that_only_training_or_files_need(task, model, runs):
    program = "import core, sys; core.open_run(sys.argv[1]).ask('apple', model=sys.argv[2])"
    program += "; print(*sys.modules)"
    loaded = subprocess.check_output(
        [sys.executable, "-c", program, runs[task].folder, model], text=True
    )
    slow = {"torch", "numba", "sklearn", "scipy.optimize", "openpyxl", "xlsxwriter", "jinja2"}
    assert not slow & set(loaded.split())
