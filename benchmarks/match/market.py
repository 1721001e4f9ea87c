"""A generated market: products in families of variants, and sellers who each write in a way."""

import random
from collections.abc import Iterator
from string import ascii_uppercase
from typing import NamedTuple

import pandas as pd

_SYLLABLES = [c + v for c in "bdfgklmnprstvz" for v in "aeiou"]
_UNITS = (("ml", "l", "Liter"), ("g", "kg", "Kilo"))
_PACKS = "{}er Pack", "lot de {}", "{} pezzi", "pack of {}", "{} uds", "{} szt."
_AMOUNTS = 250, 330, 500, 750, 1000, 1500, 2000


class Product(NamedTuple):
    number: int
    brand: str
    words: list[str]
    code: str  # Half of the families have none.
    option: str  # A made-up colour, flavour or size, so that no list of words can know it.
    amount: tuple[int, tuple[str, ...]] | None
    pack: int
    category: str
    price: float


class Seller(NamedTuple):
    name: str
    slogan: list[str]
    gives_codes: float
    code_gap: str
    drops: float
    has_commas: bool
    pack: str
    markup: float


def offers(count: int, sellers: int, each: float, seed: int = 0) -> pd.DataFrame:
    """Return shuffled offers with their true `product`, which has about `each` of them."""
    rng = random.Random(seed)
    words = list(dict.fromkeys(_word(rng) for _ in range(max(count // 30, 1500))))
    shops = [_seller(number, words, rng) for number in range(sellers)]
    rows: list[tuple[str, str, str, str, int]] = []
    for product in _products(words, rng):
        for shop in rng.sample(shops, min(1 + int(rng.expovariate(1 / (each - 0.5))), sellers)):
            price = f"{product.price * shop.markup * rng.lognormvariate(0, 0.08):.2f}"
            title = _title(product, shop, words, rng)
            rows.append((shop.name, title, product.category, price, product.number))
        if len(rows) >= count:
            break
    table = pd.DataFrame(rows[:count], columns=["seller", "title", "category", "price", "product"])
    return table.sample(frac=1, random_state=seed, ignore_index=True).reset_index(names="id")


def _word(rng: random.Random) -> str:
    return "".join(rng.choices(_SYLLABLES, k=rng.randint(2, 4)))


def _zipf(among: list[str], rng: random.Random) -> str:
    return among[int(len(among) ** rng.random()) - 1]


def _seller(number: int, words: list[str], rng: random.Random) -> Seller:
    slogan, gap = rng.sample(words, rng.choice([0, 0, 1, 3])), rng.choice(["-", "", " "])
    habits = rng.uniform(0.2, 1), gap, rng.uniform(0, 0.25), rng.random() < 0.5
    return Seller(f"Shop {number}", slogan, *habits, rng.choice(_PACKS), rng.uniform(0.9, 1.2))


def _products(words: list[str], rng: random.Random) -> Iterator[Product]:
    brands, number = [_word(rng).title() for _ in range(len(words) // 20)], 0
    palettes = [[_word(rng) for _ in range(6)] for _ in range(4)]
    while True:
        brand, kind = _zipf(brands, rng), _zipf(words[:40], rng)
        name = [kind, *(_zipf(words, rng) for _ in range(rng.randint(1, 4))), rng.choice(words)]
        series = "".join(rng.choices(ascii_uppercase, k=2)) + f"-{rng.randint(100, 9999)}"
        has_code, price = rng.random() < 0.5, rng.lognormvariate(3, 1)
        units, varies = rng.choice(_UNITS), rng.choice(["option", "option", "amount", "pack"])
        options, amounts = rng.sample(rng.choice(palettes), 4), rng.sample(_AMOUNTS, 4)
        for variant in range(rng.randint(1, 4)):
            amount = amounts[variant * (varies == "amount")]
            pack = (1, 6, 12, 24)[variant] if varies == "pack" else 1
            yield Product(
                number := number + 1,
                brand,
                name,
                f"{series}{ascii_uppercase[variant]}" * has_code,
                options[variant] * (varies == "option"),
                None if varies == "option" else (amount, units),
                pack,
                kind,
                price * pack**0.9 * (amount / 500) ** 0.8,
            )


def _title(product: Product, seller: Seller, words: list[str], rng: random.Random) -> str:
    kept = [word for word in product.words if rng.random() > seller.drops]
    parts = [w[:5] if rng.random() < 0.05 else w for w in kept] + [product.option]
    parts += [_zipf(words, rng) for _ in range(rng.choice([0, 0, 1, 2]))]
    if rng.random() < seller.gives_codes:
        parts.append(product.code.replace("-", seller.code_gap))
    if product.amount:
        amount, (small, *large) = product.amount
        size = (
            f"{amount}{small}" if rng.random() < 0.5 else f"{amount / 1000:g} {rng.choice(large)}"
        )
        parts.append(size.replace(".", ",") if seller.has_commas else size)
    parts += [seller.pack.format(product.pack)] * (product.pack > 1)
    parts = rng.sample(parts, len(parts)) if rng.random() < 0.4 else parts
    return " ".join(filter(None, [product.brand, *parts, *seller.slogan]))
