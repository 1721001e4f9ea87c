"""The columns that a classifier adds to a new file."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from core.errors import Notices, counted, some_of
from core.tasks.classify.label_sets import cells_of
from core.tasks.classify.model import Classifier, EmbeddingClassifier
from core.tasks.classify.models.blend import Blend
from core.tasks.classify.new_files.new_classes import possible_classes
from core.tasks.classify.predictions import Cutoff


def label_texts(
    model: Classifier,
    texts: Sequence[str],
    cutoff: Cutoff | None,
    keeps_unfamiliar: bool,
    notices: Notices,
) -> dict[str, np.ndarray]:
    logits, familiarity = model.predict(texts)
    given, is_read = model.decoder.decide(logits), np.isfinite(familiarity)
    is_unfamiliar = is_read & model.rejection.rejects(logits, familiarity) & (not keeps_unfamiliar)
    is_labelled = is_sure = is_read & ~is_unfamiliar
    confidence = np.where(is_labelled, model.decoder.confidence(logits, given).round(4), np.nan)
    predicted = np.where(is_labelled, cells_of(given, model.labels), "")
    added = {"predicted": predicted, "confidence": confidence}

    if blank := texts.count(""):
        notices.notes.append(f"{counted(blank, 'row')} without text got no label.")
    outcome = "got no label, and a 1 in needs_review"
    if unknown := int((~is_read).sum()) - blank:
        notices.warnings.append(f"{counted(unknown, 'text')} with no known word {outcome}.")
    if unlike := int(is_unfamiliar.sum()):
        notices.notes.append(f"{counted(unlike, 'text')} unlike any in training {outcome}.")
    if cutoff:
        is_sure = confidence >= cutoff.confidence
        left = f"In this file {(~is_sure).sum():,} of {len(texts):,} are left for review."
        notices.notes.append(f"{cutoff} {left}")
    if cutoff or unknown or unlike:
        added["needs_review"] = (~is_sure).astype(int)

    strangers = np.flatnonzero(~is_labelled & np.array(list(map(bool, texts))))
    judge = model.members[model.judge] if isinstance(model, Blend) else model
    embed = judge.subjects if isinstance(judge, EmbeddingClassifier) else None
    if any(groups := possible_classes([texts[n] for n in strangers.tolist()], embed)):
        added["possible_class"] = np.full(len(texts), "", object)
        added["possible_class"][strangers] = groups
        named = some_of(f"“{name}”" for name, _ in Counter(filter(None, groups)).most_common())
        notices.notes.append(f"Some of the texts with no label may be new classes: {named}.")
    return added
