"""A quick view of a page that is one JPEG or bilevel image: decode that, and render nothing."""

import io
import math

import cv2
import numpy as np
import pikepdf
import pypdfium2 as pdfium
from PIL import Image

from ocr_orient import decoding
from ocr_orient_adapters.pdf import geometry, objects
from ocr_orient_adapters.pdf.geometry import Sheet

_CHANGES_ITS_LOOK = ("/SMask", "/Mask", "/OC")
_MAX_STRETCH = 4  # The view's pixels over the image's. Beyond this, it is a picture on a page.
_MAX_BILEVEL_PIXELS = 150_000_000  # Each takes a byte here, and a bit when it is rendered.


def quick_view(
    page: pikepdf.Page, handle: pdfium.PdfPage, sheet: Sheet, placement: np.ndarray
) -> np.ndarray | None:
    """The page in gray, or `None` if its only image is not of a kind that shows as it is stored."""
    stream = plain_image(page)
    if stream is None:
        return None
    # Where a CropBox shows only a part of the image, that part needs the view's pixels.
    pixels = decoding.VIEW_PIXELS * max(1, abs(np.linalg.det(placement)) / sheet.shown_size.prod())
    if objects.filters(stream) == ["/DCTDecode"]:
        gray = _jpeg(stream, pixels)
    else:
        gray = _bilevel(stream, handle, pixels)
    return None if gray is None else _placed(gray, sheet, placement)


def plain_image(page: pikepdf.Page) -> pikepdf.Object | None:
    """The stream of a page's only image, unless a mask or a layer changes how it looks."""
    stream = _only_image(page)
    return None if stream is None or any(key in stream for key in _CHANGES_ITS_LOOK) else stream


def _only_image(page: pikepdf.Page) -> pikepdf.Object | None:
    listed = objects.at(page.obj, "/Resources", "/XObject") or {}
    if len(listed) != 1:
        # Some files list every page's image on every page.
        names = [str(drawn.operands[0]) for drawn in pikepdf.parse_content_stream(page, "Do")]
        listed = {name: listed[name] for name in names if name in listed}
    streams = (item for item in listed.values() if isinstance(item, pikepdf.Stream))
    return next((stream for stream in streams if stream.get("/Subtype") == "/Image"), None)


def _jpeg(stream: pikepdf.Object, pixels: float) -> np.ndarray | None:
    if objects.elements(stream.get("/Decode"))[:2] not in ([], [0, 1]):
        return None
    try:
        with Image.open(io.BytesIO(stream.read_raw_bytes()), formats=["JPEG"]) as image:
            if image.mode == "CMYK" or image.size != (stream.get("/Width"), stream.get("/Height")):
                return None
            decoding.reduce(image, pixels)
            return np.asarray(image if image.mode == "L" else image.convert("L"))
    except (OSError, ValueError):
        return None  # Renderers forgive more damage than Pillow does.


def _bilevel(stream: pikepdf.Object, handle: pdfium.PdfPage, pixels: float) -> np.ndarray | None:
    is_stencil = stream.get("/ImageMask") is True
    if not is_stencil and (stream.get("/BitsPerComponent"), stream.get("/ColorSpace")) != (
        1,
        "/DeviceGray",
    ):
        return None
    image = next(handle.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE]))
    width, height = image.get_px_size()
    if not 0 < width * height <= _MAX_BILEVEL_PIXELS:
        return None
    step = min(width, height, max(1, round(math.sqrt(width * height / pixels))))
    whole = image.get_bitmap().to_numpy()[: height // step * step, : width // step * step]
    gray = cv2.resize(whole, (width // step, height // step), interpolation=cv2.INTER_AREA)
    if is_stencil:
        return 255 - gray  # It comes as a mask: white where it paints.
    return gray if gray.ndim == 2 else np.ascontiguousarray(gray[..., 1])


def _placed(gray: np.ndarray, sheet: Sheet, placement: np.ndarray) -> np.ndarray | None:
    height, width = gray.shape
    to_page = placement @ geometry.from_pdf((1 / width, 0, 0, -1 / height, 0, 1))
    pixel = np.linalg.norm(to_page[:2, :2], axis=0).min()
    if not (pixel > 0 and sheet.shown_size.prod() / pixel**2 <= _MAX_STRETCH * gray.size):
        return None
    size = np.maximum(1, (sheet.shown_size / pixel).round()).astype(int)
    half = geometry.translation(np.array([0.5, 0.5]))  # OpenCV counts from pixel centres.
    matrix = np.linalg.inv(half) @ sheet.to_pixels(size) @ to_page @ half
    whole = matrix.round()
    drift = geometry.apply(matrix - whole, geometry.corners((0, 0, width, height)))
    if np.abs(drift).max() < 1 and round(abs(np.linalg.det(whole))) == 1:
        return cv2.warpAffine(gray, whole[:2], size.tolist(), None, cv2.INTER_NEAREST, 0, (255,))
    return cv2.warpAffine(gray, matrix[:2], size.tolist(), None, cv2.INTER_LINEAR, 0, (255,))
