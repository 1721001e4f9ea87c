from pathlib import Path

import numpy as np
import pandas as pd

from core.files.corpus import read_corpus
from core.files.vectors import write_vectors
from core.lm.catalogue import LanguageSettings
from core.lm.data import LanguageData, read_data, tokenizer_of
from core.lm.model import LanguageModel
from core.remarks import Remarks
from core.task import Answer, Evaluation, Inputs, Section, Task, Trained
from core.text.stream import TokenStream, tokenize_all
from core.text.vocabulary import END, UNKNOWN

TEMPERATURE = 0.8
LENGTH = 50
_LONGEST_PROMPT = 500


class LanguageTask(Task[LanguageSettings, LanguageData]):
    def read(self, inputs: Inputs) -> LanguageData:
        return read_data(inputs, self.settings)

    def keep(self, data: LanguageData) -> dict[str, pd.DataFrame]:
        return {}

    def evaluate(self, model: LanguageModel, data: LanguageData) -> Evaluation:
        opening = data.valid.tokens()[:4]
        prompt = opening[: opening.index(END)] if END in opening else opening
        samples = pd.DataFrame(
            {"temperature": t, "prompt": data.tokenizer.join(prompt), "continuation": text}
            for t in (0.5, TEMPERATURE, 1.0)
            for text in [self._text(model.continuation(prompt, LENGTH, t, self.settings.seed))]
        )
        test_metrics = _metrics(model, data.test, data) if data.test else {}
        return Evaluation(_metrics(model, data.valid, data), test_metrics, {"samples": samples})

    def ask(self, trained: Trained, text: str) -> Answer:
        return Answer(
            [(self.continue_text(trained, text, LENGTH, TEMPERATURE, self.settings.seed),)]
        )

    def continue_text(
        self, trained: Trained, prompt: str, length: int, temperature: float, seed: int
    ) -> str:
        tokens = tokenize_all(prompt.split("\n"), tokenizer_of(self.settings)).tokens()[:-1]
        model: LanguageModel = trained.model
        return self._text(model.continuation(tokens[-_LONGEST_PROMPT:], length, temperature, seed))

    def surprise(self, trained: Trained, text: str) -> list[tuple[str, float]]:
        """Each token with the bits that it took to predict."""
        stream = tokenize_all([text], tokenizer_of(self.settings))
        bits = -trained.model.log_probabilities(stream) / np.log(2)
        return list(zip(stream.tokens(), bits.tolist(), strict=True))[:-1]

    def _text(self, tokens: list[str]) -> str:
        lines = " ".join(tokens).split(END)
        return "\n".join(tokenizer_of(self.settings).join(line.split()) for line in lines).strip()

    def apply(self, trained: Trained, files: tuple[Path, ...], remarks: Remarks) -> pd.DataFrame:
        by_line = self.settings.model_copy(update={"layout": "lines"})
        texts = read_corpus(files, by_line, remarks, keep_blank=True).texts
        tokenizer = tokenizer_of(self.settings)
        words = np.array([len(tokenizer(text)) for text in texts])
        tokens = words + (words > 0)  # The end mark counts, but a blank line has none.
        scores = trained.model.log_probabilities(tokenize_all(texts, tokenizer))
        sums = np.bincount(np.repeat(np.arange(len(texts)), tokens), scores, len(texts))
        return pd.DataFrame({"text": texts, "tokens": tokens, "log_prob": sums.round(6)})

    def export(self, trained: Trained, to: Path, file_format: str | None) -> None:
        write_vectors(trained.model.word_vectors(), to, file_format)

    def report(self, trained: Trained) -> list[Section]:
        text = "The model's own words. A higher temperature takes more risks."
        return [Section("Continuations", text, trained.table("samples"))]

    def verdict(self, trained: Trained) -> list[str]:
        if trained.metrics["perplexity"] < trained.metrics["unigram_perplexity"]:
            return []
        return ["The model did no better than word frequencies. It needs more text or more time."]


def _metrics(model: LanguageModel, stream: TokenStream, data: LanguageData) -> dict[str, float]:
    vocabulary = data.vocabulary
    seen, asked = (np.array(vocabulary.encode(s.spellings))[s.ids] for s in (data.train, stream))
    frequencies = np.bincount(seen, minlength=len(vocabulary)).clip(min=1)
    return {
        "perplexity": float(np.exp(-model.log_probabilities(stream).mean())),
        "unigram_perplexity": float(np.exp(-np.log(frequencies[asked] / frequencies.sum()).mean())),
        "unknown_rate": float(np.mean(asked == vocabulary.index[UNKNOWN])),
    }
