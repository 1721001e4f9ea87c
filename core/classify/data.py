"""A table of labelled texts: its columns found, its labels tidied, and a part held out."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from core.analysis.splits import hold_out, shuffle_key
from core.catalogue import FileSettings, Need
from core.classify.catalogue import ClassifySettings
from core.errors import InputError, counted, some_of
from core.files.table import Table, read_tables
from core.remarks import Remarks
from core.task import Data, Inputs
from core.text.tokenizer import Tokenizer

MOST_CLASSES = 500
_RARE = 5
_LABEL_NAMES = "label labels class category target sentiment intent topic team tag type".split()


@dataclass(frozen=True)
class Examples:
    texts: list[str]
    labels: list[str]

    def __len__(self) -> int:
        return len(self.texts)

    def where(self, mask: Sequence[bool] | np.ndarray) -> "Examples":
        return self.taken(np.flatnonzero(mask).tolist())

    def taken(self, numbers: Sequence[int]) -> "Examples":
        return Examples([self.texts[n] for n in numbers], [self.labels[n] for n in numbers])


@dataclass(frozen=True, kw_only=True)
class ClassifyData(Data):
    tokenizer: Tokenizer
    labels: list[str]  # Those in training, the commonest first.
    train: Examples
    valid: Examples
    test: Examples

    def numbered(self, examples: Examples) -> tuple[list[str], np.ndarray]:
        """The texts whose label is one of `labels`, and its number."""
        index = {label: number for number, label in enumerate(self.labels)}
        known = examples.where([label in index for label in examples.labels])
        return known.texts, np.array([index[label] for label in known.labels], np.int64)


def read_data(inputs: Inputs, settings: ClassifySettings) -> ClassifyData:
    remarks = Remarks()
    table = read_tables(inputs.files, settings)
    text_column, label_column = _choose_columns(table, settings)
    remarks.notes.append(
        f"The text is the column “{text_column}” and the label is “{label_column}”."
    )

    def read(paths: tuple[Path, ...]) -> Examples:
        if not paths:
            return Examples([], [])
        other = read_tables(paths, FileSettings(encoding=settings.encoding))
        found = {"text_column": other.find(text_column), "label_column": other.find(label_column)}
        return _examples(other, *_choose_columns(other, settings.model_copy(update=found)), remarks)

    parts = [
        _examples(table, text_column, label_column, remarks),
        read(inputs.valid),
        read(inputs.test),
    ]
    train, valid, test = (_in_seeded_order(p, settings.seed) for p in _unify_labels(parts, remarks))
    sizes = Counter(train.labels)
    _check_classes(table.name, label_column, sizes, remarks)
    if not inputs.valid:
        contents = list(map(_content, train.texts))
        held = hold_out(contents, train.labels, settings.valid_share, settings.seed)
        train, valid = train.where(~held), train.where(held)
        if repeats := len(contents) - len(set(contents)):
            remarks.notes.append(
                f"{counted(repeats, 'repeated text')} kept on one side of the split."
            )
    _check_held_out(train, {"validation": valid, "test": test}, remarks)

    counts = {"training texts": len(train), "held-out texts": len(valid), "test texts": len(test)}
    classes = pd.DataFrame(sizes.most_common(), columns=["label", "texts"])
    return ClassifyData(
        size=sum(len(text.split()) for text in train.texts),
        offers=frozenset({Need.LABELS}),
        counts={name: count for name, count in counts.items() if count} | {"classes": len(sizes)},
        remarks=remarks,
        previews={"Rows": table.frame[[text_column, label_column]].head(50), "Classes": classes},
        guesses={"text_column": text_column, "label_column": label_column},
        tokenizer=Tokenizer(settings.tokenizer),
        labels=sorted(set(train.labels), key=lambda label: (-sizes[label], label)),
        train=train,
        valid=valid,
        test=test,
    )


def _choose_columns(table: Table, settings: ClassifySettings) -> tuple[str, str]:
    if len(table.columns) < 2:
        cause = "it has only one column"
        raise InputError(table.name, cause, "Give a column of texts and a column of labels.")
    label = table.column(settings.label_column) if settings.label_column else None
    text = table.text_column(settings.text_column, [c for c in table.columns if c != label])
    if text == label:
        raise InputError(table.name, f"“{text}” is both text and label", "Choose two columns.")
    return text, label or _guess_label(table, [c for c in table.columns if c != text])


def _guess_label(table: Table, candidates: list[str]) -> str:
    """A column named like a label, or else the only one whose values look like classes."""

    def looks_like_classes(column: str) -> bool:
        values = table.frame[column][table.frame[column] != ""].map(_folded)
        is_date = values.str.match(r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}").any()
        is_filled = len(values) >= len(table.frame) / 10
        return is_filled and not is_date and 2 <= values.nunique() <= max(len(values) / 2, 2)

    plausible = list(filter(looks_like_classes, candidates))
    named = table.named_like(_LABEL_NAMES[:2], candidates) + table.named_like(
        _LABEL_NAMES, plausible
    )
    if named or len(plausible) == 1 or len(candidates) == 1:
        return (named or plausible or candidates)[0]
    if plausible:
        cause = f"any of {some_of(plausible)} could be the label"
    else:
        cause = "no column has repeating values, as labels would"
    raise InputError(table.name, cause, "Choose the label column (label_column=NAME).")


def _examples(table: Table, text_column: str, label_column: str, remarks: Remarks) -> Examples:
    remarks.notes += table.notes
    texts, labels = table.frame[text_column], table.frame[label_column]
    for name, blank in (("text", texts == ""), ("label", (labels == "") & (texts != ""))):
        if blank.any():
            rows = counted(int(blank.sum()), "row")
            remarks.notes.append(f"{table.name}: left out {rows} without a {name}.")
    is_whole = (texts != "") & (labels != "")
    examples = Examples(texts.tolist(), labels.tolist()).where(is_whole.to_numpy())
    if not examples:
        raise InputError(table.name, "no row has both a text and a label", "Check the columns.")
    return examples


def _folded(label: str) -> str:
    """Without case, spacing, a closing full stop, or the .0 that spreadsheets add to a number."""
    plain = " ".join(unicodedata.normalize("NFKC", label).casefold().split())
    return re.sub(r"^(-?\d+)[.,]0+$|(?<=\w)\.$", r"\1", plain)


def _unify_labels(parts: list[Examples], remarks: Remarks) -> list[Examples]:
    """Labels that differ only in case or spacing take their commonest spelling in training."""
    in_training = Counter(parts[0].labels)
    spellings: dict[str, list[str]] = defaultdict(list)
    for label in {label for part in parts for label in part.labels}:
        spellings[_folded(label)].append(label)
    usual: dict[str, str] = {}
    for _, group in sorted(spellings.items()):
        group.sort(key=lambda label: (-in_training[label], label.isupper(), label))
        usual |= dict.fromkeys(group, group[0])
        if len(group) > 1:
            remarks.notes.append(f"{some_of(f'“{label}”' for label in group)} are one class.")
    return [Examples(part.texts, [usual[label] for label in part.labels]) for part in parts]


def _content(text: str) -> str:
    """What repeats share, however they are cased, spaced or punctuated."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text).casefold()) or text


