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


def understood(
    labels: Mapping[str, str], actions: Sequence[Action], answers: Answers, notices: Notices
) -> dict[str, str]:
    """Mend slips, and leave out what names no one class, so that neither becomes a class."""
    names = {normalise_label(name): name for name in answers.classes}
    may_be_several = bool(split_multi_label(answers.classes))

    def meaning(cell: str, uses: int) -> str:
        plain = normalise_label(cell)
        if answers.find(cell):
            return cell
        if successors := _successors(cell, actions):  # The queue went out before a change.
            return answers.find(successors[0]) or "" if len(successors) == 1 else ""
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
    found = {key: meanings[cell] for key, cell in labels.items() if meanings[cell]}
    earlier = {key: answers.labels[key] for key in found if key in answers.labels}
    if overruled := sum(answers.find(found[key]) not in own for key, own in earlier.items()):
        notices.warnings.append(f"The file's answers replace {counted(overruled, 'earlier one')}.")
    return found


def _successors(name: str, actions: Sequence[Action]) -> list[str]:
    """Follow a class through its renamings, mergers and splits, if it has had any."""
    names = [name]
    for action in actions:
        old = set(map(normalise_label, action.old))
        after = (action.new if normalise_label(own) in old else [own] for own in names)
        names = list(dict.fromkeys(own for parts in after for own in parts))
    return names if names != [name] else []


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
