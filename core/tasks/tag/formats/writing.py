"""Writing tagged sentences as CoNLL, or as CoNLL-U, whose ten fields leave no room for a column."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from core.errors import counted
from core.files.applied import Applied
from core.files.atomic import write_text
from core.files.table import Table
from core.tasks.tag.formats.conll import CONLLU_FIELDS, SUFFIXES, Conll, cells_of

_UPOS_TAGS = frozenset(
    "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X _".split()
)
_TAG_FIELDS = ("upos", "xpos", "feats", "deprel")


@dataclass(frozen=True)
class TaggedFile:
    sentences: list[list[tuple[str, str]]]  # Tokens with their tags.
    conll: Conll | None = None  # The user's file, if it is CoNLL.

    def text(self, field: str, id_prefix: str, *, as_conllu: bool) -> str:
        tags = [tag for sentence in self.sentences for _, tag in sentence]
        if self.conll and self.conll.is_conllu:
            return _with_field(self.conll, tags, field)
        if as_conllu:
            return _new_conllu(self.sentences, field, id_prefix)
        if self.conll:
            return self.conll.with_last_column(tags)
        lines = ([f"{token}\t{tag}\n" for token, tag in sentence] for sentence in self.sentences)
        return "\n".join(map("".join, lines))


@dataclass(frozen=True)
class Tagged(Applied):
    """Tagged files can be written as a table, as CoNLL or as CoNLL-U."""

    files: Sequence[TaggedFile] = ()
    field: str = ""  # Where the tags go in CoNLL-U.

    @property
    def original_suffix(self) -> str | None:
        is_conllu = all(file.conll and file.conll.is_conllu for file in self.files)
        return ".conllu" if is_conllu else super().original_suffix

    def write(self, to: Path) -> None:
        suffix, was_conll = to.suffix.lower(), all(file.conll for file in self.files)
        if suffix not in ("", *SUFFIXES) and not (was_conll and suffix in (".txt", ".tsv")):
            super().write(to)
            return
        text = ""
        for number, file in enumerate(self.files, 1):
            text += "\n" * (text != "" and not text.endswith("\n\n"))
            prefix = f"{number}-" * (len(self.files) > 1)
            text += file.text(self.field, prefix, as_conllu=suffix == ".conllu")
        write_text(to, text)


def conllu_field(tags: Collection[str], has_spans: bool, trained_column: str | None) -> str:
    """Return the CoNLL-U field that a model's tags belong in, or else their key in MISC."""
    if has_spans:
        return "NER"
    if _UPOS_TAGS.issuperset(tags):
        return "upos"
    by_number = {str(number): name for number, name in enumerate(CONLLU_FIELDS, 1)}
    field = by_number.get(name := (trained_column or "").lower(), name)
    return field if field in _TAG_FIELDS else "Tag"


def conllu_note(table: Table, tags: list[str], field: str) -> str:
    """Tell the user where the tags go in their CoNLL-U file, and what they replace."""
    if field not in table.columns:
        return f"{table.name}: in CoNLL-U, the tags are in MISC, as {field}=."
    changed = int(((table.frame[field] != "_") & (table.frame[field] != tags)).sum())
    replaced = f", in place of {counted(changed, 'other tag')}" if changed else ""
    return f"{table.name}: in CoNLL-U, the tags are in {field.upper()}{replaced}."


def _with_field(file: Conll, tags: Sequence[str], field: str) -> str:
    lines = list(file.lines)
    for number in file.title:
        lines[number - 1] = f"# {lines[number - 1].strip().lstrip('# ')}"
    for number, tag in zip(file.table.frame.index, tags, strict=True):
        lines[number - 1] = _line(cells_of(lines[number - 1]), tag, field)
    return "\n".join(lines).strip("\n") + "\n\n"


def _new_conllu(sentences: list[list[tuple[str, str]]], field: str, id_prefix: str) -> str:
    lines = []
    for number, sentence in enumerate(sentences, 1):
        forms = [" ".join(token.split()) for token, _ in sentence]
        lines += [f"# sent_id = {id_prefix}{number}", f"# text = {' '.join(forms)}"]
        for n, (form, (_, tag)) in enumerate(zip(forms, sentence, strict=True), 1):
            lines.append(_line([str(n), form, *"_" * (len(CONLLU_FIELDS) - 2)], tag, field))
        lines.append("")
    return "".join(f"{line}\n" for line in lines)


def _line(cells: list[str], tag: str, field: str) -> str:
    if field in _TAG_FIELDS:
        cells[CONLLU_FIELDS.index(field)] = "_".join(tag.split())
    else:
        others = (n for n in cells[-1].split("|") if n != "_" and not n.startswith(f"{field}="))
        escaped = tag.replace("|", r"\p").replace(" ", r"\s")
        cells[-1] = "|".join([*others, f"{field}={escaped}"])
    return "\t".join(cells)
