"""The classification task and its models, as data."""

from typing import TYPE_CHECKING

from core.tasks.classify.catalogue.classical import CLASSICAL, SHALLOW
from core.tasks.classify.catalogue.convolutional import CAPSULES, CONVOLUTIONAL
from core.tasks.classify.catalogue.few_labels import FEW_LABELS
from core.tasks.classify.catalogue.pretrained import PRETRAINED
from core.tasks.classify.catalogue.recurrent import DOCUMENTS, RECURRENT, RECURSIVE
from core.tasks.classify.catalogue.rows import ClassifierSpec
from core.tasks.classify.options import ClassifierOptions
from core.tasks.classify.settings import LABELS, ClassifySettings
from core.tasks.spec import TEST, VALID, Metric, TaskSpec

if TYPE_CHECKING:
    from core.tasks.classify.model import Classifier

__all__ = ["BASELINE", "CLASSIFY", "ENCODER", "ClassifierSpec"]

BASELINE, ENCODER = "majority", "encoder"
ACCURACY = Metric("accuracy", "Accuracy")

CLASSIFY: "TaskSpec[ClassifySettings, ClassifierOptions, Classifier]" = TaskSpec(
    key="classify",
    title="Classifiers",
    summary="Label your texts, compare classifiers on them, and label a new file.",
    files_help="Give a table with a column of texts, and a column of labels or the classes' names.",
    scores_help=(
        "Every model is scored on the same held-out texts, with 95% intervals. Macro F1 weighs "
        "rare classes as much as common ones, and picks the best where classes are lopsided or a "
        "text has several labels; accuracy then needs all of a text's labels right. Ratings are "
        "ranked by their mean error. A p above 0.05 means that a paired test cannot tell the model "
        "from the best. "
        "The held-out texts also pick the winner, so the top score is "
        "slightly flattering; a test file gives one that is not."
    ),
    file_roles=(VALID, TEST, LABELS),
    file_roles_title="Validation, test and queue files",
    has_annotations=True,
    settings=ClassifySettings,
    metrics=(
        ACCURACY,
        Metric("macro_f1", "Macro F1"),
        Metric("micro_f1", "Micro F1"),
        Metric("mean_error", "Mean error", is_share=False, higher_is_better=False),
        Metric("within_one", "Within one"),
        Metric("p_value", "p against the best", is_share=False),
    ),
    ranked_by=(ACCURACY,),
    implementation="core.tasks.classify.labelling.choice:ClassifyOrLabel",
    results="core.tasks.classify.results:ClassifyResults",
    bytes_per_unit=90,
    models=(
        *(*CLASSICAL, *SHALLOW, *CONVOLUTIONAL, *RECURRENT),
        *(*DOCUMENTS, *CAPSULES, *RECURSIVE, *PRETRAINED, *FEW_LABELS),
    ),
    presets={
        "quick": (BASELINE, "naive-bayes", "svm", "nbsvm"),
        "thorough": (
            *(BASELINE, "svm", "nbsvm", "fasttext", "kim-cnn", "bilstm", "han", "capsules"),
            *("recursive", "encoder", "fine-tuned", "blend"),
        ),
    },
)
