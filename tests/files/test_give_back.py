import datetime
import json
import zipfile

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
import xlwt
from python_calamine import CalamineWorkbook

from core.errors import OutputWarning
from core.files.applied import Applied, from_stored, to_stored
from core.files.table import read_table
from core.options import Settings
from tests.files.workbooks import added_columns, write_busy_workbook
from tests.fixtures import HOSTILE

TEXTS = ["It broke today", "The parcel is late", "Send my money back", "Thank you all"]


def shouted(path, column="text"):
    table = read_table(path, Settings())
    texts = table.frame[column]
    return Applied.of(table, {"loud": texts.str.upper(), "score": texts.str.len() / 4})


def returned(tmp_path, content, name="in.csv", to="out.csv"):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    shouted(tmp_path / name).write(tmp_path / to)
    return (tmp_path / to).read_bytes().decode()


def test_a_workbook_comes_back_with_every_cell_its_chart_and_a_wider_filter(tmp_path):
    rows = write_busy_workbook(source := tmp_path / "in.xlsx", {"text": TEXTS})
    shouted(source).write(out := tmp_path / "out.xlsx")
    added = added_columns(source, out)
    assert added["loud"] == dict(zip(rows, map(str.upper, TEXTS), strict=True))
    assert added["score"][4] == 3.5
    sheet = openpyxl.load_workbook(out)["March"]
    assert (sheet.auto_filter.ref, sheet["H3"].font.b) == ("A3:I8", True)
    before, after = zipfile.ZipFile(source), zipfile.ZipFile(out)
    assert after.read("xl/charts/chart1.xml") == before.read("xl/charts/chart1.xml")


def test_an_excel_table_takes_in_the_new_columns_and_hidden_columns_do_not(tmp_path):
    with xlsxwriter.Workbook(source := tmp_path / "in.xlsx") as book:
        sheet = book.add_worksheet()
        names = [{"header": "id"}, {"header": "text"}]
        sheet.add_table("A1:B5", {"data": list(enumerate(TEXTS)), "columns": names})
        sheet.set_column("C:XFD", None, None, {"hidden": True})
    shouted(source).write(out := tmp_path / "out.xlsx")
    sheet = openpyxl.load_workbook(out).active
    (table,) = sheet.tables.values()
    assert (table.ref, table.column_names) == ("A1:D5", ["id", "text", "loud", "score"])
    assert [sheet.column_dimensions[letter].hidden for letter in "CDE"] == [False, False, True]


def test_text_that_is_added_to_a_workbook_stays_text(tmp_path):
    write_busy_workbook(source := tmp_path / "in.xlsx", {"text": TEXTS})
    texts = [*HOSTILE[:2], " bell\a _x0041_", "0017"]
    Applied.of(read_table(source, Settings()), {"=new": texts}).write(out := tmp_path / "out.xlsx")
    column = [row[-1] for row in CalamineWorkbook.from_path(out).get_sheet_by_index(0).to_python()]
    assert list(filter(None, column)) == ["=new", *texts]
    assert {c.data_type for c in openpyxl.load_workbook(out).active["H"] if c.value} == {"s"}


def test_a_result_of_another_shape_is_a_new_sheet(tmp_path):
    write_busy_workbook(source := tmp_path / "in.xlsx", {"text": TEXTS})
    hits = pd.DataFrame({"query": ["a", "a"], "rank": [1, 2]})
    applied = Applied.with_summary(read_table(source, Settings()), {"best": list("abcd")}, hits)
    applied.write(out := tmp_path / "out.xlsx")
    assert list(added_columns(source, out)) == ["best"]
    assert pd.read_excel(out, "Results", engine="openpyxl").equals(hits)


def test_a_text_too_long_for_a_cell_is_named_and_kept_whole(tmp_path):
    write_busy_workbook(source := tmp_path / "in.xlsx", {"text": TEXTS})
    long = "word😀" * 6000
    applied = Applied.of(read_table(source, Settings()), {"more": ["", long, "", ""]})
    with pytest.warns(OutputWarning, match="March!H5"):
        applied.write(out := tmp_path / "out.xlsx")
    assert "".join(pd.read_excel(out, "Long texts", engine="openpyxl")["text"]) == long


def test_one_column_with_blank_ends_has_a_row_out_for_each_row_in(tmp_path):
    frame = pd.DataFrame({"text": ["", "one", "", "two", ""]})
    frame.to_excel(tmp_path / "in.xlsx", index=False, engine="openpyxl")
    assert shouted(tmp_path / "in.xlsx").frame["loud"].tolist() == ["", "ONE", "", "TWO", ""]


def test_corrections_change_their_cells_alone_and_keep_their_type(tmp_path):
    write_busy_workbook(source := tmp_path / "in.xlsx", {"text": TEXTS})
    table = from_stored(to_stored(read_table(source, Settings())))
    changes = {"No": ["101", "7", "103", "104"], "Double": ["9", "204", "206", "208"]}
    with pytest.warns(OutputWarning, match="“Double” has formulas"):
        Applied.of(table, {}, changes).write(out := tmp_path / "out.xlsx")
    sheet = openpyxl.load_workbook(out)["March"]
    assert [sheet[cell].value for cell in ("A4", "A5", "G4", "H3", "H4")] == [
        *(101, 7, "=A4*2", "Double (corrected)", "9")
    ]


def test_a_workbook_with_macros_keeps_them_only_under_its_own_ending(tmp_path):
    (tmp_path / "macros.bin").write_bytes(b"macros")
    with xlsxwriter.Workbook(source := tmp_path / "in.xlsm") as book:
        book.add_worksheet().write_column(0, 0, ["text", *TEXTS])
        book.add_vba_project(str(tmp_path / "macros.bin"))
    for name, has_macros in (("out.xlsm", True), ("out.xlsx", False)):
        shouted(source).write(tmp_path / name)
        archive = zipfile.ZipFile(tmp_path / name)
        assert ("xl/vbaProject.bin" in archive.namelist()) is has_macros
        assert (b"macroEnabled" in archive.read("[Content_Types].xml")) is has_macros


