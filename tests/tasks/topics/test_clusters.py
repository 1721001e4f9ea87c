"""Clusters by meaning: what they find, whom they leave out, and when they are trained."""

import shutil

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score, silhouette_score

import core
from core.errors import InputError
from core.maths.neighbours import unit
from core.model import Context
from core.runs.analyses import map_analysis
from core.runs.request import Request
from core.runs.run import StoredRun
from core.samples.catalogue import SAMPLES
from core.tasks.contract import Inputs
from core.tasks.topics.clustering import Clustering
from core.tasks.topics.factorisation import suggested
from core.tasks.topics.metrics import silhouette
from core.tasks.topics.models.clusters import class_tfidf
from tests.fixtures import fit, labelled_file, read, write_csv, write_lines

STRANGER = "Napoleon lost the battle of Waterloo in 1815"


def planted(sizes, stretch=0.0):
    """Unit vectors round a centre for each size. The first cluster is drawn out along a line."""
    rng, labels = np.random.default_rng(0), np.repeat(range(len(sizes)), sizes)
    points = np.eye(30)[labels] + rng.normal(0, 0.05, (len(labels), 30))
    points[labels == 0, -1] += rng.uniform(-stretch, stretch, sizes[0])
    return unit(points), labels


def test_small_clusters_are_found_beside_one_that_k_means_would_split():
    points, labels = planted([900, 20, 12, 8], stretch=0.6)
    assert (
        adjusted_rand_score(labels, KMeans(4, n_init=8, random_state=0).fit_predict(points)) < 0.5
    )
    centres = Clustering(points, points, seed=0).centres(4)
    assert adjusted_rand_score(labels, (points @ centres.T).argmax(axis=1)) == 1


def test_the_planted_number_has_the_best_silhouette():
    points, _ = planted([80, 50, 40, 30, 20])
    assert suggested(Clustering(points, points, seed=0).score_counts()) == 5


def test_a_text_left_out_adds_nothing_to_the_silhouette():
    points, labels = planted([30, 30, 20])
    kept = silhouette_score(points[:60], labels[:60], metric="cosine")
    assert silhouette(points, np.where(labels == 2, -1, labels)) == pytest.approx(kept * 60 / 80)


def test_class_tfidf_is_that_worked_out_on_paper():
    # The mean topic has 6 uses, and the terms have 3, 5 and 4.
    expected = [
        [0.75 * np.log(3), 0.25 * np.log(2.2), 0],
        [0, 0.5 * np.log(2.2), 0.5 * np.log(2.5)],
    ]
    np.testing.assert_allclose(class_tfidf(np.array([[3, 1, 0], [0, 4, 4]])), expected, rtol=1e-6)


@pytest.mark.parametrize(
    ("sample", "megabytes", "is_trained"),
    [("ticket-topics", 2700, True), ("ticket-topics", 1024, False), ("news-topics", 2700, False)],
)
def test_it_is_a_default_for_short_texts_where_it_fits(sample, megabytes, is_trained, monkeypatch):
    monkeypatch.setenv("WORDBENCH_HOSTED", "true")
    monkeypatch.setenv("WORDBENCH_MEMORY_MB", str(megabytes))
    request = Request(task="topics", inputs=SAMPLES[sample].fetch())
    plan = request.plan(request.open_task().read(request.inputs))
    assert list(plan) == [*["clusters"] * is_trained, "lda", "plsa", "lsa"]


@pytest.mark.slow
@pytest.mark.worker
def test_without_a_network_the_other_models_go_on(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "empty"))
    run = core.train("topics", labelled_file(tmp_path), out=tmp_path / "run", options={"topics": 3})
    assert run.manifest["models"] == ["lda", "plsa", "lsa"]
    assert "could not be downloaded" in run.manifest["warnings"][0]
    assert "separation" not in run.manifest["metrics"]["lda"]


