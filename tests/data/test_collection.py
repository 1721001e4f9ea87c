import zipfile

import pandas as pd
import pytest

from core.data.collection.languages import guess_language
from core.data.collection.passages import cut, size_of
from core.data.collection.settings import CollectionSettings
from core.data.collection.terms import Analyzer, Lexicon
from core.errors import InputError
from tests.fixtures import pdf_bytes, read, write_csv, write_lines

SENTENCES = " ".join(f"Here is line {n} of a very long tale." for n in range(100))


@pytest.mark.parametrize("text", [SENTENCES, "word " * 1000, "国際標準化に関する動向" * 300])
def test_passages_are_even_and_lose_nothing(text):
    passages = cut(text, 300)
    assert "".join("".join(passages).split()) == "".join(text.split())
    assert all(100 <= size_of(passage) <= 300 for passage in passages)
    assert all(cut(passage, 300) == [passage] for passage in passages)


def test_passages_end_with_sentences():
    assert [passage[-5:] for passage in cut(SENTENCES, 400)] == ["tale."] * 3


@pytest.fixture
def reports(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "reports.zip", "w") as archive:
        archive.writestr("2025/long_tale.pdf", pdf_bytes("A cover.", "", SENTENCES))
        archive.writestr("scan.pdf", pdf_bytes(""))
        archive.writestr("note.txt", "One line.\nAnother line.")
    return path


def test_passages_remember_their_file_and_page_and_a_scan_is_listed(reports):
    data = read("search", reports)
    assert data.collection.ids == ["2025/long_tale.pdf", "note.txt"]
    assert data.collection.passages["page"].tolist() == [1, *[3] * (data.counts["passages"] - 2), 0]
    assert data.collection.source_of(2) == "2025/long_tale.pdf, page 3"
    assert "scan.pdf, as it has no text" in data.notices.warnings[0]
    assert "2025/long_tale.pdf: no text on page 2." in data.notices.notes


def test_a_runs_own_table_reads_as_the_same_documents(reports, tmp_path):
    first = read("search", reports).collection
    first.tables()["files"].to_parquet(tmp_path / "kept.parquet")
    again = read("search", tmp_path / "kept.parquet", values={"text_column": "Body"})
    pd.testing.assert_frame_equal(again.collection.passages, first.passages)
    assert again.collection.details["folder"].tolist() == ["2025", ""]
    assert not again.notices.warnings


def test_a_lone_file_is_a_document_for_each_line_or_passage(tmp_path):
    lines = write_lines(tmp_path / "notes.txt", ["first note", "", "second note"])
    assert read("search", lines).collection.ids == ["1", "3"]
    (tmp_path / "one.pdf").write_bytes(pdf_bytes("A cover.", "The rest."))
    assert read("search", tmp_path / "one.pdf").collection.source_of(1) == "one.pdf, 2, page 2"


@pytest.mark.parametrize(
    ("header", "row", "expected"),
    [
        ("_id title text", ["0017", "Cats", "They purr"], ["0017", "Cats", "", "They purr"]),
        ("SKU Name Price", ["K-1", "Red kettle", "12"], ["K-1", "", "", "Red kettle"]),
        ("Question Answer", ["Why?", "It rained"], ["1", "Why?", "", "It rained"]),
        ("Title Abstract", ["Cats", "They purr"], ["1", "Cats", "", "They purr"]),
        ("body summary title", ["All of it", "Some", "It"], ["1", "It", "Some", "All of it"]),
    ],
)
def test_columns_are_guessed(header, row, expected, tmp_path):
    rows = [header.split(), row, [f"{cell}2" for cell in row]]
    passages = read("search", write_csv(tmp_path / "t.csv", rows)).collection.passages
    assert passages[["id", "title", "snippet", "text"]].iloc[0].tolist() == expected


def test_rows_with_one_id_are_joined_only_when_asked(tmp_path):
    rows = [("7", "first part"), ("8", "another"), ("7", "second part")]
    joined = read(
        "search",
        write_csv(tmp_path / "a.csv", [("id", "text"), *rows]),
        values={"repeated_ids": "joined"},
    )
    assert joined.collection.ids == ["7", "8"]
    apart = read("search", write_csv(tmp_path / "b.csv", [("customer id", "text"), *rows]))
    assert apart.collection.ids == ["1", "2", "3"]


def test_only_scans_are_refused(tmp_path):
    (tmp_path / "scan.pdf").write_bytes(pdf_bytes(""))
    with pytest.raises(InputError, match="OCR"):
        read("search", tmp_path / "scan.pdf")


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("die kinder spielen mit dem hund in den gärten", "german"),
        ("les enfants jouent avec le chien dans un jardin", "french"),
        ("los niños juegan con el perro en un jardín", "spanish"),
        ("дети играют с собакой в саду", "russian"),
        ("red kettle steel 2l", "english"),
        ("国際 標準 動向", "none"),
    ],
)
def test_the_language_is_told_by_its_function_words(text, language):
    assert guess_language(text.split()) == language


@pytest.mark.parametrize(
    ("language", "first", "second"),
    [
        ("english", "the Résumés of engineers", "resume engineer's"),
        ("german", "die Gärten", "Garten"),
        ("french", "l'hôtel", "les hôtels"),
    ],
)
def test_forms_of_a_word_are_one_term(language, first, second):
    analyzer = Analyzer.of(CollectionSettings(), language)
    assert analyzer(first) == analyzer(second)


def test_terms_are_counted_in_their_own_texts():
    texts = ["", "cats cat cats", "!", "a can of cans"]
    lexicon, counts = Lexicon.counting({"x": texts}, Analyzer.of(CollectionSettings(), "english"))
    table = pd.DataFrame(counts["x"].toarray(), columns=lexicon.spellings)
    assert table[["cats", "cans", "can"]].to_numpy().T.tolist() == [
        [0, 3, 0, 0],
        [0, 0, 0, 1],
        [0, 0, 0, 1],
    ]
    assert (lexicon.count(texts) != counts["x"]).nnz == 0


@pytest.mark.parametrize("name", ["collection.tsv", "collection.txt"])
def test_a_table_of_ids_and_texts_needs_no_header(name, tmp_path):
    path = write_lines(tmp_path / name, (f"D{n}\tThe owl sat on wall {n}." for n in range(9)))
    collection = read("search", path).collection
    assert collection.ids == [f"D{n}" for n in range(9)]
    assert collection.texts[0] == "The owl sat on wall 0."


@pytest.mark.parametrize(
    ("names", "text", "snippet"),
    [
        (("title", "abstract", "link"), "abstract", "none"),
        (("Title", "Authors", "Abstract"), "Abstract", "none"),
        (("title", "description", "text"), "text", "description"),
    ],
)
def test_the_body_is_the_prose_and_not_a_link_or_the_authors(names, text, snippet, tmp_path):
    cells = {
        "link": "https://papers.invalid/archive/2020/a-long-address",
        "authors": "First Author; Second Author; Third Author",
        "title": "On owls",
    }
    rows = [[cells.get(name.lower(), SENTENCES[: 100 + n]) for name in names] for n in range(5)]
    guesses = read("search", write_csv(tmp_path / "t.csv", [names, *rows])).guesses
    assert (guesses["text_column"], guesses["snippet_column"]) == (text, snippet)


def test_a_folder_is_not_taken_for_beirs_by_two_stray_names(tmp_path):
    names = ["a.txt", "sql/queries.md", "sub/corpus.txt"]
    for name in names:
        (path := tmp_path / "all" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text("The owl sat.")
    assert read("search", tmp_path / "all").collection.ids == names
