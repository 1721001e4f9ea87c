"""The tabs of a run whose models learnt from labelled texts."""

from functools import partial

from core.tasks.classify.results import ClassifyResults
from pages.views.classify import answers, comparison
from pages.views.classify.wrong_labels import wrong_labels
from pages.widgets.corpus.concordance import concordance
from pages.widgets.corpus.keyness import EACH_GROUP, TWO_SIDES, keyness
from pages.widgets.corpus.links import CONCORDANCE
from pages.widgets.maps.controls import show_map
from pages.widgets.task_page import View

TABS: dict[str, View[ClassifyResults]] = {
    "Try a text": answers.try_text,
    "Map": partial(
        show_map,
        advice="Only held-out texts have a prediction: crosses are wrong, and rings unsure.",
    ),
    "Class words": partial(keyness, views=(EACH_GROUP, TWO_SIDES)),
    CONCORDANCE: concordance,
    "Confusion": comparison.confusion,
    "Wrong labels": wrong_labels,
    "Models": comparison.compare,
    "Disagreements": comparison.disagreements,
}
