"""A text classifier that was trained in Wordbench, and runs on NumPy.

`model.json` describes the model, and `arrays.npz` has its weights. A sentence encoder is an ONNX
file beside them.
"""

import json
import os
import unicodedata
import zlib
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from core.text.tokenizer import Tokenizer, is_word

_EDGE, _ODD, _STEM = 1, 0x9E3779B97F4A7C15, 5


class Answer(NamedTuple):
    label: str  # Empty for a text that is unlike any in training. Several are joined by "; ".
    confidence: float  # The probability that the whole label is right, or NaN if there is none.
    probabilities: dict[str, float]


class Classifier:
    def __init__(self, folder: str | Path = Path(__file__).parent) -> None:
        described = json.loads((Path(folder) / "model.json").read_bytes())
        with np.load(Path(folder) / "arrays.npz", allow_pickle=False) as stored:
            self._model = _Model.of(described, dict(stored), Path(folder))
        self.labels: list[str] = described["labels"]

    def predict(self, texts: Iterable[str]) -> list[Answer]:
        if isinstance(texts, str):
            raise TypeError("predict takes a list of texts")
        return [self._answer(unicodedata.normalize("NFC", text).strip()) for text in texts]

    def _answer(self, text: str) -> Answer:
        model, (logits, familiarity) = self._model, self._model.predict(text)
        shifted, spec = logits + model.arrays.get("offsets", 0), model.spec
        if model.has_several:
            probabilities, given = np.exp(-np.logaddexp(0, -logits)), np.flatnonzero(shifted > 0)
            confidence = np.where(shifted > 0, probabilities, 1 - probabilities).prod()
        else:
            probabilities, given = np.exp(logits), shifted.argmax(keepdims=True)
            if "ratings" in spec:  # The answer is the median.
                order = np.argsort(spec["ratings"])
                given = order[np.exp(_log_softmax(shifted))[order].cumsum() >= 0.5][:1]
            confidence = probabilities[given[0]]
        top, (threshold, weight) = min(logits.max(), -1e-6), model.arrays["rejection"]
        is_strange = familiarity + weight * (top - np.log(-np.expm1(top))) < threshold
        label = "; ".join(sorted(self.labels[n] for n in given))
        if np.isinf(familiarity) or is_strange or label == spec.get("no_class"):
            label, confidence = "", np.nan
        return Answer(
            label, float(confidence), dict(zip(self.labels, probabilities.tolist(), strict=True))
        )


class _Model:
    """This gives every text the labels' shares in training. The other kinds build on it."""

    def __init__(
        self, spec: Mapping[str, Any], arrays: dict[str, np.ndarray], folder: Path
    ) -> None:
        self.spec, self.arrays, self.has_several = spec, arrays, spec["decoder"] == "several"
        self.tokenizer = Tokenizer.from_strings(spec["tokenizer"])
        self.known = set(arrays["known"].tolist() if "known" in arrays else ())
        self.columns = {
            key: n for n, key in enumerate(arrays.get("features", np.zeros(0)).tolist())
        }
        self.encoder = _Encoder(spec["encoder"], folder) if "encoder" in spec else None
        self.members = {
            key: _Model.of(own, _under(key, arrays), folder)
            for key, own in spec.get("members", {}).items()
        }

    @staticmethod
    def of(spec: Mapping[str, Any], arrays: dict[str, np.ndarray], folder: Path) -> "_Model":
        return _KINDS[spec["kind"]](spec, arrays, folder)

    def predict(self, text: str) -> tuple[np.ndarray, float]:
        """Return calibrated logits, and how familiar the text is: −∞ if no word of it is known."""
        is_known, scores = bool(text) and self.recognises(text), np.zeros(len(self.spec["labels"]))
        if is_known or self.has_several:
            scores, familiarity = self.examine(text)
        normalise = np.asarray if self.has_several else _log_softmax
        mixing, scale = self.arrays.get("mixing"), self.arrays["scale"]
        logits = scale * scores if mixing is None else normalise(scores) @ mixing[:-1] + mixing[-1]
        return normalise(logits), familiarity if is_known else -np.inf

    def examine(self, text: str) -> tuple[np.ndarray, float]:
        return self.arrays["log_shares"], 1

    def recognises(self, text: str) -> bool:
        return True


class _Reader(_Model):
    """Such a model has no opinion of a text unless it knows one of its words."""

    def recognises(self, text: str) -> bool:
        tokens = self.tokenizer(text)
        words = [t for t in tokens if is_word(t) or unicodedata.category(t[0]) == "So"]
        return any(map(self.knows, words or tokens))

    def knows(self, word: str) -> bool:
        is_distinctive = len(word) > 3 or not word.isascii()
        return _key(word) in self.known or bool(
            is_distinctive and self.encoder and self.encoder.knows(word)
        )

    def known_share(self, text: str) -> float:
        keys = list(map(_key, self.tokenizer(text)))
        return min((1 + sum(key in self.known for key in keys)) / (1 + len(keys)), 0.5)

    def counts(self, keys: Iterable[int]) -> tuple[list[int], np.ndarray]:
        found = Counter(self.columns[key] for key in keys if key in self.columns)
        return list(found), np.array(list(found.values()), float)


