"""Text classifiers, compared on one split.

`columns` → `labels` → `repeats` and `templates` → `splitting` make the `data`, with the split and
the `corrections` of any `earlier` run. A model never sees that: `trials` hands it a `Lesson`, which
holds one fold's training rows, and does the tuning, folds, calibration and blending for every model
alike. Networks do not stop early, since the held-out rows that would choose the epoch also give the
score. A `Memo` shares what no label enters into among all of them. `results`, `review` and
`labelling` work with a finished run.

A network only composes its pooler, in `models.architectures`; a variant is a catalogue row with
other defaults. Encoders run through transformers directly, because the frozen one needs its inner
layers and can skip its last.
"""
