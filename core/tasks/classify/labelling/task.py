"""Training from few labels: the texts are embedded, and the model is scored on real labels only."""

import numpy as np
import pandas as pd

from core.model import Context
from core.tasks.classify.catalogue import ClassifierSpec
from core.tasks.classify.decoders import OneClass
from core.tasks.classify.label_sets import NO_LABEL, indicators
from core.tasks.classify.labelling.audit import Accuracy
from core.tasks.classify.labelling.data import LabellingData, collect, labelling_data
from core.tasks.classify.labelling.model import PartlyLabelled, Supervision
from core.tasks.classify.metrics import Scores
from core.tasks.classify.model import Classifier
from core.tasks.classify.options import ClassifierOptions
from core.tasks.classify.settings import ClassifySettings
from core.tasks.contract import Evaluation, Inputs, Task
from core.text.tokenizer import Tokenizer


class LabellingTask(Task[ClassifySettings, LabellingData, ClassifierOptions, Classifier]):
    def read(self, inputs: Inputs) -> LabellingData:
        return labelling_data(collect(inputs, self.settings), inputs, self.settings)

    def tables(self, data: LabellingData) -> dict[str, pd.DataFrame]:
        return data.tables

    def fit(
        self,
        spec: ClassifierSpec,
        data: LabellingData,
        options: ClassifierOptions,
        context: Context,
    ) -> Classifier:
        training = PartlyLabelled.of(
            data.texts,
            Supervision.of(data.answers),
            data.audit.held_out(data.answers),
            data.test["text"].tolist(),
            Tokenizer(self.settings.tokenizer),
        )
        model = spec.load().fit(training, options, context)
        unknown = "Its accuracy on these texts is unknown until some of the queue is labelled."
        context.notes.append(str(_audited(model, data) or unknown))
        return model

    def evaluate(self, model: Classifier, data: LabellingData) -> Evaluation:
        metrics = accuracy.metrics() if (accuracy := _audited(model, data)) else {}
        test_metrics = {}
        if len(test := data.test):
            labels = [*data.answers.classes, NO_LABEL]
            cells = test["label"].tolist(), _guesses(model, test["text"].tolist())
            true, given = (indicators(own, labels, are_sets=False) for own in cells)
            test_metrics = Scores(true, given, np.asarray(test["key"]), OneClass(labels)).metrics()
        return Evaluation(metrics, test_metrics)


def _audited(model: Classifier, data: LabellingData) -> Accuracy | None:
    if not (truth := data.answers.for_audit):
        return None
    return Accuracy.of(list(truth.values()), _guesses(model, [data.texts[key] for key in truth]))


def _guesses(model: Classifier, texts: list[str]) -> list[str]:
    return [model.labels[n] for n in model.decision_function(texts).argmax(axis=1)]
