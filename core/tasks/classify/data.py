"""A table of labelled texts, read, tidied and split."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import chain
from typing import Self

import numpy as np
import pandas as pd

from core.data.journal import Journal
from core.data.splits import shuffle_key
from core.errors import InputError, Notices, counted, some_of
from core.files.applied import to_stored
from core.files.table import Table
from core.tasks.classify.catalogue import CLASSIFY, ENCODER
from core.tasks.classify.decoders import Decoder, SeveralLabels
from core.tasks.classify.encoder_defaults import encoder_defaults
from core.tasks.classify.features.cache import FeatureCache
from core.tasks.classify.features.ngrams import hash_words
from core.tasks.classify.label_sets import (
    NO_LABEL,
    as_mask,
    indicators,
    joined,
    labels_in,
    rating_of,
    strata,
)
from core.tasks.classify.metrics import Scores, ranking_metric
from core.tasks.classify.reading import columns, labels
from core.tasks.classify.reading.brackets import ParsedText, labelled_phrases
from core.tasks.classify.reading.kinds import class_distances, one_label_decoder
from core.tasks.classify.review.corrections import (
    Correction,
    corrections_in,
    current_labels,
    text_key,
)
from core.tasks.classify.review.earlier import EarlierRun, comparison
from core.tasks.classify.settings import ClassifySettings
from core.tasks.classify.splits.folds import TRAINING, choose_folds
from core.tasks.classify.splits.repeats import exact_groups, merged, normalise_text
from core.tasks.classify.splits.templates import Templates, template_words
from core.tasks.contract import Data, Inputs
from core.tasks.results import SOURCES
from core.tasks.spec import TEST, VALID, Need
from core.text.tokenizer import Tokenizer

_MOST_TESTED = 20_000  # Texts, to tell whether their labels are in order.
_MANY_PHRASES = 30_000
_SHORTEST_BODY = 20  # Letters. A shorter one, such as “see above”, identifies nothing.
_SPREADSHEET_ERROR = r"#(?:N/A|REF!|VALUE!|NAME\?|DIV/0!|NULL!|NUM!)"


@dataclass(frozen=True)
class Examples:
    texts: list[str]
    y: np.ndarray  # Each text's index into the labels, or a (texts, labels) mask of its several.
    groups: np.ndarray  # Repeats share a group.

    def __len__(self) -> int:
        return len(self.texts)

    @property
    def strata(self) -> np.ndarray:
        return strata(self.y)

    @property
    def learnable(self) -> np.ndarray:
        """These are the indices of the labels that some of the texts have, and others lack."""
        sizes = self.y.sum(axis=0) if self.y.ndim == 2 else np.bincount(self.y)
        return np.flatnonzero((sizes > 0) & (sizes < len(self)))

    def __getitem__(self, rows: np.ndarray | slice) -> Self:
        numbers = np.arange(len(self))[rows]
        return type(self)([self.texts[n] for n in numbers], self.y[numbers], self.groups[numbers])


@dataclass(frozen=True, kw_only=True)
class ClassifyData(Data):
    tokenizer: Tokenizer
    labels: list[str]  # The commonest first.
    decoder: Decoder  # It is not fitted yet, but its kind is that of the labels.
    rows: Examples  # All but the test file's.
    fold: np.ndarray  # The fold in which each row is held out.
    is_scored: np.ndarray
    folds: list[int]  # Those that have a scored row.
    trains_on_all_rows: bool  # Every model does, once it is scored, and not only the best.
    test: Examples
    classes: Counter[str]  # Their sizes, before any is renamed.
    has_several_labels: bool
    phrase_words: int  # In the labelled phrases of the texts' trees.
    tables: dict[str, pd.DataFrame]  # For the run to store.

    @property
    def held_out(self) -> Examples:
        return self.rows[self.is_scored]

    def truth(self, examples: Examples) -> np.ndarray:
        return as_mask(examples.y, len(self.labels))

    def scores(self, examples: Examples, given: np.ndarray) -> Scores:
        return Scores(self.truth(examples), given, examples.groups, self.decoder)


def read_data(inputs: Inputs, settings: ClassifySettings, cache: FeatureCache) -> ClassifyData:
    notices, tokenizer = Notices(), Tokenizer(settings.tokenizer)
    table = columns.read_texts(inputs.files, settings)
    chosen = columns.choose_columns(table, settings)
    extras = "".join(f", joined to “{name}”," for name in settings.extra_columns)
    ticked = f"the labels are the columns {some_of(f'“{name}”' for name in chosen.ticks)}"
    named = f"the label is “{chosen.label}”" if chosen.label else ticked
    notices.notes.append(f"The text is the column “{chosen.text}”{extras} and {named}.")
    files = {"files": (table, chosen)}
    for role in (role for role in (VALID, TEST) if inputs[role]):
        files[role.key] = columns.read_evaluation_file(inputs[role], chosen, settings, notices)
    rows = pd.concat(_rows_of(*files[role], settings, notices).assign(role=role) for role in files)

    has_several_labels = bool(labels.split_multi_label(set(rows["label"])))
    rows, classes, are_sets = _with_classes(rows, settings, notices)
    corrections, earlier = _read_journal(inputs.earlier_journal, rows)
    new_names = earlier.class_names(rows["key"].tolist(), rows["label"].tolist()) if earlier else {}
    if corrections:
        corrections = _correct(rows, corrections, earlier, new_names, notices)
    rows = rows[rows["label"] != ""]
    sizes = _sizes(rows["label"][rows["role"] == "files"], are_sets)
    labels.check_classes(table.name, chosen.label_name, sizes, notices)
    rows = _shuffled(rows, settings.seed)
    is_training, is_test = (rows["role"].to_numpy() == role for role in ("files", TEST.key))
    names = sorted(_sizes(rows["label"], are_sets), key=lambda label: (-sizes[label], label))
    texts, y = rows["text"].tolist(), pd.Index(names).get_indexer(pd.Index(rows["label"]))
    decoder: Decoder = SeveralLabels(names)
    if are_sets:
        y = indicators(rows["label"].tolist(), names, are_sets=True)
    else:

        def distances() -> np.ndarray:
            words = hash_words(texts[: is_training.sum()][:_MOST_TESTED], tokenizer, cache)
            return class_distances(words, y[: len(words)], len(names))

        decoder = one_label_decoder(
            chosen.label_name, sizes, names, settings.ordered, distances, notices
        )
    exact = exact_groups(rows["normalised"].tolist())
    groups = _repeats(
        rows, Templates(exact, template_words(texts, tokenizer, cache), strata(y)), notices
    )
    examples, rows = Examples(texts, y, groups), rows.assign(y=strata(y), group=groups, exact=exact)
    _check_other_files(rows, files, are_sets, notices)

    rows = rows[~is_test].reset_index(drop=True)
    earlier_folds = earlier.folds(rows["key"].tolist(), settings) if earlier else None
    fold, is_scored = choose_folds(rows, table, settings, notices, earlier_folds)
    source_row = rows["source_row"].where(rows["role"] == "files", -1)
    stored = rows[["text", "label", "uncorrected", "original"]].astype("str")
    stored = stored.assign(group=rows["group"], fold=fold, source_row=source_row)
    tables = {r: file[0].frame for r, file in files.items()} | {"rows": stored}
    tables["decoder"] = pd.DataFrame([{"kind": decoder.kind, "is_lopsided": decoder.is_lopsided}])
    if (sources := to_stored(table)) is not None:
        tables[SOURCES] = sources
    if earlier:
        held_out = rows[is_scored][["key", "label"]].assign(row=np.flatnonzero(is_scored))
        if len(answers := earlier.answers(held_out, new_names)):
            tables["earlier"] = answers
            notices.notes.append(comparison(answers, len(held_out)))
        else:
            notices.notes.append("The earlier run's scores are on other texts.")
    folds = np.unique(fold[is_scored]).tolist()
    # A test file should judge every model, not only the best, by the whole training file.
    refits_for_test = settings.refit and TEST.key in files and VALID.key not in files
    if len(folds) > 1 or refits_for_test:
        notices.notes.append(
            "Once it is scored on held-out rows, each model is trained again on all the rows."
        )
    counts = {
        "training texts": len(fold) if settings.folds else int((fold == TRAINING).sum()),
        "held-out texts": int(is_scored.sum()),
        "test texts": int(is_test.sum()),
        "classes": len(sizes),
        "repeats": int(is_training.sum()) - len(np.unique(groups[is_training])),
    }
    size = sum(map(len, hash_words(rows["text"].tolist(), tokenizer, cache)))
    phrases = labelled_phrases(texts[: is_training.sum()], set(names))
    by_model = {model.key: model.options.for_phrases for model in CLASSIFY.models}
    defaults = by_model if len(phrases) >= _MANY_PHRASES else {}
    return ClassifyData(
        size=size,
        option_defaults=defaults | {ENCODER: encoder_defaults(size, decoder, settings.preset)},
        met_needs=frozenset({Need.LABELS, Need.DOWNLOAD}),
        counts={name: count for name, count in counts.items() if count},
        notices=notices,
        previews=_previews(rows, sizes, notices),
        guesses={
            "text_column": chosen.text,
            "label_column": chosen.label,
            "label_columns": [*chosen.ticks],
        },
        ranked_by=ranking_metric(decoder),
        decoder=decoder,
        journal=corrections,
        tokenizer=tokenizer,
        labels=names,
        rows=examples[~is_test],
        fold=fold,
        is_scored=is_scored,
        folds=folds,
        trains_on_all_rows=len(folds) != 1 or refits_for_test,
        test=examples[is_test],
        classes=classes,
        has_several_labels=has_several_labels,
        phrase_words=sum(phrase.count(" ") + 1 for phrase in phrases),
        tables=tables,
    )


def _rows_of(
    table: Table, chosen: columns.Columns, settings: ClassifySettings, notices: Notices
) -> pd.DataFrame:
    notices.notes += table.notes
    rows = pd.DataFrame({"label": chosen.label_cells(table).to_numpy()})
    for name, form in (("text", table), ("written", replace(table, frame=table.as_written()))):
        texts = columns.texts_of(form, chosen.text, settings.extra_columns)
        rows[name] = pd.Series(texts, dtype=object)  # As objects, they keep their trees.
    if settings.extra_columns:
        rows["body"] = table.frame[chosen.text].to_numpy()
    has_text = rows["text"] != ""
    has_label = (rows["label"] != "") & ~rows["label"].str.fullmatch(_SPREADSHEET_ERROR)
    cells = set(rows["label"][has_label])
    blanks = {cell for cell in cells if labels.normalise_label(cell) in labels.NOT_GIVEN}
    if len(cells - blanks) > 2 and None not in map(rating_of, cells - blanks):
        has_label &= ~rows["label"].isin(blanks)  # Among ratings, they can be no class.
    for name, lacking in (("text", ~has_text), ("label", has_text & ~has_label)):
        if lacking.any():
            left_out = counted(int(lacking.sum()), "row")
            notices.notes.append(f"{table.name}: left out {left_out} without a {name}.")
    if not (has_text & has_label).any():
        raise InputError(table.name, "no row has both a text and a label", "Check the columns.")
    return rows.assign(source_row=range(len(rows)))[has_text & has_label]


def _with_classes(
    rows: pd.DataFrame, settings: ClassifySettings, notices: Notices
) -> tuple[pd.DataFrame, Counter[str], bool]:
    """Return the rows with each `cell`'s label, the classes' sizes before any is renamed, and
    whether a label is a set of classes."""
    is_training = (rows["role"] == "files").to_numpy()
    cells = Counter(dict.fromkeys(rows["label"].unique(), 0))
    cells.update(rows["label"][is_training])
    classes = labels.classes_of(cells, settings.several_labels, notices)
    every = dict.fromkeys(label for found in classes.values() for label in found)
    new_names = labels.renamed(every, settings.rename, notices)
    renamed = {
        cell: {new_names[label] for label in found} - {""} for cell, found in classes.items()
    }
    are_sets = any(len(renamed[cell]) > 1 for cell in +cells)
    name_of = {cell: joined(found) for cell, found in renamed.items()}
    names = rows["label"].map(name_of)
    texts = [
        ParsedText.of(text.tree.relabelled(name_of)) if isinstance(text, ParsedText) else text
        for text in rows["text"]
    ]
    rows = rows.assign(text=pd.Series(texts, rows.index, object))
    rows = rows.assign(cell=rows["label"], uncorrected=names, original=names, label=names)
    sizes = Counter[str]()
    for cell, count in (+cells).items():
        sizes.update(dict.fromkeys(set(classes[cell]) - {NO_LABEL if are_sets else ""}, count))
    return rows.reset_index(drop=True), sizes, are_sets


def _sizes(cells: pd.Series, are_sets: bool) -> Counter[str]:
    return Counter(chain.from_iterable(map(labels_in, cells)) if are_sets else cells)


def _read_journal(
    journal: Journal, rows: pd.DataFrame
) -> tuple[list[Correction], EarlierRun | None]:
    """Return the earlier run's corrections and split, and give the rows the `key` to find them."""
    rows["key"] = list(map(text_key, rows["text"])) if journal.path else ""
    # An earlier run may have kept the texts with their markup.
    marked_up = rows[(rows["written"] != rows["text"]) & (rows["key"] != "")]
    keys = dict(zip(map(text_key, marked_up["written"]), marked_up["key"], strict=True))
    given, runs = corrections_in(journal), journal.read(EarlierRun)
    corrections = [c.model_copy(update={"text": keys.get(c.text, c.text)}) for c in given]
    return corrections, runs[-1].rekeyed(keys) if runs else None


