"""A word in its texts, as several views of word vectors quote it."""

from html import escape

from core.tasks.vectors.results import Quote


def quoted(found: Quote) -> str:
    file, before, word, after = map(escape, found)
    return f'<p>{before}<mark>{word}</mark>{after} <span class="wb-muted">{file}</span></p>'
