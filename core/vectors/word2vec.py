"""Skip-gram and CBOW with negative sampling (Mikolov et al. 2013), on either engine."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import ClassVar, Protocol, Self

import numpy as np

from core.errors import InputError
from core.model import Context, Schedule, Step
from core.text.vocabulary import END, Vocabulary
from core.vectors.catalogue import Word2VecOptions
from core.vectors.data import CorpusData
from core.vectors.space import Space
from core.vectors.windows import Windows, WindowSampler

_LAST_RATE = 0.004  # As a share of the first.
_REPORTS = 200


class Engine(Protocol):
    def learn(self, windows: Windows, rate: float) -> tuple[float, int]: ...

    def vectors(self) -> np.ndarray: ...


class Word2Vec(Space):
    averages_context: ClassVar[bool]

    @classmethod
    def fit(cls, data: CorpusData, options: Word2VecOptions, context: Context) -> Self:
        counts = data.stream.counts.copy()
        del counts[END]
        vocabulary = Vocabulary.from_counts(counts, min_count=options.min_count)
        sampler = WindowSampler(data.stream, vocabulary, options, context.seed)
        shape = (len(vocabulary), options.dimensions)
        start = (2 * np.random.default_rng(context.seed).random(shape, np.float32) - 1) / shape[1]

        engine, threads = cls._engine(start, options, context)
        engine.learn(sampler[0], 0)  # Compiles the kernel, before the clock starts.
        _train(engine, sampler, options, threads, context.report)

        vectors = engine.vectors()
        if not np.isfinite(vectors).all():
            raise InputError("learning_rate", "training diverged", "Choose a lower rate.")
        if threads > 1 or context.device != "cpu":
            context.notes.append(
                "threads share the vectors without taking turns, so the same seed does not repeat "
                "exactly. For that, set threads=1 and device=cpu."
            )
        # All vectors share a large mean, which only makes everything look alike.
        return cls(vocabulary.words, vectors - vectors.mean(axis=0), sampler.counts)

    @classmethod
    def _engine(
        cls, start: np.ndarray, options: Word2VecOptions, context: Context
    ) -> tuple[Engine, int]:
        """The engine, and the number of threads that should feed it."""
        if options.engine != "kernel":
            device = context.claim_device()
            # Apple's CPUs are left to the kernel unless their GPU is asked for by name.
            if options.engine == "torch" or device == "cuda" or context.device_choice == "mps":
                import torch

                from core.vectors.batched import BatchedEngine

                torch.set_num_threads(context.threads)
                return BatchedEngine(
                    start, options.window, device, averaged=cls.averages_context
                ), 1

        from core.vectors.kernel import KernelEngine

        context.device = "cpu"
        return KernelEngine(start, averaged=cls.averages_context), context.threads


class SkipGram(Word2Vec):
    averages_context = False


class Cbow(Word2Vec):
    averages_context = True


def _train(
    engine: Engine,
    sampler: WindowSampler,
    options: Word2VecOptions,
    threads: int,
    report: Callable[[Step], None],
) -> None:
    schedule = Schedule(len(sampler), options.minutes)

    def learn(step: int) -> tuple[float, int]:
        left = 1 - schedule.done(step)
        rate = options.learning_rate * max(left, _LAST_RATE)
        return engine.learn(sampler[step], rate) if left else (0.0, 0)

    loss, predictions, reported = 0.0, 0, 0.0
    with ThreadPoolExecutor(threads) as pool:
        for step, (chunk_loss, count) in enumerate(pool.map(learn, range(len(sampler))), 1):
            loss, predictions = loss + chunk_loss, predictions + count
            done = schedule.done(step)
            if predictions and (done - reported >= 1 / _REPORTS or done == 1):
                report(Step(done, loss / predictions))
                loss, predictions, reported = 0.0, 0, done