def _correct(
    rows: pd.DataFrame,
    corrections: list[Correction],
    earlier: EarlierRun | None,
    new_names: dict[str, str],
    notices: Notices,
) -> list[Correction]:
    """Make the corrections in the rows, and return them as this run names its classes."""
    classes = dict(zip(rows["cell"], rows["label"], strict=True))
    now = current_labels(corrections, classes, new_names)
    is_given = (rows["role"] != "test") & rows["key"].isin(now)
    rows.loc[is_given, "label"] = rows["key"][is_given].map(now)
    is_changed = rows["label"] != rows["uncorrected"]
    if changed := int(is_changed.sum()):
        notices.notes.append(f"Your corrections changed {counted(changed, 'label')}.")
    if unused := len(now.keys() - set(rows["key"])):
        notices.warnings.append(f"No row has the text of {counted(unused, 'earlier correction')}.")
    if earlier:
        in_file = rows["key"][is_given & ~rows["key"].isin(rows["key"][is_changed])]
        originals = earlier.originals(set(in_file))
        for row, key in in_file.items():
            before = {new_names.get(label, label) for label in originals.get(key, ())}
            rows.loc[row, "original"] = min(before - {now[key], ""}, default=now[key])
    # A correction into a class that is left out waits, as it was, for the class to come back.
    return [c.model_copy(update={"label": now[c.text] or c.label}) for c in corrections]


