"""Tagging whole files. Tokens gain their tags, and texts a column for each type of span."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from core.errors import Notices, counted
from core.files.applied import Applied
from core.files.atomic import write_text
from core.files.source import open_sources
from core.files.table import Table
from core.tasks.contract import Trained
from core.tasks.tag import conll, conllu
from core.tasks.tag.catalogue import TagSettings
from core.tasks.tag.new_files import holds_tokens, new_texts, new_tokens
from core.tasks.tag.reading import TokenFile
from core.tasks.tag.texts import has_spans, span_columns, tag_texts


@dataclass(frozen=True)
class TaggedFile:
    """One file's sentences with their tags, and its own lines if it is CoNLL."""

    sentences: list[list[tuple[str, str]]]
    given: conll.Conll | None = None

    def as_conll(self, field: str, *, is_universal: bool, id_prefix: str) -> str:
        tags = [tag for sentence in self.sentences for _, tag in sentence]
        if self.given and conllu.is_conllu(self.given):
            return conllu.with_tags(self.given, tags, field)
        if is_universal:
            return conllu.of_sentences(self.sentences, field, id_prefix)
        if self.given:
            return self.given.with_last_column(tags)
        lines = ([f"{token}\t{tag}\n" for token, tag in sentence] for sentence in self.sentences)
        return "\n".join(map("".join, lines))


@dataclass(frozen=True)
class Tagged(Applied):
    """Besides the table, it can be written as CoNLL or CoNLL-U."""

    files: Sequence[TaggedFile] = ()
    conllu_field: str = ""

    @property
    def own_suffix(self) -> str | None:
        is_conllu = all(file.given and conllu.is_conllu(file.given) for file in self.files)
        return ".conllu" if is_conllu else super().own_suffix

    def write(self, to: Path) -> None:
        suffix, was_conll = to.suffix.lower(), all(file.given for file in self.files)
        if suffix in ("", *conll.SUFFIXES) or (was_conll and suffix in (".txt", ".tsv")):
            write_text(to, self._as_conll(is_universal=suffix == ".conllu"))
        else:
            super().write(to)

    def _as_conll(self, *, is_universal: bool) -> str:
        text = ""
        for number, file in enumerate(self.files, 1):
            text += "\n" * (text != "" and not text.endswith("\n\n"))
            prefix = f"{number}-" * (len(self.files) > 1)
            text += file.as_conll(self.conllu_field, is_universal=is_universal, id_prefix=prefix)
        return text


def tag_files(
    trained: Trained, files: tuple[Path, ...], settings: TagSettings, notices: Notices
) -> Tagged:
    tags = trained.table("files")["tag"].unique().tolist()
    field = conllu.field_for(tags, has_spans(trained), settings.tag_column)
    parts = [
        _with_tags(trained, new_tokens(source, settings, notices), field, notices)
        if holds_tokens(source, settings)
        else _with_spans(trained, *new_texts(trained, source, settings, notices), settings)
        for source in open_sources(files)
    ]
    if len(parts) == 1:
        return replace(parts[0], conllu_field=field)
    frame = pd.concat([part.frame for part in parts], ignore_index=True).fillna("")
    return Tagged(frame, files=[part.files[0] for part in parts], conllu_field=field)


def _with_tags(trained: Trained, file: TokenFile, field: str, notices: Notices) -> Tagged:
    sentences = file.sentences(file.token_column)
    tagged = trained.model.tag(sentences)
    table, predicted = file.given, file.by_row([tag for sentence in tagged for tag in sentence])
    if file.conll:
        if conllu.is_conllu(file.conll):
            notices.notes.append(_where_tags_go(table, predicted, field))
        numbered = table.frame.assign(sentence=np.cumsum(file.opens))
        table = replace(table, frame=numbered[["sentence", *table.columns]])
    pairs = [list(zip(*sides, strict=True)) for sides in zip(sentences, tagged, strict=True)]
    result = Tagged.of(table, {"predicted": predicted})
    return replace(result, files=[TaggedFile(pairs, file.conll)])


def _where_tags_go(table: Table, tags: list[str], field: str) -> str:
    if field not in table.columns:
        return f"{table.name}: in CoNLL-U, the tags are in MISC, as {field}=."
    changed = int(((table.frame[field] != "_") & (table.frame[field] != tags)).sum())
    replaced = f", in place of {counted(changed, 'other tag')}" if changed else ""
    return f"{table.name}: in CoNLL-U, the tags are in {field.upper()}{replaced}."


def _with_spans(trained: Trained, table: Table, column: str, settings: TagSettings) -> Tagged:
    tagged = tag_texts(trained, settings, table.frame[column].tolist())
    columns = span_columns(tagged, trained.table("types")["type"].tolist())
    if not has_spans(trained):
        words = (
            [f"{word}/{tag}" for pairs in text.pairs() for word, tag in pairs] for text in tagged
        )
        columns = {"tagged": list(map(" ".join, words))} | columns
    sentences = [sentence for text in tagged for sentence in text.pairs()]
    return replace(Tagged.of(table, columns), files=[TaggedFile(sentences)])