def _in_seeded_order(examples: Examples, seed: int) -> Examples:
    pairs = zip(examples.texts, examples.labels, strict=True)
    keys = [(shuffle_key(_content(text), seed), _folded(label), text) for text, label in pairs]
    return examples.taken(sorted(range(len(keys)), key=keys.__getitem__))


def _check_classes(name: str, column: str, sizes: Counter[str], remarks: Remarks) -> None:
    if len(sizes) < 2:
        cause = f"every row has the same label in “{column}”"
        raise InputError(name, cause, "Give examples of at least two classes.")
    if len(sizes) > MOST_CLASSES or (len(sizes) > 10 and len(sizes) > 0.9 * sizes.total()):
        cause = f"“{column}” has {len(sizes):,} different labels in {sizes.total():,} rows"
        remedy = f"Choose a column of at most {MOST_CLASSES} labels that repeat."
        raise InputError(name, cause, remedy)
    if rare := [f"“{label}” ({size})" for label, size in sorted(sizes.items()) if size < _RARE]:
        remarks.warnings.append(f"Too few texts to learn or to score well: {some_of(rare)}.")


def _check_held_out(train: Examples, parts: dict[str, Examples], remarks: Remarks) -> None:
    if not parts["validation"]:
        remarks.warnings.append("There are too few texts to hold any out, so nothing is scored.")
    contents = set(map(_content, train.texts))
    for name, part in parts.items():
        if unseen := sorted(set(part.labels) - set(train.labels)):
            remarks.warnings.append(f"Labels in {name} but not in training: {some_of(unseen)}.")
        if leaked := sum(_content(text) in contents for text in part.texts):
            texts = counted(leaked, f"{name} text")
            remarks.warnings.append(
                f"The training file also has {texts}, which flatters the scores."
            )
