"""Links, highlights, notes and form fields, moved with a deskewed page."""

import numpy as np
import pikepdf

from ocr_orient_adapters.pdf import geometry, objects

_POINT_LISTS = ("/QuadPoints", "/Vertices", "/L", "/CL")
_LISTS_OF_POINT_LISTS = ("/InkList", "/Path")
_ICONS = ("/Text", "/Popup", "/FileAttachment", "/Sound")
_NO_ROTATE_FLAG = 16


def outline(page: pikepdf.Page) -> np.ndarray:
    """N x 2 corners of the annotations that must stay on the paper."""
    marks = [rect for mark, rect in _annotations(page) if mark.get("/Subtype") != "/Popup"]
    return np.reshape([geometry.corners(rect) for rect in marks if rect[0] != rect[2]], (-1, 2))


def move(
    pdf: pikepdf.Pdf, page: pikepdf.Page, matrix: np.ndarray, done: set[tuple[int, int]]
) -> None:
    """Move a page's annotations, but for those in `done`, to which they are added."""
    for mark, rect in _annotations(page):
        if mark.is_indirect and mark.objgen in done:
            continue
        done.add(mark.objgen)
        for key in _POINT_LISTS:
            if key in mark:
                mark[key] = _moved_points(mark[key], matrix)
        for key in _LISTS_OF_POINT_LISTS:
            if key in mark:
                mark[key] = [_moved_points(line, matrix) for line in objects.elements(mark[key])]
        flags = mark.get("/F")
        if mark.get("/Subtype") in _ICONS or (isinstance(flags, int) and flags & _NO_ROTATE_FLAG):
            centre = rect.reshape(2, 2).mean(axis=0)
            shift = geometry.apply(matrix, centre) - centre
            mark.Rect = objects.array(rect.reshape(2, 2) + shift)
        else:
            mark.Rect = objects.array(_turn_appearances(pdf, mark, rect, matrix))


def _annotations(page: pikepdf.Page) -> list[tuple[pikepdf.Object, np.ndarray]]:
    marks = [m for m in objects.elements(page.obj.get("/Annots")) if any(objects.entries(m))]
    rects = [objects.numbers(mark.get("/Rect"), 4) for mark in marks]
    return [
        (mark, geometry.bounds(rect.reshape(2, 2)))
        for mark, rect in zip(marks, rects, strict=True)
        if rect is not None
    ]


def _moved_points(item: pikepdf.Object, matrix: np.ndarray) -> pikepdf.Object:
    points = objects.numbers(item)
    return item if points is None else objects.array(geometry.apply(matrix, points))


def _turn_appearances(
    pdf: pikepdf.Pdf, mark: pikepdf.Object, rect: np.ndarray, matrix: np.ndarray
) -> np.ndarray:
    """Turn what an annotation draws, in each of its states, and return its new rectangle."""
    rects = []

    def turned(form: pikepdf.Object) -> pikepdf.Object:
        if isinstance(form, pikepdf.Dictionary):
            return pikepdf.Dictionary({key: turned(v) for key, v in objects.entries(form)})
        box = objects.numbers(dict(objects.entries(form)).get("/BBox"), 4)
        if box is None:
            return form
        placed = matrix @ _fit(objects.own_matrix(form), box, rect)
        rects.append(geometry.bounds(geometry.apply(placed, geometry.corners(box))))
        return objects.with_matrix(pdf, form, placed)

    if "/AP" in mark:
        mark.AP = turned(mark.AP)
    return rects[0] if rects else geometry.bounds(geometry.apply(matrix, geometry.corners(rect)))


def _fit(own: np.ndarray, box: np.ndarray, rect: np.ndarray) -> np.ndarray:
    """How a viewer places an appearance: by its own matrix, then stretched onto the rectangle."""
    drawn = geometry.bounds(geometry.apply(own, geometry.corners(box)))
    size = drawn[2:] - drawn[:2]
    scale = np.divide(rect[2:] - rect[:2], size, out=np.ones(2), where=size > 0)
    stretch = np.diag([*scale, 1]) @ geometry.translation(-drawn[:2])
    return geometry.translation(rect[:2]) @ stretch @ own
