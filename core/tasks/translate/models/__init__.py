"""The translators that the catalogue lists, and their parts."""
