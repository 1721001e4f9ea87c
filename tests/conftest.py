import os
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace

import pytest

import core
from core.compute.device import pick_device
from core.runs.jobs import Job
from core.runs.worker import work
from tests import fixtures

_IN_A_WORKER = Job._supervise


def pytest_configure(config):
    """Tests that run side by side each get one thread, or they would fight for the cores."""
    if getattr(config.option, "numprocesses", None):
        os.environ.update(dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1"))


@pytest.fixture(autouse=True)
def isolated_settings(monkeypatch, tmp_path, request):
    if request.node.get_closest_marker("worker"):
        monkeypatch.setattr(Job, "_supervise", _IN_A_WORKER)
    monkeypatch.setenv("WORDBENCH_HOSTED", "false")
    monkeypatch.setenv("WORDBENCH_PREPARE_SAMPLES", "false")
    monkeypatch.setenv("WORDBENCH_HOME", str(tmp_path / "home"))
    if not request.node.get_closest_marker("download"):  # A model is fetched only once.
        monkeypatch.setenv("WORDBENCH_CACHE", str(tmp_path / "cache"))


@pytest.fixture(autouse=True, scope="module")
def jobs_in_this_process(request):
    """A new worker spends seconds on imports, so only modules that are about it start one."""

    def supervise(job, watch):
        outcome = work(job)
        watch(job.progress())
        return outcome

    with pytest.MonkeyPatch.context() as patch:
        if not any(map(request.node.get_closest_marker, ("worker", "browser", "data"))):
            patch.setattr(Job, "_supervise", supervise)
        yield


@pytest.fixture(params=["imitated", pytest.param("real", marks=pytest.mark.gpu)])
def gpu(request, monkeypatch):
    """A device to train on, and the context in which it works."""
    if request.param == "real":
        if (device := pick_device("auto")) == "cpu":
            pytest.skip("there is no GPU")
        return SimpleNamespace(device=device, mode=nullcontext(), is_imitated=False)
    import torch

    from tests.imitation_gpu import ImitationGpu

    monkeypatch.setattr(core.model, "pick_device", lambda choice: choice)
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda **_: False)
    return SimpleNamespace(device="cuda", mode=ImitationGpu(), is_imitated=True)


@pytest.fixture(scope="session")
def require():
    """Skips for want of something, except in CI, where everything must be there."""

    def check(is_present, reason):
        if not is_present:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)

    return check


@pytest.fixture(scope="session")
def public_data(require):
    default = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("WORDBENCH_DATA", default)).resolve()
    require(folder.is_dir(), "the public data is absent: set WORDBENCH_DATA")
    return folder


@pytest.fixture(scope="session")
def runs(tmp_path_factory):
    """A finished run of each task, trained on first use. Tests must not alter it."""
    folder = tmp_path_factory.mktemp("runs")
    left, right, pairs = fixtures.product_files(folder)
    corpus, labelled = fixtures.corpus_file(folder), fixtures.labelled_file(folder)
    matchers = [model["key"] for model in core.models("match")]
    classifiers = ["majority", "naive-bayes", "nbsvm", "bilstm", "blend"]
    searched = fixtures.search_inputs(folder).by_role()
    rankers = ["bm25", "query-likelihood", "pagerank", "lsa", "ltr-pairwise"]
    arguments = {
        "search": (searched.pop("files"), searched | {"models": rankers}, {"features": "offline"}),
        "tag": (
            tagged := fixtures.conll_file(folder),
            {"test": tagged, "models": ["most-frequent", "bilstm-crf", "cnn"]},
            {"epochs": 8, "hidden": 32, "learning_rate": 0.02, "dropout": 0.1},
        ),
        "translate": (
            fixtures.pairs_file(folder),
            {"models": ["copy", "attention", "seq2seq", "reinforce"]},
            {"attention.epochs": 12, "seq2seq.epochs": 2, "hidden": 48, "layers": 1, "dropout": 0},
        ),
        "corpus": (fixtures.dated_file(folder), {}, {}),
        "topics": (labelled, {"models": ["lda", "plsa", "lsa"]}, {"topics": 3}),
        "vectors": (corpus, {"models": ["skipgram", "ppmi"]}, {"sample": 0, "epochs": 5}),
        "lm": (
            corpus,
            {"test": corpus, "models": ["char-lstm", "kneser-ney", "word-lstm", "letter-lstm"]},
            {"epochs": 2, "hidden": 32, "filters": 4},
        ),
        "classify": (
            labelled,
            {"models": classifiers},
            {"epochs": 3, "dimensions": 16, "embeddings": "random"},
        ),
        "match": (
            [left, right],
            {"labels": pairs, "test": pairs, "models": matchers},
            {"epochs": 6},
        ),
    }

    class Runs(dict):
        def __missing__(self, task):
            files, roles, options = arguments[task]
            options |= {"threads": 1}
            self[task] = core.train(task, files, out=folder / task, options=options, **roles)
            return self[task]

    return Runs()
