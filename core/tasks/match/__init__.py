"""Finding the records in two tables, or in one, that describe the same product.

`records` → `products` (words, codes, sizes) → `candidates` → `alignment` → `evidence` → a scorer of
pairs → the `resolver`, which sees each record's rivals in the whole tables. What is derived from a
pair of tables is computed once and shared by every model.

A run stores scores, and no verdicts. `outcome` resolves them afresh from the policy and the
journal, so a decision or a new threshold shows at once in every pile and export. A decision names
its records by hashes of their text, so it outlives their ids.
"""
