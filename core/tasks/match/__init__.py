"""Finding the records in two tables, or in one, that describe the same product.

Each sub-package imports only those above it:

- `records` holds the tables, and parses their words, codes, sizes and barcodes.
- `features` finds candidate pairs by blocking, and compares them. All models share this work.
- `reading` turns a user's files into records, and `labels` reads what people said of pairs.
- `models` score pairs, after training on what `data.py` has gathered and split.
- `resolution` turns the scores into verdicts, by one assignment over the whole tables.
- `review` resolves a finished run's stored scores afresh, so a decision shows at once.
"""
