from core.tasks.contract import Inputs
from core.tasks.spec import Need
from tests import fixtures
from tests.harness import Harness


def _inputs(folder, needs):
    if Need.UNLABELLED not in needs:
        return Inputs((fixtures.labelled_file(folder),))
    rows = [(text, label * (n < 6)) for n, (text, label) in enumerate(fixtures.topic_rows(seed=1))]
    few = fixtures.write_csv(folder / "few.csv", [("text", "label"), *rows])
    return Inputs((few,), test=(fixtures.labelled_file(folder),))


HARNESS = Harness(
    _inputs,
    lambda model, data, texts: model.predict_proba(texts),
    lambda model, metrics: metrics["accuracy"] > 0.9,  # Chance gives a third.
    explain=lambda model, text: model.explain(text, model.labels[0]),
    larger={"epochs": 14, "filters": 24},
)
