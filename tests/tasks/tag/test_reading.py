import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from core.errors import InputError
from core.tasks.contract import Inputs
from core.tasks.tag.data import LONGEST_SENTENCE, read_data
from core.tasks.tag.options import TagSettings
from tests.fixtures import conll_file, tagged_sentences, write_csv, write_lines

ODD = [("#sale", "B-fruit"), ("#", "O"), ("NA", "O"), ('"', "O"), (",", "O"), ("null", "O")]
ODD += [("<b>", "O"), ("&quot;", "O")]
SENTENCES = [*tagged_sentences(30), ODD, ODD[1:]]


def read(path, **values):
    return read_data(Inputs((path,)), TagSettings(**values))


def held(data):
    return [[s[:2] for s in part] for part in (data.train, data.valid)]


def as_lines(row, above=lambda number: []):
    return [
        line
        for number, sentence in enumerate(SENTENCES)
        for line in [*above(number), *(row(n, *pair) for n, pair in enumerate(sentence, 1)), ""]
    ]


def numbered(first_only=False):
    return [
        ("" if first_only and place else f"Sentence: {number}", *pair)
        for number, sentence in enumerate(SENTENCES)
        for place, pair in enumerate(sentence)
    ]


def in_workbook(path):
    rows = [row for sentence in SENTENCES for row in [*sentence, ("", "")]]
    pd.DataFrame([("Tagged titles", ""), ("Word", "Tag"), *rows]).to_excel(
        path, header=False, index=False
    )
    return path


def as_lists(sentence, name="tokens"):
    tokens, tags = zip(*sentence, strict=True)
    return json.dumps({name: tokens, "pos_tags": ["NN"] * len(tags), "ner_tags": tags})


SAVED = {
    "spaces": lambda p: write_lines(p / "a.txt", as_lines(lambda n, w, t: f"{w}  {t} ")),
    "all quoted": lambda p: write_lines(
        p / "a.txt", as_lines(lambda n, w, t: '"{}"\t"{}"'.format(w.replace('"', '""'), t))
    ),
    "more columns": lambda p: write_lines(
        p / "a.conll", ["-DOCSTART- -X- O", "", *as_lines(lambda n, w, t: f"{w} NN {t}")]
    ),
    "comments and ids": lambda p: write_lines(
        p / "a.iob2",
        as_lines(lambda n, w, t: f"{n}\t{w}\t{t}", lambda n: [f"# sent_id = {n}", "# a remark"]),
    ),
    "CoNLL-U": lambda p: write_lines(
        p / "a.conllu",
        as_lines(
            lambda n, w, t: "\t".join([str(n), w, "_", t, *"______"]),
            lambda n: ["# text = x", "\t".join(["1-2", "don't", *"________"])],
        ),
    ),
    "a header": lambda p: write_lines(
        p / "a.tsv", ["TOKEN\tLABEL", *as_lines(lambda n, w, t: f"{w}\t{t}")]
    ),
    "other letter case": lambda p: write_lines(
        p / "a.conll", as_lines(lambda n, w, t: f"{w}\t{t.swapcase() if n == 5 else t}")
    ),
    "numbered": lambda p: write_csv(p / "a.csv", [("sentence_id", "token", "tag"), *numbered()]),
    "numbered once": lambda p: write_csv(
        p / "a.csv", [("Sentence #", "Word", "Tag"), *numbered(True)]
    ),
    "no header": lambda p: write_csv(p / "a.csv", numbered()),
    "blank rows and no header": lambda p: write_csv(
        p / "a.csv", [row for sentence in SENTENCES for row in [*sentence, ()]]
    ),
    "numbered in documents": lambda p: write_csv(
        p / "a.csv",
        [("doc_id", "sentence_number", "token", "tag"), *((r[0][-2], *r) for r in numbered())],
    ),
    "lists called sentences": lambda p: write_lines(
        p / "a.jsonl", (as_lists(sentence, "sentence") for sentence in SENTENCES)
    ),
    "workbook": lambda p: in_workbook(p / "a.xlsx"),
    "lists": lambda p: write_lines(p / "a.jsonl", map(as_lists, SENTENCES)),
    "Python's lists": lambda p: write_csv(
        p / "a.csv", [("tokens", "tags"), *(map(list, zip(*s, strict=True)) for s in SENTENCES)]
    ),
    "NumPy's lists": lambda p: write_csv(
        p / "a.csv", [("tokens", "tags"), *(map(np.array, zip(*s, strict=True)) for s in SENTENCES)]
    ),
    "another order": lambda p: conll_file(p, SENTENCES[::-1], "a.conll"),
}


@pytest.mark.parametrize("way", SAVED)
def test_however_it_is_saved_it_reads_the_same(way, tmp_path):
    clean = read(conll_file(tmp_path, SENTENCES))
    assert tuple(map(list, zip(*ODD, strict=True))) in [s[:2] for s in clean.train + clean.valid]
    assert held(read(SAVED[way](tmp_path))) == held(clean)


@pytest.mark.parametrize("line", ["apple", "apple\tNN\tO", "#tag", "\tO"])
def test_a_ragged_line_is_named(line, tmp_path):
    lines = as_lines(lambda n, w, t: f"{w}\t{t}")
    with pytest.raises(InputError, match="line 3 has"):
        read(write_lines(tmp_path / "a.conll", [*lines[:2], line, *lines[2:]]))


