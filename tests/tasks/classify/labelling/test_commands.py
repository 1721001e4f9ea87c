"""Which files start the loop, and the queue and the labels on their way out and in."""

import openpyxl
import pandas as pd
import pytest

from core.errors import InputError, Notices
from core.pretrained import encoders, hub
from core.runs.retraining import retraining_request
from core.runs.run import StoredRun
from core.runs.workspace import Workspace
from core.tasks.classify.labelling.results import COMPARISON, LabellingData
from tests import fixtures
from tests.tasks.classify.labelling.topics import (
    CLASSES,
    TRUTH,
    answer,
    exported,
    filled_queue,
    partly_labelled_file,
    saved,
    unlabelled_file,
)


@pytest.mark.parametrize(
    ("labels", "values", "is_loop"),
    [
        (3, {}, True),
        (30, {}, True),
        (150, {}, False),
        (150, {"unlabelled": "learn"}, True),
        (150, {"classes": CLASSES}, True),
        (30, {"unlabelled": "ignore"}, False),
        (200, {"classes": CLASSES}, False),
    ],
)
def test_the_loop_is_for_few_labels_or_named_classes(labels, values, is_loop, tmp_path):
    data = fixtures.read("classify", partly_labelled_file(tmp_path, labels), values=values)
    assert isinstance(data, LabellingData) == is_loop


def test_a_named_model_stays_ordinary_and_a_preset_does_not_matter(train, tmp_path):
    file = partly_labelled_file(tmp_path, 30)
    assert train(file, {}, models="naive-bayes").manifest["models"] == ["naive-bayes"]
    quick = train(file, {"preset": "quick", "reads_by": "words"})
    assert quick.manifest["models"] == ["self-training"]


def test_a_table_without_labels_or_classes_says_what_to_do(train):
    with pytest.raises(InputError, match=r"no column has labels.*name the classes.*topics"):
        train(options={})


def test_a_column_of_other_labels_is_left_alone(train, tmp_path):
    rows = [(text, "odd" if n % 2 else "even") for n, text in enumerate(TRUTH)]
    run = train(fixtures.write_csv(tmp_path / "other.csv", [("text", "label"), *rows]))
    assert run.manifest["counts"]["classes"] == 3
    queue = exported(run, tmp_path, "queue")
    assert (set(queue["old label"]), set(queue["label"])) == ({"odd", "even"}, {""})


def test_a_files_own_labels_are_neither_queued_nor_scored(train, tmp_path):
    run = train(file := partly_labelled_file(tmp_path, 30, "Abteilung"), {"reads_by": "words"})
    assert run.manifest["metrics"] == {"self-training": {}}
    assert set(exported(run, tmp_path, "queue")["text"]) == set(list(TRUTH)[30:])
    answers = saved(filled_queue(run, tmp_path, 10), tmp_path / "answers.csv")
    counts = train(file, {}, from_run=run.folder, labels=answers).manifest["counts"]
    assert (counts["labelled texts"], counts["audited texts"]) == (40, 2)


def test_answers_add_up_over_runs_however_the_queue_was_handled(train, run, results, tmp_path):
    answer(results, 5)
    queue = filled_queue(run, tmp_path, 20)
    assert list(queue) == ["id", "text", "label"]
    queue = queue.assign(label=" " + queue["label"].str.upper())[::-1]
    queue.iloc[0, 1] = "a text that someone has edited"
    queue.to_excel(tmp_path / "answers.xlsx", index=False)
    second = train(options={}, from_run=run.folder, labels=tmp_path / "answers.xlsx")
    only_ids = saved(filled_queue(second, tmp_path, 10)[["id", "label"]], tmp_path / "ids.csv")
    third = train(options={}, from_run=second.folder, labels=only_ids)
    counts = third.manifest["counts"]
    assert (counts["labelled texts"], counts["audited texts"], counts["classes"]) == (35, 7, 3)
    assert third.manifest["metrics"]["self-training"]["accuracy"] == 1


def test_only_the_next_queue_may_replace_a_filled_in_one(train, run, tmp_path):
    first = filled_queue(run, tmp_path, 10)
    second = train(options={}, from_run=run.folder, labels=saved(first, tmp_path / "queue.csv"))
    for name, file_format in (("queue.csv", "labelled"), ("texts.csv", "queue")):
        with pytest.raises(InputError, match="overwrite its input"):
            second.export(tmp_path / name, format=file_format)
    assert set(exported(second, tmp_path, "queue")["text"]) == TRUTH.keys() - set(first["text"])


def test_rows_that_someone_picked_do_not_join_the_audit(train, run, tmp_path):
    queue = filled_queue(run, tmp_path, 200)
    picked = saved(queue[100:], tmp_path / "picked.csv")
    assert "audited texts" not in train(labels=picked).manifest["counts"]


