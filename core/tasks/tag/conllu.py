"""Writing CoNLL-U, which has ten fields on every line and so no room for another column."""

from collections.abc import Collection, Sequence

from core.tasks.tag.conll import UNIVERSAL, Conll, cells_of

_WORD_CLASSES = frozenset(
    "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X _".split()
)
_TAG_FIELDS = ("upos", "xpos", "feats", "deprel")
_SPAN_KEY, _PLAIN_KEY = "NER", "Tag"


def field_for(tags: Collection[str], has_spans: bool, trained_column: str | None) -> str:
    """The field that a model's tags belong in, or else their key in MISC."""
    if has_spans:
        return _SPAN_KEY
    if _WORD_CLASSES.issuperset(tags):
        return "upos"
    by_number = {str(number): name for number, name in enumerate(UNIVERSAL, 1)}
    field = by_number.get(name := (trained_column or "").lower(), name)
    return field if field in _TAG_FIELDS else _PLAIN_KEY


def is_conllu(file: Conll) -> bool:
    return file.table.columns == UNIVERSAL


def with_tags(file: Conll, tags: Sequence[str], field: str) -> str:
    """The file as it was, but for the field."""
    lines = list(file.lines)
    for number in file.title:
        lines[number - 1] = f"# {lines[number - 1].strip().lstrip('# ')}"
    for number, tag in zip(file.table.frame.index, tags, strict=True):
        lines[number - 1] = _line(cells_of(lines[number - 1]), tag, field)
    return "\n".join(lines).strip("\n") + "\n\n"


def of_sentences(sentences: Sequence[Sequence[tuple[str, str]]], field: str, name: str) -> str:
    """`name` opens each sentence's id."""
    lines = []
    for number, sentence in enumerate(sentences, 1):
        forms = [" ".join(token.split()) for token, _ in sentence]
        lines += [f"# sent_id = {name}{number}", f"# text = {' '.join(forms)}"]
        for place, (form, (_, tag)) in enumerate(zip(forms, sentence, strict=True), 1):
            lines.append(_line([str(place), form, *"_" * (len(UNIVERSAL) - 2)], tag, field))
        lines.append("")
    return "".join(f"{line}\n" for line in lines)


def _line(cells: list[str], tag: str, field: str) -> str:
    if field in _TAG_FIELDS:
        cells[UNIVERSAL.index(field)] = "_".join(tag.split())
    else:
        others = (n for n in cells[-1].split("|") if n != "_" and not n.startswith(f"{field}="))
        escaped = tag.replace("|", r"\p").replace(" ", r"\s")
        cells[-1] = "|".join([*others, f"{field}={escaped}"])
    return "\t".join(cells)
