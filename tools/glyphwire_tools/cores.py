"""Spreads a long list of files over the processor's cores."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from typing import Any, TypeVar

T = TypeVar("T")
# Each worker may hold a large image, and starting one costs as much as reading a few frames.
_MOST_WORKERS, _LEAST_FOR_A_WORKER = 4, 12
_work: Callable[[int], Any]


def on_all_cores(work: Callable[[int], T], count: int) -> Iterator[T]:
    """`work(0)`, `work(1)` and so on, in order. The workers are forked, so `work` need not be picklable."""
    workers = min(_MOST_WORKERS, len(os.sched_getaffinity(0)), count // _LEAST_FOR_A_WORKER)
    if workers < 2:
        yield from map(work, range(count))
        return
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _start_worker, (work,))
    try:
        yield from pool.map(_do_work, range(count), chunksize=4)
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(work: Callable[[int], Any]) -> None:
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers that


def _do_work(number: int) -> Any:  # noqa: ANN401
    return _work(number)
