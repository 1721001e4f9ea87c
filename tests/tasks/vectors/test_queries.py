import numpy as np
import pandas as pd
import pytest
from gensim.models import KeyedVectors

from core.errors import InputError
from core.files.gensim_data import gensim_data
from core.tasks.vectors.passages import find_passages
from core.tasks.vectors.scores import score
from core.tasks.vectors.space import Space
from core.text.tokenizer import Tokenizer

WORDS = ["king", "man", "woman", "queen", "e-mail", "c++", "new_york", "Paris"]
MATRIX = np.eye(8, dtype=np.float32)
MATRIX[3] = MATRIX[0] - MATRIX[1] + MATRIX[2]
SPACE = Space(WORDS, MATRIX, np.ones(8))


@pytest.mark.parametrize(
    "query",
    [
        "king - man + woman",
        "king-man+woman",
        "king- man+ woman",
        "KING −man +Woman = ?",
        "-man king woman",
    ],
)
def test_an_analogy_however_it_is_typed(query):
    assert SPACE.neighbours(SPACE.parse(query), 1) == [("queen", pytest.approx(1))]


@pytest.mark.parametrize(
    ("query", "row"), [("e-mail", 4), ("c++", 5), ("New York", 6), ("paris", 7)]
)
def test_a_known_word_is_taken_whole(query, row):
    assert [SPACE.row(term.word) for term in SPACE.parse(query)] == [row]


def test_a_hyphenated_word_is_no_subtraction():
    with pytest.raises(InputError, match=r"“king-man”: .*put spaces round the minus"):
        SPACE.neighbours(SPACE.parse("king-man"))


def test_an_unknown_word_is_offered_near_spellings():
    with pytest.raises(InputError, match=r"“quean”: .*Near spellings: queen"):
        SPACE.neighbours(SPACE.parse("quean"))


def test_passages_hold_the_word_itself_and_name_their_file():
    texts = pd.DataFrame(
        {
            "file": ["a.txt", "b.txt", "c.txt"],
            "text": ["A catalogue.", "The Cat, asleep.", "A cat's paw."],
        }
    )
    assert find_passages(texts, "cat", Tokenizer()) == [("b.txt", "The ", "Cat", ", asleep.")]
    assert len(find_passages(pd.concat([texts, texts]), "cat", Tokenizer())) == 1


def test_scores_agree_with_gensims():
    files = ("questions-words.txt", "wordsim353.tsv", "simlex999.txt")
    words = sorted({w for file in files for w in gensim_data(file).read_text().lower().split()})[
        ::2
    ]
    matrix = np.random.default_rng(0).normal(size=(len(words), 3)).astype(np.float32)
    theirs = KeyedVectors(3)
    theirs.add_vectors(words, matrix)
    metrics, _ = score(Space(words, matrix, np.ones(len(words))))

    assert metrics["analogy"] == pytest.approx(
        theirs.evaluate_word_analogies(gensim_data(files[0]))[0]
    )
    for key, file in zip(("wordsim353", "simlex999"), files[1:], strict=True):
        _, spearman, unknown_percent = theirs.evaluate_word_pairs(gensim_data(file))
        assert metrics[key] == pytest.approx(spearman[0], abs=1e-4)
        assert metrics[f"{key}_coverage"] == pytest.approx(1 - unknown_percent / 100)
