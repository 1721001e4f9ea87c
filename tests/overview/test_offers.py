"""Which tasks are offered for which files."""

import pandas as pd
import pytest

from core.overview import proposals
from core.overview.offers import offers_for
from core.overview.summary import overview_of
from tests import fixtures
from tests.overview.tables import SAMPLES, saved, tickets


def offered(*paths):
    return offers_for(overview_of(paths).proposals).offers


def tasks(*paths):
    return [offer.request.task for offer in offered(*paths)]


def test_each_possible_label_is_offered_the_named_one_first(tmp_path):
    frame = tickets()[["channel", "message", "opened", "team"]]
    offers = offered(saved(tmp_path, "tickets.csv", frame))
    tasks = [offer.request.task for offer in offers]
    assert tasks == "classify classify topics search corpus lm".split()
    assert offers[0].reason == "Learn to predict “team” from “message”"
    assert offers[1].request.values == {"text_column": "message", "label_column": "channel"}


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["shop.csv", "supplier.csv"], ["match"]),
        (["shop.csv"], ["match", "search"]),
        (["matches.csv"], []),
        (["names.txt"], ["lm"]),
        (["help-centre"], ["search"]),
    ],
)
def test_the_samples_get_their_own_tasks(names, expected):
    assert tasks(*(SAMPLES / name for name in names)) == expected


def test_known_pairs_and_test_files_take_their_roles(tmp_path):
    shop, pairs, supplier = (SAMPLES / f"{name}.csv" for name in ("shop", "matches", "supplier"))
    (offer,) = offered(shop, pairs, supplier)
    assert offer.request.inputs.by_role() == {"files": (shop, supplier), "labels": (pairs,)}
    test = saved(tmp_path, "test.csv", tickets()[:50])
    train = saved(tmp_path, "train.csv", tickets()[50:150])
    assert offered(test, train)[0].request.inputs.by_role() == {"files": (train,), "test": (test,)}


def test_reviews_of_products_are_no_catalogue_and_no_translation(tmp_path):
    shop = pd.read_csv(SAMPLES / "shop.csv")[["title", "price"]]
    reviews = shop.assign(review=tickets()["message"], stars=[n % 5 + 1 for n in range(len(shop))])
    found = tasks(saved(tmp_path, "reviews.csv", reviews))
    assert found[0] == "classify"
    assert not {"match", "translate", "vectors"} & set(found)


def test_only_lines_that_go_together_are_translations(tmp_path):
    lines = tickets()["message"][:100].tolist()
    source = fixtures.write_lines(tmp_path / "a.txt", lines)
    target = fixtures.write_lines(tmp_path / "b.txt", [line[::-1] for line in lines])
    unrelated = fixtures.write_lines(tmp_path / "c.txt", lines[::-1])
    reasons = [offer.reason for offer in offered(source, target)]
    assert reasons == ["Learn to turn “a.txt” into “b.txt”", "Learn to turn “b.txt” into “a.txt”"]
    assert "translate" not in tasks(source, unrelated)


@pytest.mark.parametrize(
    ("make", "task"),
    [
        (fixtures.conll_file, "tag"),
        (fixtures.vector_file, "vectors"),
        (fixtures.pairs_file, "translate"),
    ],
)
def test_a_file_of_one_kind_gets_one_task(make, task, tmp_path):
    assert set(tasks(make(tmp_path))) == {task}


def test_a_task_whose_reader_refuses_is_not_offered(tmp_path):
    (path := tmp_path / "few.conll").write_text("Ann B-name\nsaw O\nit O\n\n" * 3)
    found = offers_for(overview_of([path]).proposals)
    assert not found.offers
    assert "10 are the fewest" in found.refusals[0].cause


def test_what_a_host_has_no_time_for_needs_other_settings(monkeypatch):
    monkeypatch.setenv("WORDBENCH_MAX_JOB_MINUTES", "0.01")
    (offer,) = offered(SAMPLES / "names.txt")
    assert offer.seconds is None
    assert "a job here may take" in offer.obstacle


def test_an_excerpt_gives_about_the_time_of_the_whole(monkeypatch):
    whole = offered(SAMPLES / "tickets.csv")
    monkeypatch.setattr(proposals, "_LARGE_CHARACTERS", 1000)
    monkeypatch.setattr(proposals, "_EXCERPT_CHARACTERS", 15_000)
    proposed = overview_of([SAMPLES / "tickets.csv"]).proposals
    assert len(proposed[-1].excerpt.rows) < 300
    rough = offers_for(proposed).offers
    assert [offer.request for offer in rough] == [offer.request for offer in whole]
    assert [o.seconds for o in rough] == pytest.approx([o.seconds for o in whole], rel=0.35)


def test_a_table_without_labels_is_offered_for_labelling(tmp_path):
    first, *_, last = offered(saved(tmp_path, "tickets.csv", tickets()[["message"]]))
    assert (first.request.task, last.request.task) == ("topics", "classify")
    assert last.request.values == {"text_column": "message"}
    assert last.seconds is None
    assert "Name your classes" in last.obstacle
