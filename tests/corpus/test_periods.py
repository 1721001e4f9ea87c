"""Dates as people write them, cut into periods."""

import pandas as pd
import pytest

from core.corpus.corpus import Corpus
from core.corpus.groups import dated_columns, groups_by, sides_of
from core.errors import InputError


def corpus(cells, column="when"):
    return Corpus.of_rows(["a text"] * len(cells), pd.DataFrame({column: cells}, dtype="str"))


def periods(cells, step, column="when"):
    found = groups_by(corpus(cells, column), None, step).of_documents
    return found.astype("str").reindex(range(len(cells)), fill_value="").tolist()


@pytest.mark.parametrize(
    "cells",
    [
        ["1949", "1950", "1961"],
        ["1949.0", "1950.0", "1961.0"],
        ["1949-12-31", "1950-01-01", "1961-06-15"],
        ["31/12/1949", "01/01/1950", "15/06/1961"],
        ["December 31, 1949", "1 Jan 1950", "June 15, 1961"],
        ["c. 1949", "1950?", "[1961]"],
    ],
)
def test_any_spelling_of_a_date_falls_in_its_decade(cells):
    assert periods(cells, "Decades") == ["1940s", "1950s", "1960s"]


@pytest.mark.parametrize("cells", [["36525", "36526.5"], ["946684799", "946684800"]])
def test_a_column_named_as_dates_may_count_days_or_seconds(cells):
    assert periods(cells, "day", "Created at") == ["1999-12-31", "2000-01-01"]
    assert not dated_columns(corpus(cells, "postcode"))


def test_files_names_give_years():
    names = ["1949_truman.txt", "speech-1950.txt", "1961/kennedy.txt"]
    assert periods(names, "year", "file") == ["1949", "1950", "1961"]


def test_files_names_give_days_and_a_word_picks_all_the_files_that_have_it():
    names = ["Obama_2011-01-25.txt", "Obama 2012_01_24.txt", "bush-2008-01-28.txt"]
    assert periods(names, "month", "file") == ["2011-01", "2012-01", "2008-01"]
    assert set(groups_by(corpus(names, "file"), "file").named(["obama"])) == set(names[:2])


def test_prices_and_counters_are_no_years():
    assert not dated_columns(corpus(["12", "1999", "2500", "1850"], "price"))
    assert not dated_columns(corpus(["1400", "1610"], "word_count"))


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        ("25 years", ["1925–1949", "1925–1949", "1950–1974", ""]),
        ("War: 1939-45; After: 1946-", ["War", "After", "After", ""]),
        ("1939–1945, 1950s", ["1939–1945", "", "1950s", ""]),
        ("1946-00", ["", "1946-00", "1946-00", ""]),
        ("Before = to 1945", ["Before", "", "", ""]),
    ],
)
def test_steps_and_eras(step, expected):
    assert periods(["1945", "1946", "1959", ""], step) == expected


def test_an_era_may_end_on_a_day_and_short_spans_go_by_month():
    days = ["2020-03-10", "2020-03-11", "2020-08-01"]
    assert periods(days, "Before: -2020-03-10; After: 2020-03-11-") == ["Before", "After", "After"]
    assert periods(days, "months") == ["2020-03", "2020-03", "2020-08"]


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        ("A: 1940-1950; B: 1950-1960", "“A” and “B” overlap"),
        ("1960-1950", "ends before it starts"),
        ("1800-1850", "no document is in them"),
        ("fortnight", "no length of time"),
        ("month", "only years"),
    ],
)
def test_periods_that_cannot_be_are_refused_with_their_cause(step, cause):
    with pytest.raises(InputError, match=cause):
        periods(["1945", "1959"], step)


def test_the_earlier_periods_face_the_later_and_a_group_cannot_face_itself():
    texts = corpus([str(year) for year in range(1900, 1960, 5)])
    decades = groups_by(texts, "when", "decade")
    assert sides_of(texts, decades, [], []).names == ("1900s to 1920s", "1930s to 1950s")
    with pytest.raises(InputError, match="on both sides"):
        sides_of(texts, decades, ["1900s"], ["1900s"])