def test_a_new_name_adds_a_class_and_a_strange_file_is_refused(train, run, tmp_path):
    queue = filled_queue(run, tmp_path, 3).assign(label="fish")
    manifest = train(labels=saved(queue, tmp_path / "new.csv")).manifest
    assert manifest["warnings"] == ["The answers add to the classes: “fish”."]
    with pytest.raises(InputError, match="none of its labelled rows"):
        train(labels=saved(queue.assign(text="something else"), tmp_path / "strange.csv"))
    with pytest.raises(InputError, match="it has no labels"):
        train(labels=saved(queue.assign(label=""), tmp_path / "empty.csv"))


def test_the_workbook_comes_back_whole_with_guesses_told_apart(train, tmp_path):
    book = openpyxl.Workbook()
    for row in ["text", *TRUTH]:
        book.active.append([row])
    book.create_sheet("Notes")["A1"] = "=1+1"
    book.save(tmp_path / "own.xlsx")
    run = train(tmp_path / "own.xlsx")
    results = StoredRun(run.folder).results()
    results.add_class("=2+2")
    (card,) = results.next_cards()
    results.answer(card.key, "=2+2")
    run.export(tmp_path / "out.xlsx", format="labelled")
    book = openpyxl.load_workbook(tmp_path / "out.xlsx")
    header, *rows = book.worksheets[0].iter_rows()
    assert [cell.value for cell in header] == [
        "text",
        "label",
        "labelled_by",
        "confidence",
        "model_guess",
    ]
    (own,) = (row for row in rows if row[2].value == "person")
    assert (own[0].value, own[1].value, own[1].data_type) == (card.text, "=2+2", "s")
    assert book["Notes"]["A1"].value == "=1+1"


def test_guesses_in_an_exported_file_are_never_taken_for_labels(train, run, results, tmp_path):
    answer(results, 40)
    run.export(file := tmp_path / "own.csv", format="labelled")
    again = train(file, {"reads_by": "words"})
    assert again.manifest["counts"]["labelled texts"] == 40
    assert list(exported(again, tmp_path, "labelled")) == list(pd.read_csv(file))
    counts = train(file, {}, models="naive-bayes").manifest["counts"]
    assert counts["training texts"] + counts["held-out texts"] == 40


@pytest.mark.slow
def test_the_ordinary_classifiers_learn_from_the_answers(run, results, tmp_path):
    assert results.why_no_comparison()
    answer(results, 40)
    assert results.why_no_comparison() is None
    workspace = Workspace(tmp_path / "workspace")
    request = retraining_request(StoredRun(run.folder), results, workspace, COMPARISON)
    data = request.open_task().read(request.inputs)
    labels = [data.labels[number] for number in data.rows.y]
    assert labels == [TRUTH[text] for text in data.rows.texts]
    assert len(labels) == 40
    assert "self-training" not in request.plan(data)


@pytest.mark.slow
def test_an_ordinary_run_has_a_queue_of_its_unlabelled_rows(train, tmp_path):
    run = train(file := partly_labelled_file(tmp_path, 150), {}, models="naive-bayes")
    queue = filled_queue(run, tmp_path, 200)
    assert set(queue["text"]) == set(list(TRUTH)[150:])
    confidence = run.apply(saved(queue[["text"]], tmp_path / "new.csv"))["confidence"]
    assert confidence.is_monotonic_increasing
    again = train(file, {}, from_run=run.folder, labels=saved(queue[:20], tmp_path / "a.csv"))
    counts = again.manifest["counts"]
    assert counts["training texts"] + counts["held-out texts"] == 170


def test_a_dashboard_needs_an_audit_and_a_report_does_not(run, results, tmp_path):
    run.export(tmp_path / "report.html")
    assert "more answers" in (tmp_path / "report.html").read_text("utf-8")
    with pytest.raises(InputError, match="30 audited texts"):
        run.apply(unlabelled_file(tmp_path), to=tmp_path / "new.html")
    for card in [card for card in results.next_cards(150) if card.is_audit]:
        results.answer(card.key, TRUTH[card.text])
    shares = results.dashboard(StoredRun(run.folder).apply((tmp_path / "texts.csv",), Notices()))
    assert shares.shares["corrected"].tolist() == pytest.approx([1 / 3] * 3, abs=0.03)
    assert run.leaderboard()["accuracy"].tolist() == [1]


def test_with_no_network_it_reads_by_words_and_says_so(train, monkeypatch):
    def offline(*_):
        raise ConnectionError("no route")

    monkeypatch.setattr(hub, "_fetch", offline)
    monkeypatch.setattr(encoders, "_tokenizer", hub.load_tokenizer)
    encoders._is_one_piece.cache_clear()
    run = train(options={"classes": CLASSES})
    assert "words alone, because the encoder could not be downloaded" in run.manifest["notes"][-2]
    assert run.ask("plum grape")[0][0] == "fruit"
    with pytest.raises(InputError, match="could not be downloaded"):
        train(options={"classes": CLASSES, "reads_by": "english"})


