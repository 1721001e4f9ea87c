"""Tagging sentences in the app, from texts that have no tags."""

import pandas as pd
import pytest

import core
from core.runs.retraining import retraining_request
from core.runs.run import StoredRun
from core.runs.start import train_now
from core.runs.workspace import Workspace
from core.tasks.tag.results import TaggedSentence
from tests import fixtures

SENTENCES = {" ".join(w for w, _ in own): own for own in fixtures.tagged_sentences()}
OFFLINE = ["most-frequent"]


def opened(folder, texts, *others, **options):
    files = [*others, pd.DataFrame({"id": range(len(texts)), "Said": texts})]
    run = core.train("tag", files, out=folder / "run", models=OFFLINE, options=options)
    return run, StoredRun(run.folder).results()


def answer(results, text, tags):
    results.queue().record(TaggedSentence(text=text, tokens=text.split(), tags=tags))


def trained_again(run, results, folder):
    request = retraining_request(StoredRun(run.folder), results, Workspace.local(), {})
    train_now(request, folder / "next", lambda progress: None)
    return core.open_run(folder / "next")


@pytest.mark.parametrize("name", ["said.tsv", "said.txt"])
def test_a_table_with_tabs_gives_its_texts_to_tag(tmp_path, name):
    texts = list(SENTENCES)[:16]
    lines = ["id\ttext", *(f"{n}\t{text}" for n, text in enumerate(texts))]
    data = fixtures.read("tag", fixtures.write_lines(tmp_path / name, lines))
    assert sorted(data.untagged["text"]) == sorted(texts)


def test_tags_from_the_app_are_learnt_carried_on_and_given_back(tmp_path):
    run, results = opened(tmp_path, list(SENTENCES), types="fruit, tools; birds")
    assert results.types_to_tag() == ["fruit", "tools", "birds"]
    assert "too few tags" in run.manifest["unfit"]
    first, *rest = results.queue().waiting()[:61]
    answer(results, first, [])
    answer(results, rest[0], ["O"] * len(rest[0].split()))  # It is mended below.
    for text in rest:
        answer(results, text, [tag for _, tag in SENTENCES[text]])

    again = trained_again(run, results, tmp_path)
    counts = again.manifest["counts"]
    assert counts["training sentences"] + counts["held-out sentences"] == 60
    assert again.ask("the heron")[1][1] == "B-birds"
    assert StoredRun(again.folder).results().queue().waiting() == results.queue().waiting()
    again.export(tmp_path / "tagged.conll", format="tagged")
    data = fixtures.read("tag", tmp_path / "tagged.conll")
    written = sorted(list(zip(s.tokens, s.tags, strict=True)) for s in data.train + data.valid)
    assert written == sorted(SENTENCES[text] for text in rest)


@pytest.mark.parametrize(("types", "competes"), [("person, place", True), ("person, bird", False)])
def test_learning_chooses_the_models_anew_and_keeps_the_ready_made_one_for_its_types(
    types, competes, tmp_path
):
    run, results = opened(tmp_path, [f"Ann saw {n}" for n in range(12)])
    for text in results.queue().waiting():
        answer(results, text, ["B-person", "O", "O"])
    request = retraining_request(
        StoredRun(run.folder), results, Workspace.local(), {"types": types}
    )
    plan = request.plan(request.open_task().read(request.inputs))
    assert list(plan) == ["most-frequent", "bilstm-crf", "encoder-crf", *["ready-made"] * competes]


def test_a_tagged_file_beside_the_texts_is_counted_once_however_often_it_is_trained(tmp_path):
    run, results = opened(tmp_path, ["the zebra ran", "a yak sat"], fixtures.conll_file(tmp_path))
    answer(results, "a yak sat", ["O", "B-beast", "O"])
    assert results.types_to_tag() == ["birds", "fruit", "tools", "beast"]
    counts = trained_again(run, results, tmp_path).manifest["counts"]
    assert counts["training sentences"] + counts["held-out sentences"] == 151


def test_a_phrase_that_is_usually_tagged_is_guessed_at_once(tmp_path):
    texts = ["Red Kite may fly", "may it be", "it may rain", "a red kite in may"]
    _, results = opened(tmp_path, texts)
    answer(results, texts[0], ["B-brand", "I-brand", "B-month", "O"])
    answer(results, texts[1], ["O"] * 3)
    answer(results, texts[2], ["O"] * 3)
    [card] = results.queue().next_cards(5)
    assert card.tags == ["O", "B-brand", "I-brand", "O", "O"]


def test_word_classes_stay_plain_tags(tmp_path):
    plain = [[(w, "DET" if t == "O" else "NOUN") for w, t in s] for s in SENTENCES.values()]
    run, results = opened(tmp_path, ["the pear plum"], fixtures.conll_file(tmp_path, plain))
    [card] = results.queue().next_cards(1)
    assert card.tags == ["B-DET", "B-NOUN", "B-NOUN"]
    results.queue().record(card)
    assert trained_again(run, results, tmp_path).manifest["counts"]["tags"] == 2


@pytest.mark.parametrize("tags", [["O"], ["O", "I-x"]])
def test_tags_that_do_not_fit_are_refused(tags, tmp_path):
    _, results = opened(tmp_path, ["two words", "and two more"])
    with pytest.raises(core.InputError, match="do not fit"):
        answer(results, "two words", tags)


@pytest.mark.download
def test_plain_texts_get_their_names_with_no_training(tmp_path):
    texts = [
        "Angela Merkel flew to New York for Siemens.",
        "Nothing here.",
        "Word " * 700 + "Paris",
    ]
    run = core.train("tag", fixtures.write_lines(tmp_path / "t.txt", texts), out=tmp_path / "run")
    assert (run.manifest["best"], run.manifest["unfit"]) == ("ready-made", None)
    found = run.apply(texts)[["person", "place", "organisation"]].to_numpy().tolist()
    assert found[:2] == [["Angela Merkel", "New York", "Siemens"], ["", "", ""]]


@pytest.mark.download
def test_a_words_state_is_the_mean_of_what_transformers_gives_its_pieces():
    import torch
    from transformers import AutoTokenizer

    from core.pretrained import hub
    from core.pretrained.encoders import Encoder
    from core.pretrained.frozen import frozen
    from core.pretrained.word_states import word_states

    small, words = Encoder("small"), ["An", "unfathomable", "t-shirt", "!"]
    model = frozen(hub.MINILM, 2)
    theirs = AutoTokenizer.from_pretrained(hub.MINILM, revision=hub.REVISIONS[hub.MINILM])
    pieces = theirs(words, is_split_into_words=True, return_tensors="pt")
    states, owners = model(**pieces).last_hidden_state[0], pieces.word_ids()
    expected = torch.stack([states[[own == n for own in owners]].mean(0) for n in range(4)])

    def read(ids, mask):
        return model(ids, mask).last_hidden_state

    found, long = word_states(read, small.tokenizer, [words, ["unfathomable", "\u200b"] * 300])
    torch.testing.assert_close(torch.tensor(found).float(), expected, atol=5e-3, rtol=5e-3)
    assert len(long) == 600
