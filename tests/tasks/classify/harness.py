from core.tasks.classify.model import predict
from core.tasks.contract import Inputs
from tests import fixtures
from tests.harness import Harness

HARNESS = Harness(
    lambda folder, needs: Inputs((fixtures.labelled_file(folder),)),
    lambda model, data, texts: predict(model, texts)[0],
    lambda model, metrics: metrics["accuracy"] > 0.9,  # Chance gives a third.
    explain=lambda model, text: model.explain(text, model.labels[0]),
    larger={"epochs": 14, "filters": 24},
)