def test_an_inside_tag_with_no_beginning_is_counted_and_repaired(tmp_path):
    stray = [("a", "I-fruit"), ("b", "I-fruit"), ("c", "I-tools"), ("d", "O"), ("e", "I-tools")]
    data = read(conll_file(tmp_path, [stray, *SENTENCES]))
    (tags,) = [s.tags for s in data.train + data.valid if s.tokens[0] == "a"]
    assert tags == ["B-fruit", "I-fruit", "B-tools", "O", "B-tools"]
    assert "Repaired 3 I- tags" in data.notices.warnings[0]
    assert "line 1" in data.notices.warnings[0]


def test_marks_for_last_and_lone_tokens_become_bio(tmp_path):
    marked = [("a", "S-fruit"), ("b", "B-fruit"), ("c", "E-fruit"), ("d", "U-fruit")]
    data = read(conll_file(tmp_path, [marked, *SENTENCES]))
    (tags,) = [s.tags for s in data.train + data.valid if s.tokens[0] == "a"]
    assert tags == ["B-fruit", "B-fruit", "I-fruit", "B-fruit"]


def test_plain_tags_have_spans_only_beside_an_outside_tag(tmp_path):
    def renamed(outside):
        return [[(w, t[2:] or outside) for w, t in sentence] for sentence in SENTENCES]

    assert read(conll_file(tmp_path, renamed("O"))).has_spans
    assert not read(conll_file(tmp_path, renamed("DET"))).has_spans


def test_a_long_sentence_is_split_whole_and_said_to_be(tmp_path):
    long = [("x", "B-fruit")] + [("x", "I-fruit")] * LONGEST_SENTENCE
    data = read(conll_file(tmp_path, [long, *SENTENCES]))
    pieces = [s.tags for s in data.train + data.valid if s.tokens[0] == "x"]
    assert sorted(map(len, pieces)) == [1, LONGEST_SENTENCE]
    assert {tags[0] for tags in pieces} == {"B-fruit"}
    assert "Split 1 sentence" in data.notices.warnings[0]


@pytest.mark.parametrize(
    ("sentences", "cause"),
    [
        ([[(word,) for word, _ in s] for s in SENTENCES], "tokens but no tags"),
        (SENTENCES[:3], "it has 3 sentences"),
        ([[(word, "O") for word, _ in s] for s in SENTENCES], "1 different tag"),
        ([*SENTENCES, [("pear", "fruit")]], "the tag “fruit”"),
    ],
)
def test_what_cannot_be_learned_from_is_refused(sentences, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        read(conll_file(tmp_path, sentences))


def test_a_column_can_be_chosen_by_its_number(tmp_path):
    path = write_lines(tmp_path / "a.conll", as_lines(lambda n, w, t: f"{w} n{len(w) % 2} {t}"))
    assert set(read(path, tag_column="2").previews["Tags"]["tag"]) == {"n0", "n1"}


@pytest.mark.parametrize("between", ["\t", " "])
@pytest.mark.parametrize(
    "title",
    [
        ["Tagged product titles, version 2"],
        ["Titles", ""],
        ["Shop titles"],
        ["Shop titles\t", "Exported:\t1 May", ""],
    ],
)
def test_a_title_above_the_tokens_is_skipped(title, between, tmp_path):
    lines = as_lines(lambda n, w, t: f"{w}{between}{t}")
    data = read(write_lines(tmp_path / "a.conll", [*title, *lines]))
    assert held(data) == held(read(conll_file(tmp_path, SENTENCES)))
    assert "above the tokens" in data.notices.notes[0]


@pytest.mark.parametrize("line", ["apple", "apple NN O"])
def test_a_ragged_first_token_is_no_title(line, tmp_path):
    with pytest.raises(InputError, match="line 1 has"):
        read(write_lines(tmp_path / "a.conll", [line, *as_lines(lambda n, w, t: f"{w} {t}")]))


NAMES = sorted({tag for sentence in SENTENCES for _, tag in sentence}, reverse=True)
NUMBERED = [
    {
        "tokens": [word for word, _ in sentence],
        "pos_tags": [1] * len(sentence),
        "ner_tags": [NAMES.index(tag) for _, tag in sentence],
    }
    for sentence in SENTENCES
]
FEATURES = {
    name: {"feature": {"names": names, "_type": "ClassLabel"}, "_type": "Sequence"}
    for name, names in (("pos_tags", ["DT", "NN"]), ("ner_tags", NAMES))
}


@pytest.fixture
def numbers(tmp_path):
    (tmp_path / "set").mkdir()
    return write_lines(tmp_path / "set/train.jsonl", map(json.dumps, NUMBERED))


def test_numbered_tags_take_their_names_from_a_parquet_file(tmp_path):
    about = {"huggingface": json.dumps({"info": {"features": FEATURES}})}
    pq.write_table(pa.Table.from_pylist(NUMBERED, metadata=about), tmp_path / "a.parquet")
    data = read(tmp_path / "a.parquet")
    assert data.has_spans
    assert held(data) == held(read(conll_file(tmp_path, SENTENCES)))


def test_numbered_tags_take_their_names_from_a_description_or_a_setting(numbers, tmp_path):
    clean = held(read(conll_file(tmp_path, SENTENCES)))
    (tmp_path / "set/dataset_info.json").write_text(json.dumps({"features": FEATURES}))
    assert held(read(tmp_path / "set")) == clean
    assert held(read(numbers, tag_names=", ".join(NAMES))) == clean


def test_numbered_tags_without_enough_names_are_refused(numbers):
    with pytest.raises(InputError, match=r"“ner_tags” are numbers.*tag_names"):
        read(numbers)
    with pytest.raises(InputError, match="names for 0 to 1 only"):
        read(numbers, tag_names="O,B-fruit")
