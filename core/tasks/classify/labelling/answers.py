"""The classes, and the labels that people have given, as a run's journal has them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, Self

from pydantic import Field

from core.data.journal import Entry
from core.errors import counted, some_of
from core.tasks.classify.label_sets import NO_LABEL
from core.tasks.classify.reading.labels import normalise_label


class Action(Entry, frozen=True):
    """An action is one thing that a user did, and that one undo takes back.

    Every change of classes puts `new` ones in the place of `old` ones: none for an addition, one
    for one in a renaming, one for several in a merger, and several for one in a split.
    """

    kind: Literal["labelling"] = "labelling"
    labels: dict[str, str] = Field({})  # By `text_key`.
    skipped: list[str] = Field([])
    audited: list[str] = Field([])  # Those of these texts that were drawn at random.
    old: list[str] = Field([])
    new: dict[str, str] = Field({})  # Each class's description, by its name.

    def __str__(self) -> str:
        old, new = (some_of(f"“{name}”" for name in names) for names in (self.old, self.new))
        if len(self.labels) == 1:
            return f"the answer “{next(iter(self.labels.values()))}”"
        if self.labels or self.skipped:
            return counted(len(self.labels), "answer") if self.labels else "the skip"
        if old and new:
            return f"the description of {old}" if old == new else f"turning {old} into {new}"
        return f"removing {old}" if old else f"adding {new}"


@dataclass
class Answers:
    classes: dict[str, str]  # Each one's description, by its name.
    # By `text_key`, the oldest first. After a split a text has several, of which one is right.
    labels: dict[str, tuple[str, ...]] = field(default_factory=dict)
    skipped: set[str] = field(default_factory=set)
    audited: set[str] = field(default_factory=set)

    @classmethod
    def replay(
        cls, classes: Mapping[str, str], in_file: Mapping[str, str], actions: Iterable[Action]
    ) -> Self:
        """Start from the named classes and the file's labels, and take each action in turn."""
        answers = cls(dict(classes))
        for action in (Action(labels=dict(in_file)), *actions):
            answers.take(action)
        return answers

    def take(self, action: Action) -> None:
        if action.old or action.new:
            self._change_classes(action.old, action.new)
        names = {label: self._class_of(label) for label in dict.fromkeys(action.labels.values())}
        for key, label in action.labels.items():
            self.labels.pop(key, None)
            self.labels[key] = (names[label],)
        self.skipped.update(action.skipped)
        self.skipped.difference_update(action.labels)
        self.audited.update(action.audited)

    def find(self, name: str) -> str | None:
        """Return the class of this name, however it is cased or spaced."""
        if name in self.classes or name == NO_LABEL:
            return name
        plain = _plain(name)
        return next((own for own in self.classes if _plain(own) == plain), None)

    def is_settled(self, key: str) -> bool:
        return key in self.skipped or len(self.labels.get(key, ())) == 1

    @property
    def for_training(self) -> dict[str, tuple[str, ...]]:
        return {key: labels for key, labels in self.labels.items() if key not in self.audited}

    @property
    def for_audit(self) -> dict[str, tuple[str, ...]]:
        return {key: labels for key, labels in self.labels.items() if key in self.audited}

    def _class_of(self, label: str) -> str:
        if (name := self.find(label)) is None:
            self.classes[name := label] = ""
        return name

    def _change_classes(self, old: list[str], new: dict[str, str]) -> None:
        gone = set(map(self.find, old))
        # The new classes take the first old one's place, so the others keep their keys on a page.
        place = next((n for n, name in enumerate(self.classes) if name in gone), len(self.classes))
        kept = [(name, about) for name, about in self.classes.items() if name not in gone]
        self.classes = dict(kept)
        new = {self.find(name) or name: about for name, about in new.items()}
        self.classes = dict([*kept[:place], *new.items(), *kept[place:]]) | new
        for key, labels in list(self.labels.items()):
            now = (n for label in labels for n in (new if label in gone else [label]))
            self.labels[key] = tuple(dict.fromkeys(now))
            if not self.labels[key]:
                del self.labels[key]


def _plain(name: str) -> str:
    return normalise_label(name.replace("_", " "))
