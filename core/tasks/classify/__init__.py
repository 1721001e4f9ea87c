"""Text classifiers, compared on one split.

`data` puts `reading`, `splits` and an earlier run's `review` together. A model never sees all of
it: `training` hands it one fold's `TrainingData`. `results` answers questions about a finished run.
"""
