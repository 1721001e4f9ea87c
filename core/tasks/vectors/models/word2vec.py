"""Skip-gram and CBOW (Mikolov et al. 2013), with any output layer."""

from concurrent.futures import ThreadPoolExecutor
from typing import ClassVar, Protocol, Self

import numpy as np

from core.model import Context, Schedule, Step
from core.tasks.vectors.corpus import EncodedCorpus
from core.tasks.vectors.engines import trees
from core.tasks.vectors.engines.windows import Windows, WindowSampler
from core.tasks.vectors.model import WordVectorModel
from core.tasks.vectors.models.postprocessing import checked, whitened
from core.tasks.vectors.options import Word2VecOptions

_LAST_RATE = 0.004  # As a share of the first.
_REPORTS = 200


class Engine(Protocol):
    def update(self, windows: Windows, rate: float) -> tuple[float, int]:
        """Learn from the windows. Return a sum of losses, and the number of predictions in it."""

    def vectors(self) -> np.ndarray: ...


class Word2Vec(WordVectorModel):
    averages_context: ClassVar[bool]

    @classmethod
    def fit(cls, corpus: EncodedCorpus, options: Word2VecOptions, context: Context) -> Self:
        shape, averaged = (len(corpus.words), options.dimensions), cls.averages_context
        start = (2 * np.random.default_rng(context.seed).random(shape, np.float32) - 1) / shape[1]
        engine: Engine
        if _uses_torch(options, context):
            from core.tasks.vectors.engines.batched import BatchedEngine

            engine, threads = BatchedEngine(start, options.window, context, averaged=averaged), 1
        else:
            from core.tasks.vectors.engines.hogwild import KernelEngine

            tree, context.device = _tree(corpus, options, context.seed), "cpu"
            threads = context.threads
            engine = KernelEngine(start, tree, threads, averaged=averaged)
        del start
        _train(engine, WindowSampler(corpus, options, context.seed), options, threads, context)
        vectors = checked(engine.vectors(), context)
        return cls(corpus.words, whitened(vectors, options.whitening), corpus.counts)


class Skipgram(Word2Vec):
    averages_context = False


class Cbow(Word2Vec):
    averages_context = True


def _uses_torch(options: Word2VecOptions, context: Context) -> bool:
    if options.output != "negative" or options.engine == "kernel":
        return False
    device = context.claim_device()
    # Apple's CPUs are left to the kernel unless their GPU is asked for by name.
    return options.engine == "torch" or device == "cuda" or context.device_choice == "mps"


def _tree(corpus: EncodedCorpus, options: Word2VecOptions, seed: int) -> trees.Tree | None:
    """Lay out the softmax that the options name, or return None for negative sampling."""
    counts = corpus.counts
    if options.output == "negative":
        return None
    if options.output != "two-level":
        return trees.huffman(counts) if options.output == "huffman" else trees.flat(len(counts))
    if options.clusters == "frequency":
        return trees.two_level(trees.by_frequency(counts))
    if options.clusters == "random":
        return trees.two_level(trees.at_random(len(counts), seed))
    from core.tasks.vectors.engines.brown import brown_clusters

    bigrams = corpus.cooccurrences([1], Context())
    return trees.two_level(brown_clusters(bigrams, trees.cluster_count(len(counts))))


def _train(
    engine: Engine, sampler: WindowSampler, options: Word2VecOptions, threads: int, context: Context
) -> None:
    # This compiles the kernel before the clock starts.
    engine.update(Windows(*(part[:100] for part in sampler[0])), 0)
    schedule = Schedule(len(sampler), options.minutes, context.is_stopped)

    def update(step: int) -> tuple[float, int]:
        left = 1 - schedule.done(step)
        rate = options.learning_rate * max(left, _LAST_RATE)
        return engine.update(sampler[step], rate) if left else (0.0, 0)

    loss, predictions, reported = 0.0, 0, 0.0
    with ThreadPoolExecutor(threads) as pool:
        for step, (chunk_loss, count) in enumerate(pool.map(update, range(len(sampler))), 1):
            loss, predictions = loss + chunk_loss, predictions + count
            done = schedule.done(step)
            if predictions and (done - reported >= 1 / _REPORTS or done == 1):
                context.report(Step(done, loss / predictions))
                loss, predictions, reported = 0.0, 0, done
