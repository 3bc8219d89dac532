"""What `fix` and `detect` share: a quiet process, the password prompt and the exit code."""

import logging
import os
import signal
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import cv2
import typer

from ocr_orient.errors import PasswordError
from ocr_orient_adapters.cli import console
from ocr_orient_adapters.options import Options

Result = TypeVar("Result")

_PASSWORD_TRIES = 3


@contextmanager
def file_work() -> Iterator[None]:
    """One thread a process, no chatter from decoders, and a clean-up when asked to end."""
    os.environ["OPENCV_FOR_THREADS_NUM"] = "1"  # For workers that are not forked.
    cv2.setNumThreads(1)
    logging.disable(logging.ERROR)
    before = signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))
    try:
        with warnings.catch_warnings(action="ignore"), _libraries_silenced():
            yield
    finally:
        signal.signal(signal.SIGTERM, before)
        logging.disable(logging.NOTSET)


def with_password(work: Callable[[Options], Result], options: Options) -> Result:
    """Do the work, and on a terminal ask for a password that it turns out to need."""
    for _ in range(_PASSWORD_TRIES if sys.stdin and sys.stdin.isatty() else 0):
        try:
            return work(options)
        except PasswordError as error:
            console.say(str(error))
            options = replace(options, password=typer.prompt("Password", hide_input=True, err=True))
    return work(options)


def finish(exit_codes: Iterable[int]) -> None:
    """End with the code that the failures share, or with 1 if they differ."""
    codes = set(exit_codes) - {0}
    if codes:
        raise typer.Exit(codes.pop() if len(codes) == 1 else 1)


@contextmanager
def _libraries_silenced() -> Iterator[None]:
    """libtiff and others print to descriptor 2 directly, without the file's name. We report it."""
    ours = sys.__stderr__
    if ours is None or sys.stderr != ours:
        yield
        return
    with (
        os.fdopen(os.dup(2), "w", 1, ours.encoding, ours.errors) as sys.stderr,
        Path(os.devnull).open("wb") as nowhere,
    ):
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(sys.stderr.fileno(), 2)
            sys.stderr = ours
