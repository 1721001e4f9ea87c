import pytest

from core.errors import InputError
from core.tasks.contract import Inputs
from core.tasks.translate.data import read_data
from core.tasks.translate.models.bpe import BytePairEncoding
from core.tasks.translate.options import TranslationSettings
from tests.fixtures import HOSTILE, write_csv, write_lines

PAIRS = [(f'Am {n} Mai, sagt er: "ja"', f"On May {n}, he says yes") for n in range(10, 50)]
SOURCES, TARGETS = zip(*PAIRS, strict=True)


def read(files, valid=(), **values):
    return read_data(Inputs(files, valid=valid), TranslationSettings(**values))


def held(data):
    return data.train.to_numpy().tolist(), data.valid.to_numpy().tolist()


def aligned(folder, sources=SOURCES, targets=TARGETS, name="a"):
    return [
        write_lines(folder / f"{name}.de", sources),
        write_lines(folder / f"{name}.en", targets),
    ]


SAVED = {
    "blank lines": lambda p: aligned(p, ["", *SOURCES, "", ""], ["", *TARGETS]),
    "a tab in a line": lambda p: aligned(p, [SOURCES[0].replace(" ", "\t", 1), *SOURCES[1:]]),
    "another order": lambda p: aligned(p, SOURCES[::-1], TARGETS[::-1]),
    "no header": lambda p: [write_lines(p / "a.txt", map("\t".join, PAIRS))],
    "comments and no header": lambda p: [
        write_lines(p / "a.tsv", ["# Exported: 2023-12-05", *map("\t".join, PAIRS)])
    ],
    "languages": lambda p: [write_csv(p / "a.csv", [("de", "en"), *PAIRS])],
    "named, with ids": lambda p: [
        write_csv(
            p / "a.csv",
            [("ID", "Target", "Source"), *((f"x{n}", b, a) for n, (a, b) in enumerate(PAIRS))],
        )
    ],
    "two tables with ids, in other orders": lambda p: [
        write_csv(p / "de.csv", [("id", "text"), *enumerate(SOURCES)]),
        write_csv(p / "en.csv", [("id", "text"), *reversed(list(enumerate(TARGETS)))]),
    ],
    "numbered lines": lambda p: aligned(
        p, *([f"{n}\t{text}" for n, text in enumerate(side, 1)] for side in (SOURCES, TARGETS))
    ),
    "Indonesian": lambda p: [write_csv(p / "a.csv", [("en", "id"), *PAIRS])],
    "keys": lambda p: [
        write_csv(
            p / "a.csv", [("key", "de", "en"), *((f"k.{n}", *a) for n, a in enumerate(PAIRS))]
        )
    ],
    "two tables": lambda p: [
        write_csv(p / f"{n}.csv", [("de", "en"), *PAIRS[n::2]]) for n in range(2)
    ],
}


@pytest.mark.parametrize("way", SAVED)
def test_however_they_are_saved_they_read_the_same(way, tmp_path):
    clean = held(read(aligned(tmp_path, name="clean")))
    assert sorted(map(tuple, clean[0] + clean[1])) == PAIRS
    assert held(read(SAVED[way](tmp_path))) == clean


def test_files_of_unequal_length_give_both_counts(tmp_path):
    with pytest.raises(InputError, match=r"a\.de: it has 40 lines, but a\.en has 39"):
        read(aligned(tmp_path, targets=TARGETS[:-1]))


def test_one_side_alone_is_refused(tmp_path):
    with pytest.raises(InputError, match="only one column"):
        read([write_lines(tmp_path / "a.en", ["a dog runs", "a cat sits"] * 20)])


def test_validation_files_are_matched_by_their_endings_and_reversed_too(tmp_path):
    valid = aligned(tmp_path, ["Hund"], ["dog"], "valid")[::-1]
    assert held(read(aligned(tmp_path), valid))[1] == [["Hund", "dog"]]
    assert held(read(aligned(tmp_path), valid, reverse=True))[1] == [["dog", "Hund"]]


def test_a_language_in_the_middle_of_a_name_matches_files_too(tmp_path):
    sides = {"train.de": SOURCES, "train.en": TARGETS, "dev.en": ["dog"], "dev.de": ["Hund"]}
    files = [write_lines(tmp_path / f"{name}.txt", lines) for name, lines in sides.items()]
    assert held(read(files[:2], files[2:]))[1] == [["Hund", "dog"]]


def test_a_blank_row_in_each_table_shifts_no_pair(tmp_path):
    files = [
        write_csv(
            tmp_path / name, [("text",), *(() if n == gap else (t,) for n, t in enumerate(side))]
        )
        for name, side, gap in (("de.csv", SOURCES, 3), ("en.csv", TARGETS, 30))
    ]
    train, valid = held(read(files))
    assert sorted(map(tuple, train + valid)) == PAIRS[:3] + PAIRS[4:30] + PAIRS[31:]


def test_long_and_half_pairs_are_left_out_by_name(tmp_path):
    data = read(
        aligned(tmp_path, [*SOURCES, "x" * 1001, "y"], [*TARGETS, "x", " "]), units="subwords"
    )
    assert len(data.train) + len(data.valid) == len(PAIRS)
    assert "blank side: line 42" in data.notices.warnings[0]
    assert "over 1,000 characters: line 41" in data.notices.warnings[1]


def test_an_input_that_repeats_is_on_one_side_of_the_split(tmp_path):
    data = read(aligned(tmp_path, [*SOURCES, *map(str.upper, SOURCES)], TARGETS * 2))
    assert set(data.train["source"].str.lower()).isdisjoint(data.valid["source"].str.lower())


@pytest.mark.parametrize(
    ("source", "target", "units"),
    [
        ("3 May 20{}", "20{}-05-03", "characters"),
        (
            "ACME  steel bottle 5{}ML blue,  for the outdoors!!",
            "Acme Steel Bottle 5{} ml Blue for the Outdoors",
            "characters",
        ),
        (
            "Zwei junge Männer sind im Freien bei {} Büschen.",
            "Two young males are outside near {} bushes.",
            "subwords",
        ),
    ],
)
def test_the_units_suit_the_data(source, target, units, tmp_path):
    files = aligned(
        tmp_path, *([side.format(n) for n in range(10, 40)] for side in (source, target))
    )
    assert read(files).guesses["units"] == units


@pytest.mark.parametrize("size", [0, 200])
def test_units_lose_nothing(size):
    texts = [*HOSTILE, "<pad> </s> 国際標準化 आधुनिक 😀", *SOURCES]
    units = BytePairEncoding.fit(texts, size)
    assert [units.decode(ids) for ids in units.encode(texts)] == texts
    assert (max(map(len, units.tokens)) > 1) == bool(size)
