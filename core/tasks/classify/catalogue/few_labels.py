"""The model that learns from the classes' names and from unlabelled texts."""

from core.tasks.classify.catalogue.rows import ClassifierSpec

FEW_LABELS: list[ClassifierSpec] = []