@pytest.fixture(scope="module")
def tickets(tmp_path_factory):
    """A default run on support tickets, whose last two rows are a stranger and an empty text."""
    folder = tmp_path_factory.mktemp("tickets")
    rows = pd.read_csv(SAMPLES["ticket-topics"].fetch().files[0]).to_numpy().tolist()[:300]
    rows += [("T-1", STRANGER, "History"), ("T-2", "", "Nobody")]
    path = write_csv(folder / "tickets.csv", [("ticket_id", "text", "team"), *rows])
    return core.train("topics", path, out=folder / "run", options={"topics": 6}), path


@pytest.mark.slow
@pytest.mark.download
class TestTickets:
    def test_it_is_the_best_model_and_the_nearest_to_the_teams(self, tickets, tmp_path):
        run, _ = tickets
        agreement = {}
        for key in run.manifest["models"]:
            run.export(tmp_path / f"{key}.csv", model=key, format="shares")
            table = pd.read_csv(tmp_path / f"{key}.csv", keep_default_na=False)
            agreement[key] = adjusted_rand_score(table["team"], table["topic"])
        assert run.manifest["best"] == max(agreement, key=agreement.get) == "clusters"
        assert agreement["clusters"] > 0.5
        assert not run.manifest["warnings"]

    def test_a_stranger_has_no_topic_wherever_it_is_shown(self, tickets, tmp_path):
        run, path = tickets
        results = StoredRun(run.folder).results()
        assert results.ask(STRANGER).rows == [("no topic", 1.0)]
        run.export(tmp_path / "shares.csv", format="shares")
        exported = pd.read_csv(tmp_path / "shares.csv", keep_default_na=False)
        assert exported["topic"].tolist()[-2:] == ["no topic", ""]
        assert run.apply(path)["topic"].tolist() == exported["topic"].tolist()
        assert results.shares_by("team").loc["History", "no topic"] == 1
        points = results.points()
        assert points.table["Topic"][300] == "no topic"
        assert set(points.order) == set(range(301))
        assert map_analysis(StoredRun(run.folder), "clusters", points.bases[0]).model == "clusters"
        run.export(tmp_path / "topics.csv")
        topics = pd.read_csv(tmp_path / "topics.csv").set_index("name")["share"]
        assert topics["no topic"] == pytest.approx(len(results.outliers()) / 301, abs=1e-4)
        assert topics.sum() == pytest.approx(1, abs=1e-3)

    def test_a_text_finds_its_topic_by_meaning_alone(self, tickets):
        results = StoredRun(tickets[0].folder).results()
        text = "Forgotten passcode, authentication denied"
        assert not results.of("lda").ask("passcode authentication").rows
        topic = results.names().index(results.ask(text).rows[0][0])
        assert "password" in results.top_words()[topic]

    def test_a_resumed_run_scores_its_earlier_models_alike(self, tickets, tmp_path):
        run = StoredRun(shutil.copytree(tickets[0].folder, tmp_path / "run"))
        request = Request(task="topics", inputs=Inputs((tickets[1],)), values={"topics": 6})
        task = request.open_task()
        data = task.read(request.inputs)
        for key in run.manifest.models:
            task.recall(run.results(key), data)
        scores, _ = task.compare({key: {} for key in run.manifest.models}, {}, data)
        for key, own in scores.items():
            assert own["separation"] == pytest.approx(run.manifest.metrics[key]["separation"])

    def test_with_outliers_off_every_text_has_a_topic(self, tickets, tmp_path):
        options = {"topics": 6, "outliers": False}
        run = core.train(
            "topics", tickets[1], out=tmp_path / "r", models="clusters", options=options
        )
        assert run.ask(STRANGER)[0][0] != "no topic"
        assert not len(StoredRun(run.folder).results().outliers())


@pytest.mark.slow
@pytest.mark.download
def test_copies_of_a_few_texts_are_refused(tmp_path):
    lines = ["pear plum melon", "crow wren gull", "saw drill file"] * 20
    data = read("topics", write_lines(tmp_path / "t.txt", lines))
    with pytest.raises(InputError, match="only 3 different texts"):
        fit("topics", "clusters", data, Context())
