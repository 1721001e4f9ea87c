from core.tasks.contract import Inputs
from tests import fixtures
from tests.harness import Harness, as_numbers

HARNESS = Harness(
    lambda folder, needs: Inputs((fixtures.conll_file(folder),)),
    lambda model, data, texts: as_numbers(model.tag([text.split() for text in texts])),
    lambda model, metrics: metrics["span_f1"] > 0.9,  # Without context, about 0.6.
    shades=lambda model, data, texts: model.network(*model.inputs([texts[0].split()])).detach(),
    larger={"epochs": 12, "learning_rate": 0.02, "dropout": 0.1, "word_dropout": 0.05},
)
