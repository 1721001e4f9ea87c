from core.tasks.contract import Inputs
from tests import fixtures
from tests.harness import Harness


def _separates_topics(model, metrics):
    shares = model.infer([" ".join(words) for words in fixtures.TOPICS.values()]).shares
    return len(set(shares.argmax(axis=1))) == len(fixtures.TOPICS)


HARNESS = Harness(
    lambda folder, needs: Inputs((fixtures.labelled_file(folder),)),
    lambda model, data, texts: model.infer(texts).shares,
    _separates_topics,
)
