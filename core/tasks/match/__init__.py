"""Finding the records in some tables, or in one, that describe the same product.

Each sub-package imports only those above it:

- `records` holds the tables, and parses their words, codes, sizes and barcodes.
- `features` finds candidate pairs by blocking, and compares them. All models share this work.
- `grouping` merges many sellers' offers into products, with no pairs to compare first.
- `reading` turns a user's files into records, and `labels` reads what people said of them.
- `models` score pairs, after training on what `data.py` has gathered and split.
- `resolution` turns the scores into verdicts, by one assignment over the whole tables.
- `review` resolves a finished run's stored scores afresh, so a decision shows at once.
- `market` has a finished run's products: their prices, their review and what has changed.
"""
