from itertools import product

from core.tasks.contract import Inputs
from core.tasks.spec import Need
from tests import fixtures
from tests.harness import Harness, as_numbers


def _inputs(folder, needs):
    """A pretrained model sees word pieces and not letters, so it gets words to turn round."""
    if Need.DOWNLOAD not in needs:
        return Inputs((fixtures.pairs_file(folder),))
    words = product(fixtures.TOPICS["fruit"], fixtures.TOPICS["tools"])
    rows = [("source", "target"), *((f"{a} {b}", f"{b}, {a}") for a, b in words)]
    return Inputs((fixtures.write_csv(folder / "words.csv", rows),))


HARNESS = Harness(
    _inputs,
    lambda model, data, texts: as_numbers(model.translate([text[:200] for text in texts])),
    lambda model, metrics: metrics["exact_match"] > 0.7,
    larger={"epochs": 12, "dropout": 0},
)