def _shuffled(rows: pd.DataFrame, seed: int) -> pd.DataFrame:
    normalised = pd.Series(map(normalise_text, rows["text"]), rows.index, dtype=object)
    cells = (c.tolist() for c in (rows["role"], normalised, rows["label"], rows["text"]))
    keys = [
        (role != "files", role, shuffle_key(content, seed), label.casefold(), text)
        for role, content, label, text in zip(*cells, strict=True)
    ]
    order = sorted(range(len(keys)), key=keys.__getitem__)
    return rows.assign(normalised=normalised).iloc[order].reset_index(drop=True)


def _repeats(rows: pd.DataFrame, templates: Templates, notices: Notices) -> np.ndarray:
    """Group the repeats. Training rows come first, alone, so no other file alters the split."""
    count = int((rows["role"] == "files").sum())

    def groups_among(first: int) -> np.ndarray:
        groups = templates.groups(first)
        if "body" in rows:  # One message under two subject lines is a repeat too.
            bodies = map(normalise_text, rows["body"][:first])
            keys = [b if len(b) >= _SHORTEST_BODY else f"\n{n}" for n, b in enumerate(bodies)]
            groups = merged(groups, exact_groups(keys))
        return groups

    groups = groups_among(count)
    if templates.ungrouped:
        notices.warnings.append(
            f"{len(templates.ungrouped):,} texts of several classes follow one template. The "
            "held-out ones test the words or numbers that differ, and not new wordings."
        )
    if count == len(rows):
        return groups
    of_all = groups_among(len(rows))
    ours = dict(zip(of_all[:count].tolist(), groups.tolist(), strict=True))
    return np.array([*groups, *(ours.get(group, 2 * count + group) for group in of_all[count:])])


