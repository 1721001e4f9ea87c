"""Princeton's WordNet, through NLTK: from a folder, or else downloaded on first use."""

import io
import warnings
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from core.config import config
from core.errors import InputError
from core.files.download import failed_download

_DEBIANS = Path("/usr/share/wordnet")
_KINDS = {"n": "noun", "v": "verb", "a": "adjective", "s": "adjective", "r": "adverb"}


class Sense(NamedTuple):
    kind: str
    definition: str
    synonyms: list[str]
    hypernyms: list[str]  # From the nearest up to the most general.


def senses(word: str) -> list[Sense]:
    def name(synset: Any) -> str:
        return str(synset.lemma_names()[0]).replace("_", " ")

    folder = config().wordnet or (_DEBIANS if _DEBIANS.is_dir() else None)
    return [
        Sense(
            _KINDS[synset.pos()],
            synset.definition(),
            [lemma.replace("_", " ") for lemma in synset.lemma_names()],
            [name(above) for above in reversed(max(synset.hypernym_paths(), key=len)[:-1])],
        )
        for synset in _reader(folder).synsets("_".join(word.split()))
    ]


@lru_cache(maxsize=1)
def _reader(folder: Path | None) -> Any:
    import nltk

    class Reader(nltk.corpus.reader.WordNetCorpusReader):
        def open(self, file: str) -> Any:
            if file == "lexnames":  # Debian leaves out these names of topics, which are not shown.
                return io.StringIO("".join(f"{n} topic 0\n" for n in range(45)))
            return super().open(file)

        def map_wn(self, version: str = "") -> None:
            """Do nothing: only other languages need this map, which would download more."""

    if folder is None:
        folder = config().cache / "wordnet"
        archive = folder / "corpora" / "wordnet.zip"
        try:
            if not archive.exists():
                nltk.download("wordnet", str(folder), quiet=True, raise_on_error=True)
        except (OSError, ValueError) as error:
            raise failed_download("WordNet", error) from error
        root = partial(nltk.data.ZipFilePathPointer, str(archive), "wordnet/")
    elif (folder / "index.noun").exists():
        root = partial(nltk.data.FileSystemPathPointer, str(folder))
    else:
        remedy = "Set WORDBENCH_WORDNET to the folder that has index.noun."
        raise InputError(str(folder), "it is not WordNet's folder", remedy)
    nltk.data.path.append(str(folder))  # NLTK reads only from the folders on its path.
    with warnings.catch_warnings(action="ignore"):  # That other languages are missing.
        return Reader(root(), None)
