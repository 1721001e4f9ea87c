"""A file that is translated comes back as it went in, with a translation for each row."""

import datetime

import openpyxl
import pytest

import core
from core.errors import InputError
from tests.fixtures import reversed_pairs, write_csv, write_lines


@pytest.fixture(scope="module")
def copier(tmp_path_factory):
    folder = tmp_path_factory.mktemp("copier")
    files = write_csv(folder / "pairs.csv", [("messy title", "clean title"), *reversed_pairs()])
    return core.train("translate", files, out=folder / "run", models="copy")


def workbook(path, rows, **other_sheets):
    book = openpyxl.Workbook()
    for number, row in enumerate(rows, 1):
        for place, value in enumerate(row, 1):
            book.active.cell(number, place, value)
    for name, note in other_sheets.items():
        book.create_sheet(name)["A1"] = note
    book.save(path)
    return path


@pytest.mark.parametrize("header", [["messy title"], ["Source text"], ["text"], []])
def test_one_column_with_blank_ends_gives_a_row_for_each_row(copier, header, tmp_path):
    cells = ["", "ab cd", "", "cd ab", "ab ab", ""]
    path = workbook(tmp_path / "a.xlsx", [[cell] for cell in [*header, *cells]])
    for name in ("b.xlsx", "b.txt"):
        copier.apply(path, to=tmp_path / name)
    assert (tmp_path / "b.txt").read_text().splitlines() == cells
    first, *rows = openpyxl.load_workbook(tmp_path / "b.xlsx").active.values
    assert first == (header[0] if header else None, "translation")
    assert rows == [(cell or None,) * 2 for cell in [*header, *cells][1:]]


def test_a_workbook_comes_back_whole(copier, tmp_path):
    day = datetime.datetime(2024, 5, 1)
    rows = [["Stock"], [], ["added", "note", "messy title", "price"], [day, "abc", "Red mug", 2.5]]
    rows += [[], [day, "bad", None, 3], [day, "cab", "Blue pan", "=D4*2"]]
    path = workbook(tmp_path / "a.xlsx", rows, Notes="Counted in May")
    copier.apply(path, to=tmp_path / "b.xlsx")
    given, written = (openpyxl.load_workbook(tmp_path / name) for name in ("a.xlsx", "b.xlsx"))
    assert written.sheetnames == given.sheetnames
    assert [row[:4] for row in written.active.values] == list(given.active.values)
    added = [cell.value for cell in written.active["E"]]
    assert added == [None, None, "translation", "Red mug", None, None, "Blue pan"]


def test_the_trained_column_is_used_wherever_it_is_or_else_asked_for(copier, tmp_path):
    rows = [("1", "abc", "Red mug"), ("2", "bad", "Blue pan")]
    table = copier.apply(write_csv(tmp_path / "a.csv", [("id", "source", "Messy Title"), *rows]))
    assert table["translation"].tolist() == ["Red mug", "Blue pan"]
    other = write_csv(tmp_path / "b.csv", [("id", "source", "title"), *rows])
    with pytest.raises(InputError, match=r"no column “messy title”.*source_column"):
        copier.apply(other)
    assert copier.apply(other, options={"source_column": "title"})["translation"][0] == "Red mug"


def test_a_reversed_run_reads_its_second_column(tmp_path):
    files = write_csv(
        tmp_path / "a.csv", [("German", "English"), *((a, f"{a}e") for a, _ in reversed_pairs())]
    )
    out, options = tmp_path / "run", {"reverse": True}
    run = core.train("translate", files, out=out, models="copy", options=options)
    new = write_csv(
        tmp_path / "b.csv", [("id", "German", "English"), ("1", "abce", "dog"), ("2", "e", "ox")]
    )
    assert run.apply(new)["translation"].tolist() == ["dog", "ox"]


def test_without_a_trained_name_the_likest_column_is_taken_or_asked_for(tmp_path):
    sides = zip(("a.de", "a.en"), zip(*reversed_pairs(), strict=True), strict=True)
    files = [write_lines(tmp_path / name, lines) for name, lines in sides]
    run = core.train("translate", files, out=tmp_path / "run", models="copy")
    rows = [("sku", "note", "word"), ("007", "quite long, so it is wordy", "abc"), ("8", "", "")]
    table = run.apply(write_csv(tmp_path / "b.csv", rows))
    assert table.to_numpy().tolist() == [[*rows[1], "abc"], ["8", "", "", ""]]
    with pytest.raises(InputError, match="“title” or “name”"):
        run.apply(write_csv(tmp_path / "c.csv", [("title", "name"), ("abc", "abc"), ("ha", "ha")]))


def test_every_row_of_a_table_without_a_header_is_translated(copier, tmp_path):
    lines = ["ab cd e\tE DC BA", "ba cd e\tE DC AB", "cd cd e\tE DC DC"]
    table = copier.apply(write_lines(tmp_path / "a.txt", lines))
    assert table["translation"].tolist() == ["ab cd e", "ba cd e", "cd cd e"]
