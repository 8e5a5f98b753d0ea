"""Spreading blocks over processes, in order and with only a few in flight."""

import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from multiprocessing import parent_process
from typing import Any, TypeVar

from stipule.errors import StipuleError

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

_IN_FLIGHT_PER_JOB = 4

_work: Callable[[Any], Any]


def in_processes(work: Callable[[Task], Outcome], tasks: Iterable[Task], jobs: int) -> Iterator[Outcome]:
    """Like `map`. `work` is sent to each process once."""
    pool = ProcessPoolExecutor(jobs, initializer=_start, initargs=(work,))
    running: deque[Future[Outcome]] = deque()
    try:
        for task in tasks:
            running.append(pool.submit(_run, task))
            if len(running) >= jobs * _IN_FLIGHT_PER_JOB:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    except BrokenProcessPool:
        raise StipuleError("a worker process was killed, perhaps for want of memory: use fewer --jobs") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group, and the parent answers it.
    threading.Thread(target=_leave_with_parent, daemon=True).start()


def _leave_with_parent() -> None:
    """A pool's workers would wait for ever on a parent that was killed."""
    if parent := parent_process():
        parent.join()
        os._exit(1)


def _run(task: Any) -> Any:
    return _work(task)
