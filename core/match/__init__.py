"""Finding the records in two tables, or in one, that describe the same product."""
