"""Topics become a classifier's classes, and their documents its table."""

import io
import shutil

import pandas as pd
import pytest

import core
from core.runs.run import StoredRun
from tests.fixtures import TOPICS, topic_rows, write_csv, write_lines
from tests.tasks.topics.test_runs import workbook


def trained(files, tmp_path, **options):
    options |= {"topics": 3}
    run = core.train("topics", files, out=tmp_path / "run", models="lda", options=options)
    return StoredRun(run.folder).results()


def test_topics_of_one_name_become_one_class_that_describes_both(runs, tmp_path):
    results = StoredRun(shutil.copytree(runs["topics"].folder, tmp_path / "run")).results("lda")
    results.rename(0, "Both")
    results.rename(2, "BOTH")
    words, classes = results.top_words(), results.classes([0, 1, 2])
    assert list(classes) == ["Both", ", ".join(words[1][:3])]
    assert classes["Both"].startswith(f"{words[0][0]}, {words[2][0]}, ")
    assert words[1][0] not in classes["Both"]
    assert results.collection.texts[results.typical(2, 1)[0][0]] in classes["Both"]
    assert list(results.classes([1, 2])) == [", ".join(words[1][:3]), "Both"]


def test_the_classifier_gets_the_workbook_itself(tmp_path):
    path = workbook(tmp_path / "in.xlsx")
    table = trained(path, tmp_path, header_row=3).table_to_classify()
    assert table.by_role == {"files": [("in.xlsx", path.read_bytes())]}
    assert table.settings == {"header_row": 3, "text_column": "Review", "extra_columns": []}


def test_a_title_is_read_with_its_text(tmp_path):
    rows = [("subject", "body"), *((f"About {label}", text) for text, label in topic_rows(60))]
    settings = trained(write_csv(tmp_path / "t.csv", rows), tmp_path).table_to_classify().settings
    assert settings == {"text_column": "body", "extra_columns": ["subject"]}


@pytest.mark.parametrize("passage_words", [20, 300])
def test_a_folder_becomes_a_table_with_a_row_for_each_file(passage_words, tmp_path):
    (folder := tmp_path / "notes").mkdir()
    for name, words in TOPICS.items():
        for number in range(3):
            write_lines(folder / f"{name}{number}.txt", [" ".join(words * (4 + number))])
    found = trained(folder, tmp_path, passage_words=passage_words).table_to_classify()
    ((_, data),) = found.by_role["files"]
    table = pd.read_csv(io.BytesIO(data))
    texts = table.set_index(table["file"].str.split("/").str[-1])[found.settings["text_column"]]
    assert len(texts) == 9
    assert texts["birds2.txt"].split() == TOPICS["birds"] * 6
