"""The classifiers' page."""

from core.tasks.classify.catalogue import CLASSIFY
from core.tasks.classify.results import ClassifyResults
from pages.views.classify.answers import headline
from pages.views.classify.classes import class_choices
from pages.views.classify.labelling.layout import LABELLING
from pages.views.classify.labelling.naming import ask_for_classes
from pages.views.classify.new_files import take_away
from pages.views.classify.tabs import TABS
from pages.widgets.task_page import task_page

task_page(
    CLASSIFY,
    ClassifyResults,
    before_preview=ask_for_classes,
    before_training=class_choices,
    headline=headline,
    tabs=TABS,
    take_away=take_away,
    others=[LABELLING],
)
