import pandas as pd
import pytest

from core.data.columns import (
    ColumnRole,
    clear_winner,
    first_word,
    guess_columns,
    guess_text_column,
    has_words,
)
from core.errors import InputError
from core.files.table import Table

ROLES = {"title": ColumnRole("title name"), "maker": ColumnRole("brand name")}


def table_of(**columns):
    return Table("t.csv", pd.DataFrame({name: [cell] for name, cell in columns.items()}))


def test_whole_names_come_before_last_words_and_those_before_other_words():
    columns = ["price in euros", "Nettopreis", "unit_cost", "salePrice", "COST", "priced"]
    role = ColumnRole("price cost", words="price *preis")
    assert role.named(columns) == ["COST", "salePrice", "unit_cost", "price in euros", "Nettopreis"]


def test_a_role_can_narrow_where_it_looks():
    columns = ["shop id", "id of shop", "ID", "ID"]
    assert ColumnRole("id", is_exact=True).places(columns) == [2, 3]
    assert ColumnRole(words="id", words_in=first_word).places(columns) == [1, 2, 3]
    assert ColumnRole("id", words="id", unless="shop").places(columns) == [2, 3]


def test_values_rule_a_name_out_or_stand_in_for_one():
    table = table_of(notes="a kettle", item="17", name="a mug")
    assert ColumnRole("item name", test=has_words).find(table) == ["name"]
    assert ColumnRole("item", suggested_by=has_words).find(table) == ["item", "notes", "name"]


@pytest.mark.parametrize(
    ("chosen", "expected"),
    [
        ({}, {"title": "Name"}),
        ({"maker": "name"}, {"maker": "Name"}),
        ({"title": "none"}, {"maker": "Name"}),
        ({"title": "other", "maker": None}, {"title": "Other", "maker": "Name"}),
    ],
)
def test_choices_come_first_and_no_column_is_given_twice(chosen, expected):
    assert guess_columns(table_of(Name="a", Other="b"), ROLES, chosen) == expected


def test_a_choice_must_name_a_column_and_none_may_be_one():
    assert guess_columns(table_of(none="a"), ROLES, {"title": "none"}) == {"title": "none"}
    with pytest.raises(InputError, match="titel"):
        guess_columns(table_of(name="a"), ROLES, {"title": "titel"})


def test_a_role_may_share_a_column_or_choose_for_itself():
    roles = {
        "barcode": ColumnRole("ean"),
        "id": ColumnRole("ean", shares=("barcode",)),
        "last": ColumnRole(choose=lambda table, free: free[-1]),
    }
    found = guess_columns(table_of(a="", ean="1", b=""), roles, {}, among=["a", "ean"])
    assert found == {"barcode": "ean", "id": "ean", "last": "a"}


def test_the_text_is_named_so_unless_another_column_is_far_wordier():
    assert guess_text_column(table_of(comment="fine", story="it was fine")) == "comment"
    assert guess_text_column(table_of(comment="ok", story="it was fine, really")) == "story"
    with pytest.raises(InputError, match="has no words"):
        guess_text_column(table_of(text="1", story="it was fine"))


def test_a_close_contest_is_refused():
    assert clear_winner(table_of(), {"a": 1, "b": 2}, "tag", "Choose.") == "b"
    with pytest.raises(InputError, match="either “b” or “a” could be the column to tag"):
        clear_winner(table_of(), {"a": 1, "b": 1.05}, "tag", "Choose.")
