from core.tasks.contract import Inputs
from tests import fixtures
from tests.harness import Harness, as_numbers

HARNESS = Harness(
    lambda folder, needs: Inputs((fixtures.pairs_file(folder),)),
    lambda model, data, texts: as_numbers(model.translate([text[:200] for text in texts])),
    lambda model, metrics: metrics["exact_match"] > 0.7,
    larger={"epochs": 12, "dropout": 0},
)
