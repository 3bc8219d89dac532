"""Carry out the planned moves on a PDF's pages. No existing stream is changed."""

from collections.abc import Sequence

import numpy as np
import pikepdf

from ocr_orient_adapters.pdf import annotations, destinations, geometry, objects
from ocr_orient_adapters.pdf.geometry import Move

_MARK = b"% ocr-orient\n"


def move_pages(pdf: pikepdf.Pdf, moves: Sequence[tuple[pikepdf.Page, Move]]) -> None:
    """Turn and deskew pages, with everything that points into them."""
    deskewed = {}
    moved_annotations: set[tuple[int, int]] = set()
    for page, move in moves:
        if move.after.rotation != move.before.rotation:
            page.obj.Rotate = move.after.rotation
        if move.content is not None:
            _wrap_content(pdf, page, move.content, move.before.box)
            _move_patterns(pdf, page, move.content)
            _enlarge(page, move)
            annotations.move(pdf, page, move.content, moved_annotations)
            deskewed[page.obj.objgen] = move.content, move.before.box
    if deskewed:
        destinations.move(pdf, deskewed)


def is_wrapped(page: pikepdf.Page) -> bool:
    """Whether a page's content starts with a matrix of ours."""
    streams = objects.elements(page.obj.get("/Contents"))
    return any(
        s.read_bytes().startswith(_MARK) for s in streams[:1] if isinstance(s, pikepdf.Stream)
    )


class _Balance(pikepdf.TokenFilter):
    """Counts the open `q`s, and drops each `Q` that has none: viewers ignore those too."""

    def __init__(self) -> None:
        super().__init__()
        self.depth = self.strays = 0

    def handle_token(self, token: pikepdf.Token) -> pikepdf.Token | None:
        if token.raw_value == b"q":
            self.depth += 1
        elif token.raw_value == b"Q":
            if not self.depth:
                self.strays += 1
                return None
            self.depth -= 1
        return token


def _wrap_content(
    pdf: pikepdf.Pdf, page: pikepdf.Page, matrix: np.ndarray, box: geometry.Box
) -> None:
    contents = page.obj.get("/Contents")
    if contents is None:
        return
    streams = objects.elements(contents.wrap_in_array())
    balance = _Balance()
    balanced = page.get_filtered_contents(balance)
    if balance.strays:  # One of them would cancel our matrix.
        streams = [pdf.make_stream(balanced)]
    # The clip keeps hidden what the CropBox hid, which would otherwise turn into view.
    clip = objects.spelled([*box[:2], box[2] - box[0], box[3] - box[1]])
    opening = f"q {objects.spelled(geometry.to_pdf(matrix), 6)} cm {clip} re W n\n"
    closing = "\nQ" * (balance.depth + 1)
    first, last = pdf.make_stream(_MARK + opening.encode()), pdf.make_stream(closing.encode())
    page.obj.Contents = pikepdf.Array([first, *streams, last])


def _move_patterns(pdf: pikepdf.Pdf, page: pikepdf.Page, matrix: np.ndarray) -> None:
    """Patterns are fixed to the page, and ignore the matrix around its content."""
    resources = dict(objects.entries(page.obj.get("/Resources")))
    patterns = {
        name: objects.with_matrix(pdf, pattern, matrix @ objects.own_matrix(pattern))
        for name, pattern in objects.entries(resources.get("/Pattern"))
    }
    if patterns:
        page.obj.Resources = pikepdf.Dictionary(resources | {"/Pattern": patterns})


def _enlarge(page: pikepdf.Page, move: Move) -> None:
    if move.after.box == move.before.box:
        return
    media = objects.numbers(page.obj.get("/MediaBox"), 4)
    both = np.concatenate([move.after.box, move.before.box if media is None else media])
    page.obj.MediaBox = objects.array(geometry.bounds(both.reshape(-1, 2)))
    for name in ("/CropBox", "/BleedBox", "/TrimBox", "/ArtBox"):
        box = objects.numbers(page.obj.get(name), 4)
        if box is not None and (name == "/CropBox" or np.allclose(box, move.before.box)):
            page.obj[name] = objects.array(move.after.box)
