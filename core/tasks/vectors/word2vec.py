"""Skip-gram and CBOW (Mikolov et al. 2013), with any output layer."""

from concurrent.futures import ThreadPoolExecutor
from typing import ClassVar, Protocol, Self

import numpy as np

from core.model import Context, Schedule, Step
from core.tasks.vectors import trees
from core.tasks.vectors.data import vocabulary_of
from core.tasks.vectors.options import Word2VecOptions
from core.tasks.vectors.space import Trainable
from core.tasks.vectors.windows import Windows, WindowSampler
from core.text.token_file import TokenFile
from core.text.vocabulary import Vocabulary

_LAST_RATE = 0.004  # As a share of the first.
_REPORTS = 200


class Engine(Protocol):
    def learn(self, windows: Windows, rate: float) -> tuple[float, int]: ...

    def vectors(self) -> np.ndarray: ...


class Word2Vec(Trainable):
    averages_context: ClassVar[bool]

    @classmethod
    def learn(cls, tokens: TokenFile, options: Word2VecOptions, context: Context) -> Self:
        vocabulary, counts = vocabulary_of(tokens, options.min_count)
        sampler = WindowSampler(tokens, vocabulary, options, context.seed)
        shape = (len(vocabulary), options.dimensions)
        start = (2 * np.random.default_rng(context.seed).random(shape, np.float32) - 1) / shape[1]

        if options.output == "negative":
            engine, threads = cls._engine(start, options, context)
        else:
            from core.tasks.vectors.softmax_kernel import SoftmaxEngine

            tree = _tree(tokens, vocabulary, counts, options, context.seed)
            engine = SoftmaxEngine(start, tree, averaged=cls.averages_context)
            threads = context.threads
        first = Windows(*(part[:100] for part in sampler[0]))
        engine.learn(first, 0)  # Compiles the kernel, before the clock starts.
        _train(engine, sampler, options, threads, context)
        return cls.centred(vocabulary, engine.vectors(), counts, options.whitening, context)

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

                from core.tasks.vectors.batched import BatchedEngine

                torch.set_num_threads(context.threads)
                return BatchedEngine(
                    start, options.window, device, averaged=cls.averages_context
                ), 1

        from core.tasks.vectors.kernel import KernelEngine

        context.device = "cpu"
        return KernelEngine(start, averaged=cls.averages_context), context.threads


class SkipGram(Word2Vec):
    averages_context = False


class Cbow(Word2Vec):
    averages_context = True


def _tree(
    tokens: TokenFile,
    vocabulary: Vocabulary,
    counts: np.ndarray,
    options: Word2VecOptions,
    seed: int,
) -> trees.Tree:
    if options.output != "two-level":
        return trees.huffman(counts) if options.output == "huffman" else trees.flat(len(counts))
    if options.clusters == "frequency":
        return trees.two_level(trees.by_frequency(counts))
    if options.clusters == "random":
        return trees.two_level(trees.at_random(len(counts), seed))
    from core.tasks.vectors.brown import brown_clusters
    from core.tasks.vectors.counting import meetings

    bigrams = meetings(tokens, vocabulary, [1], Context())
    return trees.two_level(brown_clusters(bigrams, trees.cluster_count(len(counts))))


def _train(
    engine: Engine,
    sampler: WindowSampler,
    options: Word2VecOptions,
    threads: int,
    context: Context,
) -> None:
    schedule = Schedule(len(sampler), options.minutes, context.is_stopped)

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
                context.report(Step(done, loss / predictions))
                loss, predictions, reported = 0.0, 0, done
