"""Turning the cells of a label column into classes."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping

from core.errors import InputError, Notices, counted, some_of, unknown_choice

MOST_CLASSES = 500
NOT_GIVEN = frozenset({"-", "–", "—", "?", "n/a"})  # What people type in place of a blank.
_RARE = 5
_STRONG_MARKS = ";|\n、；"
_NUMBERS = re.compile(r"[\[(]?[-\d.]+(,\d{3})+|[\[(][-\d., ]+[\])]")  # 1,000 or [0, 5)
_QUALIFIED = re.compile(
    r"^[^,]+, ?(others?|misc\w*|general|unspecified|nec|sonstige\w*|autres?|otr[oa]s?)\.?$", re.I
)
_AND = " + "
_HIDDEN = "\0"  # Stands for a comma that parts nothing.
_FEWEST_MIXED, _LEAST_MIXED_SHARE = 5, 0.01


def normalise_label(label: str) -> str:
    """Drop case, spacing, a closing full stop, and the .0 that spreadsheets add to a number."""
    plain = " ".join(unicodedata.normalize("NFKC", label).casefold().split())
    return re.sub(r"^(-?\d+)[.,]0{1,2}$|(?<=\w)\.$", r"\1", plain)


def classes_of(cells: Counter[str], several: str | None, notices: Notices) -> dict[str, list[str]]:
    """Return each cell's labels, given the cells' counts. A cell with none leaves its row out."""
    mixed = {} if several == "as-written" else split_multi_label(cells)
    parts = {cell: [cell] for cell in cells} | mixed
    usual = _usual_spellings(((p, cells[cell]) for cell in cells for p in parts[cell]), notices)
    classes = {cell: list(dict.fromkeys(usual[p] for p in parts[cell])) for cell in cells}
    if mixed:
        rows = sum(cells[cell] for cell in mixed if len(classes[cell]) > 1)
        if not several and 0 < rows < min(_FEWEST_MIXED, _LEAST_MIXED_SHARE * cells.total()):
            several = "first"  # A stray cell or two should not change what all the answers are.
        _report_several(mixed, rows, several, notices)
    if several == "first":
        return {cell: names[:1] for cell, names in classes.items()}
    if several == "leave-out":
        return {cell: names * (len(names) == 1) for cell, names in classes.items()}
    if several == "combine":
        return {cell: [_AND.join(sorted(names))] for cell, names in classes.items()}
    return classes


def split_multi_label(cells: Collection[str]) -> dict[str, list[str]]:
    """Split the cells whose parts are labels elsewhere. “Food & drink” alone is one label.

    A column has one separator. So where semicolons part labels, a comma is part of a name.
    """
    lists = {cell: _list_items(cell) for cell in cells if re.fullmatch(r"\[\s*['\"].*\]", cell)}
    plain = [cell for cell in cells if cell not in lists and not _NUMBERS.fullmatch(cell)]
    alone = set(map(normalise_label, plain))
    if _parted_by(_STRONG_MARKS, plain, alone, needs_both=False):
        found = {
            c: parts for c in plain if len(parts := _split(c, _STRONG_MARKS)) > 1 or parts != [c]
        }
    else:
        found = _parted_by_commas(plain, alone)
    return {cell: parts for cell, parts in (found | lists).items() if parts}


def _parted_by_commas(cells: Collection[str], alone: set[str]) -> dict[str, list[str]]:
    """Split lists such as “a, b” and “a and b”, but no name such as “Hardware, other” in them."""
    names = sorted(filter(_QUALIFIED.search, cells), key=len, reverse=True)
    pattern = "|".join(rf"(?<![^,\s]){re.escape(name)}(?![^,])" for name in names) or "(?!)"
    hidden = {
        re.sub(pattern, lambda n: n[0].replace(",", _HIDDEN), c, flags=re.I): c for c in cells
    }
    alone = alone | set(map(normalise_label, hidden))
    found = _parted_by(",，", hidden, alone, needs_both=True)
    for cell in hidden:
        joined = _split(cell, ",，/&+", " and ")
        if len(joined) > 1 and alone.issuperset(map(normalise_label, joined)):
            found[cell] = joined
    return {hidden[c]: [p.replace(_HIDDEN, ",") for p in parts] for c, parts in found.items()}


def _parted_by(
    marks: str, cells: Collection[str], alone: set[str], *, needs_both: bool
) -> dict[str, list[str]]:
    """Split the cells whose parts all recur, or of which one stands alone in another cell."""
    split = {cell: _split(cell.strip("[]"), marks) for cell in cells}
    uses = Counter(part for parts in split.values() for part in set(map(normalise_label, parts)))

    def is_a_list(parts: list[str]) -> bool:
        names = list(map(normalise_label, parts))
        signs = min(map(uses.__getitem__, names)) > 1, not alone.isdisjoint(names)
        return all(signs) if needs_both else any(signs)

    return {cell: parts for cell, parts in split.items() if len(parts) > 1 and is_a_list(parts)}


def _list_items(cell: str) -> list[str]:
    """Read a list as JSON or Python writes it."""
    return [item.strip().replace(";", ",") for _, item in re.findall(r"""(['"])(.+?)\1""", cell)]


def _split(cell: str, marks: str, *words: str) -> list[str]:
    parts = re.split("|".join([f"[{marks}]", *words]), cell)
    return list(filter(None, (part.strip(" '\"\r") for part in parts)))


def _report_several(
    mixed: Mapping[str, list[str]], rows: int, choice: str | None, notices: Notices
) -> None:
    example = max(sorted(mixed), key=lambda cell: len(mixed[cell]) > 1)
    done = {
        "first": "The first is taken.",
        "leave-out": "Those rows are left out.",
        "combine": "Each combination is a class.",
    }
    notices.notes.append(
        f"Several labels share a cell in {counted(rows, 'row')}, as in “{example}”. "
        + done.get(choice or "", "Each label is learnt by itself, and a text may get any number.")
    )


def _usual_spellings(labels: Iterable[tuple[str, int]], notices: Notices) -> dict[str, str]:
    """Map labels that differ only in case or spacing to their commonest spelling."""
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for label, count in labels:
        spellings[normalise_label(label)][label] += count
    usual: dict[str, str] = {}
    for _, counts in sorted(spellings.items()):
        group = sorted(counts, key=lambda label: (-counts[label], label.isupper(), label))
        usual |= dict.fromkeys(group, group[0])
        if len(group) > 1:
            notices.notes.append(f"{some_of(f'“{label}”' for label in group)} are one class.")
    return usual


def renamed(classes: Iterable[str], rename: Mapping[str, str], notices: Notices) -> dict[str, str]:
    """Return each class's new name. Naming it after another class merges the two."""
    names = {normalise_label(label): label for label in sorted(classes) if label}
    found = {}
    for old, new in rename.items():
        if normalise_label(old) in names:
            found[normalise_label(old)] = new.strip()
        else:
            notices.warnings.append(str(unknown_choice("rename", "class", old, names.values())))
    spelling = {key: label for key, label in names.items() if key not in found}
    new_names = {"": ""} | {label: label for label in names.values()}
    for key, new in found.items():
        new_names[names[key]] = new = spelling.setdefault(normalise_label(new), new)
        notices.notes.append(f"“{names[key]}” is " + (f"renamed “{new}”." if new else "left out."))
    for label in (label for key, label in names.items() if key not in found):
        if all(part in new_names for part in label.split(_AND)):  # A combination follows its parts.
            parts = {new_names[part] for part in label.split(_AND)} - {""}
            new_names[label] = _AND.join(sorted(parts))
    return new_names


def check_classes(name: str, column: str, sizes: Counter[str], notices: Notices) -> None:
    if not sizes:
        raise InputError(name, "every class is left out", "Keep at least two.")
    if len(sizes) < 2:
        cause = f"every row has the same label in “{column}”"
        raise InputError(name, cause, "Give examples of at least two classes.")
    if len(sizes) > MOST_CLASSES or (len(sizes) > 10 and len(sizes) > 0.9 * sizes.total()):
        cause = f"“{column}” has {len(sizes):,} different labels in {sizes.total():,} rows"
        remedy = f"Choose a column of at most {MOST_CLASSES} labels that repeat."
        raise InputError(name, cause, remedy)
    if rare := [f"“{label}” ({size})" for label, size in sorted(sizes.items()) if size < _RARE]:
        notices.warnings.append(f"Too few texts to learn or to score well: {some_of(rare)}.")
