"""How the contract tests drive the word-vector models."""

from core.tasks.contract import Inputs
from core.tasks.spec import Need
from core.tasks.vectors.query import Term
from core.text.tokenizer import Tokenizer
from tests import fixtures
from tests.harness import Harness


def _vector_inputs(folder, needs):
    make = fixtures.vector_file if Need.VECTOR_FILE in needs else fixtures.corpus_file
    return Inputs((make(folder),))


def _knows_topics(model, metrics):
    return all(
        {word for word, _ in model.neighbours([Term(1, topic[0])], 5)} <= set(topic)
        for topic in fixtures.TOPICS.values()
    )


def _text_vectors(model, data, texts):
    return model.text_vectors(texts, Tokenizer())[0]


HARNESS = Harness(
    _vector_inputs,
    _text_vectors,
    _knows_topics,
    embed=lambda model, data: model.word_vectors().matrix,
)
