"""The places that bookmarks and links lead to, moved with a deskewed page."""

from collections.abc import Iterator, Mapping

import numpy as np
import pikepdf

from ocr_orient_adapters.pdf import geometry, objects

# The axes of the coordinates that follow each kind of destination's name.
_AXES = {"/XYZ": (0, 1), "/FitH": (1,), "/FitBH": (1,), "/FitV": (0,), "/FitBV": (0,)}


def move(
    pdf: pikepdf.Pdf, pages: Mapping[tuple[int, int], tuple[np.ndarray, geometry.Box]]
) -> None:
    """Move every destination on these pages, which are given with their matrix and old box."""
    # Destinations stand in outlines, links, actions, name trees and more: look everywhere.
    for item in pdf.objects:
        for place in _destinations(item):
            if place[0].objgen in pages:
                _move(place, *pages[place[0].objgen])


def _destinations(item: object) -> Iterator[pikepdf.Object]:
    """Those within an object, but not within the objects that it refers to."""
    if isinstance(item, pikepdf.Array):
        children = list(item)
        page, kind, *_ = *children[:2], None, None
        if isinstance(page, pikepdf.Dictionary) and isinstance(kind, pikepdf.Name):
            yield item
    else:
        children = [value for _, value in objects.entries(item)]
    for child in children:
        if isinstance(child, pikepdf.Object) and not child.is_indirect:
            yield from _destinations(child)


def _move(place: pikepdf.Object, matrix: np.ndarray, box: geometry.Box) -> None:
    kind, values = str(place[1]), list(place)[2:]
    if kind == "/FitR" and (rect := objects.numbers(pikepdf.Array(values), 4)) is not None:
        moved = geometry.bounds(geometry.apply(matrix, geometry.corners(rect)))
        given = {index: index for index in range(4)}
    else:
        # A null coordinate stays null. For working out the other, the page's middle stands in.
        axes = zip(_AXES.get(kind, ()), values, strict=False)
        given = {i: axis for i, (axis, value) in enumerate(axes) if objects.is_number(value)}
        point = np.reshape(box, (2, 2)).mean(axis=0)
        point[list(given.values())] = [float(values[index]) for index in given]
        moved = geometry.apply(matrix, point)[0]
    for index, axis in given.items():
        place[2 + index] = objects.array(moved[axis])[0]
