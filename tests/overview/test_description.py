"""What an overview says of a file, against figures worked out by hand."""

import zipfile

import numpy as np
import pandas as pd
import pytest

from core.errors import InputError
from core.overview.columns import describe_column
from core.overview.histogram import histogram
from core.overview.summary import overview_of
from core.overview.texts import describe_texts
from core.overview.timeline import timeline_of
from tests import fixtures
from tests.overview.tables import SAMPLES, saved, tickets

ENGLISH = "The cat that we saw was in the garden, and it would not come to us when I called it."
GERMAN = "Die Katze, die wir sahen, war im Garten und sie ist nicht zu uns gekommen, als ich rief."
CROATIAN = "Ona je u gradu i on je na moru, a mi se vozimo s njima od jutra za Split."


def cells(*values):
    return pd.Series(values, dtype="str")


@pytest.mark.parametrize("name", ["tickets.csv", "tickets.xlsx"])
def test_a_tables_columns_are_told_apart(name, tmp_path):
    (part,) = overview_of([saved(tmp_path, name, tickets())]).parts
    assert (part.rows, part.counts) == (600, {"columns": 6})
    kinds = ["id", "text", "category", "category", "date", "number"]
    assert [column.kind for column in part.columns] == kinds
    assert part.column("channel").spread == [("phone", 400), ("email", 200)]
    refund = part.column("refund")
    assert (refund.filled, refund.numbers) == (300, (0.25, 75, 149.75))
    timeline = part.column("opened").timeline
    assert (timeline.first, timeline.last) == ("1 Jan 2024", "29 Apr 2024")
    assert (timeline.rows[59], len(timeline.rows)) == (("2024-02-29", 5), 31 + 29 + 31 + 29)
    assert [(texts.column, texts.language) for texts in part.texts] == [("message", "English")]


def test_spellings_of_one_category_are_counted_together():
    column = describe_column("team", cells(*["Billing"] * 4, "billing.", "", *["Sales"] * 3))
    assert (column.filled, column.distinct) == (8, 2)
    assert column.spread == [("Billing", 5), ("Sales", 3)]


@pytest.mark.parametrize("form", ["W{}7", "00{}", "1.{}.33"])
def test_codes_are_not_taken_for_numbers(form):
    assert describe_column("x", cells(*(form.format(n * 3) for n in range(30)))).kind == "id"


def test_words_lengths_and_repeats_are_counted():
    given = cells(
        "The kettle leaks.", "the  KETTLE leaks.", "", "We'll send a kettle in 2 days", "2"
    )
    texts = describe_texts("text", given)
    assert (texts.count, texts.words, texts.median_words) == (4, 3 + 3 + 7 + 1, 3)
    assert [bar for bar in texts.lengths if bar[1]] == [("1", 1), ("3", 2), ("7", 1)]
    assert texts.commonest == [("kettle", 3), ("leaks", 2)]
    assert (texts.repeats, texts.most_repeated) == (1, [("The kettle leaks.", 2)])
    assert not texts.sample


@pytest.mark.parametrize(
    ("texts", "language"),
    [
        ([ENGLISH], "English"),
        ([GERMAN], "German"),
        ([ENGLISH, GERMAN], None),
        ([CROATIAN] * 50, None),
        (["Jug Kettle 1.7L Brushed Steel"] * 50, None),
        (["in the"], None),
        (["今日は天気がいいです"] * 50, None),
    ],
)
def test_a_language_is_named_only_when_it_is_clear(texts, language):
    assert describe_texts("text", cells(*texts)).language == language


def test_a_large_column_is_sampled_but_its_rows_and_repeats_are_exact():
    texts = describe_texts(
        "text", cells(*(f"order {n % 25_000:05} is late" for n in range(30_000)))
    )
    assert "20,000 of the 30,000 texts" in texts.sample
    assert (texts.count, texts.repeats, texts.words) == (30_000, 5000, 120_000)


def test_a_longer_time_is_counted_in_longer_periods():
    dates = "2024-12-30", "2024-12-31", "2024-02-01"
    assert timeline_of("day", cells(*dates)).rows == [("2024-02", 1), ("2024-12", 2)]
    assert timeline_of("day", cells(*dates, "1999-05-06")).rows == [("1999", 1), ("2024", 3)]
    spread = describe_column("year", cells("2021", "2023", "2023")).spread
    assert spread == [("2021", 1), ("2022", 0), ("2023", 2)]


def test_a_long_tail_goes_into_one_bar():
    bars = histogram(np.array([*range(100), 1_000_000]))
    assert bars == [*((f"{n} to {n + 4}", 5) for n in range(0, 100, 5)), ("100 or more", 1)]


@pytest.mark.parametrize("written", [("13/02/2024", "01/03/2024"), ("02/13/2024", "03/01/2024")])
def test_one_date_settles_the_order_of_the_rest(written):
    assert timeline_of("day", cells(*written)).rows == [("2024-02-13", 1), ("2024-03-01", 1)]


@pytest.mark.parametrize("written", [("01/02/2024", "01/03/2024"), ("01/02/2024", "02/01/2024")])
def test_dates_that_could_be_either_are_counted_by_year(written):
    timeline = timeline_of("day", cells(*written))
    assert timeline.rows == [("2024", 2)]
    assert "either the day or the month" in timeline.note


def test_a_zip_of_documents_lists_what_it_left_out(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "all.zip", "w") as archive:
        archive.writestr("a/one.pdf", fixtures.pdf_bytes("three short words"))
        archive.writestr("a/two.md", "# Two words")
        archive.writestr("b/three.html", "<p>one</p><script>not this</script>")
        archive.writestr("b/broken.pdf", "%PDF-1.4")
    overview = overview_of([path])
    (part,) = overview.parts
    assert (part.unit, part.rows, part.texts[0].words) == ("document", 3, 6)
    assert "broken.pdf" in overview.notices.warnings[0]


@pytest.mark.parametrize("name", ["tagged.conll", "tagged.txt", "tagged.tsv"])
def test_tagged_sentences_are_known_whatever_the_ending(name, tmp_path):
    (path := tmp_path / name).write_text("Ann\tB-name\nsaw\tO\nit\tO\n\n" * 12)
    (part,) = overview_of([path]).parts
    assert (part.unit, part.rows, part.counts) == ("sentence", 12, {"tokens": 36, "tags": 2})


def test_word_vectors_are_counted(tmp_path):
    (path := tmp_path / "vectors.txt").write_text("cat 0.1 0.2 0.3\ndog 0.4 0.5 0.6\n")
    (part,) = overview_of([path]).parts
    assert (part.unit, part.rows, part.counts) == ("word", 2, {"dimensions": 3})


def test_any_of_a_workbooks_sheets_can_be_shown(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "months.xlsx") as book:
        tickets()[:50].to_excel(book, sheet_name="January", index=False)
        tickets()[:80].to_excel(book, sheet_name="February", index=False)
    first, second = overview_of([path]), overview_of([path], "February")
    assert (first.sheets, first.sheet) == (["January", "February"], "January")
    assert (first.parts[0].rows, second.parts[0].rows) == (50, 80)
    assert {proposal.request.values["sheet"] for proposal in second.proposals} == {"February"}


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.txt", b"", "empty"),
        ("a.csv", b"text,label\n", "no rows"),
        ("a.xlsx", b"PK\x03\x04cut", "damaged"),
        ("a.rtf", b"{\\rtf1 hello}", "cannot be read here"),
    ],
)
def test_an_unreadable_file_gets_its_readers_refusal(name, data, cause, tmp_path):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(InputError, match=cause):
        overview_of([SAMPLES / "names.txt", tmp_path / name])
