"""Language models: scoring text, continuing it, and what they learn of spelling."""
