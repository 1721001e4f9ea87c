import pandas as pd
import pytest

from core.files.table import read_table
from core.files.write import write_table
from core.options import Settings


def table_of(tmp_path, content):
    (tmp_path / "t.csv").write_text(content, encoding="utf-8")
    return read_table(tmp_path / "t.csv", Settings())


def test_a_short_float_in_parquet_has_the_digits_that_were_typed(tmp_path):
    frame = pd.DataFrame({"price": [19.99, None, 5], "name": "a"}).astype({"price": "float32"})
    frame.to_parquet(tmp_path / "t.parquet")
    prices = read_table(tmp_path / "t.parquet", Settings()).frame["price"]
    assert prices.tolist() == ["19.99", "", "5"]


@pytest.mark.parametrize(
    ("cell", "meant"),
    [
        ("Made of <strong>stoneware</strong> &amp; glazed", "Made of stoneware & glazed"),
        ("<ul><li>Red</li><li>Large</li></ul>", "Red\nLarge"),
        ("One<br />two", "One\ntwo"),
        ("<p>Ask <help@example.com></p><style>p {}</style>", "Ask <help@example.com>"),
        ("Tom &amp; Jerry", "Tom & Jerry"),
        ("Use a <div> if 1 < 2 > 0, or <unk>", None),
        ("See /?a=1&copy=2 at R&D; today", None),
        ("<b>x</b>", None),
        ("How do I close a </div> tag in my <template> file", None),
        ("Hi,<br>no <username> and <Timeout in db>", "Hi,\nno <username> and <Timeout in db>"),
        ("Use <b>bold</b> if x<y and y>z", "Use bold if x<y and y>z"),
        ("x=1&notify;ok", None),
    ],
)
def test_html_in_a_cell_is_read_as_its_text(tmp_path, cell, meant):
    table = table_of(tmp_path, pd.DataFrame({"id": [1], "text": [cell]}).to_csv(index=False))
    assert table.frame["text"].tolist() == [meant or cell]


@pytest.mark.filterwarnings("ignore:.*An apostrophe guards")
@pytest.mark.parametrize(
    ("text", "is_guarded"),
    [
        *(
            (formula, True)
            for formula in (
                *("=1+1", "+1+1", "-2+3", "+A1", "@SUM(A1)", "\t=1", "-a b+SUM (1)"),
                *("-2+3+cmd|' /C calc'!A0", '+HYPERLINK("x")', "+Sheet2!A1", "+1-202-555-0101"),
            )
        ),
        *(
            (plain, False)
            for plain in (
                *("+44 20 7946 0001", "- call back", "@sam look", "-2.5", "-5%", "---", "'tis"),
                *("+1 (202) 555-0101", "- call back (urgent)", "@sam thanks! See you"),
            )
        ),
    ],
)
def test_only_a_formula_is_guarded_and_it_is_read_back_as_it_was(tmp_path, text, is_guarded):
    write_table(pd.DataFrame({"id": ["1"], "text": [text]}), tmp_path / "t.csv")
    assert pd.read_csv(tmp_path / "t.csv", dtype=str)["text"][0] == "'" * is_guarded + text
    assert read_table(tmp_path / "t.csv", Settings()).frame["text"].tolist() == [text]


@pytest.mark.parametrize(
    "rows",
    [
        ["id,text", "1,Red pan", '2,"Blue pot', "3,Green lid", '4,Plate 12"', "5,Cup"],
        ["text,label", "Red pan,a", '"Blue pot,b', "Green lid,a", 'Plate 12",b', "Cup,b"],
        ["id,text,size", "1,Red pan,S", '2,"Blue pot,M', "3,Green lid,L", '4,Plate,12"', "5,Cup,S"],
    ],
)
def test_rows_between_a_stray_quote_and_an_inch_mark_are_kept_and_named(tmp_path, rows):
    table = table_of(tmp_path, "\n".join(rows))
    assert table.frame.to_numpy().tolist() == [row.split(",") for row in rows[1:]]
    assert "in row 3 would have joined it to the rows up to 5" in table.notes[0]


@pytest.mark.parametrize("rest", ["12, High Street", "1,200 was the quote", "12, Flat 3"])
def test_a_cell_of_two_lines_stays_one_though_its_second_looks_like_a_row(tmp_path, rest):
    table = table_of(tmp_path, f'id,text\n1,Tap\n2,"Hedge at\n{rest}"\n3,Gate\n')
    assert table.frame["text"].tolist() == ["Tap", f"Hedge at\n{rest}", "Gate"]


def test_lines_that_may_have_been_swallowed_are_named(tmp_path):
    table = table_of(tmp_path, 'text\nRed pan\n"Blue pot\nGreen lid\nPlate 12"\nCup\n')
    assert "one row of lines 3 to 5" in table.notes[0]


@pytest.mark.parametrize("units", [",EUR,kg", "-,(€),[kg]", ",-,in kg"])
def test_a_row_of_units_is_no_record(tmp_path, units):
    table = table_of(tmp_path, f"title,price,weight\n{units}\nRed pan,4.50,1\nBlue pot,3,2\n")
    assert table.frame["title"].tolist() == ["Red pan", "Blue pot"]


def test_a_first_record_with_words_for_numbers_is_kept(tmp_path):
    table = table_of(tmp_path, "title,price\nLid,free\nRed pan,4.50\nBlue pot,3\n")
    assert len(table.frame) == 3


def test_totals_and_the_footnotes_below_them_are_no_records(tmp_path):
    foot = "Subtotal,7.50\nTotal,9\n\nPrices include tax.\n"
    table = table_of(tmp_path, f"title,price\nRed pan,4.50\nBlue pot,3\n{foot}")
    assert table.frame["title"].tolist() == ["Red pan", "Blue pot"]


def test_sentences_typed_under_two_names_with_spaced_commas_are_two_columns(tmp_path):
    rows = [f"I see {count} cats., Je vois {count} chats." for count in range(2, 12)]
    rows.append('"Yes, thanks.", "Oui, merci."')

    def read(first):
        return table_of(tmp_path, "\n".join([first, *rows]))

    table = read("english, french")
    assert table.columns == ["english", "french"]
    assert table.frame["french"].iloc[[0, -1]].tolist() == ["Je vois 2 chats.", "Oui, merci."]
    rows[-1] = "No comma is here."
    assert len(read("Hello, world").columns) == 1
