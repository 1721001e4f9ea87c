"""The tabs of a run that is still being labelled."""

from functools import partial

from core.tasks.classify.labelling.results import LabellingResults
from pages.views.classify.labelling import answers, classes, progress, queue
from pages.views.classify.labelling.take_away import take_away
from pages.views.classify.labelling.trying import try_text
from pages.widgets.corpus.concordance import concordance
from pages.widgets.corpus.keyness import EACH_GROUP, TWO_SIDES, keyness
from pages.widgets.corpus.links import CONCORDANCE
from pages.widgets.maps.controls import show_map
from pages.widgets.task_page import Layout

LABELLING = Layout(
    LabellingResults,
    progress.headline,
    {
        "Label": queue.label_texts,
        "Classes": classes.classes,
        "Progress": progress.progress,
        "Your answers": answers.answers,
        "Try a text": try_text,
        "Map": partial(show_map, advice="A text's class is your label, or else the guess."),
        "Class words": partial(keyness, views=(EACH_GROUP, TWO_SIDES)),
        CONCORDANCE: concordance,
    },
    take_away,
)
