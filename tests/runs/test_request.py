import pytest

from core.errors import InputError
from core.runs.manifest import Manifest
from core.runs.ranking import best_model
from core.runs.request import Request
from core.tasks.catalogue import TASKS
from core.tasks.contract import Inputs
from tests import fixtures


def plan(tmp_path, models=(), **values):
    inputs = Inputs((fixtures.labelled_file(tmp_path),))
    request = Request(task="classify", inputs=inputs, models=models, values=values)
    request.check()
    return request.plan(request.open_task().read(inputs))


def test_a_bare_name_goes_to_every_model_that_has_it_unless_one_has_its_own(tmp_path):
    options = plan(tmp_path, ("kim-cnn", "bilstm"), **{"bilstm.epochs": "2", "epochs": "3"})
    assert (options["kim-cnn"].epochs, options["bilstm"].epochs) == (3, 2)


def test_a_preset_names_the_models_and_a_blend_comes_last(tmp_path):
    assert list(plan(tmp_path, preset="quick")) == ["majority", "naive-bayes", "svm", "nbsvm"]
    assert list(plan(tmp_path, ("blend", "svm"))) == ["svm", "blend"]
    families = {model.key: model.family for model in TASKS["classify"].models}
    assert set(map(families.get, plan(tmp_path, preset="thorough"))) == set(families.values()) - {
        "Few labels"
    }


@pytest.mark.parametrize(
    ("models", "values", "message"),
    [
        (("nbsmv",), {}, "Did you mean “nbsvm”"),
        ((), {"epoch": 1}, "Did you mean “epochs”"),
        (("nbsvm",), {"epochs": 1}, "no setting or option “epochs”"),
        (("nbsvm",), {"bilstm.epochs": 1}, "Add --model bilstm"),
        ((), {"seed": "-1"}, "seed=-1: the value should be greater than or equal to 0"),
    ],
)
def test_a_mistake_is_refused_with_its_remedy(tmp_path, models, values, message):
    with pytest.raises(InputError, match=message):
        plan(tmp_path, models, **values)


def test_a_model_that_needs_labels_says_so(tmp_path):
    data = fixtures.read("match", *fixtures.product_files(tmp_path)[:2])
    with pytest.raises(InputError, match="magellan: it needs labelled examples"):
        fixtures.fit("match", "magellan", data)


def test_best_is_decided_on_validation_and_never_on_the_test_file():
    def best(metrics, test_metrics):
        manifest = Manifest(name="", task="classify", models=list(metrics), metrics=metrics)
        manifest.test_metrics = test_metrics
        return best_model(TASKS["classify"], manifest)

    low, high = {"accuracy": 0.5}, {"accuracy": 0.9}
    assert best({"nbsvm": low, "bilstm": high}, {"nbsvm": high, "bilstm": low}) == "bilstm"
    assert best({"bilstm": {}, "majority": {}, "nbsvm": {}}, {"bilstm": high}) == "nbsvm"


def test_a_model_from_before_a_metric_was_added_can_still_be_best():
    metrics = {"lsa": {"coherence": 0.2}, "plsa": {"coherence": 0.1, "quality": 0.1}}
    manifest = Manifest(name="resumed", task="topics", models=list(metrics), metrics=metrics)
    assert best_model(TASKS["topics"], manifest) == "lsa"
