"""Small, generated data with a structure that every model should find."""

import csv
import random
import shutil

from fpdf import FPDF

from core.model import Context
from core.runs.request import Request
from core.tasks.contract import Inputs

TOPICS = {
    "fruit": "apple pear plum grape lemon mango peach melon".split(),
    "tools": "hammer chisel wrench pliers drill saw spanner file".split(),
    "birds": "robin heron finch crow swan eagle wren gull".split(),
}
FILLERS = "the some one that every".split()
HOSTILE = ["=1+1", "![x](http://127.0.0.1:9/x)", "<b>x</b>", "<img src=http://127.0.0.1:9/y>"]


def write_csv(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


def write_lines(path, lines):
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return path


def topic_rows(count=240, seed=0):
    rng = random.Random(seed)
    topics = [list(TOPICS)[number % len(TOPICS)] for number in range(count)]
    return [
        (" ".join([rng.choice(FILLERS), *rng.choices(TOPICS[topic], k=rng.randint(3, 7))]), topic)
        for topic in topics
    ]


def corpus_file(folder):
    return write_lines(folder / "corpus.txt", (text for text, _ in topic_rows(900)))


def labelled_file(folder):
    return write_csv(folder / "labelled.csv", [("text", "label"), *topic_rows()])


def dated_rows():
    """Ten texts a year. Fruit gives way to tools in 1970, and birds stay."""
    rng, rows = random.Random(0), []
    for number in range(600):
        year, shelf = 1940 + number // 10, "top" if number % 2 else "bottom"
        topic = "birds" if number % 5 < 2 else "fruit" if year < 1970 else "tools"
        rows.append(
            (year, shelf, " ".join([rng.choice(FILLERS), *rng.choices(TOPICS[topic], k=9)]))
        )
    return rows


def dated_file(folder):
    return write_csv(folder / "dated.csv", [("year", "shelf", "text"), *dated_rows()])


def vector_file(folder):
    words = [(word, axis) for axis, topic in enumerate(TOPICS.values()) for word in topic]
    lines = [
        f"{word} " + " ".join(f"{(axis == n) + 0.01 * place * (n == 3):.2f}" for n in range(4))
        for place, (word, axis) in enumerate(words)
    ]
    return write_lines(folder / "vectors.vec", [f"{len(words)} 4", *lines])


def product_files(folder, count=60, seed=0):
    """Two catalogues in which left row n and right row n match, and labels for five pairs a row."""
    rng = random.Random(seed)
    left, right = [("sku", "title", "price")], [("ref", "name", "cost")]
    for number in range(count):
        brand, kind = rng.choice(TOPICS["birds"]), rng.choice(TOPICS["tools"])
        letters, digits = "".join(rng.choices("kqxzvw", k=3)), rng.randint(1000, 9999)
        price = rng.randint(10, 300)
        left.append((f"{number:04}", f"{brand} {kind} {letters}-{digits}", f"${price}.00"))
        right.append((f"R{number}", f"{kind} {letters}{digits} by {brand}".upper(), price * 0.9))
    labels = [("sku", "ref", "label")] + [
        (f"{n:04}", f"R{(n + shift) % count}", int(shift == 0))
        for n in range(count)
        for shift in range(5)
    ]
    files = {"shop.csv": left, "supplier.csv": right, "pairs.csv": labels}
    return [write_csv(folder / name, rows) for name, rows in files.items()]


def product_inputs(folder):
    left, right, labels = product_files(folder)
    return Inputs((left, right), labels=(labels,))


def read(task, *files, values=None, **roles):
    """What a task makes of some files."""
    inputs = Inputs(files, **{role: (path,) for role, path in roles.items()})
    return Request(task=task, inputs=inputs, values=values or {}).open_task().read(inputs)


def fit(task, key, data, context=None, **values):
    request = Request(task=task, inputs=Inputs(), models=(key,), values=values)
    options = request.plan(data)[key]
    return request.open_task().fit(request.spec.model(key), data, options, context or Context())


def search_inputs(folder):
    """Each query is two words of a topic, and the documents that have both are relevant."""
    rows = [(f"d{n}", topic, text) for n, (text, topic) in enumerate(topic_rows(120))]
    pairs = [words[n : n + 2] for words in TOPICS.values() for n in range(0, 8, 2)]
    judged = [
        (f"q{n}", own, 1)
        for n, pair in enumerate(pairs)
        for own, _, text in rows
        if set(pair) <= set(text.split())
    ]
    files = {
        "files": [("id", "group", "text"), *rows],
        "queries": [("id", "text"), *((f"q{n}", " ".join(own)) for n, own in enumerate(pairs))],
        "labels": [("query-id", "corpus-id", "score"), *judged],
        "links": [("from", "to"), *((f"d{n}", f"d{n // 2}") for n in range(120))],
    }
    return Inputs(
        **{role: (write_csv(folder / f"{role}.csv", own),) for role, own in files.items()}
    )


def pdf_bytes(*pages):
    """An empty page stands for a scanned one."""
    pdf = FPDF()
    pdf.set_font("Helvetica")
    for text in pages:
        pdf.add_page()
        pdf.multi_cell(0, 6, text)
    return bytes(pdf.output())


def tagged_sentences(count=150, seed=0):
    """A word's type is its topic; but after "not", and until a filler, words are in no span."""
    rng, sentences = random.Random(seed), []
    for _ in range(count):
        sentence = []
        for topic in rng.sample(list(TOPICS), 2):
            words = rng.choices(TOPICS[topic], k=rng.randint(1, 2))
            tags = [f"B-{topic}", f"I-{topic}"]
            opening = "not" if rng.random() < 0.3 else rng.choice(FILLERS)
            sentence += [
                (opening, "O"),
                *zip(words, ["O", "O"] if opening == "not" else tags, strict=False),
            ]
        sentences.append(sentence)
    return sentences


def conll_file(folder, sentences=None, name="tagged.conll"):
    rows = ([*map("\t".join, sentence), ""] for sentence in sentences or tagged_sentences())
    return write_lines(folder / name, (line for own in rows for line in own))


def reversed_pairs(count=400, seed=0):
    rng = random.Random(seed)
    sources = {"".join(rng.choices("abcdeh", k=rng.randint(2, 5))) for _ in range(count)}
    return [(source, source[::-1].upper()) for source in sorted(sources)]


def pairs_file(folder):
    return write_csv(folder / "reversed.csv", [("source", "target"), *reversed_pairs()])


def copied(run, folder):
    """A copy of one of the shared runs, which a test may alter."""
    return shutil.copytree(run.folder, folder / "copy")
