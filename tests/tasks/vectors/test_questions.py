import pandas as pd
import pytest

from core.errors import InputError
from core.tasks.vectors.questions import Questions, read_questions
from tests import fixtures


@pytest.mark.parametrize(
    "text",
    [
        "Rich Poor 1.5\nMan King Woman Queen",
        "rich\tpoor\t1.5\n\n# A remark\nman\tking\twoman\tqueen",
        'My questions\nrich;poor;1,5\n"man";king;woman;queen;',
        "a,b,c,d\r\nrich,poor,A,1.5\r\nman, king, woman, queen",
    ],
)
def test_a_users_questions_however_they_are_saved(tmp_path, text):
    (path := tmp_path / "q.txt").write_bytes(text.encode())
    analogies = {"q.txt": [["man", "king", "woman", "queen"]]}
    assert read_questions([path]) == Questions(analogies, [("rich", "poor", 1.5)])


@pytest.mark.parametrize(
    "text",
    [
        "rich father’s .85",
        "0,rich,father's,8.5E-01",
        ",word1,word2,raters,mean\n0,rich,father's,12,0.85",
        "word1 word2 POS score\nrich father's N 0.85",
        "score;word 1;word 2\n0,85;rich;father's",
        "Word 2\tWord 1\tHuman (mean)\nfather's\trich\t0.85",
        "word1,word2,note,score\nrich,father's,,0.85",
        "rich father's 0,85",
        "word1,word2,w1_freq,w2_freq,score\nrich,father's,100,200,0.85",
        "word1,word2,a_pos,b_pos,score\nrich,father's,N,N,0.85",
        "word1,word2,score_sd,score\nrich,father's,0.3,0.85",
        "word_x,word_y,raters,score\nrich,father's,12,0.85",
        "word1,word2,pos,gold\nrich,father's,N,0.85",
        '"word1","word2","score"\n"7","rich","father\'s","0,85"',
    ],
)
def test_a_rated_pair_is_found_among_other_columns(tmp_path, text):
    path = fixtures.write_lines(tmp_path / "q.txt", [text] + [text.split("\n")[-1]] * 9)
    assert read_questions([path]) == Questions({}, [("rich", "father's", 0.85)] * 10)


@pytest.mark.parametrize(
    "text",
    [
        "id,category,word_one,word_two,word_three,word_four\n0,: places,rome,italy,new york,usa",
        'Answer;C;B;A;Note;Section\nUSA;New York;Italy;Rome;"a; b; c";places',
        "a,b,c,d\n: places\nrome,italy,new york,usa,",
        "a,b,c,d,note\n: places\nrome,italy,new york,usa,a; b; c",
        "a,a*,b,b*\n: places\nrome,italy,new york,usa,a remark",
        "word0,word1,word2,word3,type\n: places\nrome,italy,new york,usa",
    ],
)
def test_an_analogy_is_found_among_other_columns(tmp_path, text):
    found = read_questions([fixtures.write_lines(tmp_path / "q.csv", [text])])
    assert found == Questions({"places": [["rome", "italy", "new_york", "usa"]]})


def test_a_first_line_that_is_no_question_is_not_skipped_in_silence(tmp_path):
    path = fixtures.write_lines(tmp_path / "q.txt", ["rich poor n/a", "man king 1"])
    assert read_questions([path]).notes == ["q.txt: took line 1 for a title or a header."]


@pytest.mark.parametrize("first", ["a1 b1 3", "word1 word2 score"])
def test_a_line_that_is_no_question_is_named(first, tmp_path):
    with pytest.raises(InputError, match="line 2 is not a question"):
        read_questions([fixtures.write_lines(tmp_path / "q.txt", [first, "man king"])])


def test_units_and_totals_are_no_questions_but_the_word_sum_is(tmp_path):
    lines = ["word1,word2,score", ",,points", "sum,add,8", "man,king,3", "Total,,11"]
    found = read_questions([fixtures.write_lines(tmp_path / "q.csv", lines)])
    assert found.pairs == [("sum", "add", 8), ("man", "king", 3)]
    assert "units in row 2" in found.notes[0]
    assert "totals in row 5" in found.notes[1]


@pytest.mark.parametrize("names", ["word1,word2,x,y", "word1,word2,score_1,score_2", "# a remark"])
def test_a_choice_among_several_numbers_is_told(names, tmp_path):
    found = read_questions([fixtures.write_lines(tmp_path / "q.csv", [names, "man,king,3,8"])])
    assert found.pairs == [("man", "king", 3)]
    assert "took each pair's first number" in found.notes[0]


@pytest.mark.parametrize("separator", "\t;")
def test_commas_in_cells_do_not_part_them(separator, tmp_path):
    path = fixtures.write_lines(tmp_path / "q.txt", [separator.join(["a, x", "b, y", "7,5"])])
    assert read_questions([path]).pairs == [("a,_x", "b,_y", 7.5)]


def test_unknown_column_names_are_no_question(tmp_path):
    words = ["man", "king", "woman", "queen"]
    pd.DataFrame([words], columns=list("pqrs")).to_parquet(path := tmp_path / "q.parquet")
    assert read_questions([path]).analogies == {"q.parquet": [words]}


def test_questions_past_the_row_limit_are_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("WORDBENCH_MAX_ROWS", "3")
    with pytest.raises(InputError, match="limit of 3 rows"):
        read_questions([fixtures.write_lines(tmp_path / "q.txt", ["man king 1"] * 5)])
