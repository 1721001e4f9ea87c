"""A table of labelled texts, read, tidied and split."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from core.data.journal import Journal
from core.data.splits import shuffle_key
from core.errors import InputError, Notices, counted, some_of
from core.files.applied import as_kept
from core.files.table import Table
from core.tasks.classify.columns import choose_columns, columns_beside, read_texts, texts_of
from core.tasks.classify.corrections import (
    Correction,
    corrections_in,
    entry,
    in_present_classes,
    text_key,
)
from core.tasks.classify.earlier import EarlierRun, comparison
from core.tasks.classify.examples import Examples, Lesson
from core.tasks.classify.labels import check_classes, classes_of, renamed, several_in
from core.tasks.classify.memo import Memo
from core.tasks.classify.ngrams import hashed
from core.tasks.classify.repeats import content, exact_groups, merged
from core.tasks.classify.settings import ClassifySettings
from core.tasks.classify.splitting import TRAINING, choose_folds
from core.tasks.classify.templates import Templates
from core.tasks.contract import SOURCES, Data, Inputs
from core.tasks.spec import Need
from core.text.tokenizer import Tokenizer

if TYPE_CHECKING:
    from core.tasks.classify.trials import Trial

_SHORTEST_BODY = 20  # Letters. A shorter one, such as “see above”, identifies nothing.
_SPREADSHEET_ERROR = r"#(?:N/A|REF!|VALUE!|NAME\?|DIV/0!|NULL!|NUM!)"


@dataclass(frozen=True, kw_only=True)
class ClassifyData(Data):
    tokenizer: Tokenizer
    labels: list[str]  # The commonest first.
    rows: Examples  # All but the test file's.
    fold: np.ndarray  # In which each row is held out.
    is_scored: np.ndarray
    is_split_by_us: bool
    test: Examples
    classes: Counter[str]  # Before any is renamed.
    has_several_labels: bool
    kept: dict[str, pd.DataFrame]  # The files' tables by role, and what else the run stores.
    source_rows: np.ndarray  # Where each row stands in the training table, or -1.
    uncorrected: list[str]  # Each row's class as its file gives it.
    original: list[str]  # And before any correction, which a corrected file no longer shows.
    memo: Memo
    trials: dict[str, Trial] = field(default_factory=dict)  # Filled as models finish.

    @property
    def folds(self) -> list[int]:
        return list(np.unique(self.fold[self.is_scored]).tolist())

    @property
    def held_out(self) -> Examples:
        return self.rows[self.is_scored]

    def lesson(self, train: Examples, watched: Examples | None = None) -> Lesson:
        return Lesson.of(train, watched or Examples(), self.labels, self.tokenizer, self.memo)


def read_data(inputs: Inputs, settings: ClassifySettings) -> ClassifyData:
    notices, memo, tokenizer = Notices(), Memo(), Tokenizer(settings.tokenizer)
    table = read_texts(inputs.files, settings)
    text_column, label_column = choose_columns(table, settings)
    extras = "".join(f", joined to “{name}”," for name in settings.extra_columns)
    notices.notes.append(
        f"The text is the column “{text_column}”{extras} and the label is “{label_column}”."
    )
    tables = {"files": (table, text_column, label_column)}
    for name, paths in (("valid", inputs.valid), ("test", inputs.test)):
        if paths:
            other = read_texts(paths, _beside(settings, text_column, label_column))
            columns = columns_beside(other, text_column, label_column, settings, notices)
            tables[name] = (other, *columns)
    rows = pd.concat(
        _rows_of(*found, settings, notices).assign(role=role) for role, found in tables.items()
    )

    journals = list(map(Journal, inputs.journal))
    corrections, earlier = corrections_in(journals), EarlierRun.in_journals(journals)
    has_several_labels = bool(several_in(set(rows["label"])))
    rows, classes = _with_classes(rows, settings, notices)
    rows["key"] = list(map(text_key, rows["text"])) if journals else ""
    if journals:  # An earlier run may have kept the texts with their markup.
        marked_up = rows[rows["written"] != rows["text"]]
        new_keys = dict(zip(map(text_key, marked_up["written"]), marked_up["key"], strict=True))
        corrections = {new_keys.get(key, key): given for key, given in corrections.items()}
        earlier = earlier and earlier.rekeyed(new_keys)
    new_names = earlier.class_names(rows["key"].tolist(), rows["label"].tolist()) if earlier else {}
    if corrections:
        rows, corrections = _corrected(rows, corrections, earlier, new_names, notices)
    rows = rows[rows["label"] != ""]
    sizes = Counter(rows["label"][rows["role"] == "files"])
    check_classes(table.name, label_column, sizes, notices)
    labels = sorted(set(rows["label"]), key=lambda label: (-sizes[label], label))
    rows = _in_seeded_order(rows, settings.seed)
    exact = exact_groups(rows["content"].tolist())
    role, texts = rows["role"].to_numpy(), rows["text"].tolist()
    y = pd.Index(labels).get_indexer(pd.Index(rows["label"]))
    groups = _repeats(rows, Templates.of(texts, exact, y, tokenizer, memo), notices)
    examples = Examples(texts, y, groups)
    _check_other_files(rows.assign(group=groups), tables, notices)

    own = role != "test"
    folds = earlier.folds(rows["key"][own].tolist(), settings) if earlier else None
    fold, is_scored = choose_folds(rows[own], examples[own], table, settings, notices, folds)
    kept = {name: found[0].frame for name, found in tables.items()}
    if (original := as_kept(table)) is not None:
        kept[SOURCES] = original
    if earlier:
        held_out = rows[own][is_scored][["key", "label"]].assign(row=np.flatnonzero(is_scored))
        if len(answers := earlier.answers(held_out, new_names)):
            kept["earlier"] = answers
            notices.notes.append(comparison(answers, len(held_out)))
        else:
            notices.notes.append("The earlier run's scores are on other texts.")
    previews = {
        "Rows": rows[role == "files"].sort_values("place")[["label", "text"]].head(50).astype(str),
        "Classes": pd.DataFrame(sizes.most_common(), columns=["label", "texts"]),
    }
    if len(conflicts := _conflicts(rows[own], exact[own])):
        previews["Conflicting labels"] = conflicts.head(200)
        notices.warnings.append(
            f"{counted(len(conflicts), 'text')} with different labels in different rows, such as "
            f"“{conflicts['text'].iloc[0][:80]}”. No model can get all of those rows right."
        )
    counts = {
        "training texts": len(fold) if settings.folds else int((fold == TRAINING).sum()),
        "held-out texts": int(is_scored.sum()),
        "test texts": int((~own).sum()),
        "classes": len(sizes),
        "repeats": int((role == "files").sum()) - len(set(groups[role == "files"].tolist())),
    }
    return ClassifyData(
        size=sum(map(len, hashed(examples[own].texts, tokenizer, memo))),
        met_needs=frozenset({Need.LABELS, Need.DOWNLOAD}),
        counts={name: count for name, count in counts.items() if count},
        notices=notices,
        previews=previews,
        guesses={"text_column": text_column, "label_column": label_column},
        journal=[entry(key, own) for key, own in corrections.items()],
        tokenizer=tokenizer,
        labels=labels,
        rows=examples[own],
        fold=fold,
        is_scored=is_scored,
        is_split_by_us=not inputs.valid,
        test=examples[~own],
        classes=classes,
        has_several_labels=has_several_labels,
        kept=kept,
        source_rows=np.where(role == "files", rows["place"], -1)[own],
        uncorrected=rows["uncorrected"][own].tolist(),
        original=rows["original"][own].tolist(),
        memo=memo,
    )


def _beside(settings: ClassifySettings, text_column: str, label_column: str) -> ClassifySettings:
    """A validation or test file has the training file's columns, but its own sheet and header."""
    columns = {"text_column": text_column, "label_column": label_column}
    return settings.model_copy(update=columns | {"sheet": None, "header_row": None})


