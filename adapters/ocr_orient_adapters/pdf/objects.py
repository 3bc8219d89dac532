"""Small helpers for editing PDF objects, which real files share and misspell freely."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import numpy as np
import pikepdf
from numpy.typing import ArrayLike

from ocr_orient_adapters.pdf import geometry


def is_number(item: object) -> bool:
    """Whether an object is an integer or a real."""
    return isinstance(item, int | float | Decimal)


def numbers(item: Any, count: int | None = None) -> np.ndarray | None:
    """An array of `count` numbers, or of any number of pairs; `None` if it is something else."""
    if not isinstance(item, pikepdf.Array) or not all(is_number(value) for value in item):
        return None
    fits = len(item) == count if count else len(item) % 2 == 0
    return np.array([float(value) for value in item]) if fits else None


def spelled(values: ArrayLike, digits: int = 3) -> str:
    """Numbers as a PDF writes them: short, and with no exponent."""
    return " ".join(np.format_float_positional(v, digits, trim="-") for v in np.ravel(values))


def array(values: ArrayLike, digits: int = 3) -> pikepdf.Object:
    """A PDF array of numbers."""
    return pikepdf.Object.parse(f"[{spelled(values, digits)}]".encode())


def own_matrix(item: pikepdf.Object) -> np.ndarray:
    """The /Matrix of a form or a pattern."""
    values = numbers(item.get("/Matrix"), 6)
    return np.eye(3) if values is None else geometry.from_pdf(values)


def with_matrix(pdf: pikepdf.Pdf, item: pikepdf.Object, matrix: np.ndarray) -> pikepdf.Object:
    """A copy of a form or a pattern with another /Matrix. Other pages may use the original."""
    is_stream = isinstance(item, pikepdf.Stream)
    copy = pdf.make_stream(item.read_raw_bytes()) if is_stream else pikepdf.Dictionary()
    for key, value in entries(item):
        if key != "/Length":
            copy[key] = value
    copy.Matrix = array(geometry.to_pdf(matrix), 6)
    return copy


def entries(item: object) -> Iterator[tuple[str, Any]]:
    """The keys and values of a dictionary or a stream, and none for anything else."""
    if isinstance(item, pikepdf.Dictionary | pikepdf.Stream):
        yield from ((key, value) for key, value in list(item.items()) if value is not None)


def elements(item: object) -> list[Any]:
    """The elements of an array, and none for anything else."""
    return list(item) if isinstance(item, pikepdf.Array) else []


def filters(stream: pikepdf.Object) -> list[str]:
    """The names of a stream's encodings."""
    names = stream.get("/Filter")
    return [] if names is None else [str(name) for name in names.wrap_in_array()]


def at(item: object, *keys: str) -> Any:
    """What stands under these keys, one within the other, or `None` if the path ends early."""
    for key in keys:
        item = item.get(key) if isinstance(item, pikepdf.Dictionary | pikepdf.Stream) else None
    return item
