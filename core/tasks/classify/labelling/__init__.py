"""Classifying from few labels or none: named classes, a queue of texts, and a random audit.

`choice` decides whether a run is of this kind. `answers` replays what the user has said, `learning`
fits a model to that, and `loop` does so in the background. `results` is all that a page sees.
"""
