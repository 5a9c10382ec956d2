"""Spreads a list of tasks over the processor's cores."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")
# Only Linux forks safely. Elsewhere a worker starts afresh, which costs as much as a dozen tasks.
_START, _LEAST_TASKS_EACH = ("fork", 1) if sys.platform == "linux" else ("spawn", 12)
_MOST_WORKERS = 61  # Windows allows no more
_work: Callable[[Any], Any]


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def on_all_cores(work: Callable[[T], R], tasks: Sequence[T]) -> Iterator[R]:
    """The result of each task, in order. `work` must be picklable, and is handed to each worker once."""
    workers = min(_MOST_WORKERS, usable_cores(), len(tasks) // _LEAST_TASKS_EACH)
    if workers < 2:
        yield from map(work, tasks)
        return
    # These are slow to import, and one image does without them.
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
    from multiprocessing import get_context

    pool = ProcessPoolExecutor(workers, get_context(_START), _start_worker, (work,))
    try:
        yield from pool.map(_do_work, tasks, chunksize=min(4, 1 + len(tasks) // (16 * workers)))
    except BrokenProcessPool as error:
        raise OSError("a worker process was killed, perhaps for want of memory") from error
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers that
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A worker whose parent was killed would wait for tasks for ever."""
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _do_work(task: object) -> Any:  # noqa: ANN401
    return _work(task)