def _rows_of(
    table: Table, text_column: str, label_column: str, settings: ClassifySettings, notices: Notices
) -> pd.DataFrame:
    notices.notes += table.notes
    texts = pd.Series(texts_of(table, text_column, settings.extra_columns), dtype=object)
    rows = pd.DataFrame({"text": texts, "label": table.frame[label_column].to_numpy()})
    written = replace(table, frame=table.as_written())
    rows["written"] = pd.Series(
        texts_of(written, text_column, settings.extra_columns), dtype=object
    )
    if settings.extra_columns:
        rows["body"] = table.frame[text_column].to_numpy()
    has_text = rows["text"] != ""
    has_label = (rows["label"] != "") & ~rows["label"].str.fullmatch(_SPREADSHEET_ERROR)
    for name, lacking in (("text", ~has_text), ("label", has_text & ~has_label)):
        if lacking.any():
            left_out = counted(int(lacking.sum()), "row")
            notices.notes.append(f"{table.name}: left out {left_out} without a {name}.")
    if not (has_text & has_label).any():
        raise InputError(table.name, "no row has both a text and a label", "Check the columns.")
    return rows.assign(place=range(len(rows)))[has_text & has_label]


def _with_classes(
    rows: pd.DataFrame, settings: ClassifySettings, notices: Notices
) -> tuple[pd.DataFrame, Counter[str]]:
    """Return the rows with each `cell`'s class, and the classes' sizes before any is renamed."""
    is_training = (rows["role"] == "files").to_numpy()
    cells = Counter(dict.fromkeys(rows["label"].unique(), 0))
    cells.update(rows["label"][is_training])
    classes = rows["label"].map(classes_of(cells, settings.several_labels, notices))
    labels = classes.map(renamed(classes.unique(), settings.rename, notices))
    rows = rows.assign(cell=rows["label"], uncorrected=labels, original=labels, label=labels)
    return rows.reset_index(drop=True), Counter(filter(None, classes[is_training]))


