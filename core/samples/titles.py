"""Product titles made from model-written parts, with their brands, sizes and so on tagged."""

import random

_PRODUCTS = {
    "water bottle, travel mug, storage jar, orange squeezer, milk jug, plant mister": (
        "{n}00 ml, {n}50ml, 1.{n} litre, {n}2 oz, 0.{n}L",
        "stainless steel, glass, enamel, copper, recycled plastic",
    ),
    "t-shirt, rain jacket, hoodie, polo shirt, cardigan, running top": (
        "S, M, L, XL, XXL, extra large, small, medium, age {n}",
        "cotton, merino wool, linen, organic cotton, fleece",
    ),
    "chopping board, picture frame, door mat, tray, wall shelf, glass cleaner cloth": (
        "{n}0 x {m}0 cm, {n}0cm, {n} x {m} in, A{n}, large",
        "oak, bamboo, slate, walnut, coir, microfibre",
    ),
    "walking boots, trainers, slippers, sandals, steel toe boots": (
        "UK {n}, EU 4{n}, US {n}.5, EU 3{n}",
        "leather, suede, canvas, rubber",
    ),
}
# Some brands are also colours or materials, so that only their context tells.
_BRANDS = "Red Kite, Green Lantern Works, Oak & Iron, Blue Heron, Cotton Tail, Slate Hill".split(
    ", "
)
_SYLLABLES = "al ver nor di ka lum to bri sen mo tek vi ra ul fen zo quil har pe dun".split()
_BRAND_ENDINGS = ["", "", "", "", " Home", " & Co", " Outdoor", " Basics"]
_COLOURS = """
    red, blue, green, black, white, navy, olive, orange, light grey, forest green, rose gold,
    teal, mustard, sand, slate, charcoal, plum, off white, sky blue, coral, ochre, mint
"""
_EXTRAS = """
    new, classic, premium, pack of {n}, gift boxed, {n} year guarantee, for men, for kids,
    lightweight, model {n}{m}0, clearance, small batch, easy clean, Black Friday deal,
    heavy duty
"""
_ORDERS = """
    brand extra material product colour size, brand product size colour,
    product by brand - size, colour material product size brand,
    brand product ( colour / size ) extra, extra brand colour product,
    size product material - brand, material product extra colour,
    brand material product extra size
"""
_TAGGED = ("brand", "product", "size", "colour", "material")


def tagged_titles(count: int, seed: int = 0) -> str:
    """Generate tagged product titles, in the CoNLL format."""
    rng = random.Random(seed)
    return "\n".join("".join(f"{w}\t{t}\n" for w, t in _title(rng)) for _ in range(count))


def _title(rng: random.Random) -> list[tuple[str, str]]:
    def one_of(listed: str) -> str:
        return rng.choice(listed.split(",")).format(n=rng.randint(1, 9), m=rng.randint(1, 9))

    products, (sizes, materials) = rng.choice(list(_PRODUCTS.items()))
    coined = "".join(rng.sample(_SYLLABLES, rng.randint(2, 3))).title() + rng.choice(_BRAND_ENDINGS)
    parts = {
        "brand": rng.choice(_BRANDS) if rng.random() < 0.2 else coined,
        "product": one_of(products),
        "size": one_of(sizes),
        "colour": one_of(_COLOURS),
        "material": one_of(materials),
        "extra": one_of(_EXTRAS),
    }
    recase = rng.choice([str, str.lower, str.upper, _capitalised, _capitalised])
    return [
        (recase(word), f"{'I' if place else 'B'}-{slot}" if slot in _TAGGED else "O")
        for slot in one_of(_ORDERS).split()
        for place, word in enumerate(parts.get(slot, slot).split())
    ]


def _capitalised(word: str) -> str:
    return word[0].upper() + word[1:]
