"""The parsers that we wrote, under a coverage-guided fuzzer. Each may only read or refuse.

`pip install atheris`, then `python -m tests.fuzz -max_total_time=300`. Keep each finding as a case
in `test_properties.py`.
"""

import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import pandas as pd

from core.data.corpus import TextReader
from core.errors import InputError, Notices
from core.files.dates import date_sort_keys, periods_of
from core.files.numbers import read_numbers
from core.files.source import Source
from core.files.table import parse_table
from core.files.vectors import parse_vectors
from core.options import CorpusSettings, FileSettings
from core.runs.manifest import parse_manifest
from core.tasks.classify.reading.brackets import parse_tree
from core.tasks.match.records.barcodes import read_barcode
from core.tasks.match.records.quantities import read_quantities
from core.tasks.search.formats.lists import read_judgements, read_links
from core.tasks.search.formats.queries import read_queries
from core.tasks.search.formats.squad import read_squad
from core.tasks.tag.formats.token_files import read_tokens
from core.tasks.tag.options import TagSettings
from core.tasks.translate.options import TranslationSettings
from core.tasks.translate.pairs import read_columns
from core.tasks.vectors.query import parse_query
from core.tasks.vectors.questions import Questions, add_questions

UTF8 = {"encoding": "utf-8"}


def _text(data):
    return data.decode(errors="replace")


def _cells(data):
    return pd.Series(_text(data).split("\n"), dtype="str", name="cells")


def _table(name):
    return lambda data: parse_table(Source(name, data), FileSettings(**UTF8))


def _tokens(name):
    return lambda data: read_tokens(Source(name, data), TagSettings(**UTF8), Notices())


# Each with an example for the fuzzer to start from.
_PARSERS = {
    "barcode": (lambda data: read_barcode(_text(data)), "0012345678905"),
    "conll": (_tokens("a.conll"), "# text = a\nThe\tO\nowl\tB-bird\n\n1-2\tO\n"),
    "corpus": (
        lambda data: TextReader(CorpusSettings(**UTF8), Notices()).texts(Source("a.txt", data)),
        "The owl\nsat.\n\nIt slept.",
    ),
    "csv": (_table("a.csv"), 'sep=;\nTitle\n\ntext;label\n"a;b";x\nTotal;3\n'),
    "dates": (lambda data: date_sort_keys(_cells(data), "a"), "2021-03-04\n13/1/20\nNov-25"),
    "jsonl": (_table("a.jsonl"), '{"text": "a", "n": [1, null]}\n{"text": "\\ud83d"}'),
    "judgements": (
        lambda data: read_judgements(Source("a.csv", data), str.isalnum, Notices()),
        "query,doc,grade\n1,d1,2\n,d2,no\n",
    ),
    "links": (lambda data: read_links(Source("a", data), str.isalnum, Notices()), "# a\nd1 d2\n"),
    "manifest": (
        lambda data: parse_manifest("a", data),
        '{"format": 1, "name": "a", "task": "lm", "models": []}',
    ),
    "numbers": (lambda data: read_numbers(_cells(data)), "$1,299.00\n1.299,00 €\n12,5\n1e3"),
    "pairs": (
        lambda data: read_columns(Source("a.tsv", data), TranslationSettings(**UTF8)),
        "1\tder Hund\tthe dog\n2\tdie Eule\tthe owl\n",
    ),
    "periods": (lambda data: periods_of(_cells(data)), "2021-03-04\n3 May 2019\n20180101"),
    "quantities": (lambda data: read_quantities(_text(data)), "2 x 1.5 l 24-pack 1/2 in"),
    "queries": (
        lambda data: read_queries([Source("a.txt", data)], FileSettings(**UTF8), Notices()),
        "id\ttext\n1\towl\n<num> 2 <title> sky",
    ),
    "query": (lambda data: parse_query(_text(data), str.isalpha), "king - man+woman = ?"),
    "questions": (
        lambda data: add_questions(Source("a.csv", data), Questions()),
        'a,b,c,d,type\n: birds\n1,"owl",wren,saw,axe,x\nowl;wren;N;0,5\n',
    ),
    "squad": (
        lambda data: read_squad(Source("a.json", data)),
        '{"data": [{"title": "a", "paragraphs": [{"context": "b", "qas": '
        '[{"id": "1", "question": "c", "answers": [{"text": "b"}]}]}]}]}',
    ),
    "token lists": (_tokens("a.jsonl"), '{"tokens": ["a", "b"], "tags": ["O", "B-x"]}'),
    "token table": (_tokens("a.csv"), "sentence,token,tag\n1,a,O\n,b,B-x\n2,c,O\n"),
    "tree": (lambda data: parse_tree(_text(data)), "(3 (2 a) (4 (2 b) (2 c)))"),
    "vectors": (
        lambda data: parse_vectors(Source("a.vec", data), Notices(), "utf-8"),
        "2 2\nowl 0.1 -2e3\nnew york 1 2\n",
    ),
}
PARSERS = {name: parser for name, (parser, _) in _PARSERS.items()}


def read_or_refuse(data):
    """The first byte picks the parser."""
    with suppress(InputError):
        data and [*PARSERS.values()][data[0] % len(PARSERS)](data[1:])


if __name__ == "__main__":
    import atheris

    for name, module in [*sys.modules.items()]:
        for own in [*vars(module).values()] if name.startswith("core.") else ():
            for member in [own, *vars(own).values()] if isinstance(own, type) else [own]:
                function = getattr(member, "__func__", member)
                if hasattr(function, "__code__") and function.__module__ == name:
                    atheris.instrument_func(function)
    with tempfile.TemporaryDirectory() as seeds:
        for number, (_, example) in enumerate(_PARSERS.values()):
            (Path(seeds) / str(number)).write_bytes(bytes([number]) + example.encode())
        atheris.Setup([*sys.argv, "-max_len=300", seeds], read_or_refuse)
        atheris.Fuzz()
