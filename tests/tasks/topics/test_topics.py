import shutil

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.decomposition import LatentDirichletAllocation

from core.data.groups import groups_of
from core.errors import InputError
from core.model import Context
from core.runs.run import StoredRun
from core.tasks.topics.cleaning import without_markup
from core.tasks.topics.factorisation import suggested
from core.tasks.topics.metrics import coherence, diversity
from tests.fixtures import TOPICS, fit, read, write_csv, write_lines

WORDS = [f"{a}o{b}x" for a in "bcdfghjk" for b in "bcdfghjklmnpqrt"]


@pytest.fixture
def planted(tmp_path):
    """Five topics that overlap, mixed in each of 400 documents."""
    rng = np.random.default_rng(0)
    topics, shares = rng.dirichlet([0.08] * len(WORDS), 5), rng.dirichlet([0.2] * 5, 400)
    lines = (" ".join(rng.choice(WORDS, 60, p=own @ topics)) for own in shares)
    values = {"topics": 5, "max_share": 1, "min_count": 1}
    return read("topics", write_lines(tmp_path / "t.txt", lines), values=values), topics, shares


@pytest.mark.parametrize("key", ["lda", "plsa"])
def test_planted_topics_and_shares_are_recovered(key, planted):
    data, topics, shares = planted
    steps = []
    model = fit("topics", key, data, Context(report=steps.append))
    true = topics[:, [WORDS.index(word) for word in data.lexicon.spellings]]
    found = model.weights / model.weights.sum(axis=1, keepdims=True)
    distances = np.abs(true[:, None] - found).sum(axis=2) / 2
    assert distances.min(axis=1).max() < 0.08
    assert (
        np.abs(model.shares(data.term_counts)[:, distances.argmin(axis=1)] - shares).mean() < 0.04
    )
    assert steps[-1].loss < steps[0].loss


def test_lda_infers_shares_as_scikit_learn_does(planted):
    data = planted[0]
    ours, theirs = (
        fit("topics", "lda", data),
        LatentDirichletAllocation(5, doc_topic_prior=0.1, max_iter=1),
    )
    theirs.fit(data.term_counts).exp_dirichlet_component_ = ours.beta()
    without_prior = (theirs.transform(data.term_counts) * (60 + 0.5) - 0.1) / 60
    assert np.abs(ours.shares(data.term_counts) - without_prior).mean() < 0.002


@pytest.mark.parametrize("count", [3, 6])
def test_the_planted_number_is_suggested(count, tmp_path):
    rng = np.random.default_rng(0)
    lines = (" ".join(rng.choice(WORDS[n % count * 12 :][:12], 15)) for n in range(300))
    assert read("topics", write_lines(tmp_path / "t.txt", lines)).topics == count


def test_a_late_lucky_trial_does_not_raise_the_suggestion():
    trials = pd.DataFrame({"topics": [2, 4, 8, 16, 32], "coherence": [0.1, 0.3, 0.28, 0.2, 0.29]})
    assert suggested(trials.assign(diversity=1)) == 8


def test_coherence_and_diversity_are_those_worked_out_on_paper():
    counts = sparse.csr_array(np.array([[1, 2, 0, 1], [1, 1, 0, 0], [0, 0, 1, 1], [0, 0, 3, 0]]))
    top = np.array([[0, 1], [0, 2], [0, 3]])
    assert coherence(top, counts).tolist() == pytest.approx([1, -1 / 3, 0])
    assert diversity(top) == 0.5


def test_markup_is_no_subject():
    (text,) = without_markup(['&lt;a href="x"&gt;Oil&lt;/a&gt; at www.x.org/y, 2 < 3 quot;up'])
    assert text.split() == ["Oil", "at", "2", "<", "3", "up"]


def test_too_little_text_is_refused(tmp_path):
    with pytest.raises(InputError, match="only 2 passages"):
        read("topics", write_lines(tmp_path / "t.txt", ["red apple", "blue sky"]))


@pytest.fixture
def run(runs, tmp_path):
    return StoredRun(shutil.copytree(runs["topics"].folder, tmp_path / "run"))


def test_a_name_follows_its_words_into_other_models_and_exports(run, tmp_path):
    trained = run.results("lda")
    fruit = next(n for n, own in enumerate(trained.top_words()) if own[0] in TOPICS["fruit"])
    trained.rename(fruit, "Orchard")
    assert run.results("plsa").ask("pear plum").rows[0][0] == "Orchard"
    run.export(tmp_path / "shares.csv", "lda", "shares")
    table = pd.read_csv(tmp_path / "shares.csv")
    assert ((table["topic"] == "Orchard") == (table["label"] == "fruit")).all()
    assert trained.shares_by("label").loc["fruit", "Orchard"] > 0.95


def test_applying_keeps_every_row_and_column(runs, tmp_path):
    rows = [("id", "text"), ("0017", "pear plum"), ("0017", ""), ("9", "zzyzx"), ("9", "crow")]
    with pytest.warns(UserWarning, match="2 texts with no known word"):
        table = runs["topics"].apply(write_csv(tmp_path / "new.csv", rows))
    assert table["id"].tolist() == ["0017", "0017", "9", "9"]
    assert table.filter(like="topic_").sum(axis=1).tolist() == pytest.approx([1, 0, 0, 1], abs=1e-4)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["3 May 2021", "2019-01-02", ""], ["2021", "2019", "(empty)"]),
        (["2019-01-02", "2020-03-04"] * 9 + ["unknown"], ["2019", "2020"] * 9 + ["(others)"]),
        (["2019-01-02", "2019-01-31", "2019-03-04"], ["2019-01", "2019-01", "2019-03"]),
        (["1/13/20", "2/1/21"], ["2020", "2021"]),
        (["20180101", "20190301"], ["2018", "2019"]),
        (["2021", "1999"], ["2021", "1999"]),
        (
            [str(1500 + n) for n in range(200)],
            [f"{1500 + n // 20 * 20} to {1519 + n // 20 * 20}" for n in range(200)],
        ),
        (["Sport", "sport", "Sport", "Art"], ["Sport", "Sport", "Sport", "Art"]),
        (list(map(str, range(100))), [f"{n // 10 * 10} to {n // 10 * 10 + 9}" for n in range(100)]),
    ],
)
def test_values_are_grouped(cells, expected):
    assert groups_of(pd.Series(cells)).tolist() == expected
