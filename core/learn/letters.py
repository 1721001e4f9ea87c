"""A character-aware language model beside a word model, both trained on a few news stories."""

from core.files.gensim_data import gensim_data
from core.learn.lesson import TrainedLesson, sentence_words
from core.model import Context
from core.tasks.contract import Inputs
from core.tasks.lm.data import read_data
from core.tasks.lm.models.char_lstm import CharLstm
from core.tasks.lm.models.word_models import LookupModel
from core.tasks.lm.options import CharLstmOptions, LanguageSettings, WordLstmOptions
from core.tasks.lm.rarity import gain_section, gains, held_out_table
from core.tasks.lm.tracing import Trace

__all__ = ["gain_section", "trace", "train_lesson"]

_SHARED = {"hidden": 128, "layers": 1, "epochs": 6, "batch_size": 20, "unroll": 20, "dropout": 0.3}
_BY_LETTERS = CharLstmOptions.parse(
    _SHARED | {"filters": 10, "widest_filter": 5, "learning_rate": 0.01}
)
_BY_WORDS = WordLstmOptions.parse(_SHARED | {"dimensions": 150, "learning_rate": 0.01})


def train_lesson(strings: list[str], context: Context) -> TrainedLesson:
    news = Inputs((gensim_data("lee_background.cor"),))
    data = read_data(news, LanguageSettings(lowercase=True))
    by_letters = CharLstm.fit(data, _BY_LETTERS, context.part(0, 0.6))
    by_words = LookupModel.fit(data, _BY_WORDS, context.part(0.6, 1))
    scored = (
        held_out_table(model.log_probabilities(data.valid), data.valid, data.train)
        for model in (by_letters, by_words)
    )
    return TrainedLesson({"gains": gains(*scored)}, by_letters.state())


def trace(lesson: TrainedLesson, typed: str) -> Trace:
    """Follow the last of some words through the character model."""
    return CharLstm.restore(lesson.state, _BY_LETTERS).trace(sentence_words("The words", typed))