def _check_other_files(
    rows: pd.DataFrame, roles: Collection[str], are_sets: bool, notices: Notices
) -> None:
    used = {role: set(_sizes(rows["label"][rows["role"] == role], are_sets)) for role in roles}
    is_test, known = rows["role"] == "test", used.pop("files")
    for role, found in used.items():
        name = role.replace("valid", "validation")
        if not found:
            raise InputError(f"The {name} file", "all its classes are left out", "Keep some.")
        if unseen := sorted(found - known):
            notices.warnings.append(f"Labels in {name} but not in training: {some_of(unseen)}.")
    if leaked := int(rows["group"][is_test].isin(rows["group"][~is_test]).sum()):
        notices.warnings.append(
            f"The other files repeat, or nearly repeat, {counted(leaked, 'test text')}, which "
            "flatters the test scores. The leaderboard also gives the accuracy without them."
        )


def _previews(rows: pd.DataFrame, sizes: Counter[str], notices: Notices) -> dict[str, pd.DataFrame]:
    first = rows[rows["role"] == "files"].nsmallest(50, "source_row")
    previews = {
        "Rows": first[["label", "text"]].astype(str),
        "Classes": pd.DataFrame(sizes.most_common(), columns=["label", "texts"]),
    }
    distinct = rows.drop_duplicates(["exact", "label"])
    alike = distinct[distinct.duplicated("exact", keep=False)].groupby("exact")
    listed = alike["label"].agg(lambda names: ", ".join(sorted(names)))
    if len(conflicts := pd.DataFrame({"text": alike["text"].first(), "labels": listed})):
        previews["Conflicting labels"] = conflicts.head(200).astype(str)
        notices.warnings.append(
            f"{counted(len(conflicts), 'text')} with different labels in different rows, such as "
            f"“{conflicts['text'].iloc[0][:80]}”. No model can get all of those rows right."
        )
    return previews
