"""What a finished language model writes, how it scores, and when it is called unfit."""

import random
import warnings

import pytest

import core
from core.runs.run import StoredRun
from core.runs.workspace import Workspace
from core.tasks.lm.model import Sampling
from tests import fixtures
from tests.pages.test_pages import opened
from tests.stored.record import FOLDER

MODELS = ["kneser-ney", "bengio", "word-lstm", "char-lstm", "letter-lstm"]
TINY = {"threads": 1, "hidden": 32, "filters": 2, "dropout": 0, "learning_rate": 0.02}


@pytest.fixture(scope="module")
def play(tmp_path_factory):
    """A speaker's name ends its line. A tenth of the words are used once, and so are unknown."""
    rng, folder, lines = random.Random(0), tmp_path_factory.mktemp("play"), []
    for _ in range(600):
        rare = "".join(rng.choices("aeioulmnrst", k=7))
        # Most words after "I" start with s, yet the likeliest is "know".
        verb = rng.choices(["know", "say", "see", "sit", "sow"], [32, 17, 17, 17, 17])[0]
        lines += ["First Citizen:", f"I {verb} the {rng.choice([rare, rare, rare, 'king'])} well"]
    text = fixtures.write_lines(folder / "play.txt", lines)
    return core.train("lm", text, out=folder / "run", models=MODELS, options=TINY | {"epochs": 8})


@pytest.mark.parametrize("model", MODELS)
def test_at_temperature_zero_a_line_ends_where_it_is_likeliest_to(play, model):
    run = StoredRun(play.folder)
    spans = run.results(model).continue_text("First Citizen:", 2, Sampling(0))
    assert "".join(text for text, _ in spans).replace(" ", "") == "\nI"


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("prompt", ["First Citizen:\nI", "I say the", "First Citizen:\n", ""])
def test_at_temperature_zero_the_first_of_the_next_words_is_written(play, model, prompt):
    run = StoredRun(play.folder)
    [(written, _)] = run.results(model).continue_text(prompt, 1, Sampling(0))
    likeliest, _ = run.results(model).next_words(prompt)[0]
    assert written == likeliest.replace("(the end of the line)", "\n")


def test_a_line_ends_after_the_prompt_as_often_as_the_model_says(runs):
    model, prompt = (
        StoredRun(runs["lm"].folder).results("kneser-ney").model,
        ["the", *["apple"] * 4],
    )
    word, share = model.next_words(prompt, 1)[0]
    drawn = [model.continuation(prompt, 1, Sampling(1, seed=seed))[0] for seed in range(500)]
    assert word == model.vocabulary.words[0]
    assert drawn.count(word) / 500 == pytest.approx(share, abs=0.06)


@pytest.mark.parametrize("model", MODELS)
def test_nonsense_scores_below_a_real_line(play, model, tmp_path):
    def score(line):
        path = fixtures.write_lines(tmp_path / "line.txt", ["First Citizen:", line])
        with warnings.catch_warnings(action="ignore"):
            return play.apply(path, model=model)["log_prob"][1]

    assert score("I say the xqzwvk well") < score("I say the king well") - 10
    run = StoredRun(play.folder)
    bits = [run.results(model).surprisal(f"I say the {w}")[3][1] for w in ("king", "xqzw")]
    assert bits[1] > bits[0] + 10


def test_lines_with_unknown_words_add_up_to_the_bits_a_character(tmp_path):
    held_out = fixtures.write_lines(
        tmp_path / "t.txt", ["the aple pear", "some zzyzx saw wrenches"]
    )
    run = core.train(
        "lm", fixtures.corpus_file(tmp_path), test=held_out, out=tmp_path / "r", models="kneser-ney"
    )
    with warnings.catch_warnings(action="ignore"):
        bits = -run.apply(held_out)["log_prob"].sum() / 0.693147 / len(held_out.read_text())
    assert bits == pytest.approx(
        run.manifest["test_metrics"]["kneser-ney"]["bits_per_character"], 1e-4
    )


def test_a_stored_run_charges_for_spelling_too(tmp_path):
    path, workspace = FOLDER / "format-1" / "lm.zip", Workspace.local()
    run = workspace.run(workspace.import_run(path.name, path.read_bytes()))
    short, long = (run.results().surprisal(f"the {w}")[1][1] for w in ("xq", "xqzwvkjj"))
    assert long > short + 20


@pytest.mark.parametrize("model", ["char-lstm", "letter-lstm"])
def test_a_network_that_learnt_nothing_is_called_unfit_before_it_answers(model, tmp_path):
    options = {"threads": 1, "hidden": 8, "epochs": 1, "learning_rate": 1e-6}
    corpus = fixtures.corpus_file(tmp_path)
    run = core.train("lm", corpus, out=tmp_path / "run", models=model, options=options)
    with pytest.warns(UserWarning, match=f"{model} is not fit to use.*unigram.*Train it further"):
        run.ask("the apple")


@pytest.mark.parametrize("model", MODELS)
def test_a_model_that_beats_the_unigram_is_fit(play, model):
    run = StoredRun(play.folder)
    assert run.results(model).unfit() is None


def test_a_run_trained_further_still_knows_its_column_and_its_unknown_marks(tmp_path):
    rows = [("Said", "topic"), *((f"{text} <unk>", topic) for text, topic in fixtures.topic_rows())]
    workspace, table = Workspace.local(), fixtures.write_csv(tmp_path / "t.csv", rows)
    options = {"threads": 1, "hidden": 8, "epochs": 1, "tokenizer": "spaces"}
    first = core.train(
        "lm", table, out=workspace.folder / "runs" / "first", models="word-lstm", options=options
    )
    app = opened("lm")
    next(box for box in app.number_input if box.label == "More minutes").set_value(0.1)
    next(button for button in app.button if button.label == "Train further").click().run()
    [later] = set(workspace.run_ids()) - {"first"}
    workspace.run(later).job.wait()
    manifest = workspace.run(later).manifest
    assert (manifest.settings["text_column"], manifest.counts) == ("Said", first.manifest["counts"])
