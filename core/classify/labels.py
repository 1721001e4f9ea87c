"""From the cells of a label column to classes."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping

from core.errors import InputError, counted, some_of, unknown_choice
from core.remarks import Remarks

MOST_CLASSES = 500
_RARE = 5


def folded(label: str) -> str:
    """Without case, spacing, a closing full stop, or the .0 that spreadsheets add to a number."""
    plain = " ".join(unicodedata.normalize("NFKC", label).casefold().split())
    return re.sub(r"^(-?\d+)[.,]0+$|(?<=\w)\.$", r"\1", plain)


def classes_of(cells: Counter[str], several: str | None, remarks: Remarks) -> dict[str, str]:
    """Each cell's class, given how often training has the cell. An empty one leaves it out."""
    parts = {cell: [cell] for cell in cells} | (mixed := several_in(cells))
    usual = _usual_spellings(((p, cells[cell]) for cell in cells for p in parts[cell]), remarks)
    classes = {cell: list(dict.fromkeys(usual[p] for p in parts[cell])) for cell in cells}
    if mixed:
        _remark_on_several(mixed, sum(cells[cell] for cell in mixed), several, remarks)
    if several == "first":
        return {cell: own[0] for cell, own in classes.items()}
    if several == "leave-out":
        return {cell: own[0] if len(own) == 1 else "" for cell, own in classes.items()}
    return {cell: " + ".join(sorted(own)) for cell, own in classes.items()}


def several_in(cells: Collection[str]) -> dict[str, list[str]]:
    """Cells whose parts are labels elsewhere. “Food & drink” alone is one label."""
    alone = set(map(folded, cells))
    listed = {cell: _split(cell.strip("[]"), r"[,;|\n]") for cell in cells}
    elsewhere = Counter(part for parts in listed.values() for part in set(map(folded, parts)))
    found = {}
    for cell, parts in listed.items():
        joined = _split(cell, r"[,;|\n/&+]| and ")
        if len(joined) > 1 and alone.issuperset(map(folded, joined)):
            found[cell] = joined
        elif len(parts) > 1 and not re.fullmatch(r"[-\d,]+", cell):
            is_listed = all(elsewhere[folded(part)] > 1 for part in parts) and "," not in cell
            if is_listed or cell[0] == "[" or alone.intersection(map(folded, parts)):
                found[cell] = parts
    if any(cell[0] == "[" for cell in found):
        found |= {cell: parts for cell, parts in listed.items() if cell[0] == "[" and parts}
    return found


def _split(cell: str, separators: str) -> list[str]:
    return list(filter(None, (part.strip(" '\"\r") for part in re.split(separators, cell))))


def _remark_on_several(
    mixed: Mapping[str, list[str]], rows: int, choice: str | None, remarks: Remarks
) -> None:
    example = max(sorted(mixed), key=lambda cell: len(mixed[cell]) > 1)
    found = f"Several labels seem to share a cell in {counted(rows, 'row')}, as in “{example}”."
    done = {"first": "The first is taken.", "leave-out": "Those rows are left out."}
    if choice:
        remarks.notes.append(f"{found} {done.get(choice, 'Each combination is a class.')}")
    else:
        remarks.warnings.append(
            f"{found} A text gets one class, so each combination is a class of its own. You can "
            "take the first label or leave the rows out (several_labels=first or leave-out)."
        )


def _usual_spellings(labels: Iterable[tuple[str, int]], remarks: Remarks) -> dict[str, str]:
    """Labels that differ only in case or spacing take their commonest spelling."""
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for label, count in labels:
        spellings[folded(label)][label] += count
    usual: dict[str, str] = {}
    for _, counts in sorted(spellings.items()):
        group = sorted(counts, key=lambda label: (-counts[label], label.isupper(), label))
        usual |= dict.fromkeys(group, group[0])
        if len(group) > 1:
            remarks.notes.append(f"{some_of(f'“{label}”' for label in group)} are one class.")
    return usual


def renamed(classes: Iterable[str], rename: Mapping[str, str], remarks: Remarks) -> dict[str, str]:
    """Each class's new name. Naming it after another class merges the two."""
    names = {folded(label): label for label in sorted(classes) if label}
    found = {folded(old): new.strip() for old, new in rename.items() if folded(old) in names}
    for old in rename:
        if folded(old) not in names:
            remarks.warnings.append(str(unknown_choice("rename", "class", old, names.values())))
    spelling = {key: label for key, label in names.items() if key not in found}
    new_names = {"": ""} | {label: label for label in names.values()}
    for key, new in found.items():
        new_names[names[key]] = new = spelling.setdefault(folded(new), new)
        remarks.notes.append(f"“{names[key]}” is " + (f"renamed “{new}”." if new else "left out."))
    return new_names


def check_classes(name: str, column: str, sizes: Counter[str], remarks: Remarks) -> None:
    if len(sizes) < 2:
        cause = f"every row has the same label in “{column}”"
        raise InputError(name, cause, "Give examples of at least two classes.")
    if len(sizes) > MOST_CLASSES or (len(sizes) > 10 and len(sizes) > 0.9 * sizes.total()):
        cause = f"“{column}” has {len(sizes):,} different labels in {sizes.total():,} rows"
        remedy = f"Choose a column of at most {MOST_CLASSES} labels that repeat."
        raise InputError(name, cause, remedy)
    if rare := [f"“{label}” ({size})" for label, size in sorted(sizes.items()) if size < _RARE]:
        remarks.warnings.append(f"Too few texts to learn or to score well: {some_of(rare)}.")
