"""A run that is still being labelled: its queue, its classes, its audit and its exports.

Such a run has the one model `SELF_TRAINING`, and `StoredRun.results()` opens it as
`LabellingResults`. The preview of its files is a `LabellingData`, and not a `ClassifyData`.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, takewhile
from pathlib import Path, PurePosixPath

import numpy as np
import pandas as pd
from pydantic import JsonValue

from core.corpus.corpus import Corpus
from core.errors import InputError, Notices, unknown_choice
from core.files.applied import Applied, from_stored
from core.files.sections import Section
from core.files.table import Table
from core.files.write import TABLE_FORMATS, free_name, write_table
from core.maps.points import Points
from core.maps.texts import bases_for, text_vectors
from core.model import Context, State
from core.tasks.classify.catalogue.few_labels import SELF_TRAINING
from core.tasks.classify.label_sets import NO_LABEL
from core.tasks.classify.labelling import exports
from core.tasks.classify.labelling.answers import Action
from core.tasks.classify.labelling.audit import Accuracy, advice
from core.tasks.classify.labelling.data import NAME_THE_CLASSES, LabellingData, checked_classes
from core.tasks.classify.labelling.loop import Loop, loop_of
from core.tasks.classify.labelling.model import SelfTraining, Supervision
from core.tasks.classify.labelling.reading import (
    GUESS,
    LABELLED_BY,
    Columns,
    confidence_column,
    read_answers,
)
from core.tasks.classify.labelling.shading import HOW_SHADED, shade
from core.tasks.classify.model import Classifier, Explanation
from core.tasks.classify.new_files.dashboard import Dashboard
from core.tasks.classify.new_files.labelling import label_texts
from core.tasks.classify.options import ClassifierOptions
from core.tasks.classify.predictions import Predictions
from core.tasks.classify.reading.columns import read_new_texts
from core.tasks.classify.review.queue import MOST_QUEUED, write_queue
from core.tasks.classify.settings import ClassifySettings
from core.tasks.classify.standalone import packing
from core.tasks.corpora import TextResults
from core.tasks.results import (
    SOURCES,
    Answer,
    Mappable,
    OptionalTable,
    Retrainable,
    StandsAlone,
    StoredTable,
    TrainingFiles,
    WithoutTexts,
)

__all__ = [
    "COMPARISON",
    "HOW_SHADED",
    "NAME_THE_CLASSES",
    "NO_LABEL",
    "SELF_TRAINING",
    "Accuracy",
    "Card",
    "LabellingData",
    "LabellingResults",
    "Tally",
]

# With these values, `retraining_request` compares the ordinary classifiers on the answers so far.
COMPARISON: Mapping[str, JsonValue] = {"unlabelled": "ignore"}

_FEWEST_TO_COMPARE, _FEWEST_IN_A_CLASS = 30, 5
_FEWEST_FOR_SHARES = 30  # Audited texts.


@dataclass(frozen=True)
class Card:
    """A card is one text of the queue. One of the audit has no guess, which would sway the user."""

    key: str  # What `answer` and `skip` take.
    text: str
    details: dict[str, str]  # The row's other cells, by column.
    is_audit: bool
    guess: str | None
    confidence: float | None
    choices: list[
        str
    ]  # Every class: the likeliest first, or in their own order if there's no guess.
    chances: dict[str, float]  # Each class's probability, if there is a guess.
    words: Explanation  # Pieces that join up to the text, with weights from −1 to 1 for the guess.
    earlier: tuple[str, ...]  # The classes that its earlier answer has since been split into.


@dataclass(frozen=True)
class Tally:
    """A tally counts distinct texts, so a text in several rows is one."""

    texts: int
    labelled: int  # By the file or by an answer, those of the audit included.
    audited: int
    skipped: int
    left: int  # In the queue.


class LabellingResults(
    TextResults[ClassifySettings, ClassifierOptions, Classifier], Mappable, Retrainable, StandsAlone
):
    """Methods that record something return at once, and the model learns in the background. Those
    that read do not wait for it either, unless they say so."""

    _rows = StoredTable("rows")  # `key`, `text` and `label`, for each row of the file
    _file = StoredTable("files")
    _audit = StoredTable("audit")  # The last scores of a model that has no texts.
    _sources = OptionalTable(SOURCES)

    @property
    def _loop(self) -> Loop:
        def opened() -> Loop:
            model = self.model
            assert isinstance(model, SelfTraining)
            return Loop(model, self._rows, self.settings, self.journal)

        return loop_of((self.journal.path, hash(self._store)), opened)

    @property
    def _current(self) -> Classifier:
        """This model has learnt from every answer, and may have to be waited for."""
        return self._loop.current().model if self._store.has_texts else self.model

    @property
    def _table(self) -> Table:
        return Table(self._store.file_name("files"), self._file)

    @property
    def _columns(self) -> Columns:
        settings = self.settings
        return Columns(str(settings.text_column), settings.label_column, settings.extra_columns)

    def next_cards(self, count: int = 1) -> list[Card]:
        """Return the texts to label next, or none if all are done. The order changes as the model
        learns, so a page keeps the card that it shows until that is answered."""
        return list(map(self.card, self._loop.queue(self._loop.latest(), count)))

    def card(self, key: str) -> Card:
        loop = self._loop
        answers, fit, number = loop.answers(), loop.latest(), loop.number_of(key)
        text, is_audit = loop.texts[number], loop.is_audit(key)
        odds = dict(zip(fit.model.labels, fit.probabilities[number].tolist(), strict=True))
        earlier = labels if len(labels := answers.labels.get(key, ())) > 1 else ()
        choices, guess = list(answers.classes), None
        if not is_audit and odds.keys() >= set(choices):
            choices.sort(key=lambda name: (name not in earlier, -odds[name]))
            guess = choices[0]
        cells = self._file.iloc[loop.first_rows[number]].drop(self._columns.read_in(self._table))
        return Card(
            key=key,
            text=text,
            details={str(name): cell for name, cell in cells.items() if cell},
            is_audit=is_audit,
            guess=guess,
            confidence=odds[guess] if guess else None,
            choices=choices,
            chances={name: odds[name] for name in choices if guess},
            words=shade(fit.model, text, guess) if guess else [(text, 0.0)],
            earlier=earlier,
        )

    def answer(self, key: str, label: str, *, may_add: bool = False) -> None:
        """Give a text one of the classes, or `NO_LABEL` if it belongs to none of them. If it
        `may_add` a class of a new name, one undo takes back both."""
        audited, answers = [key] * self._loop.is_audit(key), self._loop.answers()
        if may_add and answers.find(label) is None:
            *_, label = checked_classes([*answers.classes.items(), (label, "")])
        else:
            label = self._known(label)
        self._loop.record(Action(labels={key: label}, audited=audited))

    def skip(self, key: str) -> None:
        """Take a text out of the queue, with no label."""
        self._loop.record(Action(skipped=[key], audited=[key] * self._loop.is_audit(key)))

    def take_answers(self, files: Sequence[Path], notices: Notices) -> int:
        """Record the labels in a filled-in queue as one action, and return how many there were."""
        loop = self._loop
        labels = read_answers(files, self._table, self._rows["key"], self._columns, notices)
        loop.record(loop.audit.action_for(labels, loop.answers(), notices))
        return len(labels)

    def to_undo(self) -> str | None:
        """Name what `undo` would take back, as in “the answer “Billing””, if there is anything."""
        line = self.journal.to_undo(Action, lambda _: True)
        return str(line.entry) if line else None

    def undo(self, key: str | None = None) -> Card | None:
        """Take back the last action, or the last about one text alone. If the action was about one
        text, return it to be shown again."""
        line = self.journal.to_undo(Action, lambda action: key in (None, self._text_of(action)))
        if line is None:
            return None
        self.journal.undo(line)
        self._loop.latest()
        return self.card(key) if (key := self._text_of(line.entry)) else None

    def recent(self, count: int) -> list[str]:
        """Return the keys of the texts that were last answered or skipped, the latest first, as
        far back as any other kind of action."""
        keys = map(self._text_of, reversed(self.journal.read(Action)))
        return list(islice(takewhile(bool, keys), count))

    def _text_of(self, action: Action) -> str:
        keys = [*action.labels, *action.skipped]
        return keys[0] if len(keys) == 1 and keys[0] in self._loop.numbers else ""

    def answered(self) -> pd.DataFrame:
        """List the `key`, `text` and `label` of each text that people have labelled, the latest
        first, and whether it `is_audit`."""
        loop, answers = self._loop, self._loop.answers()
        rows = [
            (key, loop.texts[loop.numbers[key]], labels[0], key in answers.audited)
            for key, labels in reversed(answers.labels.items())
            if len(labels) == 1
        ]
        return pd.DataFrame(rows, columns=["key", "text", "label", "is_audit"])

    def examples(self, name: str, count: int) -> tuple[list[str], list[str]]:
        """Return a class's latest labelled texts, and the others that the model is surest of."""
        loop, answered, fit = self._loop, self.answered(), self._loop.latest()
        # To show a guess for a text of the audit would sway its answer.
        closed = loop.audit.held_out(loop.answers()).union(answered["key"])
        guessed = np.flatnonzero(fit.guesses == name)
        surest = guessed[np.argsort(-fit.probabilities[guessed].max(axis=1), kind="stable")]
        others = (loop.texts[row] for row in surest if loop.keys[row] not in closed)
        own = answered["text"][answered["label"] == name]
        return own.head(count).tolist(), list(islice(others, count))

    def points(self) -> Points:
        loop, given = self._loop, self.answered().set_index("key")["label"]
        details = self._file.iloc[loop.first_rows].reset_index(drop=True)
        details = details.drop(columns=self._columns.read_in(self._table))
        texts = pd.Series(loop.texts, name=free_name("Text", details))
        own = given.reindex(loop.keys, fill_value="").to_numpy(object)
        added = {"Class": np.where(own != "", own, loop.current().guesses), "Your label": own}
        bases = bases_for(texts, uses_an_encoder=not self.uses_words_alone)
        return Points.of("text", pd.concat([texts, details], axis=1), added, bases)

    def point_vectors(self, points: np.ndarray, basis: str, context: Context) -> np.ndarray:
        return text_vectors([self._loop.texts[row] for row in points], basis, context)

    def _read_corpus(self) -> Corpus:
        loop = self._loop
        details = self._file.iloc[loop.first_rows].drop(columns=self._columns.read_in(self._table))
        return Corpus.of_rows(loop.texts, details)

    def _with_own_columns(self, corpus: Corpus) -> Corpus:
        """Group the texts by people's labels, and by the model's where they have given none."""
        return corpus.with_columns({"class": self.points().table.iloc[:, 1]})

    def tally(self) -> Tally:
        loop = self._loop
        answers, count = loop.answers(), len(loop.texts)
        labelled = [key for key, labels in answers.labels.items() if len(labels) == 1]
        audited = len(answers.audited.intersection(labelled))
        left = count - len(answers.skipped.union(labelled))
        return Tally(count, len(labelled), audited, len(answers.skipped), left)

    def classes(self) -> pd.DataFrame:
        """List each class's `label` and `description`, the texts that people have `labelled` so,
        and the other texts that the model has `guessed` to be in it."""
        loop = self._loop
        answers, fit = loop.answers(), loop.latest()
        given = {key: labels[0] for key, labels in answers.labels.items() if len(labels) == 1}
        labelled = Counter(given.values())
        guesses = zip(loop.numbers, fit.guesses, strict=True)
        guessed = Counter(guess for key, guess in guesses if key not in given)
        rows = [(n, about, labelled[n], guessed[n]) for n, about in answers.classes.items()]
        return pd.DataFrame(rows, columns=["label", "description", "labelled", "guessed"])

    def add_class(self, name: str, description: str = "") -> None:
        self._change_classes([], [(name, description)])

    def rename_class(self, name: str, new_name: str, description: str | None = None) -> None:
        """Change a class's name, its description, or both. Its answers stay with it."""
        kept = self._loop.answers().classes[self._known(name)]
        self._change_classes([name], [(new_name, kept if description is None else description)])

    def merge_classes(self, names: Sequence[str], new_name: str, description: str = "") -> None:
        """Make one class of several. By default it is described by what they were."""
        classes = self._loop.answers().classes
        parts = "; ".join(classes[name] or name for name in map(self._known, names))
        self._change_classes(names, [(new_name, description or parts)])

    def split_class(self, name: str, parts: Mapping[str, str]) -> None:
        """Make several classes of one, given their descriptions by name. Its answers then mean
        "one of these", and their texts come back in the queue."""
        if len(parts) < 2:
            raise InputError(name, "a split needs at least two parts", "Name another.")
        self._change_classes([name], list(parts.items()))

    def remove_class(self, name: str) -> None:
        """Drop a class. Its texts lose their labels, until that is undone."""
        self._change_classes([name], [])

    def _known(self, name: str) -> str:
        answers = self._loop.answers()
        if (found := answers.find(name)) is None:
            raise unknown_choice("This run", "class", name, answers.classes)
        return found

    def _change_classes(self, old: Sequence[str], new: Sequence[tuple[str, str]]) -> None:
        gone = list(map(self._known, old))
        kept = [pair for pair in self._loop.answers().classes.items() if pair[0] not in gone]
        added = list(checked_classes([*kept, *new]).items())[len(kept) :]
        self._loop.record(Action(old=gone, new=dict(added)))

    def is_up_to_date(self) -> bool:
        """Return whether the model has learnt from every answer. If not, it is doing so, or else
        this raises what stopped it."""
        return self._loop.is_up_to_date()

    def wait(self) -> None:
        """Return once the model has learnt from every answer."""
        self._loop.current()

    @property
    def uses_words_alone(self) -> bool:
        return self._loop.stored.embedder.uses_words_alone

    def describe_reading(self) -> str:
        """Say what the model reads texts by: an encoder, or words alone, and then why."""
        return self._loop.stored.embedder.describe()

    def accuracy(self) -> Accuracy | None:
        """Score the latest model on the audit's answers, if there are any. It waits only for a
        model that still has a class which is gone."""
        loop = self._loop
        is_outdated = not all(map(loop.answers().find, loop.latest().model.labels))
        return loop.accuracy((loop.current() if is_outdated else loop.latest()).guesses)

    def learning_curve(self) -> pd.DataFrame:
        """Return the audit's `accuracy`, with its `low` and `high`, after each number of `labels`.
        It waits for the model, and fits it again for each point that it has not met before."""
        return self._loop.learning_curve()

    def advice(self) -> str:
        """Say whether more labels would help. It waits as `learning_curve` does."""
        return advice(self.learning_curve(), self.accuracy(), self.tally().left)

    def why_no_comparison(self) -> str | None:
        """Say why the answers are too few to compare the ordinary classifiers on, if they are."""
        sizes = self.classes()["labelled"]
        if sizes.sum() >= _FEWEST_TO_COMPARE and (sizes >= _FEWEST_IN_A_CLASS).sum() >= 2:
            return None
        return (
            f"The other classifiers learn from labels alone. They need {_FEWEST_TO_COMPARE}, with "
            f"{_FEWEST_IN_A_CLASS} in each of two classes, and do well only with hundreds."
        )

    def training_files(self) -> TrainingFiles:
        files = self._tables_as_files("files", "test")
        if (sources := self._sources) is not None:
            files["files"] = [(PurePosixPath(sources["name"][0]).name, sources["data"][0])]
        columns = self.settings.model_dump(include={"text_column", "label_column", "header_row"})
        return TrainingFiles(files, columns)

    def ask(self, text: str) -> Answer:
        """List the classes with their probabilities. It waits for the model."""
        model = self._current
        (probabilities,) = model.predict_proba([text])
        order = np.argsort(-probabilities, kind="stable")
        note = "" if model.recognises(text) else "The model knows none of this text's words."
        return Answer([(model.labels[n], float(probabilities[n])) for n in order], note)

    def explain(self, text: str, label: str) -> Explanation:
        """Shade any text for a class, as a card's `words` are. It waits for the model."""
        return shade(self._loop.current().model, text, label)

    def apply(self, files: tuple[Path, ...], notices: Notices) -> Applied:
        table, texts = read_new_texts(files, self.settings, notices)
        model, precision = self._current, self.settings.precision
        cutoff = self._audited().cutoff(precision) if precision else None
        added = label_texts(model, texts, cutoff, True, notices)
        return Applied.of(table, exports.without_none(added))

    def _audited(self) -> Predictions:
        if not self._store.has_texts:
            return Predictions(self._audit)
        return self._loop.audited(self._loop.current())

    def dashboard(self, applied: Applied) -> Dashboard | None:
        """Set what `apply` gave beside the audit, unless that is too small to show the errors."""
        if len((audited := self._audited()).rows) < _FEWEST_FOR_SHARES:
            return None
        columns = self.settings.text_column, self.settings.date_column
        return Dashboard(applied, audited.rows["label"], audited, *columns)

    def write_applied(self, applied: Applied, to: Path) -> None:
        if to.suffix.lower() not in (".html", ".htm"):
            applied.write(to)
        elif dashboard := self.dashboard(applied):
            dashboard.write(to)
        else:
            cause = f"a dashboard needs {_FEWEST_FOR_SHARES} audited texts, to know the errors"
            raise InputError(to.name, cause, "Label more of the queue, or write a table.")

    def labelled(self) -> Applied:
        """Return the user's file with each row's `label`, who it is `labelled_by`, and the model's
        `confidence` in a guess. It waits for the model."""
        sources, loop = self._sources, self._loop
        table = self._table if sources is None else from_stored(sources)
        fit, keys = loop.current(), self._rows["key"].tolist()
        odds = dict(zip(loop.keys, fit.probabilities, strict=True))
        return exports.labelled(table, keys, self._columns, loop.answers(), fit.model.labels, odds)

    def export(self, to: Path, file_format: str | None) -> None:
        """Write the `queue`, or by default the `labelled` file. It waits for the model."""
        if file_format == "queue":
            loop = self._loop
            keys = loop.queue(loop.current(), MOST_QUEUED)
            rows = [loop.first_rows[loop.numbers[key]] for key in keys]
            own = self._file.iloc[rows]
            if LABELLED_BY in own:  # An earlier export's guesses would sway whoever labels.
                own = own.drop(
                    columns=[LABELLED_BY, confidence_column(own), GUESS], errors="ignore"
                )
            write_queue(own, self._columns.label, loop.answers().classes, to)
        elif file_format in (None, "labelled"):
            self.labelled().write(to)
        elif f".{file_format.lstrip('.')}" in TABLE_FORMATS:
            write_table(self.labelled().frame, to, file_format)
        else:
            raise unknown_choice(to.name, "format", file_format, ("queue", "labelled"))

    def without_texts(self) -> WithoutTexts:
        state, scores = self._current.state(), self.leaderboard().iloc[0]
        arrays = state.arrays | {name: state.arrays[name][:0] for name in ("digests", "vectors")}
        metrics = {m.key: float(scores[m.key]) for m in self.task.metrics if m.key in scores}
        audit = self._audited().rows.assign(text="")
        return WithoutTexts({"audit": audit}, State(arrays, state.strings), metrics=metrics)

    @property
    def can_stand_alone(self) -> bool:
        return True

    def write_standalone(self, to: Path) -> None:
        packing.pack(self._current, to, self.settings.extra_columns, keeps_unfamiliar=True)

    def leaderboard(self) -> pd.DataFrame:
        """Return the one model's scores as of all the answers. It waits for the model."""
        if not self._store.has_texts:
            return super().leaderboard()
        loop = self._loop
        board = super().leaderboard().drop(columns=list(self.metrics))
        if not loop.stored.has_learnt(Supervision.of(loop.answers())):  # Only it was tested.
            board = board.drop(columns=list(board.filter(regex="^test_")))
        accuracy = loop.accuracy(loop.current().guesses)
        scores = pd.DataFrame([accuracy.metrics() if accuracy else {}])
        return pd.concat([board[["model"]], scores, board.drop(columns="model")], axis=1)

    def report(self) -> list[Section]:
        curve = self.learning_curve()
        counts = "“labelled” counts people's labels, and “guessed” the model's for the other texts."
        said = f"{self.accuracy() or ''} {self.advice()}".strip()
        return [
            Section("Classes", f"{self.describe_reading()} {counts}", self.classes()),
            Section("Would more labels help?", said, curve if len(curve) else None),
        ]

    def unfit(self) -> str | None:
        return None
