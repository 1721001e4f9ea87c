"""A table of texts with few labels or none, and all that people have said about them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

import pandas as pd

from core.errors import InputError, Notices, counted, some_of, unknown_choice
from core.files.applied import to_stored
from core.files.table import Table
from core.tasks.classify.label_sets import NO_LABEL
from core.tasks.classify.labelling.answers import Action, Answers
from core.tasks.classify.labelling.audit import Audit
from core.tasks.classify.labelling.reading import (
    LABELLED_BY,
    Columns,
    choose_columns,
    read_answers,
    rows_of,
)
from core.tasks.classify.labelling.typed import edits_in, understood
from core.tasks.classify.reading.columns import read_texts
from core.tasks.classify.reading.labels import MOST_CLASSES, NOT_GIVEN, normalise_label
from core.tasks.classify.settings import LABELS, ClassifySettings
from core.tasks.contract import Data, Inputs
from core.tasks.results import SOURCES
from core.tasks.spec import TEST, VALID, Need

NAME_THE_CLASSES = "name the classes (classes=A,B,C), or find topics to make classes of"


@dataclass(frozen=True)
class Collected:
    """This is a table, with the labels from its own cells, an earlier run and a filled-in queue."""

    table: Table
    columns: Columns
    rows: pd.DataFrame  # `key`, `text` and the file's `label`. Without a text, the key is empty.
    actions: list[Action]
    answers: Answers
    notices: Notices

    @property
    def texts(self) -> dict[str, str]:
        distinct = distinct_texts(self.rows)
        return dict(zip(distinct["key"], distinct["text"], strict=True))


@dataclass(frozen=True, kw_only=True)
class LabellingData(Data):
    texts: dict[str, str]  # The distinct ones, by `text_key`.
    answers: Answers  # Its `classes` are all the descriptions, by name.
    audit: Audit
    test: pd.DataFrame  # `key`, `text` and `label`
    tables: dict[str, pd.DataFrame]


def no_labels(table: Table) -> InputError:
    return InputError(table.name, "no column has labels", f"Add some, or {NAME_THE_CLASSES}.")


def distinct_texts(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[rows["key"] != ""].drop_duplicates("key")


def _labels_in_file(rows: pd.DataFrame) -> dict[str, str]:
    labelled = rows[(rows["key"] != "") & (rows["label"] != "")]
    return dict(zip(labelled["key"].tolist(), labelled["label"].tolist(), strict=True))


def answers_about(rows: pd.DataFrame, settings: ClassifySettings, done: list[Action]) -> Answers:
    """Replay the actions, and keep what they say of the texts that these rows have."""
    answers = Answers.replay(_tidied(settings.classes.items()), _labels_in_file(rows), done)
    keys = set(rows["key"].tolist())
    answers.labels = {key: labels for key, labels in answers.labels.items() if key in keys}
    answers.skipped &= keys
    return answers


def checked_classes(classes: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Return the descriptions by name, or refuse names that cannot be told apart."""
    known = Answers({})
    for pair in classes:
        ((name, description),) = _tidied([pair]).items()
        if not name:
            raise InputError("Classes", "one has no name", "Name it.")
        if known.find(name):
            raise InputError("Classes", f"the name “{name}” is taken", "Choose another.")
        known.classes[name] = description
    if not 2 <= (count := len(known.classes)) <= MOST_CLASSES:
        cause = "there is only one" if count == 1 else f"there are {count:,}"
        raise InputError("Classes", cause, f"Name from 2 to {MOST_CLASSES} (classes=A,B,C).")
    return known.classes


def _tidied(classes: Iterable[tuple[str, str]]) -> dict[str, str]:
    return {" ".join(name.split()): " ".join(about.split()) for name, about in classes}


def collect(inputs: Inputs, settings: ClassifySettings) -> Collected:
    table, actions = read_texts(inputs.files, settings), inputs.earlier_journal.read(Action)
    columns = choose_columns(table, settings, Answers.replay(settings.classes, {}, actions))
    rows, notices = rows_of(table, columns), Notices(list(table.notes))
    if settings.classes:
        blanks = NOT_GIVEN - set(map(normalise_label, settings.classes))
        rows["label"] = rows["label"].mask(rows["label"].map(normalise_label).isin(blanks), "")
    if not rows["key"].any():
        raise InputError(table.name, f"“{columns.text}” has no texts", "Check the columns.")
    if lost := len({key for action in actions for key in action.labels} - set(rows["key"])):
        notices.warnings.append(f"No row has the text of {counted(lost, 'earlier answer')}.")
    if LABELLED_BY in table.columns:
        answers = answers_about(rows, settings, actions)
        if edits := edits_in(_labels_in_file(rows), actions, answers, notices):
            actions.append(Action(labels=edits))
    if inputs[LABELS]:
        typed = read_answers(inputs[LABELS], table, rows["key"], columns, notices)
        answers = answers_about(rows, settings, actions)
        labels = understood(typed, actions, answers, notices)
        actions.append(Audit(rows, settings.seed).action_for(labels, answers, notices))
    answers = answers_about(rows, settings, actions)
    return Collected(table, columns, rows, actions, answers, notices)


