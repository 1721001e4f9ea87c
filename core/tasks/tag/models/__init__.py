"""The taggers that the catalogue lists."""
