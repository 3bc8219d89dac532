"""Three ways to render a PDF page, behind one signature."""

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from ocr_orient.errors import MissingExtraError, UsageError
from ocr_orient_adapters.extras import require

if TYPE_CHECKING:
    from ocr_orient_adapters.pdf.document import PdfPage

# Renders a page's CropBox, with its /Rotate, to about a width and height. With `full` that is
# RGB with annotations; without, it is gray and the page's own content only.
Rasterizer: TypeAlias = Callable[["PdfPage", tuple[int, int], bool], np.ndarray]

_HAIR_PX = 0.02


def rasterizer(name: str) -> Rasterizer:
    """The rasterizer of this name."""
    known = {"pdfium": _pdfium, "pymupdf": _pymupdf, "pdf2image": _pdf2image}
    if name not in known:
        raise UsageError(f"no rasterizer is called {name!r}; choose from {', '.join(known)}")
    return known[name]


def _pdfium(page: "PdfPage", size: tuple[int, int], full: bool) -> np.ndarray:
    layout = raw.FPDFBitmap_BGR if full else raw.FPDFBitmap_Gray
    bitmap = pdfium.PdfBitmap.new_native(*size, layout)
    pixels = bitmap.to_numpy()
    pixels.fill(255)
    flags = raw.FPDF_ANNOT | raw.FPDF_REVERSE_BYTE_ORDER if full else 0
    # A hair inside the bitmap, or rounding makes pdfium stretch a scan by a pixel and blur it.
    across, down = (np.array(size) - 2 * _HAIR_PX) / page.sheet.shown_size
    matrix, clip = raw.FS_MATRIX(across, 0, 0, down, _HAIR_PX, _HAIR_PX), raw.FS_RECTF(0, 0, *size)
    raw.FPDF_RenderPageBitmapWithMatrix(bitmap, page.handle, matrix, clip, flags)
    bitmap.close()  # The pixels are Python's, and stay.
    return pixels


def _pymupdf(page: "PdfPage", size: tuple[int, int], full: bool) -> np.ndarray:
    pymupdf = require("pymupdf")
    document = page.document
    if document.rendering is None:
        document.rendering = document.resources.enter_context(pymupdf.open(document.path))
        if document.rendering.needs_pass:
            document.rendering.authenticate(document.password)
    source = document.rendering[page.number - 1]
    scale = pymupdf.Matrix(size[0] / source.rect.width, size[1] / source.rect.height)
    pixmap = source.get_pixmap(matrix=scale, colorspace="rgb" if full else "gray", annots=full)
    pymupdf.TOOLS.store_shrink(100)  # It would keep 256 MB of decoded scans.
    return np.asarray(pixmap.pil_image())


def _pdf2image(page: "PdfPage", size: tuple[int, int], full: bool) -> np.ndarray:
    pdf2image = require("pdf2image")
    password = page.document.password or None
    try:
        [image] = pdf2image.convert_from_path(
            page.document.path.absolute(),
            dpi=72 * size[0] / page.sheet.shown_size[0],
            first_page=page.number,
            last_page=page.number,
            userpw=password,
            ownerpw=password,
            use_cropbox=True,
            grayscale=not full,
            hide_annotations=not full,
        )
    except pdf2image.exceptions.PopplerNotInstalledError as error:
        raise MissingExtraError("pdf2image needs Poppler: apt install poppler-utils") from error
    return np.asarray(image)
