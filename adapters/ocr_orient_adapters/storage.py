"""Writing files so that each appears whole or not at all."""

import hashlib
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from ocr_orient import decoding
from ocr_orient.errors import OutputError

# Every file that we keep for ourselves starts like this, and none is taken for an input.
OWN_PREFIX = ".ocr-orient"


@contextmanager
def writing(target: Path) -> Iterator[None]:
    """Turn the system's errors into an `OutputError` that names the target."""
    try:
        yield
    except OSError as error:
        raise OutputError(f"{target}: cannot write ({error.strerror or error})") from error


@contextmanager
def atomic(target: Path, like: Path | None = None) -> Iterator[BinaryIO]:
    """A binary file that replaces `target` once it is complete and on the disk.

    Args:
        target: Missing folders above it are made.
        like: The file whose times, permissions and, where allowed, owner the target gets.
    """
    with writing(target):
        real = Path(os.path.realpath(target))
        if real.exists() and not real.is_file():
            raise OutputError(f"{target}: not a regular file")
        real.parent.mkdir(parents=True, exist_ok=True)
        part = real.with_name(f"{_part_stem(real)}.{secrets.token_hex(4)}")
        mode = 0o600 if like else 0o666  # A private input is private while it is written, too.
        try:
            with open(part, "x+b", opener=lambda path, flags: os.open(path, flags, mode)) as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            if like:
                copy_attributes(like, part)
            part.replace(real)
        finally:
            part.unlink(missing_ok=True)


def copy(source: Path, target: Path) -> None:
    """A byte copy, with the source's times and permissions."""
    with decoding.guarded(source):
        original = source.open("rb")
    with original, atomic(target, like=source) as file:
        shutil.copyfileobj(original, file, 1 << 20)


def copy_attributes(source: Path, target: Path) -> None:
    """Times, permissions and owner, as far as the user and the target's file system allow."""
    status = source.stat()
    with suppress(OSError, AttributeError):
        os.chown(target, status.st_uid, status.st_gid)
    with suppress(OSError):
        shutil.copystat(source, target)


def keep_original(path: Path) -> Path:
    """Copy a file to `NAME.orig`, or to `NAME.2.orig` and so on where that holds another."""
    kept, count = path.with_name(f"{path.name}.orig"), 1
    while kept.exists() and checksum(kept) != checksum(path):
        count += 1
        kept = path.with_name(f"{path.name}.{count}.orig")
    copy(path, kept)
    return kept


def remove_parts(targets: Iterable[Path]) -> None:
    """Delete what killed processes left of these targets, and of their kept originals."""
    stems: dict[Path, set[str]] = {}
    for real in (Path(os.path.realpath(target)) for target in targets):
        kept = real.with_name(f"{real.name}.orig")
        stems.setdefault(real.parent, set()).update((_part_stem(real), _part_stem(kept)))
    for folder, ours in stems.items():
        with suppress(OSError):
            for part in folder.glob(f"{OWN_PREFIX}-*"):
                if part.stem in ours:
                    part.unlink()


def same_file(first: Path, second: Path) -> bool:
    """Whether two paths lead to one file, by any link or spelling. It need not exist yet."""
    with suppress(OSError):
        return first.samefile(second)
    return os.path.realpath(first) == os.path.realpath(second)


def checksum(path: Path) -> str:
    """Identifies a file's bytes, in a form that a spreadsheet takes for text."""
    with path.open("rb") as file:
        return f"sha256:{hashlib.file_digest(file, 'sha256').hexdigest()[:16]}"


def _part_stem(target: Path) -> str:
    # A hash, because the target's own name may be as long as the file system allows.
    return f"{OWN_PREFIX}-{hashlib.sha256(os.fsencode(target.name)).hexdigest()[:12]}"
