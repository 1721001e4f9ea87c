import gzip
import json
import zipfile

import pandas as pd
import pytest
import xlwt

from core.errors import InputError
from core.files.numbers import read_numbers
from core.files.table import read_table, read_tables
from core.options import Settings

NAMES = ["id", "text", "label"]
ROWS = [
    ["0017", "Crème brûlée, très légère, que les enfants préfèrent pour le dessert", "NA"],
    ["17", 'A 12" pan; "the best"', "None"],
    ["1234567890123456789", "La qualité est décevante et la livraison était en retard", "null"],
    ["18", "", "nan"],
]
FRAME = pd.DataFrame(ROWS, columns=NAMES)
CLEAN = FRAME.to_csv(index=False, lineterminator="\n")
PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)) * 4


def table_of(tmp_path, content, name="table.csv", **settings):
    path = tmp_path / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table(path, Settings(**settings))


def cells(table):
    return [table.columns, *table.frame.to_numpy().tolist()]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("clean.csv", CLEAN),
        ("bom.csv", CLEAN.encode("utf-8-sig")),
        ("utf16.csv", CLEAN.encode("utf-16")),
        ("cp1252.csv", CLEAN.encode("cp1252")),
        ("crlf.csv", CLEAN.replace("\n", "\r\n")),
        ("mac.csv", CLEAN.replace("\n", "\r")),
        ("semicolons.csv", FRAME.to_csv(index=False, sep=";")),
        ("pipes.csv", FRAME.to_csv(index=False, sep="|")),
        ("tabs.tsv", FRAME.to_csv(index=False, sep="\t")),
        ("excel.txt", FRAME.to_csv(index=False, sep="\t").encode("utf-16")),
        ("declared.csv", "sep=;\n" + FRAME.to_csv(index=False, sep=";")),
        ("title.csv", "Orders, March\n\nExported by the shop\n" + CLEAN),
        ("padded-title.csv", "Orders,,\n,,\n" + CLEAN),
        ("empty-rows.csv", CLEAN.replace("\n", "\n,,\n\n")),
        ("trailing.csv", CLEAN.replace("\n", ",\n")),
        ("spaces.csv", CLEAN.replace("id,text,label", " id , text , label ")),
        ("pasted-twice.csv", CLEAN.replace("\n17,", "\nid,text,label\n17,")),
        ("packed.csv.gz", gzip.compress(CLEAN.encode())),
        ("lines.jsonl", FRAME.to_json(orient="records", lines=True)),
        ("array.json", FRAME.to_json(orient="records", indent=2)),
        ("columns.parquet", FRAME.to_parquet()),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_any_way_of_saving_reads_as_the_clean_file(tmp_path, name, content):
    assert cells(table_of(tmp_path, content, name)) == [NAMES, *ROWS]


@pytest.mark.parametrize(("name", "engine"), [("book.xlsx", "openpyxl"), ("book.ods", "odf")])
def test_a_workbook_is_read_from_its_sheet_of_records_below_its_title(tmp_path, name, engine):
    with pd.ExcelWriter(tmp_path / name, engine=engine) as book:
        pd.DataFrame({"note": ["Read me"]}).to_excel(book, sheet_name="About", index=False)
        FRAME.to_excel(book, sheet_name="Orders", index=False, startrow=2, startcol=1)
    assert cells(read_table(tmp_path / name, Settings())) == [NAMES, *ROWS]
    assert read_table(tmp_path / name, Settings(sheet="about", header_row=1)).columns == ["note"]


