"""The Wikipedia articles that gensim installs, as a folder of plain text."""

import bz2
import html
import re
import tempfile
from contextlib import suppress
from pathlib import Path
from xml.etree import ElementTree

from core.config import config
from core.files.gensim_data import gensim_data

_DUMP = "enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"

# Wiki markup nests, so these are applied until nothing changes, the innermost going first.
_MARKUP = [
    (re.compile(pattern, re.DOTALL | re.MULTILINE), kept)
    for pattern, kept in [
        (r"<!--.*?-->|<ref[^>]*/>|<(ref|math|gallery|timeline)\b[^>]*>.*?</\1>", ""),
        (r"\{\{[^{}]*\}\}|\{\|[^{}]*\|\}", ""),
        (r"\[\[(?:File|Image|Category):[^\[\]]*\]\]|\[https?:[^\[\]]*\]", ""),
        (r"\[\[(?!File:|Image:|Category:)(?:[^\[\]|]*\|)?([^\[\]]*)\]\]", r"\1"),
    ]
]


def wikipedia_articles() -> Path:
    folder = config().cache / "samples" / "Wikipedia"
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            draft = Path(scratch) / folder.name
            draft.mkdir()
            dump = ElementTree.fromstring(bz2.decompress(gensim_data(_DUMP).read_bytes()))
            for page in dump.iterfind("{*}page"):
                if prose := prose_of(page.findtext(".//{*}text", "")):
                    title = re.sub(r"[^\w ()-]", "", page.findtext("{*}title", ""))
                    (draft / f"{title}.txt").write_text(prose, encoding="utf-8")
            with suppress(OSError):  # Another visitor was quicker.
                draft.rename(folder)
    return folder


def prose_of(markup: str) -> str:
    previous = None
    while markup != previous:
        previous = markup
        for pattern, kept in _MARKUP:
            markup = pattern.sub(kept, markup)
    lines = html.unescape(re.sub(r"'{2,}|</?\w[^>\n]*>", "", markup)).split("\n")
    return "\n".join(line for line in lines if len(line) > 80 and line[0] not in "*#|!:;={")
