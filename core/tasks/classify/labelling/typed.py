"""Making sense of labels that were typed into a spreadsheet."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from difflib import get_close_matches

from core.errors import Notices, counted, some_of
from core.tasks.classify.label_sets import NO_LABEL
from core.tasks.classify.labelling.answers import Action, Answers
from core.tasks.classify.reading.labels import normalise_label, split_multi_label

_NONE = ("none", "none of these", "(none)", "n/a", "-")
_LIKENESS = 0.88  # One slip in a name of five letters or more.
_MOST_SLIPS = 2  # A spelling that is used more often is meant.


def understood(labels: Mapping[str, str], answers: Answers, notices: Notices) -> dict[str, str]:
    """Mend slips, and leave out what names no one class, so that neither becomes a class."""
    names = {normalise_label(name): name for name in answers.classes}
    may_be_several = bool(split_multi_label(answers.classes))

    def meaning(cell: str, uses: int) -> str:
        plain = normalise_label(cell)
        if answers.find(cell):
            return cell
        if plain in _NONE:
            return NO_LABEL
        if not cell.strip("?!. "):
            return ""
        if all(answers.find(part.strip()) for part in re.split(r"[;,|/+]", cell)):
            return cell if may_be_several else ""
        alike = [name for name in names if re.findall(r"\d+", name) == re.findall(r"\d+", plain)]
        near = get_close_matches(plain, alike, 2, _LIKENESS)
        return names[near[0]] if len(near) == 1 and uses <= _MOST_SLIPS else cell

    meanings = {cell: meaning(cell, uses) for cell, uses in Counter(labels.values()).items()}
    changed = {cell: name for cell, name in meanings.items() if name not in (cell, NO_LABEL)}
    if slips := [f"“{cell}” as “{name}”" for cell, name in changed.items() if name]:
        notices.warnings.append(f"Read {some_of(slips)}.")
    if unclear := [f"“{cell}”" for cell, name in changed.items() if not name]:
        notices.warnings.append(
            f"An answer is one class, so the texts with {some_of(unclear)} stay in the queue."
        )
    return {key: meanings[cell] for key, cell in labels.items() if meanings[cell]}


def edits_in(
    labels: Mapping[str, str], actions: Sequence[Action], answers: Answers, notices: Notices
) -> dict[str, str]:
    """Return the labels of a labelled file that no earlier answer accounts for. One that repeats
    an answer which was changed later comes from an older export, and does not undo that change."""
    given = defaultdict(set)
    for action in actions:
        for key, label in action.labels.items():
            given[key].add(normalise_label(label))
    former = {normalise_label(n) for action in actions for n in action.old if not answers.find(n)}
    edits, outdated = {}, 0
    for key, label in labels.items():
        is_current = answers.find(label) in answers.labels.get(key, ())
        if normalise_label(label) in former or (is_current and key in given):
            continue
        if normalise_label(label) in given.get(key, ()):
            outdated += 1
        else:
            edits[key] = label
    if outdated:
        notices.warnings.append(
            f"For {counted(outdated, 'text')} the file has a label that you changed later, and the "
            "change stands. To go by the file, give it as a filled-in queue too."
        )
    return edits
