"""The names of what `evidence` finds, in its order. Pages read them without importing numba."""

FEATURES = (
    "bias",
    "cosine",
    "rarest shared",
    "shared rarity",
    "both named",  # Each has a rare term, so a lack of shared ones speaks against them.
    "has code",
    "same barcode",
    "same seller",
    "sellers",  # The log of the larger group's number of them.
    "sizes conflict",
    "columns conflict",
    "alike code",
    "variant words",
    "like swap",  # Of two terms with one shape.
    "spare edition",
    "words conflict",  # Each side has one that the other lacks.
    "numbers conflict",
    "codes conflict",
    "spare word",  # Either side has one that the other lacks.
    "spare number",
    "spare code",
    "price gap",
)
NAMED = 0.4  # A shared term this rare and this agreed on names a product.
