"""Sellers' names: those that their files give them, and the same sellers in another month."""

from collections import Counter
from collections.abc import Collection

from core.files.header import name_words


def names_of_files(files: list[str]) -> list[str]:
    """Name a seller for each file: without its ending and its folder, unless two would be alike."""
    stems = [name.rpartition(".")[0] or name for name in files]
    ways = [stem.rpartition("/")[2] for stem in stems], stems, files
    counts = [Counter(way) for way in ways]
    return [
        next(
            (way[n] for way, count in zip(ways, counts, strict=True) if count[way[n]] == 1),
            f"{stem} ({n + 1})",
        )
        for n, stem in enumerate(stems)
    ]


def renamed(old: Collection[str], new: Collection[str]) -> dict[str, str]:
    """Pair the names that are gone with those that have come, as "north-march" is with
    "north-april", by a word that no other name on either side has."""

    def by_own_word(names: Collection[str]) -> dict[str, str]:
        words = {name: set(filter(str.isalpha, name_words(name))) for name in names}
        counts = Counter(word for own in words.values() for word in own)
        return {word: name for name, own in words.items() for word in own if counts[word] == 1}

    was, now = by_own_word(old), by_own_word(new)
    pairs = {(was[word], now[word]) for word in was.keys() & now.keys()}
    pairs = {(a, b) for a, b in pairs if a not in new and b not in old}
    times = Counter(name for pair in pairs for name in pair)
    return {a: b for a, b in pairs if times[a] == times[b] == 1}
