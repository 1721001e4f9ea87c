"""Time and memory on generated catalogues with no labels, beside Splink."""

import random
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from string import ascii_uppercase
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks.match.catalogues import Catalogues, matches_of, precision_recall_f1, shuffled
from benchmarks.match.peer import run_splink
from benchmarks.measure import RUNS, print_header, print_row, train

SIZE = 100_000
OVERLAP = 0.7
_COLOURS = "black white silver red blue green".split()
_UNITS = "cm mm ml GB W kg".split()


class Product(NamedTuple):
    brand: str
    words: list[str]
    code: str
    colour: str
    size: str
    blurb: list[str]
    price: float


def main(scratch: Path) -> None:
    catalogues, rows = generate(SIZE, scratch), defaultdict(list)
    for number in RUNS:
        ours, _ = train(run := scratch / str(number), "match", *catalogues.files)
        peer = run_splink(catalogues.files, scratch)
        for by, cost, found in (
            ("Wordbench", ours, matches_of(run)),
            ("Splink", peer.measured, peer.matches[0.5]),
        ):
            f1 = precision_recall_f1(found, catalogues.truth)[2]
            rows[by].append((cost.seconds, cost.megabytes, f1))
    print_header("By", "Seconds", "Peak MB", "F1")
    for by, own in rows.items():
        print_row(by, *np.median(own, axis=0))


def generate(size: int, folder: Path) -> Catalogues:
    rng, shared = random.Random(size), int(OVERLAP * size)
    products = list(islice(_products(rng), 2 * size - shared))
    rng.shuffle(products)
    left = [(f"L{n}", *_in_a_shop(products[n], rng)) for n in range(size)]
    right = [
        (f"R{n}", *_at_a_supplier(products[n], rng)) for n in range(size - shared, len(products))
    ]
    files = [folder / "shop.csv", folder / "supplier.csv"]
    for rows, file in zip((left, right), files, strict=True):
        table = pd.DataFrame(rows, columns=["id", "name", "description", "price"])
        shuffled(table, file, len(file.name))
    return Catalogues(files, {(f"L{n}", f"R{n}") for n in range(size - shared, size)})


def _products(rng: random.Random) -> Iterator[Product]:
    """Generate products in families that differ only in size, colour and the end of the code."""
    syllables = [c + v for c in "bdfgklmnprstvz" for v in "aeiou"]
    words = ["".join(rng.choices(syllables, k=rng.randint(2, 4))) for _ in range(21_000)]

    def zipf(among: list[str]) -> str:
        return among[int(len(among) ** rng.random()) - 1]

    brands, words = words[:1_000], words[1_000:]
    while True:
        brand, name = zipf(brands).title(), [zipf(words) for _ in range(rng.randint(3, 6))]
        series, number = "".join(rng.choices(ascii_uppercase, k=3)), rng.randint(100, 9_000)
        blurb, unit = [zipf(words) for _ in range(rng.randint(10, 30))], rng.choice(_UNITS)
        price = rng.lognormvariate(4, 1)
        for variant in range(rng.randint(1, 5)):
            code, size = f"{series}-{number + variant}", f"{8 * (variant + 1)} {unit}"
            colour = rng.choice(_COLOURS)
            yield Product(brand, name, code, colour, size, blurb, price * 1.1**variant)


def _in_a_shop(product: Product, rng: random.Random) -> tuple[str, str, str]:
    name = [product.brand, *product.words, product.size, product.colour, "-", product.code]
    return " ".join(name), " ".join(product.blurb), f"${product.price * rng.uniform(1.2, 1.5):,.2f}"


def _at_a_supplier(product: Product, rng: random.Random) -> tuple[str, str, str]:
    """Words are dropped, cut short and moved, and three in ten have no code."""
    words = [w[:5] if rng.random() < 0.15 else w for w in product.words if rng.random() < 0.85]
    words += [product.size.replace(" ", ""), *[product.colour] * (rng.random() < 0.6)]
    words += [product.code.replace("-", "")] * (rng.random() < 0.7)
    name = " ".join([product.brand, *rng.sample(words, len(words))]).upper()
    return name, " ".join(rng.sample(product.blurb, 5)), f"{product.price:.2f}"