def labelling_data(found: Collected, inputs: Inputs, settings: ClassifySettings) -> LabellingData:
    table, columns, notices = found.table, found.columns, found.notices
    if not found.answers.classes:
        raise no_labels(table)
    found = _renamed(found, settings)
    answers = found.answers
    _warn_of_other_labels(found, settings)
    if inputs[VALID]:
        cause = "there is only one model for few labels, and so nothing to choose by it"
        raise InputError("--valid", cause, "Give it as a test file.")
    checked_classes(answers.classes.items())
    labels = f"the label is “{columns.label}”" if columns.label else "no column has labels"
    notices.notes.append(f"The text is the column “{columns.text}” and {labels}.")
    if blank := int((found.rows["key"] == "").sum()):
        notices.notes.append(f"{table.name}: left out {counted(blank, 'row')} without a text.")
    tables, texts = {"files": table.frame, "rows": found.rows}, found.texts
    if (sources := to_stored(table)) is not None:
        tables[SOURCES] = sources
    test = found.rows[:0]
    if inputs[TEST]:
        tables[TEST.key], test = _read_test(inputs, settings, found)
    sizes = Counter(labels[0] for labels in answers.labels.values() if len(labels) == 1)
    counts = {
        "labelled texts": sizes.total(),
        "unlabelled texts": len(texts) - sizes.total(),
        "audited texts": len(answers.for_audit),
        "test texts": len(test),
        "classes": len(answers.classes),
    }
    classes = [(name, about, sizes[name]) for name, about in answers.classes.items()]
    return LabellingData(
        size=sum(len(text.split()[:100]) for text in texts.values()),
        met_needs=frozenset({Need.UNLABELLED}),
        counts={name: count for name, count in counts.items() if count},
        notices=notices,
        previews={
            "Rows": distinct_texts(found.rows)[["label", "text"]].head(50),
            "Classes": pd.DataFrame(classes, columns=["label", "description", "texts"]),
        },
        guesses={"text_column": columns.text, "label_column": columns.label},
        journal=found.actions,
        texts=texts,
        answers=answers,
        audit=Audit(found.rows, settings.seed),
        test=test,
        tables=tables,
    )


def _renamed(found: Collected, settings: ClassifySettings) -> Collected:
    """Make the setting `rename` in the journal. What an earlier run renamed is there already."""
    done = {normalise_label(name) for action in found.actions for name in action.old}
    for name, new in settings.rename.items():
        classes = found.answers.classes
        if not (old := found.answers.find(name)):
            if normalise_label(name) not in done:
                found.notices.warnings.append(str(unknown_choice("rename", "class", name, classes)))
        elif old != (new := new.strip()):
            about = classes.get(found.answers.find(new) or old, "")
            actions = [*found.actions, Action(old=[old], new={new: about} if new else {})]
            answers = answers_about(found.rows, settings, actions)
            found = replace(found, actions=actions, answers=answers)
    return found


def _warn_of_other_labels(found: Collected, settings: ClassifySettings) -> None:
    """Say where the file's labels and the named classes disagree."""
    if not settings.classes:
        return
    named, frame, warnings = (
        Answers(dict(settings.classes)),
        found.table.frame,
        found.notices.warnings,
    )
    cells = filter(None, found.rows["label"].unique())
    if others := [f"“{c}”" for c in cells if not named.find(c) and found.answers.find(c)]:
        warnings.append(f"The file's labels add to the named classes: {some_of(others)}.")
    is_guessed = not (found.columns.label or settings.label_column)
    for column in frame.columns.drop(found.columns.text) if is_guessed else ():
        if any(map(named.find, frame[column].value_counts().index[:100])):
            warnings.append(
                f"Most of “{column}” is not the named classes, so it is not learnt from. If it "
                "holds labels, choose it (label_column=NAME)."
            )


def _read_test(
    inputs: Inputs, settings: ClassifySettings, found: Collected
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the test file's table, and its labelled rows with the classes spelt as the run's."""
    table = read_texts(
        inputs[TEST], settings.model_copy(update={"sheet": None, "header_row": None})
    )
    names = {"text_column": found.columns.text, "label_column": found.columns.label or ""}
    own = settings.model_copy(update={key: table.find(name) for key, name in names.items()})
    rows = rows_of(table, choose_columns(table, own, found.answers))
    if (rows := rows[(rows["key"] != "") & (rows["label"] != "")]).empty:
        cause = "no row has both a text and one of the classes"
        raise InputError(table.name, cause, "Put the classes' names in a column “label”.")
    classes = {cell: found.answers.find(cell) or NO_LABEL for cell in rows["label"].unique()}
    rows = rows.assign(label=rows["label"].map(classes))
    if others := int((rows["label"] == NO_LABEL).sum()):
        found.notices.warnings.append(
            f"{table.name}: {counted(others, 'text')} in none of the classes will count as wrong "
            "if the model gives them one."
        )
    if leaked := int(rows["key"].isin(list(found.answers.for_training)).sum()):
        found.notices.warnings.append(
            f"The model has the labels of {counted(leaked, 'test text')}, which flatters its score."
        )
    return table.frame, rows
