"""Work in parallel: in threads, or in processes of which one may crash and none is left behind."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import (
    FIRST_COMPLETED,
    Future,
    ProcessPoolExecutor,
    ThreadPoolExecutor,
    wait,
)
from concurrent.futures.process import BrokenProcessPool
from typing import TypeVar

from ocr_orient.errors import OrientError

Item = TypeVar("Item")
Result = TypeVar("Result")


class CrashError(OrientError):
    """A process died at its work."""

    def __init__(self, name: object = "a worker") -> None:
        super().__init__(f"{name}: the process crashed, or ran out of memory")


def run_all(
    function: Callable[[Item], Result], items: Iterable[Item], jobs: int
) -> Generator[tuple[Item, Result | CrashError], None, None]:
    """Yield each item with its result, as they finish. The function's own errors are raised."""
    waiting = deque(items)
    while waiting:
        suspects = []
        for item, result in _until_a_crash(function, waiting, min(jobs, len(waiting))):
            if isinstance(result, CrashError):
                suspects.append(item)
            else:
                yield item, result
        # A crash takes the whole pool with it. Run alone, only the culprit crashes again.
        for item in suspects:
            yield from _until_a_crash(function, deque([item]), 1)


def in_threads(
    function: Callable[[Item], Result], items: Iterable[Item], jobs: int
) -> Iterator[tuple[Item, Result]]:
    """Each item with its result, in order and few at a time, for work that other programs do."""
    running: deque[tuple[Item, Future[Result]]] = deque()
    pool = ThreadPoolExecutor(jobs)
    try:
        for item in items:
            running.append((item, pool.submit(function, item)))
            if len(running) > jobs:
                first, future = running.popleft()
                yield first, future.result()
        yield from ((item, future.result()) for item, future in running)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _until_a_crash(
    function: Callable[[Item], Result], waiting: deque[Item], jobs: int
) -> Iterator[tuple[Item, Result | CrashError]]:
    running: dict[Future[Result], Item] = {}
    broken = False
    with ProcessPoolExecutor(jobs, initializer=_follow_parent) as pool:
        try:
            while running or (waiting and not broken):
                try:
                    while waiting and not broken and len(running) < 2 * jobs:
                        future = pool.submit(function, waiting[0])
                        running[future] = waiting.popleft()
                except BrokenProcessPool:
                    broken = True
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    crashed = isinstance(future.exception(), BrokenProcessPool)
                    broken |= crashed
                    yield running.pop(future), CrashError() if crashed else future.result()
        except BaseException:
            for process in list(pool._processes.values()):  # Public from Python 3.14 on.
                process.kill()
            raise


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end with it if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