def test_an_old_workbook_shows_numbers_as_the_user_sees_them(tmp_path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Prices")
    for number, row in enumerate([["id", "price"], [17, 1.1], ["0017", 2]]):
        for place, value in enumerate(row):
            sheet.write(number, place, value)
    book.save(tmp_path / "old.xls")
    assert cells(read_table(tmp_path / "old.xls", Settings()))[1:] == [["17", "1.1"], ["0017", "2"]]


@pytest.mark.parametrize("header", [["text"], []])
def test_one_column_of_sentences_stays_whole(tmp_path, header):
    sentences = ["Well, it works, mostly.", "Slow, but fine; I think.", "No, never again."] * 2
    sentences = [f"{sentence} Review {number}." for number, sentence in enumerate(sentences)]
    assert cells(table_of(tmp_path, "\n".join(header + sentences)))[1:] == [[s] for s in sentences]


@pytest.mark.parametrize(
    ("content", "columns", "first_row"),
    [
        ("Wrong price\nMy parcel never came\nI want a refund", ["column 1"], ["Wrong price"]),
        (
            "Refund please\nMy parcel never came to the house at all",
            ["column 1"],
            ["Refund please"],
        ),
        ("Product name\nKettle\nPan", ["Product name"], ["Kettle"]),
        (
            "K-1,Red pan,4.50\nK-2,Blue pot,3",
            ["column 1", "column 2", "column 3"],
            ["K-1", "Red pan", "4.50"],
        ),
        ("Tickets,2026-05-01\ntext,team\nIt broke,a\nLate,b", ["text", "team"], ["It broke", "a"]),
        ("Tickets, May 2026\ntext,label\nIt broke,a\nLate,b", ["text", "label"], ["It broke", "a"]),
        ("text,spam\nWin now,spam\nHello,ham", ["text", "spam"], ["Win now", "spam"]),
        (",text\n0,It broke\n1,Late", ["column 1", "text"], ["0", "It broke"]),
        ("Comment:,Category:\nIt broke,a\nLate,b", ["Comment:", "Category:"], ["It broke", "a"]),
        ("Why,question\nHow so,question\nGo,order", ["column 1", "column 2"], ["Why", "question"]),
    ],
)
def test_the_header_is_told_from_titles_and_from_data(tmp_path, content, columns, first_row):
    assert cells(table_of(tmp_path, content))[:2] == [columns, first_row]


def test_an_empty_cell_in_one_column_keeps_its_row(tmp_path):
    assert cells(table_of(tmp_path, 'text\nfirst\n""\n\nthird\n'))[1:] == [
        ["first"],
        [""],
        ["third"],
    ]


def test_a_character_that_is_cut_in_two_is_counted_and_costs_nothing_else(tmp_path):
    table = table_of(tmp_path, "text,label\ncafé,a\nb,é".encode()[:-1], encoding="utf-8")
    assert table.frame["text"].tolist() == ["café", "b"]
    assert "1 unreadable character" in table.notes[0]


@pytest.mark.parametrize("last", ['a 15"', "plain"])
@pytest.mark.parametrize("rest", [("\tlabel", "\ta", "", "\tb"), ("",) * 4])
def test_stray_quotes_in_a_ragged_or_narrow_tsv_merge_no_rows(tmp_path, last, rest):
    texts = ["text", '"so it begins', "short row", last]
    content = "\n".join(map("".join, zip(texts, rest, strict=True)))
    assert table_of(tmp_path, content, "t.tsv").frame["text"].tolist() == texts[1:]


def test_an_unbalanced_quote_in_a_tsv_loses_no_row(tmp_path):
    table = table_of(tmp_path, 'text\tlabel\n"so it begins\ta\nplain\tb\nends" here\ta\n', "t.tsv")
    assert table.frame["text"].tolist() == ['"so it begins', "plain", 'ends" here']


def test_a_quoted_cell_may_span_lines(tmp_path):
    table = table_of(tmp_path, 'text,label\n"one,\ntwo",a\nthree,b\n')
    assert table.frame["text"].to_dict() == {2: "one,\ntwo", 4: "three"}


def test_json_numbers_keep_their_digits(tmp_path):
    table = table_of(tmp_path, json.dumps({"id": 1234567890123456789, "text": None}), "t.jsonl")
    assert cells(table) == [["id", "text"], ["1234567890123456789", ""]]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.csv", b"", "empty"),
        ("t.csv", "text,label\n", "header but no rows"),
        ("t.csv", PNG, "not text"),
        ("t.csv", "<!DOCTYPE html><html><body>Sign in</body></html>", "web page"),
        ("t.csv", "text,label\nfine,a\nwell,then,b\nfine too,b\n", "row 3 has 3 cells"),
        ("t.csv", 'text,label\n"never, closed,a\nnext,b\nlast,a\n', "never closed"),
        ("t.xlsx", b"PK\x03\x04 cut short", "damaged"),
        ("t.parquet", b"PAR1", "damaged"),
        ("t.jsonl", '{"text": "a"}\n{"text": ', "line 2"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_a_refusal_names_the_file_and_the_cause(tmp_path, name, content, cause):
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        table_of(tmp_path, content, name)


def test_limits_are_refused_before_unpacking(tmp_path, monkeypatch):
    monkeypatch.setenv("WORDBENCH_MAX_INPUT_MB", "1")
    with zipfile.ZipFile(tmp_path / "bomb.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("big.csv", "a,b\n" * 500_000)
    with pytest.raises(InputError, match=r"bomb\.zip: .*limit of 1 MB"):
        read_table(tmp_path / "bomb.zip", Settings())
    with pytest.raises(InputError, match="limit of 1 MB"):
        table_of(tmp_path, gzip.compress(b"a,b\n" * 500_000), "bomb.csv.gz")
    monkeypatch.setenv("WORDBENCH_MAX_ROWS", "3")
    with pytest.raises(InputError, match="limit of 3 rows"):
        table_of(tmp_path, CLEAN)


def test_several_tables_stack_by_column_name(tmp_path):
    contents = {
        "a.csv": "text,label\nx y,1\n",
        "b.csv": "Label;TEXT\n2;z w\n",
        "c.csv": "id,name\n1,q\n",
    }
    for name, content in contents.items():
        (tmp_path / name).write_text(content)
    a, b, c = (tmp_path / name for name in contents)
    assert cells(read_tables([a, b], Settings())) == [["text", "label"], ["x y", "1"], ["z w", "2"]]
    with pytest.raises(InputError, match=r"c\.csv: its columns are not those of a\.csv"):
        read_tables([a, c], Settings())


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        (["$1,299.00", "1,299", "12.5"], [1299, 1299, 12.5]),
        (["1.299,00 €", "1.299", "12,5"], [1299, 1299, 12.5]),
        (["1 299,00", "EUR 7", "(3,50)"], [1299, 7, -3.5]),
        (["", "call us"], [float("nan")] * 2),
    ],
)
def test_prices_follow_their_column(column, expected):
    assert read_numbers(column).tolist() == pytest.approx(expected, nan_ok=True)


def test_short_clauses_with_commas_are_one_column(tmp_path):
    lines = [
        "oil prices rise, stocks fall",
        "rain stops play, fans leave",
        "vote ends, count starts",
    ]
    assert cells(table_of(tmp_path, "\n".join(lines), "news.txt"))[1:] == [[line] for line in lines]
    spaced = "Tweet, Mood\nlovely day, glad\nlate again, cross\n"
    assert table_of(tmp_path, spaced).columns == ["Tweet", "Mood"]
    asked = "ours, theirs, same?\nA1, B1, yes\nA1, B2, no\nA3, B3, yes\n"
    assert table_of(tmp_path, asked).columns == ["ours", "theirs", "same?"]


def test_a_folder_for_each_label_is_a_table(tmp_path):
    with zipfile.ZipFile(tmp_path / "mail.zip", "w") as archive:
        archive.writestr("mail/ham/1.txt", "Lunch, or not?\nAt noon.\n")
        archive.writestr("mail/spam/2.txt", "Win now")
    assert cells(read_tables([tmp_path / "mail.zip"], Settings())) == [
        ["file", "text", "label"],
        ["mail/ham/1.txt", "Lunch, or not?\nAt noon.", "ham"],
        ["mail/spam/2.txt", "Win now", "spam"],
    ]


def test_a_word_document_is_not_called_a_damaged_workbook(tmp_path):
    with pytest.raises(InputError, match="a document, not a table"):
        table_of(tmp_path, b"PK\x03\x04", "notes.docx")