def test_an_open_document_comes_back_as_one(tmp_path):
    frame = pd.DataFrame({"day": datetime.date(2026, 3, 1), "text": ["same words"] * 3 + ["end"]})
    with pd.ExcelWriter(source := tmp_path / "in.ods", engine="odf") as book:
        frame.to_excel(book, sheet_name="Data", index=False, startrow=1)
        pd.DataFrame({"n": [1]}).to_excel(book, sheet_name="Other", index=False)
    shouted(source).write(out := tmp_path / "out.ods")
    book = CalamineWorkbook.from_path(out)
    assert book.sheet_names == ["Data", "Other"]
    assert book.get_sheet_by_name("Data").to_python(skip_empty_area=False)[1::4] == [
        ["day", "text", "loud", "score"],
        [datetime.date(2026, 3, 1), "end", "END", 0.75],
    ]


def test_an_old_workbook_comes_back_with_its_types_and_number_formats(tmp_path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Old")
    for place, (name, value, code) in enumerate(
        [
            ("zip", 650, "00000"),
            ("day", datetime.date(2026, 3, 1), "dd.mm.yy"),
            ("text", "a b", "@"),
        ]
    ):
        sheet.write(0, place, name)
        sheet.write(1, place, value, xlwt.easyxf(num_format_str=code))
    book.save(tmp_path / "in.xls")
    with pytest.warns(OutputWarning, match="not its formulas"):
        shouted(tmp_path / "in.xls").write(out := tmp_path / "out.xlsx")
    cells = openpyxl.load_workbook(out)["Old"][2]
    assert [cell.value for cell in cells] == [
        650,
        datetime.datetime(2026, 3, 1),
        "a b",
        "A B",
        0.75,
    ]
    assert [cell.number_format for cell in cells[:2]] == ["00000", "dd.mm.yy"]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (
            'Bericht\r\n\r\ntext;preis\r\n"a; b";1,50\r\n;\r\n\r\nabc;2,00\r\nSumme;3,50\r\n',
            'Bericht\r\n\r\ntext;preis;loud;score\r\n"a; b";1,50;"A; B";1,0\r\n;;;\r\n\r\n'
            "abc;2,00;ABC;0,75\r\nSumme;3,50;;\r\n",
        ),
        ("text;price\nab;1.50", "text;price;loud;score\nab;1.50;AB;0.5\n"),
        ("sep=|\ntext|n\nab|1\n", "sep=|\ntext|n|loud|score\nab|1|AB|0.5\n"),
        ('text,n\n"a\nb",1\ncd\n', 'text,n,loud,score\n"a\nb",1,"A\nB",0.75\ncd,,CD,0.5\n'),
        (
            "text\nYes, we do.\n\nNo, never.\n",
            'text,loud,score\n"Yes, we do.","YES, WE DO.",2.75\n\n"No, never.","NO, NEVER.",2.5\n',
        ),
        ("text,n\n<p>a b</p>,#N/A\n", "text,n,loud,score\n<p>a b</p>,#N/A,A B,0.75\n"),
        ("text,loud\nab, mine \n", "text,loud,loud (2),score\nab, mine ,AB,0.5\n"),
        ("\ufefftext,n\nab,1\n", "\ufefftext,n,loud,score\nab,1,AB,0.5\n"),
    ],
    ids=range(8),
)
def test_a_csv_file_comes_back_line_for_line(tmp_path, content, expected):
    assert returned(tmp_path, content) == expected


def test_another_ending_gets_its_own_separator_and_the_cells_as_written(tmp_path):
    assert returned(tmp_path, 'text;n\n"a &amp; b";1\n;\nc;2\n', to="out.tsv") == (
        "text\tn\tloud\tscore\na &amp; b\t1\tA & B\t1.25\n\t\t\t\nc\t2\tC\t0.25\n"
    )


def test_only_what_could_run_is_guarded_in_the_users_csv_and_that_is_said(tmp_path):
    harmless = "ab,+44 20 7946 0001\nab,- call back\nab,@sam look\n"
    with pytest.warns(OutputWarning, match="guards 2 cells"):
        lines = returned(tmp_path, f"=title()\ntext,note\n{harmless}ab,=1+1\n").splitlines()
    assert [line.removesuffix(",AB,0.5") for line in lines] == [
        *("'=title()", "text,note,loud,score", *harmless.splitlines(), "ab,'=1+1")
    ]


def test_json_keeps_its_numbers_and_nested_values(tmp_path):
    line = '{"id": 12345678901234567890, "p": 1.10, "tags": [1, null], "text": "ab"'
    ours = ', "loud": "AB", "score": 0.5}'
    assert returned(tmp_path, line + "}\n", "in.jsonl", "out.jsonl") == f"{line}{ours}\n"
    array = returned(tmp_path, f"[{line}}}, {line}}}]", "in.json", "out.json")
    assert json.loads(array) == [json.loads(line + ours)] * 2


def test_parquet_keeps_its_types_and_its_empty_rows(tmp_path):
    table = pa.table({"p": pa.array([19.99, None, 2], pa.float32()), "text": ["ab", None, "c"]})
    pq.write_table(table, source := tmp_path / "in.parquet")
    shouted(source).write(out := tmp_path / "out.parquet")
    assert pq.read_table(out).select(["p", "text"]).equals(table)
    assert pq.read_table(out)["loud"].to_pylist() == ["AB", None, "C"]
