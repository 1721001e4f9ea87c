"""Texts about three topics, and a simulated person who knows each one's class."""

import pandas as pd

from tests import fixtures

TRUTH = dict(fixtures.topic_rows(200))
CLASSES = {name: " ".join(words[:2]) for name, words in fixtures.TOPICS.items()}


def unlabelled_file(folder):
    rows = [(f"T{number}", text) for number, text in enumerate(TRUTH)]
    return fixtures.write_csv(folder / "texts.csv", [("id", "text"), *rows])


def partly_labelled_file(folder, count, column="label"):
    rows = [(text, label * (n < count)) for n, (text, label) in enumerate(TRUTH.items())]
    return fixtures.write_csv(folder / "partly.csv", [("text", column), *rows])


def answer(results, count):
    cards = []
    for _ in range(count):
        cards += results.next_cards()
        results.answer(cards[-1].key, TRUTH[cards[-1].text])
    results.wait()
    return cards


def exported(run, folder, file_format):
    run.export(path := folder / f"{file_format}.csv", format=file_format)
    return pd.read_csv(path, keep_default_na=False)


def filled_queue(run, folder, count):
    queue = exported(run, folder, "queue")[:count]
    return queue.assign(label=queue["text"].map(TRUTH))


def saved(frame, path):
    frame.to_csv(path, index=False)
    return path
