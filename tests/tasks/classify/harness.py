from core.tasks.contract import Inputs
from tests import fixtures
from tests.harness import Harness

HARNESS = Harness(
    lambda folder, needs: Inputs((fixtures.labelled_file(folder),)),
    lambda model, data, texts: model.predict_proba(texts),
    lambda model, metrics: metrics["accuracy"] > 0.9,  # Chance gives a third.
    explain=lambda model, text: model.explain(text, model.labels[0]),
    larger={"epochs": 14, "filters": 24},
)