@pytest.mark.download
@pytest.mark.slow
def test_german_names_find_german_texts_and_vectors_are_kept(train, tmp_path, monkeypatch):
    things = {
        "Tiere": ["der Hund", "die Katze", "das Pferd", "die Kuh", "der Hase", "das Schaf"],
        "Fahrzeuge": ["der Lastwagen", "das Auto", "der Bus", "das Motorrad", "der Zug"],
    }
    endings = "gehört meinem Nachbarn", "war gestern wieder draußen", "gefällt unseren Kindern"
    truth = {f"{t} {end}": name for name, own in things.items() for t in own for end in endings}
    file = saved(pd.DataFrame({"text": list(truth)}), tmp_path / "de.csv")
    run = train(file, {"classes": list(things)})
    assert "multilingual" in run.manifest["notes"][-2]
    monkeypatch.delattr(encoders.Encoder, "sentence_vectors")
    frame = exported(train(file, {}, from_run=run.folder), tmp_path, "labelled")
    assert (frame["label"] == frame["text"].map(truth)).mean() > 0.9


def test_slips_and_doubts_in_a_queue_become_no_classes(train, tmp_path):
    queue = exported(first := train(), tmp_path, "queue")[:6]
    queue["label"] = ["frut", "None", "?", "fruit; tools", "BIRDS", "stones"]
    queue.to_csv(path := tmp_path / "filled.csv", index=False)
    run = train(options={}, from_run=first.folder, labels=path)
    back = exported(run, tmp_path, "labelled").set_index("text").loc[queue["text"]]
    assert back["labelled_by"].tolist() == ["person"] * 2 + ["model"] * 2 + ["person"] * 2
    assert back["label"].iloc[[0, 1, 4, 5]].tolist() == ["fruit", "(none)", "birds", "stones"]
    assert run.manifest["counts"]["classes"] == 4
    assert "Read “frut” as “fruit”." in run.manifest["warnings"]
    assert any("of 1 text drawn at random" in note for note in run.manifest["notes"])


def test_edits_in_a_labelled_file_are_learnt_but_undo_no_later_answer(train, tmp_path):
    def by_people(run):
        back = exported(run, tmp_path, "labelled")
        return back[back["labelled_by"] == "person"].set_index("text")["label"].to_dict()

    def other(label):
        return "birds" if label == "fruit" else "fruit"

    results = (first := train())._open().results()
    cards = results.next_cards(2)
    for card in cards:
        results.answer(card.key, "tools")
    back = exported(first, tmp_path, "labelled").set_index("text")
    results.answer(cards[1].key, "birds")
    guessed = back.index[back["labelled_by"] == "model"][0]
    edits = {cards[0].text: "fruit", guessed: other(back["label"][guessed])}
    back.loc[list(edits), "label"] = list(edits.values())
    back.to_csv(path := tmp_path / "edited.csv")

    again = train(path, {}, from_run=first.folder)
    assert by_people(again) == edits | {cards[1].text: "birds"}
    assert any("a label that you changed later" in said for said in again.manifest["warnings"])


def test_a_queue_that_went_out_before_a_change_of_classes_follows_it(train, tmp_path):
    queue = exported(first := train(), tmp_path, "queue")[:3]
    queue.assign(label=["fruit", "tools", "birds"]).to_csv(path := tmp_path / "filled.csv")
    renamed = train(options={"rename": "fruit=food"}, from_run=first.folder)
    renamed._open().results().split_class("tools", {"saws": "", "hammers": ""})
    run = train(options={}, from_run=renamed.folder, labels=path)
    sizes = run._open().results().classes().set_index("label")["labelled"].to_dict()
    assert sizes == {"food": 1, "saws": 0, "hammers": 0, "birds": 1}
    assert not any("rename" in said for said in run.manifest["warnings"])


def test_the_users_own_confidences_outlast_two_rounds_and_dashes_are_no_labels(train, tmp_path):
    rows = [("text", "label", "confidence"), *((text, "-", "high") for text in TRUTH)]
    rows[1] = (rows[1][0], TRUTH[rows[1][0]], "high")
    path = fixtures.write_csv(tmp_path / "own.csv", rows)
    for name in ("once.csv", "twice.csv"):
        train(path).export(path := tmp_path / name, format="labelled")
    back = pd.read_csv(path)
    assert (set(back["confidence"]), set(back["label"])) == ({"high"}, set(CLASSES))
    assert back["confidence (2)"].notna().sum() == len(back) - 1
    assert len(back.columns) == 6


def test_what_apply_wrote_is_not_taken_for_labels(run, train, tmp_path):
    run.apply(unlabelled_file(tmp_path), to=(path := tmp_path / "applied.csv"))
    with pytest.raises(InputError, match="name the classes"):
        train(path, {"preset": "quick"})
