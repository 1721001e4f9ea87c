"""What the quick models can tell about the data: likely wrong labels, and a learning curve."""

import numpy as np
import pandas as pd

from core.data.splits import assign_folds
from core.model import Context
from core.tasks.classify.catalogue import CLASSIFY, ENCODER
from core.tasks.classify.data import Examples
from core.tasks.classify.label_sets import cells_of
from core.tasks.classify.splits.repeats import exact_groups, normalise_text
from core.tasks.classify.training.decoding import Decoded, choose_members
from core.tasks.classify.training.trainer import Candidate, Trainer

_MOST_SUSPECTS = 5000
_MANY_ROWS = 20_000
_FEWEST_TO_CHECK = 2  # A class needs more examples than this for one of them to be disputed.


class Diagnostics:
    def __init__(
        self, trainer: Trainer, candidates: dict[str, Candidate], context: Context
    ) -> None:
        self.trainer, self.data, self.rows = trainer, trainer.data, trainer.data.rows
        self.candidates, self.context = candidates, context.part(0, 0, with_losses=False)

    def tables(self) -> dict[str, pd.DataFrame]:
        y, is_scored = self.rows.strata, self.data.is_scored.any()
        fold = checked = _folds(self.rows.groups, y)
        # Without its template a class may be unknown, and all its rows would then seem mislabelled.
        templates = np.bincount(np.unique([y, self.rows.groups], axis=1)[0])
        if ((templates <= _FEWEST_TO_CHECK) & (np.bincount(y) > _FEWEST_TO_CHECK)).any():
            checked = _folds(exact_groups(list(map(normalise_text, self.rows.texts))), y)
        if checked is None:
            return {}
        keys = ["svm", "naive-bayes", *({ENCODER} & self.candidates.keys())]
        answers, decoder = [self._out_of_fold(key, checked) for key in keys], self.data.decoder
        best = int(np.argmax([self._is_right(found.given).mean() for found in answers]))
        logits = np.stack([found.logits for found in answers])
        blended = np.tensordot(
            choose_members(decoder, logits, self.rows.y, len(keys)), logits, axes=1
        )
        points = []
        if fold is not None and is_scored:
            whole = answers[best] if checked is fold else self._out_of_fold(keys[best], fold)
            points = self._learning_curve(keys[best], whole, fold)
        return {
            "suspects": self._suspects(decoder.normalise(blended)),
            "learning": pd.DataFrame(points, columns=["model", "texts", "accuracy", "scored"]),
        }

    def _fit_predict(self, key: str, train: Examples, is_asked: np.ndarray) -> np.ndarray:
        spec, candidate = CLASSIFY.model(key), self.candidates.get(key)
        options = candidate.model.options if candidate else spec.options()
        model = self.trainer.fit(spec, options, train, self.context)
        return self.trainer.predict(model, self.rows[is_asked].texts).logits

    def _is_right(self, given: np.ndarray) -> np.ndarray:
        return np.asarray((given == self.data.truth(self.rows)).all(axis=1))

    def _out_of_fold(self, key: str, fold: np.ndarray) -> Decoded:
        scores = np.zeros((len(self.rows), len(self.data.labels)))
        for is_out in (fold == number for number in np.unique(fold)):
            scores[is_out] = self._fit_predict(key, self.rows[~is_out], is_out)
        return self._decoded(scores, np.ones(len(fold), bool))

    def _decoded(self, scores: np.ndarray, rows: np.ndarray) -> Decoded:
        return Decoded.by(self.data.decoder.fit(scores, self.rows.y[rows]), scores)

    def _suspects(self, logits: np.ndarray) -> pd.DataFrame:
        """List the rows that models which never saw them would label otherwise. The least probable
        label comes first: what else the text is matters less than that it cannot be this."""
        decoder, truth, y = self.data.decoder, self.data.truth(self.rows), self.rows.strata
        given = decoder.decide(logits)
        of_label, confidence = (decoder.confidence(logits, mask) for mask in (truth, given))
        is_disputed = (confidence > of_label) & (np.bincount(y)[y] > _FEWEST_TO_CHECK)
        is_disputed &= given.any(axis=1) & decoder.is_far(truth, given)
        distinct = {
            (normalise_text(self.rows.texts[n]), y[n]): n for n in np.flatnonzero(is_disputed)
        }
        rows = np.fromiter(distinct.values(), np.int64)
        rows = rows[np.argsort(of_label[rows], kind="stable")][:_MOST_SUSPECTS]
        labels = pd.array(cells_of(given[rows], self.data.labels), dtype="str")
        return pd.DataFrame({"row": rows, "suggested": labels, "confidence": confidence[rows]})

    def _learning_curve(self, key: str, whole: Decoded, fold: np.ndarray) -> list[tuple]:
        folds = np.unique(fold)[: 5 if len(fold) < 2000 else 2 if len(fold) < _MANY_ROWS else 1]
        is_asked, points = np.isin(fold, folds), []
        for share in (1 / 16, 1 / 8, 1 / 4, 1 / 2, 1):
            # The rows are shuffled with their repeats together, so the first are a fair sample.
            samples = [self.rows[fold != n][: round(share * (fold != n).sum())] for n in folds]
            if any(len(sample.learnable) < 2 for sample in samples):
                continue
            given = whole.given.copy()
            for n, sample in zip(folds, samples, strict=True) if share < 1 else ():
                given[fold == n] = self._decoded(
                    self._fit_predict(key, sample, fold == n), fold == n
                ).given
            accuracy = self._is_right(given)[is_asked].mean()
            points.append((key, len(samples[0]), accuracy, int(is_asked.sum())))
        return points


def _folds(groups: np.ndarray, y: np.ndarray) -> np.ndarray | None:
    """Return a fold for each row, or None if one of them would leave a single class to learn."""
    fold = assign_folds(groups.tolist(), y.tolist(), 5 if len(y) < _MANY_ROWS else 3)
    return fold if all(len(np.unique(y[fold != n])) > 1 for n in np.unique(fold)) else None
