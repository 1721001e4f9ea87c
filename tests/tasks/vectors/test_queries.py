import numpy as np
import pandas as pd
import pytest
from gensim.models import KeyedVectors

from core.errors import InputError
from core.files.gensim_data import gensim_data
from core.tasks.vectors.concordance import concordance
from core.tasks.vectors.metrics import score_standard_tests
from core.tasks.vectors.model import WordVectorModel
from core.text.tokenizer import Tokenizer

WORDS = ["king", "man", "woman", "queen", "e-mail", "c++", "new_york", "Paris"]
MATRIX = np.eye(8, dtype=np.float32)
MATRIX[3] = MATRIX[0] - MATRIX[1] + MATRIX[2]
MODEL = WordVectorModel(WORDS, MATRIX, np.ones(8))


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
    assert MODEL.neighbours(MODEL.parse(query), 1) == [("queen", pytest.approx(1))]


@pytest.mark.parametrize(
    ("query", "row"), [("e-mail", 4), ("c++", 5), ("New York", 6), ("paris", 7)]
)
def test_a_known_word_is_taken_whole(query, row):
    assert [MODEL.row(term.word) for term in MODEL.parse(query)] == [row]


def test_a_hyphenated_word_is_no_subtraction():
    with pytest.raises(InputError, match=r"“king-man”: .*put spaces round the minus"):
        MODEL.neighbours(MODEL.parse("king-man"))


def test_an_unknown_word_is_offered_near_spellings():
    with pytest.raises(InputError, match=r"“quean”: .*Near spellings: queen"):
        MODEL.neighbours(MODEL.parse("quean"))


def test_passages_hold_the_word_itself_and_name_their_file():
    lines = ["A catalogue.", "The Cat, asleep.", "A cat's paw."]
    texts = pd.DataFrame({"file": ["a.txt", "b.txt", "c.txt"], "text": lines})
    assert concordance(texts, "cat", Tokenizer(), 3) == [("b.txt", "The ", "Cat", ", asleep.")]
    assert len(concordance(pd.concat([texts, texts]), "cat", Tokenizer(), 3)) == 1


def test_scores_agree_with_gensims():
    files = ("questions-words.txt", "wordsim353.tsv", "simlex999.txt")
    text = " ".join(gensim_data(file).read_text() for file in files)
    words = sorted(set(text.lower().split()))[::2]
    matrix = np.random.default_rng(0).normal(size=(len(words), 3)).astype(np.float32)
    theirs = KeyedVectors(3)
    theirs.add_vectors(words, matrix)
    metrics, _ = score_standard_tests(WordVectorModel(words, matrix, np.ones(len(words))))

    accuracy, _ = theirs.evaluate_word_analogies(gensim_data(files[0]))
    assert metrics["analogy"] == pytest.approx(accuracy)
    for key, file in zip(("wordsim353", "simlex999"), files[1:], strict=True):
        _, spearman, unknown_percent = theirs.evaluate_word_pairs(gensim_data(file))
        assert metrics[key] == pytest.approx(spearman[0], abs=1e-4)
        assert metrics[f"{key}_coverage"] == pytest.approx(1 - unknown_percent / 100)
