"""`python -m tests.stored.record` adds a tiny run of each task in the present format.

What is already here stands for what users have stored, so it is never recorded again.
"""

import json
import tempfile
from pathlib import Path

import core
from core.runs.manifest import FORMAT
from tests import fixtures

FOLDER = Path(__file__).parent
QUESTIONS = {
    "vectors": "apple - pear + saw",
    "translate": "abc",
    "corpus": "the apple pear | one saw",
}
_TINY = {"threads": 1, "epochs": 4, "dimensions": 8, "hidden": 8}


def answers(run):
    question = QUESTIONS.get(run.manifest["task"], "the apple hammer")
    return {model: run.ask(question, model=model) for model in run.manifest["models"]}


def _arguments(folder):
    left, right, pairs = fixtures.product_files(folder, 20)
    corpus, labelled = fixtures.corpus_file(folder), fixtures.labelled_file(folder)
    searched = fixtures.search_inputs(folder).by_role()
    small = {"filters": 2, "layers": 1}
    return {
        "vectors": (corpus, ["skipgram", "ppmi"], {}, {}),
        "corpus": (fixtures.dated_file(folder), ["contexts"], {}, {}),
        "lm": (corpus, ["kneser-ney", "char-lstm"], {}, small),
        "classify": (
            labelled,
            ["nbsvm", "decision-tree", "bilstm", "blend"],
            {},
            {"embeddings": "random"},
        ),
        "match": ([left, right], ["self-taught", "boosted-trees"], {"labels": pairs}, {}),
        "search": (searched.pop("files"), ["bm25", "lsa", "pagerank"], searched, {}),
        "topics": (labelled, ["lda", "lsa"], {}, {"topics": 3}),
        "tag": (fixtures.conll_file(folder), ["most-frequent", "bilstm-crf"], {}, small),
        "translate": (fixtures.pairs_file(folder), ["attention"], {}, {"hidden": 16, "layers": 1}),
    }


def record(scratch):
    (folder := FOLDER / f"format-{FORMAT}").mkdir(exist_ok=True)
    for task, (files, models, roles, options) in _arguments(scratch).items():
        if not (folder / f"{task}.zip").exists():
            taken = {n for own in core.models(task) if own["key"] in models for n in own["options"]}
            values = {n: v for n, v in _TINY.items() if n in {*taken, "threads"}} | options
            run = core.train(
                task, files, out=scratch / task, models=models, options=values, **roles
            )
            run.export(folder / f"{task}.zip")
            (folder / f"{task}.json").write_text(json.dumps(answers(run), indent=1) + "\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        record(Path(scratch))