class _Linear(_Reader):
    def examine(self, text: str) -> tuple[np.ndarray, float]:
        words = list(map(_key, self.tokenizer(text)))
        keys = words + [word >> 32 << 32 for word in words if word & 1]
        grams = edged = [_EDGE, *words, _EDGE]
        for length in range(1, self.spec["ngrams"]):
            grams = [(g * _ODD + w) % 2**64 for g, w in zip(grams, edged[length:], strict=False)]
            keys += grams
        columns, x = self.counts(keys)
        if self.spec["weighting"] == "presence":
            x = np.sign(x)
        elif self.spec["weighting"] == "shares":
            x = x / max(x.sum(), 1)
        elif self.spec["weighting"] == "tf-idf":
            x = _unit((1 + np.log(x)) * self.arrays["idf"][columns])
        return x @ self.arrays["weights"][columns] + self.arrays["bias"], self.known_share(text)


class _FrozenEncoder(_Reader):
    def examine(self, text: str) -> tuple[np.ndarray, float]:
        assert self.encoder
        x, arrays = self.encoder(text), self.arrays
        scores = x @ arrays["weights"] + arrays["bias"]
        if "familiar" not in arrays:
            return scores, self.known_share(text)
        if "deviation" in arrays:
            gaps = (x - arrays["centre"]) / arrays["deviation"] - arrays["familiar"]
            likeness = 1 - np.sqrt((gaps**2).mean(axis=1))
        else:
            likeness = arrays["familiar"] @ _unit((x - arrays["centre"]) @ arrays["projection"])
        return scores, np.sort(likeness)[-3:].mean()


class _SelfTrained(_Reader):
    def knows(self, word: str) -> bool:
        return self.encoder is not None or super().knows(word)

    def examine(self, text: str) -> tuple[np.ndarray, float]:
        a, (columns, counts) = self.arrays, self.counts(map(_key, self.tokenizer(text[:5000])))
        x = _unit(self.encoder(text) if self.encoder else self._by_letters(text)) - a["centre"]
        words = _unit(np.log1p(counts) * a["idf"][columns])
        prior = np.exp(
            _log_softmax(x @ a["directions"] + words @ a["word_weights"][columns] + a["bias"])
        )
        prior = np.pad(prior, (0, len(a["trust"]) - len(prior))) * a["trust"]
        kernel = np.exp(3 * (_unit(a["support"]) @ _unit(x) - 1))
        return 2 * np.log((prior + kernel @ a["corrections"]).clip(1e-3)), 1

    def _by_letters(self, text: str) -> np.ndarray:
        from sklearn.feature_extraction.text import HashingVectorizer

        grams = HashingVectorizer(
            analyzer="char_wb", ngram_range=(3, 5), alternate_sign=False, norm=None
        )
        spaced = " ".join(Tokenizer(punctuation=False)(text[:1000]))
        counts = grams.transform([spaced])[:, self.arrays["grams"]].toarray()[0]
        return np.asarray(_unit(np.log1p(counts) * self.arrays["gram_idf"]) @ self.arrays["axes"])


class _Blend(_Model):
    def recognises(self, text: str) -> bool:
        return any(member.recognises(text) for member in self.members.values())

    def examine(self, text: str) -> tuple[np.ndarray, float]:
        found = {key: member.predict(text) for key, member in self.members.items()}
        scores = self.arrays["weights"] @ [logits for logits, _ in found.values()]
        return scores, max(found[self.spec["judge"]][1], -1)


_KINDS = {
    "majority": _Model,
    "linear": _Linear,
    "encoder": _FrozenEncoder,
    "self-training": _SelfTrained,
    "blend": _Blend,
}


class _Encoder:
    def __init__(self, spec: Mapping[str, Any], folder: Path) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Or onnxruntime reports its use to its makers.
        import onnxruntime
        import tokenizers

        onnxruntime.disable_telemetry_events()
        self._prefix, self._most = spec["prefix"], spec["pieces"]
        self._pieces = tokenizers.Tokenizer.from_file(str(folder / "encoder.json"))
        providers = ["CPUExecutionProvider"]
        self._network = onnxruntime.InferenceSession(folder / "encoder.onnx", providers=providers)

    def knows(self, word: str) -> bool:
        pieces = self._pieces.encode(word, add_special_tokens=False).tokens
        return len(pieces) == 1 and pieces[0].lstrip("▁") == word

    def __call__(self, text: str) -> np.ndarray:
        ids = self._pieces.encode(self._prefix + " ".join(text[: 20 * self._most].split())).ids
        ids = ids if len(ids) <= self._most else [*ids[: self._most - 1], ids[-1]]
        return np.asarray(self._network.run(None, {"ids": np.array([ids], np.int64)})[0][0])


def _key(word: str) -> int:
    """Hash a word. The upper half hashes its stem, and the last bit says whether it has one."""
    stem, whole = (zlib.crc32(part.encode(errors="replace")) for part in (word[:_STEM], word))
    return stem << 32 | (whole & ~1) | (len(word) >= _STEM)


def _under(key: str, arrays: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {n.removeprefix(f"{key}/"): a for n, a in arrays.items() if n.startswith(f"{key}/")}


def _unit(vectors: np.ndarray) -> np.ndarray:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-12))


def _log_softmax(scores: np.ndarray) -> np.ndarray:
    return np.asarray(scores - np.logaddexp.reduce(scores))
