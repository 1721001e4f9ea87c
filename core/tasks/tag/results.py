"""A finished tagger: its scores and mistakes, and what it makes of new texts and files."""

from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
import pandas as pd

from core.data.journal import SettingsChange
from core.errors import InputError, Notices
from core.files.sections import Section
from core.files.source import Source, open_sources
from core.files.write import write_table
from core.tasks.results import (
    Answer,
    OptionalTable,
    Results,
    Retrainable,
    StoredTable,
    TrainingFiles,
    WithoutTexts,
)
from core.tasks.tag.catalogue import ACCURACY, SPAN_F1
from core.tasks.tag.data import FEWEST_SENTENCES, as_sentences
from core.tasks.tag.formats.new_files import holds_tokens, read_new_texts, read_new_tokens
from core.tasks.tag.formats.writing import Tagged, TaggedFile, conllu_field, conllu_note
from core.tasks.tag.metrics import Predictions
from core.tasks.tag.model import Tagger
from core.tasks.tag.options import TagOptions, TagSettings
from core.tasks.tag.queue import Queue, TaggedSentence
from core.tasks.tag.spans import is_bio, spans_of, to_bio
from core.tasks.tag.texts import TaggedText, tag_texts
from core.tasks.tag.tokenizing import TrainedTokenizer
from core.text.tokenizer import Tokenizer

__all__ = ["FEWEST_SENTENCES", "Predictions", "TagResults", "TaggedSentence", "TaggedText"]

_BASELINE = "most-frequent"
_UNTAUGHT = "This run has too few tags to learn from. Tag some sentences on its page."
_LEAST_F1, _LEAST_ACCURACY, _FLAWLESS = 0.5, 0.7, 0.99


