"""Independent pieces of work: in this process, or side by side on a Dask cluster.

A piece is `work(shared, item)`, and must depend on nothing else.
"""

import pickle
import threading
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import partial
from importlib.util import find_spec
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from core.compute.device import threads_for
from core.errors import InputError

Shared = TypeVar("Shared")
Item = TypeVar("Item")
Result = TypeVar("Result")
Work = Callable[[Any, Any], Any]

_CONNECTING_SECONDS = 10
_cluster: ContextVar["_Cluster | None"] = ContextVar("cluster", default=None)
_threads: ContextVar[int | None] = ContextVar("threads", default=None)
_one_at_a_time = threading.Lock()  # In a worker's process, because torch has one seed for it all.


def map_in_order(
    work: Callable[[Shared, Item], Result], shared: Shared, items: Sequence[Item]
) -> Iterator[Result]:
    """Do the work on each item, and yield the results in the items' order."""
    cluster = _cluster.get()
    if cluster is None or (len(items) == 1 and not cluster.is_submitted(work, items[0])):
        return (work(shared, item) for item in items)
    return cluster.results(work, shared, items)


def map_in_threads(
    work: Callable[[Shared, Item], Result], shared: Shared, items: Sequence[Item]
) -> Iterator[Result]:
    """Do as `map_in_order` does, but on all of this machine's cores if there is no cluster. That
    suits work which spends its time in compiled code, without Python's lock."""
    if is_on_cluster():
        return map_in_order(work, shared, items)
    return in_threads(partial(work, shared), items)


def in_threads(
    work: Callable[[Item], Result], items: Sequence[Item], threads: int | None = None
) -> Iterator[Result]:
    if len(items) < 2 or (threads := threads or threads_allowed()) == 1:
        yield from map(work, items)
        return
    with ThreadPoolExecutor(threads, initializer=partial(_threads.set, 1)) as pool:
        yield from pool.map(work, items)


def threads_allowed() -> int:
    """Return the threads of the job that this is a part of, or else the machine's."""
    return _threads.get() or threads_for(None)


def submit(work: Callable[[Shared, Item], object], shared: Shared, items: Sequence[Item]) -> None:
    """On a cluster, start early what `map_in_order` will be asked for with equal items."""
    if cluster := _cluster.get():
        cluster.submit(work, shared, items)


def is_on_cluster() -> bool:
    return _cluster.get() is not None


@contextmanager
def use_cluster(scheduler: str | None, threads: int) -> Iterator[None]:
    """Send work to the scheduler's cluster within this block, or without one to so many threads."""
    with ExitStack() as stack:
        stack.callback(_threads.reset, _threads.set(threads))
        if scheduler is not None:
            client = stack.enter_context(_connected(scheduler))
            stack.callback(_cluster.reset, _cluster.set(_Cluster(client, threads)))
        yield


def _connected(scheduler: str) -> Any:
    subject = f"The scheduler {scheduler}"
    if find_spec("distributed") is None:
        remedy = 'In Wordbench\'s folder, run: pip install ".[cluster]"'
        raise InputError(subject, "Dask is not installed", remedy)
    from distributed import Client

    try:
        client = Client(scheduler, timeout=_CONNECTING_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        remedy = "Check WORDBENCH_SCHEDULER, or clear it to work on this machine."
        raise InputError(subject, "it does not answer", remedy) from None
    if not client.nthreads():
        client.close()
        raise InputError(subject, "it has no workers", "Start some with `dask worker`.")
    return client


class _Cluster:
    def __init__(self, client: Any, threads: int) -> None:
        self._client, self._threads = client, threads
        self._sent: dict[int, tuple[object, Any]] = {}  # By id, which holding the object reserves.
        self._futures: dict[Work, list[tuple[object, Any]]] = defaultdict(list)

    def submit(self, work: Work, shared: object, items: Sequence[object]) -> None:
        self._futures[work] += [(item, self._submitted(work, shared, item)) for item in items]

    def is_submitted(self, work: Work, item: object) -> bool:
        return any(item == futures for futures, _ in self._futures[work])

    def results(self, work: Work, shared: object, items: Sequence[object]) -> Iterator[Any]:
        futures = [self._taken(work, item) or self._submitted(work, shared, item) for item in items]
        while futures:
            yield futures.pop(0).result()

    def _taken(self, work: Work, item: object) -> Any:
        futures = self._futures[work]
        return next(
            (futures.pop(n)[1] for n, (known, _) in enumerate(futures) if item == known), None
        )

    def _submitted(self, work: Work, shared: object, item: object) -> Any:
        import cloudpickle

        # As a task and not scattered, so the scheduler can make it again if its worker is lost.
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # That it is large.
            if id(shared) not in self._sent:
                sent = self._client.submit(pickle.loads, cloudpickle.dumps(shared), pure=False)
                self._sent[id(shared)] = shared, sent
            piece, sent = cloudpickle.dumps((work, item)), self._sent[id(shared)][1]
            return self._client.submit(_carry_out, piece, sent, self._threads, pure=False)


def _carry_out(piece: bytes, shared: object, threads: int) -> object:
    work, item = pickle.loads(piece)
    with _one_at_a_time, threadpool_limits(threads), use_cluster(None, threads):
        return work(shared, item)
