from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import core
from core.maps import layout as layouts
from core.maps.points import Points
from core.maps.view import MapView
from core.runs.analyses import AnalysisJob, map_analysis
from core.runs.run import StoredRun
from tests import fixtures

RNG = np.random.default_rng(0)


def view_of(table, places=None, **more):
    places = RNG.uniform(-1, 1, (len(table), 2)) if places is None else places
    layout = pd.DataFrame(places, columns=["PCA 0", "PCA 1"]).assign(cluster="all")
    points = replace(Points.of("text", table, {}, ("any",)), **more)
    return MapView(points, layout.assign(point=range(len(places))))


def mapped(folder, model=None):
    results = (run := StoredRun(folder)).results(model)
    points = results.points()
    job = AnalysisJob(run, map_analysis(run, results.key, points.bases[-1 if model else 0]))
    job.start()
    job.job.wait()
    return results, MapView(points, job.stored())


def test_a_lasso_holds_just_the_points_inside_it_even_if_it_is_not_convex():
    view = view_of(pd.DataFrame({"Text": ["a"] * 3000}))
    x, y = view.positions("PCA").T
    outline = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0), (0, 0), (0, 0.5), (-0.5, 0.5)])
    expected = (abs(x) < 0.5) & (abs(y) < 0.5) & ~((x > 0) & (y > 0))
    assert view.inside(outline, "PCA").tolist() == np.flatnonzero(expected).tolist()


def test_a_search_takes_words_in_any_order_and_case_and_never_as_a_pattern():
    view = view_of(pd.DataFrame({"Text": ["Red kettle", "kettle, RED (2)", "blue kettle", "r.d"]}))
    assert view.containing("kettle red").tolist() == [0, 1]
    assert [view.containing(query).tolist() for query in ("(2", "r.d")] == [[1], [3]]


def test_groups_numbers_and_dates_can_colour_it_but_ids_and_prose_cannot():
    table = pd.DataFrame(
        {
            "Text": "a",
            "ticket id": map(str, range(60)),
            "ref": [f"T-{n}" for n in range(60)],
            "notes": ["many words " * 20, "and other words " * 20] * 30,
            "team": ["Billing", "billing", "Returns"] * 20,
            "price": [f"{n},50" for n in range(60)],
            "opened": [f"{2020 + n // 20}-01-{1 + n % 20:02}" for n in range(60)],
        }
    )
    view = view_of(table)
    assert view.columns == ["Cluster", "team", "price", "opened"]
    assert [view.groups(c).cat.ordered for c in view.columns] == [False, False, True, True]
    shares = view.shares("team", np.array([0, 1, 2, 5, 8]))
    assert shares.loc["Returns"].tolist() == pytest.approx([3, 3 / 5, 1 / 3])
    assert view.shares("opened", np.arange(30))["count"].to_dict() == {"2020": 20, "2021": 10}


def test_a_sample_keeps_only_the_marks_and_lines_whose_points_it_has():
    more = {"marked": {"wrong": np.array([1, 4])}, "links": np.array([[0, 2], [1, 3]])}
    view = view_of(pd.DataFrame({"Text": list("abcde")}), np.zeros((3, 2)), **more)
    assert (view.marked()["wrong"].tolist(), view.links().tolist()) == ([1], [[0, 2]])


def test_a_classifiers_map_has_every_text_with_its_own_columns_and_mistakes(tmp_path):
    rows = [
        (text, label, f"shelf {n % 3}") for n, (text, label) in enumerate(fixtures.topic_rows())
    ]
    rows = [
        (text, rows[n - 1][1] if n % 7 == 0 else label, s)
        for n, (text, label, s) in enumerate(rows)
    ]
    path = fixtures.write_csv(tmp_path / "t.csv", [("text", "team", "Label"), *rows])
    core.train(
        "classify", path, out=tmp_path / "run", models="svm", options={"label_column": "team"}
    )
    results, view = mapped(tmp_path / "run")
    assert sorted(view.table[["Text", "Label (2)", "Label"]].itertuples(index=False)) == sorted(
        rows
    )
    wrong = view.texts.iloc[view.marked()["wrong"]]
    assert sorted(wrong) == sorted(results.predictions.select(None, None)["text"]) != []


@pytest.mark.parametrize("model", [None, "siamese"])
def test_a_line_joins_each_matched_pair_and_either_end_opens_it(runs, model, tmp_path):
    results, view = mapped(fixtures.copied(runs["match"], tmp_path), model)
    matched = results.with_titles(results.linkage.matched)[["left_title", "right_title"]]
    assert view.texts.to_numpy()[view.links()].tolist() == matched.to_numpy().tolist() != []
    for row in view.links()[0]:
        assert results.pair_at(view.point_of[row]).index.tolist() == [
            results.linkage.matched.index[0]
        ]


def test_a_sample_of_products_keeps_its_pairs_together(runs, tmp_path, monkeypatch):
    monkeypatch.setitem(layouts.MOST_POINTS, 2, 40)
    _, view = mapped(fixtures.copied(runs["match"], tmp_path))
    assert (len(view), len(view.points.order)) == (40, 120)
    assert len(view.links()) > 10  # A sample drawn blindly would have about 6.


@pytest.mark.parametrize("task", ["search", "topics", "vectors"])
def test_passages_and_words_are_mapped(runs, task, tmp_path):
    results, view = mapped(fixtures.copied(runs[task], tmp_path))
    expected = results.model.vocabulary.words if task == "vectors" else results.collection.texts
    assert sorted(view.texts) == sorted(expected)
