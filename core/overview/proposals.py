"""The tasks that make sense for some files, the best first, each with its reason."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import pandas as pd
from pydantic import JsonValue

from core.data.collection.reading import sources_by_role
from core.errors import counted
from core.files.header import name_words
from core.files.source import files_at
from core.overview import signs
from core.overview.description import Description
from core.overview.reading import Part
from core.overview.sampling import some_rows
from core.runs.request import Request
from core.tasks.contract import Inputs
from core.tasks.match.reading.sellers import seller_column
from core.tasks.tag.spans import OUTSIDE
from core.tasks.translate.options import TranslationSettings

_ROLE_WORDS = {"test": {"test"}, "valid": {"valid", "validation", "val", "dev"}}
_MOST_LABELS = 3
# The fewest words from which each task gives something worth looking at.
_FEWEST_WORDS = {"search": 200, "corpus": 1500, "topics": 1500, "lm": 5000, "vectors": 30_000}
_FEWEST_TO_LABEL = 30
_FEWEST_NAMES = 200  # From a list of single words, a model can learn to spell more.
_LARGE_BYTES, _LARGE_CHARACTERS, _EXCERPT_CHARACTERS = 2_000_000, 1_000_000, 400_000


@dataclass(frozen=True)
class Excerpt:
    """These rows are tried in place of files that would be slow to read once for each task."""

    rows: pd.DataFrame
    scale: float  # How many times as large the files are.


@dataclass(frozen=True)
class Proposal:
    request: Request
    reason: str
    excerpt: Excerpt | None = None
    first_step: str = ""  # What the user must add before the task can read the files.


def propose(
    paths: Sequence[Path], parts: list[Part], described: list[Description], sheet: str | None
) -> list[Proposal]:
    return list(_Proposer(tuple(paths), parts, described, sheet).proposals())


@dataclass
class _Proposer:
    paths: tuple[Path, ...]
    parts: list[Part]
    described: list[Description]
    sheet: str | None

    def proposals(self) -> Iterator[Proposal]:
        shapes, first = {part.shape for part in self.parts}, self.described[0]
        if shapes == {"vectors"} and len(self.parts) == 1:
            reason = f"Look up neighbours and analogies among the {counted(first.rows, 'word')}"
            yield self._proposal("vectors", reason)
        elif shapes == {"tagged"}:
            tags = ", ".join([f"“{t}”" for t, _ in first.columns[0].spread if t != OUTSIDE][:3])
            reason = f"Learn to give each word its tag, such as {tags}" if tags else "Learn to tag"
            yield self._proposal("tag", reason, self._split)
        elif shapes == {"questions"}:
            yield from self._of_text(["search"])
        elif shapes & {"vectors", "tagged", "questions"}:
            return  # No task reads these together with other files.
        elif len(self.parts) > 1 and len(roles := sources_by_role(self.paths, [])) > 1:
            reason = f"See which ranking of “{roles['files'][0].name}” serves your queries best"
            yield self._proposal("search", reason)
        elif translations := list(self._translations()):
            yield from translations
        elif matching := list(self._matching()):
            yield from matching
            if len(self.parts) == 1:
                yield from self._classifiers()
                yield from self._of_text(["search"])
        else:
            yield from (classifiers := list(self._classifiers()))
            if shapes == {"prose"}:
                yield from self._of_text(["vectors", "lm", "topics", "search", "corpus"])
            elif "documents" in shapes:
                yield from self._of_text(["search", "topics", "corpus", "vectors", "lm"])
            elif "labelled lines" not in shapes:  # Other tasks would take the labels for words.
                yield from self._of_text(["topics", "search", "corpus", "vectors", "lm"])
                yield from () if classifiers else self._labelling()

    def _proposal(
        self,
        task: str,
        reason: str,
        inputs: Inputs | None = None,
        excerpt: Excerpt | None = None,
        **values: JsonValue,
    ) -> Proposal:
        values |= {"sheet": self.sheet} if self.sheet else {}
        request = Request(task=task, inputs=inputs or Inputs(self.paths), values=values)
        return Proposal(request, reason, excerpt)

    @cached_property
    def _split(self) -> Inputs:
        """Files that are named as a test or a validation file are kept out of training."""
        roles: dict[str, list[Path]] = {}
        for path in self.paths:
            words = set(name_words(path.stem))
            role = next((role for role in _ROLE_WORDS if words & _ROLE_WORDS[role]), "files")
            roles.setdefault(role, []).append(path)
        return Inputs(**roles) if "files" in roles else Inputs(self.paths)

    def _translations(self) -> Iterator[Proposal]:
        values: dict[str, JsonValue] = {}
        first = self.described[0]
        if len(self.parts) == 1 and first.shape == "table":
            if len(sides := signs.side_columns(self.parts[0].table, first)) != 2:
                return
            if len(first.columns) > 2:
                sides.sort(key=lambda side: not signs.SOURCE.fits(side))
                values = {"source_column": sides[0], "target_column": sides[1]}
        elif [(len(part.texts), part.rows) for part in self.described] != [(1, first.rows)] * 2:
            return
        settings = TranslationSettings.parse({"sheet": self.sheet, **values})
        if not (found := signs.translated_sides(self.paths, settings)):
            return
        forth, back = ("Learn to turn “{}” into “{}”".format(*found[::step]) for step in (1, -1))
        yield self._proposal("translate", forth, None, None, **values)
        if not signs.SOURCE.fits(found[0]):
            yield self._proposal("translate", back, None, None, **values, reverse=True)

    def _matching(self) -> Iterator[Proposal]:
        if any(part.shape != "table" for part in self.parts):
            return
        tables = [(p, d) for p, d in zip(self.parts, self.described, strict=True) if d.texts]
        if not tables:
            return
        titles = []
        for part, described in tables:
            if not (title := signs.title_column(part.table, described, is_alone=len(tables) == 1)):
                return
            titles.append(part.table.frame[title].tolist())
        if len(tables) > 1 and not any(signs.share_words(titles[0], t) for t in titles[1:]):
            return
        names = " and ".join(f"“{described.name}”" for _, described in tables)
        reason = f"Find the records that {names} have in common"
        if len(tables) > 2:
            reason = f"Group the offers of {len(tables)} sellers into one price table"
        elif len(tables) == 1 and (seller := seller_column(tables[0][0].table, None)):
            reason = f"Group the offers of the sellers in “{seller}” into products"
        elif len(tables) == 1:
            reason = f"Find the duplicates among the {counted(len(titles[0]), 'row')}, by “{title}”"
        # A table that has no words, only ids, can be nothing but known pairs.
        wordy = {part.given for part, _ in tables}
        files = [path for path in self.paths if path.name in wordy] or list(self.paths)
        roles = {"files": files}
        for role, paths in self._split.by_role().items():
            if pairs := [path for path in paths if path not in files]:
                roles["labels" if role == "files" else role] = pairs
        reason += ", learning from the known pairs" * ("labels" in roles)
        yield self._proposal("match", reason, Inputs(**roles))

    def _classifiers(self) -> Iterator[Proposal]:
        training = {path.name for path in self._split.files}
        numbers = [n for n, part in enumerate(self.parts) if part.given in training] or [0]
        first = self.described[numbers[0]]
        if not first.texts or len({frozenset(part.table.columns) for part in self.parts}) > 1:
            return
        text = first.texts[0].column
        for label in signs.label_columns(first)[:_MOST_LABELS]:
            if first.shape == "documents":
                reason = f"Learn which of the {label.distinct:,} folders a document belongs in"
                yield self._proposal("classify", reason)
                continue
            frames = [self.parts[number].table.frame[[text, label.name]] for number in numbers]
            yield self._proposal(
                "classify",
                f"Learn to predict “{label.name}” from “{text}”",
                self._split,
                self._excerpt(pd.concat(frames), text),
                text_column=text,
                label_column=label.name,
            )

    def _labelling(self) -> Iterator[Proposal]:
        first = self.described[0]
        if len(self.parts) > 1 or first.shape != "table" or not first.texts:
            return
        if (texts := first.texts[0]).count >= _FEWEST_TO_LABEL and texts.words >= 3 * texts.count:
            reason = f"Label the {counted(texts.count, 'text')} in “{texts.column}”"
            found = self._proposal("classify", reason, text_column=texts.column)
            yield replace(found, first_step="Name your classes under Settings first.")

    def _of_text(self, tasks: list[str]) -> Iterator[Proposal]:
        wordy = [(p, d) for p, d in zip(self.parts, self.described, strict=True) if d.texts]
        if not wordy:
            return
        first, main = wordy[0][1], [described.texts[0] for _, described in wordy]
        words, count = sum(texts.words for texts in main), sum(texts.count for texts in main)
        is_table = all(part.shape == "table" for part in self.parts)
        has_one_column = is_table and len({texts.column for texts in main}) == 1
        where = f"“{main[0].column}”" if has_one_column else "this text"
        these = f"the {counted(count, first.unit if len(wordy) == 1 else 'text')}"
        these = these if count > 1 else "this text"
        dated = next((column.name for column in first.columns if column.timeline), None)
        reasons = {
            "search": f"Search {these} by words or by meaning",
            "topics": f"See what {these} {'are' if count > 1 else 'is'} about"
            + f", and how that changes with “{dated}”" * bool(dated),
            "corpus": f"Find every use of a word in {these}"
            + (
                f", and how words change with “{dated}”"
                if dated
                else ", and what sets groups apart" * (count > 1)
            ),
            "vectors": f"Map the words that are used alike in {where}",
            "lm": f"Learn to write more in the manner of {where}",
        }
        if words < 3 * count:
            is_a_list = len(first.columns) <= 1 and count >= _FEWEST_NAMES and "lm" in tasks
            if is_a_list and main[0].repeats < count / 2:
                yield self._proposal("lm", f"Learn to make up more like these {count:,}")
            return
        cells = pd.concat(part.table.frame[described.texts[0].column] for part, described in wordy)
        if first.shape == "documents":  # A few whole books would be no excerpt.
            cells = cells.str.split("\n").explode()
        excerpt = self._excerpt(cells.to_frame("text"), "text")
        for task in (task for task in tasks if words >= _FEWEST_WORDS[task]):
            # Search and topics read a row's title too, so they choose their own columns.
            is_told = has_one_column and task in ("vectors", "lm")
            values = {"text_column": main[0].column} if is_told else {}
            # Search reads quickly, and its choice of models depends on the size.
            tried = None if task == "search" else excerpt
            yield self._proposal(task, reasons[task], None, tried, **values)

    def _excerpt(self, rows: pd.DataFrame, text: str) -> Excerpt | None:
        characters = int(rows[text].str.len().sum())
        size = sum(file.stat().st_size for path in self.paths for _, file in files_at(path))
        if size <= _LARGE_BYTES and characters <= _LARGE_CHARACTERS:
            return None
        fitting = max(100, len(rows) * _EXCERPT_CHARACTERS // max(characters, 1))
        some = rows.iloc[some_rows(len(rows), fitting)].reset_index(drop=True)
        longest = _EXCERPT_CHARACTERS // min(len(some), 100)
        some[text] = some[text].str[:longest]
        return Excerpt(some, characters / max(int(some[text].str.len().sum()), 1))
