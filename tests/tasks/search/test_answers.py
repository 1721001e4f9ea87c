import json

import pytest

import core
from core.data.collection.settings import CollectionSettings
from core.data.collection.terms import Analyzer
from core.errors import InputError
from core.runs.run import StoredRun
from core.tasks.search import answers
from core.tasks.search.formats import squad
from core.tasks.search.similarity import cosines

BRIDGE = "The bridge over the Wend was built in 1874. It is made of iron."
MILL = "The mill grinds barley. Its wheel was replaced after the flood."


@pytest.mark.parametrize(
    ("given", "expected", "exact", "f1"),
    [
        ("The Iron Bridge!", ("iron bridge",), 1, 1),
        ("old iron bridge", ("a mill", "iron"), 0, 0.5),
        ("", (), 1, 1),
        ("iron", (), 0, 0),
    ],
)
def test_exact_match_and_f1(given, expected, exact, f1):
    assert (squad.exact_match(given, expected), squad.f1(given, expected)) == (exact, f1)


def test_words_and_stems_are_compared():
    pairs = [
        ("seattle best hotel", "seattle best hotels"),
        ("why are windows so expensive", "why are macs so expensive"),
    ]
    table = cosines(pairs, Analyzer.of(CollectionSettings(), "english"), {})
    assert table.iloc[0, 2:].tolist() == pytest.approx([2 / 3, 1])
    assert table.iloc[1, 2:].tolist() == pytest.approx([4 / 5, 1 / 2])


def test_too_long_a_passage_is_refused():
    with pytest.raises(InputError, match="limit of 50,000"):
        answers.from_passage("word " * 11_000, "Why?")


@pytest.mark.download
def test_the_answer_is_marked_even_far_into_a_passage():
    assert (
        answers.from_passage(f"{MILL} " * 40 + BRIDGE, "When was the bridge built?").text == "1874"
    )
    assert not answers.from_passage(MILL, "Who won the election?").is_answer


@pytest.mark.download
def test_a_squad_file_is_searched_and_scored(tmp_path):
    asked = {
        BRIDGE: ("What is the bridge made of?", "iron"),
        MILL: ("What does the mill grind?", "barley"),
    }
    paragraphs = [
        {"context": text, "qas": [{"question": question, "answers": [{"text": answer}]}]}
        for text, (question, answer) in asked.items()
    ]
    (file := tmp_path / "q.json").write_text(json.dumps({"data": [{"paragraphs": paragraphs}]}))
    run = core.train("search", file, out=tmp_path / "run", models="bm25")
    results = StoredRun(run.folder).results()
    for table in (answers.scored(file, None, print), results.score_answers(file, print)):
        assert table["exact_match"].tolist() == [1, 1]
    assert results.answer(asked[MILL][0]).source == "q.json, 2"
    assert answers.printed(results.answer("zzyzx?")).note == answers.NO_ANSWER