class TagResults(Results[TagSettings, TagOptions, Tagger], Retrainable):
    _predictions = StoredTable("predictions")  # The columns of `Predictions.table`
    _test_predictions = OptionalTable("test_predictions")
    _training_tokens = StoredTable("files")  # `sentence`, `token` and `tag`
    _token_counts = StoredTable("spellings")  # `token` and `count`
    _untagged = OptionalTable("untagged")  # The sentences to tag, under their column's name.
    _tagged = OptionalTable("tagged")  # Beside those, the tokens of the files that came tagged.
    _types = StoredTable("types")  # `type`
    _tokenizer = OptionalTable("tokenizer")  # `signs`, which says whether C# is one token

    @property
    def has_spans(self) -> bool:
        return SPAN_F1.key in self.metrics or not self.metrics

    def types(self) -> list[str]:
        return self._types["type"].tolist()

    def predictions(self) -> Predictions:
        return Predictions(self._predictions, self.has_spans)

    def test_predictions(self) -> Predictions | None:
        table = self._test_predictions
        return None if table is None else Predictions(table, self.has_spans)

    def example(self) -> TaggedText:
        """Return the held-out sentence with the most different tags, as the model tagged it."""
        if not self.metrics:
            return self.tag(list(self.queue().texts[:1]))[0]
        richest = self._predictions.groupby("sentence")["tag"].nunique().nlargest(1)
        return self.predictions().sentence(richest.index[0], "predicted")

    def tag(self, texts: list[str]) -> list[TaggedText]:
        return tag_texts(self.model, _trained_tokenizer(self), texts)

    def queue(self) -> Queue:
        texts = [] if self._untagged is None else self._untagged.iloc[:, 0].tolist()
        return Queue(texts, self.journal, partial(_guess, self))

    def types_to_tag(self) -> list[str]:
        """List the types that the user named, or else the model's, and then any others in use."""
        named = self.settings.model_copy(update=self.journal.settings()).type_names
        used = (span.kind for answer in self.queue().answers() for span in spans_of(answer.tags))
        learnt = self.types() if self.metrics or not named else []
        return list(dict.fromkeys([*named, *learnt, *sorted(set(used))]))

    def name_types(self, typed: str) -> None:
        self.journal.append([SettingsChange(values={"types": typed.strip() or None})])

    def tagged_count(self) -> int:
        return len(self._tagged_sentences())

    def _tagged_sentences(self) -> list[list[tuple[str, str]]]:
        """Return the sentences of the tagged files, and then those that were tagged in the app."""
        table = self._training_tokens if self._tagged is None else self._tagged
        given = [list(zip(s["token"], s["tag"], strict=True)) for _, s in table.groupby("sentence")]
        answered = as_sentences(self.queue().answers(), is_bio(set(table["tag"])))
        return given + [list(zip(own.tokens, own.tags, strict=True)) for own in answered]

    def training_files(self) -> TrainingFiles:
        assert self._untagged is not None
        files, column = self._tables_as_files("valid", "test"), str(self._untagged.columns[0])
        files["files"] = [("texts.parquet", self._untagged.to_parquet())]
        if (tagged := self._tagged) is not None and len(tagged):
            files["files"].insert(0, ("tagged.parquet", tagged.to_parquet()))
        as_stored = dict.fromkeys(
            ["token_column", "tag_column", "sentence_column", "tag_names", "header_row"]
        )
        return TrainingFiles(files, as_stored | {"text_column": column, "layout": "auto"})

    def ask(self, text: str) -> Answer:
        if not (sentences := self.tag([text])[0].sentences()):
            raise InputError("The text", "it is blank", "Give a sentence to tag.")
        return Answer([pair for sentence in sentences for pair in sentence])

    def apply(self, files: tuple[Path, ...], notices: Notices) -> Tagged:
        """Give tokens their tags, and texts a column for each type of span."""
        tags = self._training_tokens["tag"].unique().tolist()
        field = conllu_field(tags, self.has_spans, self.settings.tag_column)
        parts = [
            self._apply_to_tokens(source, field, notices)
            if holds_tokens(source, self.settings)
            else self._apply_to_texts(source, notices)
            for source in open_sources(files)
        ]
        if len(parts) == 1:
            return replace(parts[0], field=field)
        frame = pd.concat([part.frame for part in parts], ignore_index=True).fillna("")
        return Tagged(frame, files=[part.files[0] for part in parts], field=field)

    def _apply_to_tokens(self, source: Source, field: str, notices: Notices) -> Tagged:
        file = read_new_tokens(source, self.settings, notices)
        sentences = file.sentences(file.token_column)
        tagged = self.model.tag(sentences)
        table, predicted = file.original, file.by_row([tag for tags in tagged for tag in tags])
        if file.conll:
            if file.conll.is_conllu:
                notices.notes.append(conllu_note(table, predicted, field))
            numbered = table.frame.assign(sentence=np.cumsum(file.starts_sentence))
            table = replace(table, frame=numbered[["sentence", *table.columns]])
        pairs = [list(zip(*sides, strict=True)) for sides in zip(sentences, tagged, strict=True)]
        result = Tagged.of(table, {"predicted": predicted})
        return replace(result, files=[TaggedFile(pairs, file.conll)])

    def _apply_to_texts(self, source: Source, notices: Notices) -> Tagged:
        known = _trained_tokenizer(self).known
        table, column = read_new_texts(source, self.settings, known, notices)
        texts = self.tag(table.frame[column].tolist())
        spans = [text.spans_by_type() for text in texts]
        columns = {kind: [row.get(kind, "") for row in spans] for kind in self.types()}
        if not self.has_spans:
            words = (["/".join(pair) for s in text.sentences() for pair in s] for text in texts)
            columns = {"tagged": list(map(" ".join, words))} | columns
        sentences = [sentence for text in texts for sentence in text.sentences()]
        return replace(Tagged.of(table, columns), files=[TaggedFile(sentences)])

    def without_texts(self) -> WithoutTexts:
        tables = self._tables("types", "tokenizer")
        tables["files"] = self._training_tokens[["tag"]].drop_duplicates()
        return WithoutTexts(tables | {"spellings": self._token_counts.sort_values("token")})

    def export(self, to: Path, file_format: str | None) -> None:
        if file_format != "tagged":
            write_table(self.leaderboard(), to, file_format)
        elif self._untagged is None or not (sentences := self._tagged_sentences()):
            raise InputError(
                "This run", "nothing has been tagged in it", "Tag sentences on its page."
            )
        else:
            rows = [(n, *pair) for n, pairs in enumerate(sentences, 1) for pair in pairs]
            table = pd.DataFrame(rows, columns=["sentence", "token", "tag"])
            Tagged(table, files=[TaggedFile(sentences)], field="NER").write(to)

    def report(self) -> list[Section]:
        if not self.metrics:
            return []
        predictions, by = self.predictions(), f"By {self.key}, on held-out sentences."
        return [
            Section("By type", by, predictions.by_type()),
            Section("Commonest confusions", by, predictions.confusions()),
        ]

    def unfit(self) -> str | None:
        if not self.metrics:
            return _UNTAUGHT if self.key == _BASELINE else None
        metric, least = (SPAN_F1, _LEAST_F1) if self.has_spans else (ACCURACY, _LEAST_ACCURACY)
        key, score, board = self.key, self.metrics[metric.key], self.leaderboard()
        if score >= _FLAWLESS:
            return None
        scored = f"its held-out {metric.title} is {metric.format(score)}"
        remedy = "Give it more sentences, more epochs or minutes, or word vectors to start from."
        if key == _BASELINE:
            if len(board) > 1 and score >= board[metric.key].max():
                return f"No network beat {key}, which only remembers words: {scored}. {remedy}"
            remedy = "Use a network."
        elif score <= (baseline := self.of(_BASELINE).metrics.get(metric.key, -1)):
            against = f"{scored}, against {metric.format(baseline)}"
            return f"{key} is no better than each word's most frequent tag: {against}. {remedy}"
        return f"{key} is too often wrong: {scored}. {remedy}" if score < least else None


@lru_cache(maxsize=256)
def _guess(results: TagResults, text: str) -> tuple[list[str], list[str]]:
    """Return a text's tokens, and the model's tags for them in BIO."""
    tokens = [text[a:b] for own in _trained_tokenizer(results).sentences(text) for a, b in own]
    return tokens, to_bio(results.model.tag([tokens])[0], by_token=not results.has_spans)


@lru_cache(maxsize=4)
def _trained_tokenizer(results: TagResults) -> TrainedTokenizer:
    # A run without the table splits C# into two tokens, unless it was trained on that very one.
    signs = (table := results._tokenizer) is not None and bool(table["signs"].iloc[0])
    tokenizer = Tokenizer(results.settings.tokenizer, signs=signs)
    return TrainedTokenizer(dict(results._token_counts.to_numpy()), tokenizer)
