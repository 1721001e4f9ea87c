"""fastText's classifier (Joulin et al. 2017)."""

import numpy as np
from scipy import sparse

from core.model import Context, Schedule, Step
from core.tasks.classify.label_sets import as_mask
from core.tasks.classify.models.linear import Coefficients, LinearClassifier
from core.tasks.classify.options import FastTextOptions


class FastText(LinearClassifier):
    options: FastTextOptions
    weighting = "shares"

    def solve(self, x: sparse.csr_array, y: np.ndarray, context: Context) -> Coefficients:
        from core.tasks.classify.models.fasttext_kernel import train_epoch

        rng = np.random.default_rng(context.seed)
        width, epochs = self.options.dimensions, self.options.epochs
        vectors = rng.uniform(-1 / width, 1 / width, (x.shape[1], width)).astype(np.float32)
        head = np.zeros((len(self.labels), width), np.float32)
        has = as_mask(y, len(self.labels))
        schedule, epoch, done = Schedule(epochs, self.options.minutes), 0, 0.0
        while done < 1:
            left = np.linspace(1 - done, max(1 - done - 1 / epochs, 0), len(y))
            rates, order = self.options.learning_rate * left, rng.permutation(len(y))
            loss = train_epoch(
                x.indptr, x.indices, x.data, has, y.ndim == 2, order, rates, vectors, head
            )
            done = schedule.done(epoch := epoch + 1)
            context.report(Step(done, loss))
        return vectors @ head.T, np.zeros(len(self.labels))