def _corrected(
    rows: pd.DataFrame,
    corrections: dict[str, Correction],
    earlier: EarlierRun | None,
    new_names: dict[str, str],
    notices: Notices,
) -> tuple[pd.DataFrame, dict[str, Correction]]:
    """Return the rows with the corrections made, and the corrections in this run's classes."""
    classes = dict(zip(rows["cell"], rows["label"], strict=True))
    present = in_present_classes(corrections, classes, new_names)
    is_given = (rows["role"] != "test") & rows["key"].isin(present)
    given = rows["key"][is_given].map({key: given.label for key, given in present.items()})
    rows.loc[is_given, "label"] = given
    is_changed = rows["label"] != rows["uncorrected"]
    if changed := int(is_changed.sum()):
        notices.notes.append(f"Your corrections changed {counted(changed, 'label')}.")
    if unused := len(corrections.keys() - set(rows["key"])):
        notices.warnings.append(f"No row has the text of {counted(unused, 'earlier correction')}.")
    if earlier:
        in_file = rows["key"][is_given & ~rows["key"].isin(rows["key"][is_changed])]
        originals = earlier.originals(set(in_file))
        for row, key in in_file.items():
            before = {new_names.get(label, label) for label in originals.get(key, ())}
            label = present[key].label
            rows.loc[row, "original"] = min(before - {label, ""}, default=label)
    # A correction into a class that is left out waits, as it was, for the class to come back.
    return rows, corrections | {key: given for key, given in present.items() if given.label}


def _in_seeded_order(rows: pd.DataFrame, seed: int) -> pd.DataFrame:
    rows = rows.assign(content=pd.Series(map(content, rows["text"]), rows.index, dtype=object))
    columns = (rows[name].tolist() for name in ("role", "content", "label", "text"))
    keys = [
        (role != "files", role, shuffle_key(own, seed), label.casefold(), text)
        for role, own, label, text in zip(*columns, strict=True)
    ]
    return rows.iloc[sorted(range(len(keys)), key=keys.__getitem__)].reset_index(drop=True)


def _repeats(rows: pd.DataFrame, templates: Templates, notices: Notices) -> np.ndarray:
    """Training rows come first. They are grouped alone, so that no other file alters the split."""
    count = int((rows["role"] == "files").sum())

    def groups_among(first: int) -> np.ndarray:
        groups = templates.groups(first)
        if "body" in rows:  # One message under two subject lines is a repeat too.
            bodies = map(content, rows["body"][:first])
            own = [b if len(b) >= _SHORTEST_BODY else f"\n{n}" for n, b in enumerate(bodies)]
            groups = merged(groups, exact_groups(own))
        return groups

    groups = groups_among(count)
    if templates.parted:
        notices.warnings.append(
            f"{len(templates.parted):,} texts of several classes follow one template. The held-out "
            "ones test the words or numbers that differ, and not new wordings."
        )
    if count == len(rows):
        return groups
    joined = groups_among(len(rows))
    ours = dict(zip(joined[:count].tolist(), groups.tolist(), strict=True))
    return np.array([*groups, *(ours.get(group, 2 * count + group) for group in joined[count:])])


def _check_other_files(rows: pd.DataFrame, roles: Collection[str], notices: Notices) -> None:
    is_test, known = rows["role"] == "test", set(rows["label"][rows["role"] == "files"])
    for role in (role for role in roles if role != "files"):
        name, labels = role.replace("valid", "validation"), set(rows["label"][rows["role"] == role])
        if not labels:
            raise InputError(f"The {name} file", "all its classes are left out", "Keep some.")
        if unseen := sorted(labels - known):
            notices.warnings.append(f"Labels in {name} but not in training: {some_of(unseen)}.")
    if leaked := int(rows["group"][is_test].isin(rows["group"][~is_test]).sum()):
        notices.warnings.append(
            f"The other files repeat, or nearly repeat, {counted(leaked, 'test text')}, which "
            "flatters the test scores. The leaderboard also gives the accuracy without them."
        )


def _conflicts(rows: pd.DataFrame, exact: np.ndarray) -> pd.DataFrame:
    rows = rows.assign(exact=exact).drop_duplicates(["exact", "label"])
    alike = rows[rows.duplicated("exact", keep=False)].groupby("exact")
    labels = alike["label"].agg(lambda own: ", ".join(sorted(own)))
    return pd.DataFrame({"text": alike["text"].first(), "labels": labels}).astype(str)
