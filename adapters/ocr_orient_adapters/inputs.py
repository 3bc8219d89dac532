"""Finding the documents under a folder, and working through their pages in threads."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from ocr_orient.errors import InputError
from ocr_orient_adapters.documents import named_format

Item = TypeVar("Item")
Result = TypeVar("Result")


def documents_in(folder: Path) -> list[Path]:
    """Every PDF and image under a folder, hidden files aside, in order.

    Raises:
        InputError: It is no folder, or holds none.
    """
    if not folder.is_dir():
        raise InputError(f"{folder}: not a folder")
    found = [p for p in sorted(folder.rglob("[!.]*")) if named_format(p) and not p.is_dir()]
    if not found:
        raise InputError(f"{folder}: holds no PDF or image")
    return found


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
